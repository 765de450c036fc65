"""The options that choose brands and a period from the store."""

from __future__ import annotations

import argparse
import logging
from typing import TYPE_CHECKING

from goodword.cli import options
from goodword.domain.errors import BadRowError, GoodwordError

if TYPE_CHECKING:
    from goodword.analytics.selection import Selection
    from goodword.analytics.view import View
    from goodword.store.base import Store

log = logging.getLogger(__name__)


def _time_ms(value: str) -> int:
    from goodword.sources.files.dates import DateReader

    try:
        return DateReader()(value)
    except (BadRowError, GoodwordError):
        raise argparse.ArgumentTypeError(
            f"{value!r} is not a time such as 2026-09-01 or 2026-09-01T12:00"
        ) from None


def add_arguments(parser: argparse.ArgumentParser, brand_help: str = "only this brand (repeatable)") -> None:
    options.add_config_options(parser, brand_help)
    options.add_store_options(parser)
    start = parser.add_mutually_exclusive_group()
    start.add_argument(
        "--since", type=_time_ms, metavar="TIME", help="from this time on; UTC if it has no zone"
    )
    start.add_argument(
        "--days",
        type=options.positive_number,
        metavar="N",
        help="the last N days: up to now, or to a replay's newest post",
    )
    parser.add_argument("--until", type=_time_ms, metavar="TIME", help="up to this time, which is left out")


def _stored_brands(view: View, brand_options: list[str]) -> tuple[str, ...]:
    from goodword.config.brands import parse_brand_option

    ids = {name: view.brands.find(name) for name, _ in map(parse_brand_option, brand_options)}
    brands = tuple(brand for brand in view.brands.stored if brand in ids.values())
    if absent := [name for name, brand in ids.items() if brand not in brands]:
        complaint = f"no mention of {' or '.join(absent)} is stored; brands: {listed_brands(view)}"
        if not brands:
            raise GoodwordError(complaint)
        log.warning("%s", complaint)
    return brands


def listed_brands(view: View) -> str:
    return ", ".join(map(view.brands.name, view.brands.stored))[:300]


def selection_from(args: argparse.Namespace, store: Store, by_brand: bool = True) -> Selection:
    from goodword.analytics.selection import Selection
    from goodword.analytics.view import View
    from goodword.store.filters import Period

    period = Period(
        **{f"{end}_ms": ms for end in ("since", "until") if (ms := getattr(args, end)) is not None}
    )
    if period.since_ms >= period.until_ms:
        raise GoodwordError("--since must be before --until")
    view = View(store)
    selection = Selection(view, _stored_brands(view, args.brand) if args.brand and by_brand else None, period)
    return selection.last_days(args.days) if args.days else selection

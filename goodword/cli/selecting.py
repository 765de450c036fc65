"""The options that choose brands and a period from the store."""

from __future__ import annotations

import argparse
import logging
from typing import TYPE_CHECKING

from goodword.cli import options
from goodword.domain.errors import BadRowError, GoodwordError

if TYPE_CHECKING:
    from goodword.analytics.selection import Selection
    from goodword.store.base import Store

log = logging.getLogger(__name__)

# The options of `export` that choose mentions, each named as in a Selection.
MENTION_FILTERS = ("label", "stance", "says", "aspect", "words", "source", "emotion", "entity")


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
        "--days", type=options.positive_number, metavar="N", help="the last N days, up to the newest post"
    )
    parser.add_argument("--until", type=_time_ms, metavar="TIME", help="up to this time, which is left out")


def _stored_brands(store: Store, brand_options: list[str]) -> tuple[str, ...]:
    from goodword.config.brands import parse_brand_option

    names = [name for name, _ in map(parse_brand_option, brand_options)]
    stored, wanted = store.brands(), {name.casefold() for name in names}
    brands = tuple(brand for brand in stored if brand.casefold() in wanted)
    if absent := [name for name in names if name.casefold() not in map(str.casefold, brands)]:
        complaint = f"no mention of {' or '.join(absent)} is stored; brands: {', '.join(stored)[:300]}"
        if not brands:
            raise GoodwordError(complaint)
        log.warning("%s", complaint)
    return brands


def selection_from(args: argparse.Namespace, store: Store) -> Selection:
    from goodword.analytics.selection import Selection

    if None not in (args.since, args.until) and args.since >= args.until:
        raise GoodwordError("--since must be before --until")
    selection = Selection(
        brands=_stored_brands(store, args.brand) if args.brand else None,
        since_ms=args.since,
        until_ms=args.until,
        **{name: getattr(args, name, None) for name in ("author", "standing", *MENTION_FILTERS)},
    )
    return selection.last_days(store, args.days)

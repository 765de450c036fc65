"""Options that several commands share."""

from __future__ import annotations

import argparse
import math
from collections.abc import Collection, Iterable
from datetime import UTC, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING

from goodword.domain.errors import GoodwordError

if TYPE_CHECKING:
    from goodword.config import Config
    from goodword.sources.files.reader import ReadOptions

SOURCES = "a file, - for standard input, bluesky, mastodon, x or rss:URL"
AUTHOR = "NAME, NETWORK:NAME where several people have the name, or *:NAME for all of them"
_BRAND_HELP = "a brand and its other terms; a term that starts with @ is one of its own accounts (repeatable)"
# The setting that each option overrides.
_SETTINGS = {
    "data": "data",
    "model": "model",
    "catalogue": "catalogue",
    "triton": "triton.address",
    "elasticsearch": "elasticsearch.url",
    "host": "wall.host",
    "port": "wall.port",
    "page_on_replay": "alerts.page_on_replay",
}


def positive_number(value: str) -> float:
    try:
        if 0 < float(value) < math.inf:
            return float(value)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{value!r} is not a number above 0")


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"{name!r} is not an encoding, such as utf-8 or cp1252") from None
    return name


def _timezone(name: str) -> tzinfo:
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise argparse.ArgumentTypeError(f"{name!r} is not a time zone, such as Europe/Paris") from None


def add_config_options(parser: argparse.ArgumentParser, brand_help: str = _BRAND_HELP) -> None:
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help="settings in TOML (default: goodword.toml)"
    )
    parser.add_argument(
        "--brand",
        action="append",
        default=[],
        metavar="NAME[=TERM,...]",
        help=brand_help,
    )


def add_store_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", metavar="DIR", help="where the store is (default: goodword-data)")
    parser.add_argument("--elasticsearch", metavar="URL", help="use this server as the store")


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", metavar="FOLDER_OR_HUB_ID", help="a model folder, or a Hugging Face sentiment classifier"
    )
    parser.add_argument("--triton", metavar="HOST:PORT", help="run the model on this Triton server")


def add_wall_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, metavar="N", help="the wall's port (default: 8377)")
    parser.add_argument("--host", help="the wall's address; any but loopback needs GOODWORD_TOKEN")


def add_encoding_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding", type=_encoding, help="where the file is not UTF-8, UTF-16 or Windows-1252"
    )


def add_decoding_options(parser: argparse.ArgumentParser) -> None:
    add_encoding_option(parser)
    parser.add_argument("--date-order", choices=("dmy", "mdy"), help="how to read a date such as 01/02/2026")
    parser.add_argument(
        "--timezone",
        type=_timezone,
        default=UTC,
        metavar="ZONE",
        help="of times that name none (default: UTC)",
    )


def add_post_file_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="FIELD=NAME",
        help="the column that holds a field, such as text=Body (repeatable)",
    )
    add_decoding_options(parser)


def config_from(args: argparse.Namespace) -> Config:
    from goodword.config import load_config

    overrides = {setting: getattr(args, option, None) for option, setting in _SETTINGS.items()}
    if overrides["data"] and not overrides["elasticsearch.url"]:
        # Whoever names a directory means that store, even where the settings name a server.
        overrides["elasticsearch.url"] = ""
    return load_config(getattr(args, "config", None), getattr(args, "brand", ()), overrides)


def column_headings(column_options: Iterable[str], fields: Collection[str]) -> dict[str, str]:
    columns = {field: heading for field, _, heading in (option.partition("=") for option in column_options)}
    if not all(field in fields and heading for field, heading in columns.items()):
        raise GoodwordError(f"--column takes FIELD=NAME, where FIELD is one of {', '.join(fields)}")
    return columns


def read_options_from(args: argparse.Namespace, read_times: bool = True) -> ReadOptions:
    from goodword.sources.files.fields import USUAL_COLUMNS
    from goodword.sources.files.reader import ReadOptions

    columns = column_headings(args.column, USUAL_COLUMNS)
    return ReadOptions(columns, args.encoding, args.date_order, args.timezone, read_times)

"""Settings: the TOML file, overridden by the environment, overridden by options."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from goodword.config.alerts import Alerts
from goodword.config.brands import Brand, Term, parse_brand_option
from goodword.config.delivery import Delivery
from goodword.config.elasticsearch import Elasticsearch
from goodword.config.kafka import Kafka
from goodword.config.section import Section
from goodword.config.sources import Bluesky, Mastodon, Rss, X
from goodword.config.triton import Triton
from goodword.config.wall import Wall
from goodword.config.worker import Worker
from goodword.domain.errors import GoodwordError

S = TypeVar("S", bound=Section)

DEFAULT_FILE = Path("goodword.toml")
_ENVIRONMENT = {
    "GOODWORD_ELASTICSEARCH": "elasticsearch.url",
    "GOODWORD_KAFKA": "kafka.address",
    "GOODWORD_MASTODON_SERVER": "mastodon.server",
    "GOODWORD_METRICS": "worker.metrics_address",
    "GOODWORD_TRITON": "triton.address",
}
_PATHS = ("data", "model", "catalogue", "ca_file", "certificate_file", "key_file")


class Config(Section, frozen=True, kw_only=True):
    data: str = "goodword-data"
    model: str | None = None
    # A CSV of products, which are matched to complaints.
    catalogue: str | None = None
    # Mentions older than this are deleted. By default, everything is kept.
    retention_days: Annotated[int, msgspec.Meta(ge=1)] | None = None
    brands: dict[Term, Brand] = {}  # noqa: RUF012 (msgspec copies an empty default)
    bluesky: Bluesky = Bluesky()
    mastodon: Mastodon = Mastodon()
    x: X = X()
    rss: Rss = Rss()
    alerts: Alerts = Alerts()
    delivery: Delivery = Delivery()
    wall: Wall = Wall()
    elasticsearch: Elasticsearch = Elasticsearch()
    triton: Triton = Triton()
    kafka: Kafka = Kafka()
    worker: Worker = Worker()

    def __post_init__(self) -> None:
        for name, brand in self.brands.items():
            terms = {term.casefold() for term in (name, *brand.terms, *brand.products)}
            for word in () if isinstance(brand.ambiguous, bool) else brand.ambiguous:
                if word.casefold() not in terms:
                    raise ValueError(f"{word!r} is marked ambiguous, but is not a term or product of {name}")

    def brand_name(self, key: str) -> str:
        """The name in the settings of the brand with this id or name, in any letter case, or else the key."""
        spellings = [
            *((brand.id, name) for name, brand in self.brands.items()),
            *zip(self.brands, self.brands, strict=True),
        ]
        alike = [
            (spelt != key, name) for spelt, name in spellings if spelt and spelt.casefold() == key.casefold()
        ]
        return min(alike, key=itemgetter(0))[1] if alike else key

    def brand(self, key: str) -> Brand:
        """A brand's settings by its name, or else its id. One that only a post names has the defaults."""
        return self.brands.get(key) or self.brands.get(self.brand_name(key), Brand())


def _checked(table: object, kind: type[S], origin: object) -> S:
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise GoodwordError(f"{origin}: {str(error).replace('`$.', '`')}") from error


def checked_config(settings: dict[str, Any], origin: object = "in the options") -> Config:
    # One by one, since a message about the whole would not say which brand is wrong.
    if isinstance(brands := settings.get("brands"), dict):
        for name, table in brands.items():
            _checked(table, Brand, f"{origin}, brand {name}")
    return _checked(settings, Config, origin)


def _read(path: Path) -> dict[str, Any]:
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise GoodwordError(f"{path} is not TOML in UTF-8: {error}") from error
    checked_config(settings, path)
    return settings


def named_file(option: Path | None) -> Path | None:
    variable = os.environ.get("GOODWORD_CONFIG")
    return option or (Path(variable) if variable else None)


def add_brands(settings: dict[str, Any], brand_options: Sequence[str]) -> dict[str, Any]:
    brands = settings.setdefault("brands", {})
    for name, terms in map(parse_brand_option, brand_options):
        same = next((known for known in brands if known.casefold() == name.casefold()), name)
        brands.setdefault(same, {}).setdefault("terms", []).extend(terms)
    return settings


def _expand_homes(table: dict[str, Any]) -> None:
    """Expand the ~ of each path, which no shell does in the file or in `--data=~/store`."""
    for key, value in table.items():
        if isinstance(value, dict):
            _expand_homes(value)
        elif key in _PATHS:
            table[key] = os.path.expanduser(value)  # noqa: PTH111 (a Path would drop the ./ that marks a folder)


def load_config(
    path: Path | None = None, brand_options: Sequence[str] = (), overrides: Mapping[str, object] = {}
) -> Config:
    """Load the settings. `overrides` maps dotted names, such as `wall.port`, to values; None is ignored."""
    named = named_file(path)
    settings = _read(named or DEFAULT_FILE) if named or DEFAULT_FILE.exists() else {}

    from_environment = [(name, os.environ.get(variable) or None) for variable, name in _ENVIRONMENT.items()]
    for name, value in (*from_environment, *overrides.items()):
        if value is not None:
            table, _, key = name.rpartition(".")
            (settings.setdefault(table, {}) if table else settings)[key] = value
    _expand_homes(settings)
    return checked_config(add_brands(settings, brand_options))

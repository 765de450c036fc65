"""The commented settings file that `goodword init` writes."""

import json
from collections.abc import Mapping
from pathlib import Path
from string import Template

from goodword.config.brands import Brand

_EXAMPLES = {
    "Acme": Brand(terms=("@acme", "Acme Kettles")),
    "Globex": Brand(terms=("@globex",), competitor=True),
    "Initech": Brand(terms=("@initech",), competitor=True),
}


def _toml(value: object) -> str:
    """Write a value as TOML, which spells it as JSON does but escapes one more character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def starter(brands: Mapping[str, Brand]) -> str:
    tables = "".join(
        f"\n[brands.{_toml(name)}]\nterms = {_toml(brand.terms)}\ncompetitor = {_toml(brand.competitor)}\n"
        for name, brand in (brands or _EXAMPLES).items()
    )
    advice = "" if brands else "# These three are made up: put your own in their place.\n"
    template = Template(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return template.substitute(brands=advice + tables)

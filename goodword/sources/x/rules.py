"""The rules of X's filtered stream that the brands need."""

import re
from collections.abc import Iterator, Mapping

from goodword.config.brands import Brand

TAG = "goodword"
_MAX_RULE_CHARACTERS = 1024


def _clauses(term: str) -> list[str]:
    if handle := re.fullmatch(r"@(\w{1,15})", term, re.ASCII):
        return [term, f"from:{handle[1]}", f"to:{handle[1]}"]
    if term.startswith("@"):  # another network's
        return []
    # In quotes, no word of a term can be an operator.
    phrase, tag = " ".join(re.sub(r'["\\]', " ", term).split()), re.sub(r"\W", "", term)
    return [f'"{phrase}"', *([f"#{tag}"] if tag != phrase else [])]


def rules_for(brands: Mapping[str, Brand]) -> Iterator[str]:
    for name, brand in brands.items():
        rule, terms = "", (name, *brand.terms, *brand.products, *brand.handles_on("x"))
        for clause in dict.fromkeys(each for term in terms for each in _clauses(term)):
            if len(f"{rule} OR {clause}") > _MAX_RULE_CHARACTERS:
                yield rule
                rule = ""
            rule = f"{rule} OR {clause}" if rule else clause
        if rule:
            yield rule

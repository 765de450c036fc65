"""Synonyms from a folder of Princeton WordNet's database files."""

from collections.abc import Collection
from pathlib import Path

from goodword.domain.errors import GoodwordError


def noun_synonyms(folder: Path, nouns: Collection[str]) -> dict[str, tuple[str, ...]]:
    """Of each noun's commonest sense alone, since the others are mostly not what was meant."""
    index, data = folder / "index.noun", folder / "data.noun"
    if not (index.is_file() and data.is_file()):
        raise GoodwordError(f"{folder} has no index.noun and data.noun: on Debian, install wordnet-base")
    found = {}
    with index.open(encoding="utf-8") as entries, data.open("rb") as synsets:
        # The lines of the licence are indented.
        for lemma, _, senses, *rest in (line.split() for line in entries if not line.startswith(" ")):
            if (noun := lemma.replace("_", " ")) in nouns:
                synsets.seek(int(rest[-int(senses)]))
                _, _, _, count, *words = synsets.readline().decode().split()
                members = (word.replace("_", " ").lower() for word in words[: 2 * int(count, 16) : 2])
                found[noun] = tuple(member for member in dict.fromkeys(members) if member != noun)
    return found

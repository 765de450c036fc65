"""The posts behind an answer."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal

from goodword.answers.opinions import brand_labels
from goodword.answers.selection import Selection
from goodword.records import Mention
from goodword.scores.aspects import judgements, term_of
from goodword.scores.labels import Sense, senses
from goodword.store.base import Store


def _senses_worded(store: Store, selection: Selection, wording: str) -> set[tuple[str, Sense]]:
    wording = " ".join(wording.casefold().split())
    return {
        (brand, sense)
        for brand in selection.brands_in(store)
        for label in brand_labels(store, selection.only(brand).period())
        if wording in label.wordings
        for sense in label.senses
    }


def _judges(mention: Mention, aspect: str) -> bool:
    wanted = {("category", aspect.strip().casefold()), ("term", term_of(aspect))}
    return any(judgement[:2] in wanted for judgement in judgements(mention))


def selected_mentions(
    store: Store,
    selection: Selection,
    order: Literal["oldest", "newest"] = "oldest",
    limit: int | None = None,
) -> Iterator[Mention]:
    is_sifted = selection.stance or selection.aspect or selection.says or len(selection.brands or ()) > 1
    found = selection.read(store, order, None if is_sifted else limit)
    if selection.stance:
        found = (mention for mention in found if mention.stance == selection.stance)
    if aspect := selection.aspect:
        found = (mention for mention in found if _judges(mention, aspect))
    if selection.says:
        meant = _senses_worded(store, selection, selection.says)
        found = (m for m in found if any((m.brand, sense) in meant for sense, _ in senses(m)))
    return islice(found, limit)

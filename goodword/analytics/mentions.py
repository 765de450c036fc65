"""The posts behind an answer."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from goodword.analytics.formulas.clusters import CognitiveLabel
from goodword.analytics.formulas.labels import MAX_WORDINGS
from goodword.analytics.opinions import brand_labels
from goodword.analytics.rollups.questions import LABELS
from goodword.analytics.rollups.view import SUMMARISED_ROWS, View
from goodword.analytics.selection import Selection
from goodword.domain.mentions import Mention
from goodword.store.base import MentionQuery, Order, Store
from goodword.store.terms import sense_tag

_MENTIONS_A_READ = 1000


def _terms_saying(wording: str, labels: Iterable[tuple[CognitiveLabel, Iterable[str]]]) -> tuple[str, ...]:
    wording = " ".join(wording.casefold().split())
    return tuple(term for label, terms in labels if wording in label.wordings for term in terms)


def saying(query: MentionQuery, terms: Iterable[str]) -> MentionQuery:
    return replace(query, terms=(*query.terms, tuple(terms)))


def selected_mentions(store: Store, selection: Selection, order: Order = "oldest") -> Iterator[Mention]:
    query = selection.query(order)
    if selection.says:
        labels = (
            (label, (sense_tag(brand, sense) for sense in label.senses))
            for brand in selection.brands_in(store)
            for label in brand_labels(store, selection.only(brand).period())
        )
        query = saying(query, _terms_saying(selection.says, labels))
    return store.mentions(query)


def terms_saying(view: View, selection: Selection, wording: str) -> tuple[str, ...]:
    """Those of the labels with this wording. The leading ones are quicker to find, and usually meant."""
    for limit in (SUMMARISED_ROWS, MAX_WORDINGS):
        found = view.ask(LABELS, selection.brands_of(view), selection.times, limit)
        if terms := _terms_saying(wording, (each for own in found.values() for each in own)):
            return terms
    return ()


def every_match(store: Store, query: MentionQuery) -> Iterator[Mention]:
    """Newest first, page by page, so that a slow reader holds nothing open in the store."""
    query = replace(query, order="newest", limit=_MENTIONS_A_READ)
    while page := list(store.mentions(query)):
        yield from page
        query = replace(query, before=(page[-1].time_ms, page[-1].key))

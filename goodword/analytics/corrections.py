"""The rows of `corrections`, which `goodword train` reads."""

import heapq
from collections.abc import Iterator

from goodword.analytics.results import Row
from goodword.analytics.selection import Selection
from goodword.domain.mentions import Correction
from goodword.domain.times import iso
from goodword.store.base import Store


def _row(correction: Correction) -> Row:
    mention, post = correction.mention, correction.post
    return {
        "id": post.id,
        "brand": mention.brand,
        "label": correction.verdict,
        "was": mention.model_toward.label if mention.model_toward else None,
        "text": post.text,
        "author": post.author,
        "handle": post.handle,
        "created_at": iso(mention.time_ms),
        "corrected_at": iso(correction.updated_ms),
        "key": mention.key,
    }


def corrections(store: Store, selection: Selection) -> Iterator[Correction]:
    """Those that stand, of the period's posts, the oldest post first."""
    since_ms, until_ms = selection.times
    return (
        each
        for each in store.scan(Correction, selection.brands)
        if each.verdict
        and (since_ms is None or each.time_ms >= since_ms)
        and (until_ms is None or each.time_ms < until_ms)
    )


def correction_rows(store: Store, selection: Selection) -> Iterator[Row]:
    return map(_row, corrections(store, selection))


def latest_correction_rows(store: Store, selection: Selection, limit: int) -> list[Row]:
    return list(
        map(_row, heapq.nlargest(limit, corrections(store, selection), key=lambda each: each.updated_ms))
    )

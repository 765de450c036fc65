"""Counting an open vocabulary in bounded memory."""

from collections import Counter
from collections.abc import Hashable
from typing import TypeVar

K = TypeVar("K", bound=Hashable)

MOST_KEPT = 50_000


def trim(counts: Counter[K]) -> None:
    """Once there are too many, forget the rarer half."""
    if len(counts) > MOST_KEPT:
        for key, _ in counts.most_common()[MOST_KEPT // 2 :]:
            del counts[key]

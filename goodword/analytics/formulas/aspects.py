"""Each aspect's score, for the categories of opinions and for the things that people name. Pure."""

import heapq
import math
from collections import defaultdict
from itertools import compress, groupby
from typing import Any, NamedTuple


class AspectScore(NamedTuple):
    aspect: str
    # Those that judge it, and the opinions in them.
    posts: int
    positive: int
    negative: int
    positive_share: float
    idf: float
    score: float


def leading(counts: list[list[Any]], limit: int | None) -> list[list[tuple[list[str], int]]]:
    """Gather counts of tab-separated values by their first part. Keep the commonest, and any ties."""
    totals = defaultdict[str, int](int)
    identities = [value[: value.index("\t")] for value, _ in counts]
    for identity, (_, posts) in zip(identities, counts, strict=True):
        totals[identity] += posts
    least = heapq.nlargest(limit, totals.values())[-1] if limit and totals else 0
    kept = sorted(compress(counts, (totals[identity] >= least for identity in identities)))
    split = ((value.split("\t", 3), posts) for value, posts in kept)
    return [
        [(parts[1:], posts) for parts, posts in own] for _, own in groupby(split, lambda each: each[0][0])
    ]


def _score(verdicts: list[tuple[list[str], int]], scored: int) -> AspectScore:
    wordings = defaultdict[str, int](int)
    positive, negative, positivity = 0, 0, 0.0
    for (wording, for_it, against), posts in verdicts:
        wordings[wording] += posts
        positive, negative = positive + posts * int(for_it), negative + posts * int(against)
        positivity += posts * int(for_it) / (int(for_it) + int(against))
    posts = sum(wordings.values())
    idf = math.log10(max(scored, posts) / posts)
    share = positive / (positive + negative)
    return AspectScore(
        max(wordings, key=wordings.__getitem__), posts, positive, negative,
        round(share, 3), round(idf, 3), round(positivity / posts + idf, 3),
    )  # fmt: skip


def aspect_scores(verdicts: list[list[Any]], scored: int, limit: int | None) -> list[AspectScore]:
    """Score aspects, the most discussed first, from the posts that give each verdict.

    A verdict is an aspect's identity, its wording, and the numbers of opinions for and against it in a post.
    """
    scores = (_score(each, scored) for each in leading(verdicts, limit))
    return sorted(scores, key=lambda each: (-each.posts, each))[:limit]

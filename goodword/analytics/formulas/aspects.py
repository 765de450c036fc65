"""Each aspect's score, for the categories of opinions and for the things that people name. Pure."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from goodword.analytics.formulas.table import MAX_TALLIED, UNSCORED, Table, distinct_pairs
from goodword.analytics.formulas.topics import leading_uses
from goodword.nlp.subjects import Kind

# A wording, and the numbers of opinions for and against it in one post.
_Verdict = tuple[str, int, int]


class AspectScore(NamedTuple):
    aspect: str
    kind: Kind
    # Those that judge it, and the opinions in them.
    posts: int
    positive: int
    negative: int
    positive_share: float
    idf: float
    score: float


def _verdicts(table: Table, kind: Kind, limit: int | None) -> Iterator[tuple[int, _Verdict, int]]:
    """Each with its topic, and its number of posts."""
    places = leading_uses(table, kind, limit)
    verdicts = table.uses["positive"][places].astype(int) << 8 | table.uses["negative"][places]
    entries, verdicts, posts = distinct_pairs(table.use_entries[places], verdicts)
    columns = (column.tolist() for column in (table.entries["topic"][entries], entries, verdicts, posts))
    for topic, entry, verdict, count in zip(*columns, strict=True):
        yield topic, (table.words_of(entry)[1], *divmod(verdict, 256)), count


def _score(kind: Kind, verdicts: dict[_Verdict, int], scored: int) -> AspectScore:
    wordings = Counter[str]()
    positive, negative, positivity = 0, 0, 0.0
    for (wording, for_it, against), posts in sorted(verdicts.items()):
        wordings[wording] += posts
        positive, negative = positive + posts * for_it, negative + posts * against
        positivity += posts * for_it / (for_it + against)
    posts = wordings.total()
    idf = math.log10(max(scored, posts) / posts)
    share = positive / (positive + negative)
    return AspectScore(
        wordings.most_common(1)[0][0], kind, posts, positive, negative,
        round(share, 3), round(idf, 3), round(positivity / posts + idf, 3),
    )  # fmt: skip


def aspect_scores(
    tables: Iterable[Table], kinds: Collection[Kind], limit: int | None = None
) -> list[AspectScore]:
    """Categories and then terms, the most discussed first. A `limit` is for one table, and one kind."""
    tally, scored = Counter[tuple[Kind, int, _Verdict]](), 0
    for table in tables:
        if len(tally) > MAX_TALLIED:
            tally = Counter(dict(tally.most_common(MAX_TALLIED // 2)))
        scored += int(np.count_nonzero(table.rows["label"] != UNSCORED))
        for kind in kinds:
            for topic, verdict, posts in _verdicts(table, kind, limit):
                tally[kind, topic, verdict] += posts
    aspects: dict[tuple[Kind, int], dict[_Verdict, int]] = defaultdict(dict)
    for (kind, topic, verdict), posts in tally.items():
        aspects[kind, topic][verdict] = posts
    scores = (_score(kind, verdicts, scored) for (kind, _), verdicts in aspects.items())
    return sorted(scores, key=lambda each: (each.kind, -each.posts, each))[:limit]

"""Each aspect's score, for the categories of opinions and for the things that people name. Pure."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from goodword.records import Label, Mention
from goodword.scores.opinions import own_opinions
from goodword.scores.tally import trim
from goodword.scores.vocabulary import concepts

Kind = Literal["category", "term"]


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


@lru_cache(maxsize=50_000)
def term_of(aspect: str) -> str:
    """The same for an aspect's inflections and synonyms."""
    return " ".join(concepts(aspect))


def judgements(mention: Mention) -> Iterator[tuple[Kind, str, str, Label]]:
    """The kind, identity, wording and polarity of each aspect that the post is for or against."""
    for opinion in own_opinions(mention):
        yield "category", opinion.category, opinion.category, opinion.label
        if opinion.aspect not in mention.names and (term := term_of(opinion.aspect)):
            yield "term", term, " ".join(opinion.aspect.casefold().split()), opinion.label


def verdicts(mention: Mention) -> Iterator[tuple[Kind, str, str, int, int]]:
    """Each aspect's kind, identity and first wording, with the numbers of opinions for and against it."""
    said = defaultdict(list)
    for kind, identity, wording, polarity in judgements(mention):
        said[kind, identity].append((wording, polarity))
    for (kind, identity), own in said.items():
        positive = sum(polarity == "positive" for _, polarity in own)
        yield kind, identity, own[0][0], positive, len(own) - positive


def aspect_scores(mentions: Iterable[Mention]) -> list[AspectScore]:
    """Of one brand's mentions."""
    tally = Counter[tuple[Kind, str, str, int, int]]()
    scored = 0
    for mention in mentions:
        scored += mention.toward is not None
        tally.update(verdicts(mention))
        trim(tally)

    groups = defaultdict(list)
    for (kind, identity, wording, positive, negative), posts in sorted(tally.items()):
        groups[kind, identity].append((wording, positive, negative, posts))
    return most_discussed(aspect_score(kind, rows, scored) for (kind, _), rows in groups.items())


def most_discussed(scores: Iterable[AspectScore]) -> list[AspectScore]:
    """Categories and then terms."""
    return sorted(scores, key=lambda each: (each.kind, -each.posts, each))


def aspect_score(kind: Kind, rows: list[tuple[str, int, int, int]], scored: int) -> AspectScore:
    """Each row has a wording, numbers of opinions for and against, and the number of such posts."""
    wordings = Counter[str]()
    positive, negative, positivity = 0, 0, 0.0
    for wording, for_it, against, posts in rows:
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

"""How much each post weighs in the image score, and which labels move it. Pure."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from goodword.records import Mention
from goodword.scores.image import SIGNS, Hour, Weighed
from goodword.scores.labels import CognitiveLabel, rank_labels, senses
from goodword.times import HOUR_MS, floor_ms

MOST_MOVERS = 5
# What moved a score is found among so many of the newest.
MOST_MOVING_MENTIONS = 20_000
MOST_POSTS_AN_AUTHOR = 2
# What one person alone says is not yet part of a brand's image.
LEAST_AUTHORS = 2

Weighing = list[tuple[Mention, float, list[CognitiveLabel]]]


def weigh(mentions: Iterable[Mention]) -> Weighing:
    """Each scored mention of one brand, with its weight and its labels, the most important first."""
    scored = sorted((m for m in mentions if m.toward), key=lambda m: (m.post.person, m.time_ms, m.key))
    ranked = [label for label in rank_labels(scored.__iter__) if label.authors >= LEAST_AUTHORS]
    rank_of = {sense: rank for rank, label in enumerate(ranked, 1) for sense in label.senses}
    posts = Counter(mention.post.person for mention in scored)
    shares = [min(1, MOST_POSTS_AN_AUTHOR / posts[mention.post.person]) for mention in scored]
    ranks = [sorted({rank_of[sense] for sense, _ in senses(m) if sense in rank_of}) for m in scored]
    weights = [share * (1 + own[0] ** -0.5 if own else 1) for share, own in zip(shares, ranks, strict=True)]
    # Labels shift weight between posts and add none, so that the interval still counts voices.
    scale = sum(shares) / sum(weights) if scored else 1
    return [
        (mention, scale * weight, [ranked[rank - 1] for rank in own])
        for mention, weight, own in zip(scored, weights, ranks, strict=True)
    ]


def weigh_hours(hours: Sequence[Hour], mentions: Iterable[Mention]) -> list[Weighed]:
    """`mentions` are those of the hours, or a sample, whose mean weights then stand for the rest."""
    weights = defaultdict(list)
    for mention, weight, _ in weigh(mentions):
        weights[floor_ms(mention.time_ms, HOUR_MS), mention.label].append(weight)
    return [
        Weighed(
            hour, *(getattr(hour, label) * fmean(weights[hour.start_ms, label] or [1]) for label in SIGNS)
        )
        for hour in hours
    ]


def movers(recent: Iterable[Mention], net_before: float, change: int) -> list[tuple[CognitiveLabel, float]]:
    """The labels that pulled the way that the score went, each with its part of `change`, largest first."""
    pulls: dict[CognitiveLabel, float] = defaultdict(float)
    with_it = 0.0
    for mention, weight, labels in weigh(recent):
        pull = weight * (SIGNS[mention.label or "neutral"] - net_before)
        if pull * change > 0:
            with_it += pull
            agreeing = [label for label in labels if SIGNS[label.polarity] * change > 0]
            for label in agreeing:
                pulls[label] += pull / len(agreeing)
    return largest_first((label, change * pull / with_it) for label, pull in pulls.items())


def largest_first(parts: Iterable[tuple[CognitiveLabel, float]]) -> list[tuple[CognitiveLabel, float]]:
    # Rounded, so that the order of a sum can't break a tie.
    rounded = ((label, round(points, 9)) for label, points in parts)
    return sorted(rounded, key=lambda part: (-abs(part[1]), part[0].name))

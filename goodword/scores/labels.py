"""Cognitive labels, such as "rude staff": opinions clustered by meaning, and ranked by TF-MF. Pure."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, cast

from goodword.records import Label, Mention, Opinion, code
from goodword.scores.opinions import by_author, is_vague, own_opinions
from goodword.scores.tally import trim
from goodword.scores.vocabulary import NOT, concepts

# Only so many are clustered: those that the most authors use.
MOST_WORDINGS = 5000
_LEAST_JACCARD = 0.5
# With the commonest clusters of each opinion word only, which keeps clustering linear.
_MOST_COMPARED = 50
MOST_USES_AN_AUTHOR = 3
EXAMPLES = 3
# An opinion of the brand itself joins only a label that is at least this common beside it.
_LEAST_HOST_SHARE = 1 / 3


class Sense(NamedTuple):
    polarity: Label
    opinion: frozenset[str]
    # Empty for an opinion of the brand itself.
    aspect: frozenset[str]

    @property
    def spelling(self) -> str:
        return _spelling(self)

    @staticmethod
    @lru_cache(maxsize=20_000)
    def spelt(spelling: str) -> "Sense":
        polarity, opinion, aspect = spelling.split("/")
        return Sense(cast(Label, polarity), frozenset(opinion.split()), frozenset(aspect.split()))


@lru_cache(maxsize=20_000)
def _spelling(sense: Sense) -> str:
    return f"{sense.polarity}/{' '.join(sorted(sense.opinion))}/{' '.join(sorted(sense.aspect))}"


def said_code(sense: Sense, wording: str) -> int:
    return code(sense.spelling, wording)


@dataclass(eq=False)
class CognitiveLabel:
    polarity: Label
    # The commonest first, which is the label's name.
    wordings: list[str] = field(default_factory=list)
    senses: set[Sense] = field(default_factory=set)
    uses: int = 0
    posts: int = 0
    authors: int = 0
    tf_mf: float = 0
    # The ids of the newest posts by different authors.
    examples: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.wordings[0]


@lru_cache(maxsize=50_000)
def _reading(opinion: Opinion, of_the_brand: bool) -> tuple[Sense, str] | None:
    aspect = "" if of_the_brand else opinion.aspect
    said = frozenset(concepts(opinion.opinion))
    sense = Sense(opinion.label, said, frozenset(concepts(aspect)) - said)
    if not said or (not sense.aspect and is_vague(opinion.opinion)):
        return None
    return sense, " ".join(f"{opinion.opinion} {aspect}".casefold().split())


def senses(mention: Mention) -> list[tuple[Sense, str]]:
    """What the post says of its brand, each with its wording."""
    readings = (_reading(opinion, opinion.aspect in mention.names) for opinion in own_opinions(mention))
    return [reading for reading in readings if reading]


def _belongs(sense: Sense, leader: Sense) -> bool:
    if (NOT in sense.opinion) != (NOT in leader.opinion):
        return False
    if not sense.aspect:
        return sense.opinion <= leader.opinion
    ours, theirs = sense.opinion | sense.aspect, leader.opinion | leader.aspect
    return len(ours & theirs) / len(ours | theirs) > _LEAST_JACCARD


def clusters(counts: Counter[tuple[Sense, str]]) -> dict[Sense, CognitiveLabel]:
    """Each sense joins the commonest like it. Only those of one polarity that share an opinion word can."""
    totals: dict[Sense, int] = {}
    wordings = sorted(
        [
            (not sense.aspect, -count, wording, sense.polarity, sense)
            for (sense, wording), count in counts.items()
        ]
    )
    for _, fewer, _, _, sense in wordings:
        totals[sense] = totals.get(sense, 0) - fewer
    label_of: dict[Sense, CognitiveLabel] = {}
    leaders: dict[tuple[str, ...], list[Sense]] = defaultdict(list)
    # "Delayed" goes under "delayed flight", so those with no aspect come last.
    for sense in sorted(totals, key=lambda sense: (not sense.aspect, -totals[sense])):
        polarity, opinion, aspect = sense
        said, all_words = sorted(opinion - {NOT}) or [NOT], sorted(opinion | aspect)
        by_word = [leaders[polarity, word] for word in said]
        # One with an aspect has two words or more, and so must share a second to be over half alike.
        by_pair = [leaders[polarity, word, other] for word in said for other in all_words if other != word]
        shelves = by_pair if aspect else by_word
        alike = [leader for shelf in shelves for leader in shelf[:_MOST_COMPARED] if _belongs(sense, leader)]
        leader = max(alike, key=totals.__getitem__) if alike else None
        if leader and totals[leader] >= _LEAST_HOST_SHARE * totals[sense]:
            label = label_of[sense] = label_of[leader]
        else:
            label = label_of[sense] = CognitiveLabel(polarity)
            for shelf in (*by_word, *by_pair):
                shelf.append(sense)
        label.senses.add(sense)
    for _, _, wording, _, sense in wordings:
        label_of[sense].wordings.append(wording)
    return label_of


def ranked(labels: Iterable[CognitiveLabel], authors: int) -> list[CognitiveLabel]:
    """By TF-MF, which it sets. `authors` counts those who used no label too."""
    # A label can be left with no use by a deletion between two reads.
    found = [label for label in labels if label.uses]
    all_uses = sum(label.uses for label in found)
    for label in found:
        label.tf_mf = label.uses / all_uses * label.authors / authors
    return sorted(found, key=lambda label: (-label.tf_mf, label.name, label.polarity))


def _commonest_wordings(mentions: Iterator[Mention]) -> Counter[tuple[Sense, str]]:
    """With their numbers of authors."""
    counts = Counter[tuple[Sense, str]]()
    for theirs in by_author(mentions):
        for said in dict.fromkeys(said for mention in theirs for said in senses(mention)):
            counts[said] += 1
        trim(counts)
    if len(counts) <= MOST_WORDINGS:
        return counts
    kept = heapq.nsmallest(MOST_WORDINGS, counts, key=lambda said: (-counts[said], said_code(*said)))
    return Counter({said: counts[said] for said in kept})


def rank_labels(read: Callable[[], Iterator[Mention]]) -> list[CognitiveLabel]:
    """Most important first. `read` is called twice, and gives one brand's mentions in the order of person."""
    label_of, authors = clusters(_commonest_wordings(read())), 0
    newest: dict[CognitiveLabel, list[tuple[int, str, str]]] = defaultdict(list)
    for theirs in by_author(read()):
        authors += 1
        uses: dict[CognitiveLabel, tuple[int, Mention]] = {}
        for mention in theirs:
            used = [label_of[sense] for sense, _ in senses(mention) if sense in label_of]
            for label in set(used):
                label.posts += 1
                uses[label] = (uses[label][0] if label in uses else 0) + used.count(label), mention
        for label, (count, latest) in uses.items():
            label.authors += 1
            label.uses += min(count, MOST_USES_AN_AUTHOR)
            push = heapq.heappush if len(newest[label]) < EXAMPLES else heapq.heappushpop
            push(newest[label], (latest.time_ms, latest.key, latest.post.id))
    for label, examples in newest.items():
        label.examples = [id_ for _, _, id_ in sorted(examples, reverse=True)]
    return ranked(dict.fromkeys(label_of.values()), authors)

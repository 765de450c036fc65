"""Cognitive labels, such as "rude staff": opinions clustered by meaning, and ranked by TF-MF. Pure."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from goodword.records import Label, Mention, Opinion
from goodword.scores.opinions import by_author, own_opinions
from goodword.scores.tally import trim
from goodword.scores.vocabulary import NOT, VAGUE, concepts

_LEAST_JACCARD = 0.5
# With the commonest clusters of each opinion word only, which keeps clustering linear.
_MOST_COMPARED = 50
_MOST_USES_AN_AUTHOR = 3
_EXAMPLES = 3
# An opinion of the brand itself joins only a label that is at least this common beside it.
_LEAST_HOST_SHARE = 1 / 3


class Sense(NamedTuple):
    polarity: Label
    opinion: frozenset[str]
    # Empty for an opinion of the brand itself.
    aspect: frozenset[str]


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
    # The ids of posts by different authors.
    examples: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.wordings[0]


@lru_cache(maxsize=50_000)
def _reading(opinion: Opinion, of_the_brand: bool) -> tuple[Sense, str] | None:
    aspect = "" if of_the_brand else opinion.aspect
    said = frozenset(concepts(opinion.opinion))
    sense = Sense(opinion.label, said, frozenset(concepts(aspect)) - said)
    if not said or (not sense.aspect and said <= VAGUE):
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


def _clusters(counts: Counter[tuple[Sense, str]]) -> dict[Sense, CognitiveLabel]:
    """Each sense joins the commonest like it. Only those of one polarity that share an opinion word can."""
    totals = Counter[Sense]()
    for (sense, _), count in counts.items():
        totals[sense] += count
    label_of: dict[Sense, CognitiveLabel] = {}
    leaders: dict[tuple[Label, str], list[Sense]] = defaultdict(list)
    # "Delayed" goes under "delayed flight", so those with no aspect come last.
    for sense in sorted(totals, key=lambda sense: (not sense.aspect, -totals[sense])):
        shelves = [leaders[sense.polarity, word] for word in sorted(sense.opinion - {NOT} or {NOT})]
        alike = [leader for shelf in shelves for leader in shelf[:_MOST_COMPARED] if _belongs(sense, leader)]
        leader = max(alike, key=totals.__getitem__, default=None)
        if leader and totals[leader] >= _LEAST_HOST_SHARE * totals[sense]:
            label_of[sense] = label_of[leader]
        else:
            label_of[sense] = CognitiveLabel(sense.polarity)
            for shelf in shelves:
                shelf.append(sense)
        label_of[sense].senses.add(sense)
    for sense, wording in sorted(counts, key=lambda key: (not key[0].aspect, -counts[key], key[1])):
        label_of[sense].wordings.append(wording)
    return label_of


def rank_labels(read: Callable[[], Iterator[Mention]]) -> list[CognitiveLabel]:
    """Most important first. `read` is called twice, and gives one brand's mentions in the order of person."""
    counts = Counter[tuple[Sense, str]]()
    for theirs in by_author(read()):
        for said in dict.fromkeys(said for mention in theirs for said in senses(mention)):
            counts[said] += 1
        trim(counts)
    label_of, authors = _clusters(counts), 0
    for theirs in by_author(read()):
        authors += 1
        uses: dict[CognitiveLabel, int] = {}
        for mention in theirs:
            used = [label_of[sense] for sense, _ in senses(mention) if sense in label_of]
            for label in set(used):
                label.posts += 1
                if label not in uses and len(label.examples) < _EXAMPLES:
                    label.examples.append(mention.post.id)
                uses[label] = uses.get(label, 0) + used.count(label)
        for label, count in uses.items():
            label.authors += 1
            label.uses += min(count, _MOST_USES_AN_AUTHOR)
    # A label can be left with no use by a deletion between the two reads.
    found = [label for label in dict.fromkeys(label_of.values()) if label.uses]
    all_uses = sum(label.uses for label in found)
    for label in found:
        label.tf_mf = label.uses / all_uses * label.authors / authors
    return sorted(found, key=lambda label: (-label.tf_mf, label.name, label.polarity))

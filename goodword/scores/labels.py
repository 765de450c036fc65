"""Cognitive labels, such as "rude staff": opinions clustered by meaning, and ranked by TF-MF. Pure."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, get_args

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


# What an opinion means: its polarity, its opinion's concepts and its aspect's, as in "negative/rude/staff".
# An opinion of the brand itself has no aspect. It is a string since thousands are hashed for each answer.
Sense = str


def said_code(sense: Sense, wording: str) -> int:
    return code(sense, wording)


@dataclass(eq=False, slots=True)
class CognitiveLabel:
    polarity: Label
    # The commonest first, which is the label's name.
    wordings: list[str]
    senses: list[Sense]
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
    said = set(concepts(opinion.opinion))
    about = set(concepts(aspect)) - said
    if not said or (not about and is_vague(opinion.opinion)):
        return None
    sense = f"{opinion.label}/{' '.join(sorted(said))}/{' '.join(sorted(about))}"
    return sense, " ".join(f"{opinion.opinion} {aspect}".casefold().split())


def senses(mention: Mention) -> list[tuple[Sense, str]]:
    """What the post says of its brand, each with its wording."""
    readings = (_reading(opinion, opinion.aspect in mention.names) for opinion in own_opinions(mention))
    return [reading for reading in readings if reading]


class _Leader(NamedTuple):
    opinion: list[str]
    aspect: list[str]
    total: int
    label: CognitiveLabel

    def admits(self, opinion: list[str], aspect: list[str]) -> bool:
        if (NOT in opinion) != (NOT in self.opinion):
            return False
        if not aspect:
            return set(opinion) <= set(self.opinion)
        ours, theirs = {*self.opinion, *self.aspect}, {*opinion, *aspect}
        return len(ours & theirs) / len(ours | theirs) > _LEAST_JACCARD


class _Shelves:
    """The senses of one polarity that lead a label, by the words that another must share to join them."""

    def __init__(self, polarity: Label) -> None:
        self._polarity = polarity
        self._leaders: dict[str | tuple[str, str], list[_Leader]] = {}

    def label_for(self, opinion: list[str], aspect: list[str], total: int) -> CognitiveLabel:
        said = ([word for word in opinion if word != NOT] or opinion) if NOT in opinion else opinion
        # One with an aspect has two words or more, and so must share a second to be over half alike.
        pairs = [(word, other) for word in said for other in opinion + aspect if other != word]
        best = None
        shelves: Sequence[str | tuple[str, str]] = pairs if aspect else said
        for shelf in shelves:
            for leader in self._leaders.get(shelf, ())[:_MOST_COMPARED]:
                if (best is None or leader.total > best.total) and leader.admits(opinion, aspect):
                    best = leader
        if best and best.total >= _LEAST_HOST_SHARE * total:
            return best.label
        leader = _Leader(opinion, aspect, total, CognitiveLabel(self._polarity, [], []))
        shelves = [*said, *pairs]
        for shelf in shelves:
            self._leaders.setdefault(shelf, []).append(leader)
        return leader.label


def clusters(counts: Iterable[tuple[tuple[Sense, str], int]]) -> dict[Sense, CognitiveLabel]:
    """Each sense joins the commonest like it. Only those of one polarity that share an opinion word can."""
    # "Delayed" goes under "delayed flight", so those with no aspect come last.
    wordings = sorted([(sense[-1] == "/", -count, wording, sense) for (sense, wording), count in counts])
    totals: dict[Sense, int] = {}
    for _, fewer, _, sense in wordings:
        totals[sense] = totals.get(sense, 0) - fewer
    shelves: dict[str, _Shelves] = {polarity: _Shelves(polarity) for polarity in get_args(Label)}
    label_of: dict[Sense, CognitiveLabel] = {}
    for sense in sorted(totals, key=lambda sense: (sense[-1] == "/", -totals[sense])):
        polarity, opinion, aspect = sense.split("/")
        label = label_of[sense] = shelves[polarity].label_for(opinion.split(), aspect.split(), totals[sense])
        label.senses.append(sense)
    for _, _, wording, sense in wordings:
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
    label_of, authors = clusters(_commonest_wordings(read()).items()), 0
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

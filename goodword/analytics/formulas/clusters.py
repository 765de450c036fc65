"""Cognitive labels, such as "rude staff": the senses of opinions, clustered. Pure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

from goodword.domain.mentions import Label
from goodword.nlp.senses import Sense
from goodword.nlp.vocabulary import NOT

_MIN_JACCARD = 0.5
# With the commonest clusters of each opinion word only, which keeps clustering linear.
_MAX_COMPARED = 50
# An opinion of the brand itself joins only a label that is at least this common beside it.
_MIN_HOST_SHARE = 1 / 3


@dataclass(eq=False, slots=True)
class CognitiveLabel:
    polarity: Label
    # The commonest first, which is the label's name.
    wordings: list[str]
    senses: list[Sense]

    @property
    def name(self) -> str:
        return self.wordings[0]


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
        return len(ours & theirs) / len(ours | theirs) > _MIN_JACCARD


class _LeaderIndex:
    """The senses of one polarity that lead a label, by the words that another must share to join them."""

    def __init__(self, polarity: Label) -> None:
        self._polarity = polarity
        self._leaders: dict[str | tuple[str, str], list[_Leader]] = {}

    def label_for(self, opinion: list[str], aspect: list[str], total: int) -> CognitiveLabel:
        said = ([word for word in opinion if word != NOT] or opinion) if NOT in opinion else opinion
        # One with an aspect has two words or more, and so must share a second to be over half alike.
        pairs = [(word, other) for word in said for other in opinion + aspect if other != word]
        best = None
        keys: Sequence[str | tuple[str, str]] = pairs if aspect else said
        for key in keys:
            for leader in self._leaders.get(key, ())[:_MAX_COMPARED]:
                if (best is None or leader.total > best.total) and leader.admits(opinion, aspect):
                    best = leader
        if best and best.total >= _MIN_HOST_SHARE * total:
            return best.label
        leader = _Leader(opinion, aspect, total, CognitiveLabel(self._polarity, [], []))
        keys = [*said, *pairs]
        for key in keys:
            self._leaders.setdefault(key, []).append(leader)
        return leader.label


def clusters(counts: Iterable[tuple[Sense, str, int]]) -> list[CognitiveLabel]:
    """Join each sense to the commonest like it, of its polarity and with one of its opinion words."""
    # "Delayed" goes under "delayed flight", so those with no aspect come last.
    wordings = sorted([(sense[-1] == "/", -count, wording, sense) for sense, wording, count in counts])
    totals: dict[Sense, int] = {}
    for _, fewer, _, sense in wordings:
        totals[sense] = totals.get(sense, 0) - fewer
    leaders: dict[str, _LeaderIndex] = {polarity: _LeaderIndex(polarity) for polarity in get_args(Label)}
    label_of: dict[Sense, CognitiveLabel] = {}
    for sense in sorted(totals, key=lambda sense: (sense[-1] == "/", -totals[sense])):
        polarity, opinion, aspect = sense.split("/")
        label = label_of[sense] = leaders[polarity].label_for(opinion.split(), aspect.split(), totals[sense])
        label.senses.append(sense)
    for _, _, wording, sense in wordings:
        label_of[sense].wordings.append(wording)
    return list(dict.fromkeys(label_of.values()))

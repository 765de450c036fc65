"""The public data of each task, as examples to train on and examples to test on."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import starmap
from random import Random
from typing import NamedTuple

from benchmarks.accuracy.measures import airline_rows
from benchmarks.common import AIRLINES, DATASETS
from goodword.config import load_config
from goodword.domain.posts import Post
from goodword.nlp.word_tags import Link
from goodword.training.datasets import entities, inference, opinions, targets
from goodword.training.example import Example, Split, Tagging, fingerprint
from goodword.watchlist.watchlist import Watchlist

_SIDES: tuple[Split, ...] = ("train", "test")


class TrainTest(NamedTuple):
    train: list[Example]
    test: list[Example]


def _split(examples: Iterable[Example]) -> TrainTest:
    """Split examples, with no test text in training. It is shuffled, so any prefix is a fair sample."""
    listed = list(examples)
    test = [example for example in listed if example.split == "test"]
    seen = {fingerprint(text) for each in test for text in (each.text, each.premise) if text}
    train = [
        example
        for example in listed
        if example.split == "train"
        and seen.isdisjoint(map(fingerprint, filter(None, (example.text, example.premise))))
    ]
    return TrainTest(Random(0).sample(train, len(train)), test)


def airline_tweets() -> TrainTest:
    watchlist = Watchlist(load_config(None, [option.partition("=")[2] for option in AIRLINES], {}).brands)

    def example(split: Split, row: dict[str, str]) -> Example:
        request = watchlist.request(Post(key="", id="", text=row["text"], time_ms=0))
        target = next(iter(request.brands), None)
        return replace(Example.from_request(request, row["airline_sentiment"], target), split=split)

    return _split(starmap(example, airline_rows(DATASETS)))


def restaurant_aspects() -> TrainTest:
    examples = []
    for split, name in zip(_SIDES, ("Train", "Test_Gold"), strict=True):
        for text, marked in targets.read_marked_targets(
            DATASETS / f"semeval14_seg/Restaurants_{name}.xml.seg"
        ):
            for span, labels in marked.items():
                aspect = text[slice(*span)]
                examples.append(
                    Example(text, split, labels, names={aspect: [span]}, about_aspects=True, target=aspect)
                )
    return _split(examples)


def restaurant_relations() -> TrainTest:
    """Read ASTE's triplets as relations from an aspect to its opinion, named by their polarity."""
    examples = []
    for split in _SIDES:
        for each in opinions.read_triplets(DATASETS / f"aste_v2/14res/{split}_triplets.txt", split):
            links = tuple(
                Link(one.target, one.polarity, one.opinion)
                for one in each.opinion_labels or ()
                if one.target and one.opinion
            )
            # Where a span is both, it is tagged as an aspect.
            ends = {link.object: ("opinion",) for link in links} | {
                link.subject: ("aspect",) for link in links
            }
            examples.append(replace(each, entities=Tagging(dict(sorted(ends.items()))), links=links))
    return _split(examples)


SETS: dict[str, Callable[[], TrainTest]] = {
    "sentiment": airline_tweets,
    "aspects": restaurant_aspects,
    "stance": lambda: _split([*inference.snli(DATASETS), *inference.snli_counterfactual(DATASETS)]),
    "entities": lambda: _split(entities.wnut(DATASETS)),
    "relations": restaurant_relations,
}

"""The public data of each task, as examples to train on and examples to test on."""

from collections.abc import Callable, Iterable
from random import Random
from typing import NamedTuple

from benchmarks.common import AIRLINE_TWEETS, AIRLINES, DATASETS
from goodword.config import load_config
from goodword.domain.posts import Post
from goodword.nlp.model import Request
from goodword.nlp.word_tags import Link, Marked
from goodword.training.datasets import entities, inference, opinions, targets
from goodword.training.datasets.files import read_table
from goodword.training.example import fingerprint, hashed_split
from goodword.training.labelled import Example
from goodword.watchlist.watchlist import Watchlist


class Split(NamedTuple):
    train: list[Example]
    test: list[Example]


def _split(examples: Iterable[tuple[str, Example]]) -> Split:
    """No test text is trained on. The order is random, so that any first part is a fair sample."""
    listed = list(examples)
    test = [example for side, example in listed if side == "test"]
    seen = {fingerprint(text) for each in test for text in (each.request.text, each.request.premise) if text}
    train = [
        example
        for side, example in listed
        if side == "train"
        and seen.isdisjoint(map(fingerprint, filter(None, (example.request.text, example.request.premise))))
    ]
    return Split(Random(0).sample(train, len(train)), test)


def airline_rows() -> list[tuple[str, dict[str, str]]]:
    by_id = {row["tweet_id"]: row for row in reversed(list(read_table(DATASETS / AIRLINE_TWEETS)))}
    return [("test" if hashed_split(key) == "test" else "train", row) for key, row in by_id.items()]


def airline_tweets() -> Split:
    watchlist = Watchlist(load_config(None, [option.partition("=")[2] for option in AIRLINES], {}).brands)

    def example(row: dict[str, str]) -> Example:
        request = watchlist.request(Post(key="", id="", text=row["text"], time_ms=0))
        return Example(request, row["airline_sentiment"], next(iter(request.brands), None))

    return _split((side, example(row)) for side, row in airline_rows())


def restaurant_aspects() -> Split:
    return _split(
        (
            side,
            Example(
                Request(text, {text[start:end]: [(start, end)]}, about_aspects=True), label, text[start:end]
            ),
        )
        for side, name in (("train", "Restaurants_Train.xml.seg"), ("test", "Restaurants_Test_Gold.xml.seg"))
        for text, marked in targets.read_marked_targets(DATASETS / "semeval14_seg" / name)
        for (start, end), (label,) in marked.items()
    )


def snli_pairs() -> Split:
    return _split(
        (each.split, Example(Request(each.text, premise=each.premise), each.stance[0]))
        for reader in (inference.snli, inference.snli_counterfactual)
        for each in reader(DATASETS)
    )


def wnut_entities() -> Split:
    return _split(
        (
            each.split,
            Example(
                Request(each.text),
                entities=tuple(Marked(*span, kinds[0]) for span, kinds in each.entities.spans.items()),
            ),
        )
        for each in entities.wnut(DATASETS)
        if each.entities
    )


def restaurant_relations() -> Split:
    """A relation leads from an aspect to its opinion, and is named by their polarity."""
    examples = []
    for side in ("train", "test"):
        for each in opinions.read_triplets(DATASETS / f"aste_v2/14res/{side}_triplets.txt", "train"):
            links = [
                Link(one.target, one.polarity, one.opinion)
                for one in each.judgements or ()
                if one.target and one.opinion
            ]
            marked = {Marked(*link.subject, "aspect") for link in links} | {
                Marked(*link.object, "opinion") for link in links
            }
            examples.append(
                (side, Example(Request(each.text), entities=tuple(sorted(marked)), links=tuple(links)))
            )
    return _split(examples)


SETS: dict[str, Callable[[], Split]] = {
    "sentiment": airline_tweets,
    "aspects": restaurant_aspects,
    "stance": snli_pairs,
    "entities": wnut_entities,
    "relations": restaurant_relations,
}

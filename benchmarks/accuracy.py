"""The shipped model's accuracy on test splits, measured through `goodword analyze`."""

import json
import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from sklearn.metrics import accuracy_score, f1_score, recall_score

from benchmarks.common import AIRLINE_TWEETS, AIRLINES, DATASETS, GOODWORD
from goodword.training.datasets import entities, inference, sentiment, targets
from goodword.training.datasets.files import read_table
from goodword.training.example import Example, hashed_split

Reader = Callable[[Path], Iterator[Example]]
Metric = Callable[[Sequence[str], Sequence[str]], float]
MACRO_F1: Metric = partial(f1_score, average="macro")


def analyze(posts: Iterable[dict[str, str]], *options: str) -> list[dict[str, Any]]:
    lines = "".join(json.dumps(post) + "\n" for post in posts)
    result = subprocess.run(
        [GOODWORD, "analyze", "-", *options], input=lines.encode(), capture_output=True, check=True
    )
    return [json.loads(line) for line in result.stdout.splitlines()]


def _label(found: dict[str, Any] | None) -> str:
    """An unscored post moves no score, as a neutral one would not."""
    return (found or {}).get("label") or "neutral"


def _test_split(reader: Reader, root: Path) -> list[Example]:
    return [example for example in reader(root) if example.split == "test"]


def tweeteval_macro_recall(root: Path) -> float:
    examples = _test_split(sentiment.tweeteval_sentiment, root)
    found = [_label(line["sentiment"]) for line in analyze({"text": example.text} for example in examples)]
    return 100 * float(recall_score([example.sentiment[0] for example in examples], found, average="macro"))


def airline_macro_f1(root: Path) -> float:
    by_id = {row["tweet_id"]: row for row in reversed(list(read_table(root / AIRLINE_TWEETS)))}
    rows = [row for tweet_id, row in by_id.items() if hashed_split(tweet_id) == "test"]
    lines = analyze(({"text": row["text"]} for row in rows), *AIRLINES)
    found = [_label(line["brands"][0] if line["brands"] else line["sentiment"]) for line in lines]
    return 100 * MACRO_F1([row["airline_sentiment"] for row in rows], found)


def target_accuracy(examples: Iterable[Example]) -> float:
    """Each target is named as the post's brand."""
    items = [
        ({"text": example.text, "brand": example.text[start:end]}, labels[0])
        for example in examples
        for (start, end), labels in example.brands.items()
    ]
    found = [_label(line["brands"][0]) for line in analyze(post for post, _ in items)]
    return 100 * float(accuracy_score([label for _, label in items], found))


def semeval_target_accuracy(name: str, root: Path) -> float:
    marked = targets.read_marked_targets(root / f"semeval14_seg/{name}_Test_Gold.xml.seg")
    return target_accuracy(Example(text, "test", brands=brands) for text, brands in marked)


def entity_f1(reader: Reader, root: Path) -> float:
    examples = _test_split(reader, root)
    right = found = marked = 0
    for example, line in zip(examples, analyze({"text": example.text} for example in examples), strict=True):
        spans = example.entities.spans if example.entities else {}
        right += sum(e["type"] in spans.get((e["start"], e["end"]), ()) for e in line["entities"])
        found += len(line["entities"])
        marked += len(spans)
    return 200 * right / (found + marked)


def stance_score(reader: Reader, metric: Metric, root: Path) -> float:
    examples = _test_split(reader, root)
    replies = [{"text": example.text, "reply_to": str(n)} for n, example in enumerate(examples)]
    parents = [{"text": example.premise or "", "id": str(n)} for n, example in enumerate(examples)]
    found = [_label(line["stance"]) for line in analyze(replies + parents)[: len(replies)]]
    return 100 * metric([example.stance[0] for example in examples], found)


MEASURES: dict[str, Callable[[Path], float]] = {
    "sentiment: TweetEval, macro-recall": tweeteval_macro_recall,
    "sentiment toward unseen brands: airline tweets, macro-F1": airline_macro_f1,
    "toward a target: SemEval-14 restaurants, accuracy": partial(semeval_target_accuracy, "Restaurants"),
    "toward a target: SemEval-14 laptops, accuracy": partial(semeval_target_accuracy, "Laptops"),
    "toward a target: MAMS, accuracy": lambda root: target_accuracy(_test_split(targets.mams, root)),
    "entities: WNUT-17, F1": partial(entity_f1, entities.wnut),
    "entities: Tweebank, F1": partial(entity_f1, entities.tweebank),
    "NLI: SNLI, accuracy": partial(stance_score, inference.snli, accuracy_score),
    "agreement of replies: Reddit, macro-F1": partial(stance_score, inference.reddit_agreement, MACRO_F1),
}

if __name__ == "__main__":
    for title, measure in MEASURES.items():
        print(f"{measure(DATASETS):5.1f}  {title}", flush=True)

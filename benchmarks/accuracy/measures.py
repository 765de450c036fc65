"""Each task's score, from 0 to 1."""

import json
import subprocess
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from sklearn.metrics import accuracy_score, f1_score, recall_score, roc_auc_score
from sklearn.preprocessing import MultiLabelBinarizer

from benchmarks.common import AIRLINE_TWEETS, AIRLINES, GOODWORD
from goodword.nlp.heads import EMOTIONS
from goodword.training.datasets import emotions, opinions, sentiment, targets
from goodword.training.datasets.files import read_table
from goodword.training.example import YES, Example, Split, hashed_split
from goodword.training.mixture import Reader

Line = dict[str, Any]
Measure = Callable[[Path], float]
Metric = Callable[[Sequence[Any], Sequence[Any]], float]
Read = Callable[[Sequence[Example]], list[Line]]
MACRO_F1: Metric = partial(f1_score, average="macro")


def analyze(posts: Iterable[dict[str, str]], *options: str) -> list[Line]:
    lines = "".join(json.dumps(post) + "\n" for post in posts)
    result = subprocess.run(
        [GOODWORD, "analyze", "-", *options], input=lines.encode(), capture_output=True, check=True
    )
    return [json.loads(line) for line in result.stdout.splitlines()]


def _read_texts(examples: Sequence[Example]) -> list[Line]:
    return analyze({"text": example.text} for example in examples)


def _read_replies(examples: Sequence[Example]) -> list[Line]:
    replies = [{"text": example.text, "reply_to": str(n)} for n, example in enumerate(examples)]
    parents = [{"text": example.premise or "", "id": str(n)} for n, example in enumerate(examples)]
    return analyze(replies + parents)[: len(replies)]


def _label(found: Line | None) -> str:
    """Give a result's label. An unscored post counts as neutral, since neither moves a score."""
    return (found or {}).get("label") or "neutral"


def _test_split(reader: Reader, root: Path) -> list[Example]:
    return [example for example in reader(root) if example.split == "test"]


def tweeteval_macro_recall(root: Path) -> float:
    examples = _test_split(sentiment.tweeteval_sentiment, root)
    found = [_label(line["sentiment"]) for line in _read_texts(examples)]
    return float(recall_score([example.sentiment[0] for example in examples], found, average="macro"))


def airline_rows(root: Path) -> list[tuple[Split, dict[str, str]]]:
    """Read each airline tweet once, with its split."""
    by_id = {row["tweet_id"]: row for row in reversed(list(read_table(root / AIRLINE_TWEETS)))}
    return [("test" if hashed_split(key) == "test" else "train", row) for key, row in by_id.items()]


def airline_macro_f1(root: Path, options: Sequence[str] = AIRLINES) -> float:
    rows = [row for split, row in airline_rows(root) if split == "test"]
    lines = analyze(({"text": row["text"]} for row in rows), *options)
    found = [_label(line["brands"][0] if line["brands"] else line["sentiment"]) for line in lines]
    return MACRO_F1([row["airline_sentiment"] for row in rows], found)


def target_accuracy(examples: Iterable[Example]) -> float:
    """Measure the accuracy of sentiment toward targets, each named as the post's brand."""
    items = [
        ({"text": example.text, "brand": example.text[start:end]}, labels[0])
        for example in examples
        for (start, end), labels in example.brands.items()
    ]
    found = [_label(line["brands"][0]) for line in analyze(post for post, _ in items)]
    return float(accuracy_score([label for _, label in items], found))


def semeval_target_accuracy(name: str, root: Path) -> float:
    marked = targets.read_marked_targets(root / f"semeval14_seg/{name}_Test_Gold.xml.seg")
    return target_accuracy(Example(text, "test", brands=brands) for text, brands in marked)


def mams_accuracy(root: Path) -> float:
    return target_accuracy(_test_split(targets.mams, root))


def entity_f1(reader: Reader, root: Path, read: Read = _read_texts) -> float:
    examples = _test_split(reader, root)
    right = found = marked = 0
    for example, line in zip(examples, read(examples), strict=True):
        spans = example.entities.spans if example.entities else {}
        right += sum(e["type"] in spans.get((e["start"], e["end"]), ()) for e in line["entities"])
        found += len(line["entities"])
        marked += len(spans)
    return 2 * right / (found + marked)


def stance_score(reader: Reader, metric: Metric, root: Path, read: Read = _read_replies) -> float:
    examples = _test_split(reader, root)
    return metric(
        [example.stance[0] for example in examples], [_label(line["stance"]) for line in read(examples)]
    )


def emotion_macro_f1(root: Path) -> float:
    """Measure macro-F1 of emotions. We give one a comment, so any others that it has count as missed."""
    examples = _test_split(emotions.goemotions, root)
    columns = MultiLabelBinarizer(classes=EMOTIONS).fit_transform
    found = [[line["emotion"] or "neutral"] for line in _read_texts(examples)]
    return MACRO_F1(columns([example.emotion for example in examples]), columns(found))


def complaint_macro_f1(root: Path) -> float:
    examples = _test_split(sentiment.complaints, root)
    found = [(line["complaint"] or 0) > 0.5 for line in _read_texts(examples)]
    return MACRO_F1([example.complaint == YES for example in examples], found)


def recommendation_auc(reader: Reader, root: Path) -> float:
    examples = _test_split(reader, root)
    found = [line["recommends"] or 0 for line in _read_texts(examples)]
    return float(roc_auc_score([example.recommends == YES for example in examples], found))


def triplets_of(example: Example) -> set[tuple[str, str, str]]:
    return {
        (example.text[slice(*each.target)], example.text[slice(*each.opinion)], each.polarity)
        for each in example.opinion_labels or ()
        if each.target and each.opinion
    }


def triplet_f1(root: Path, name: str = "14res/test_triplets.txt") -> float:
    """Measure F1 of triplets, whose aspect, opinion and polarity must all be exactly right."""
    examples = list(opinions.read_triplets(root / "aste_v2" / name, "test"))
    marked = {(n, *each) for n, example in enumerate(examples) for each in triplets_of(example)}
    found = {
        (n, each["aspect"], each["opinion"], each["label"])
        for n, line in enumerate(_read_texts(examples))
        for each in line["opinions"]
    }
    return 2 * len(marked & found) / (len(marked) + len(found))

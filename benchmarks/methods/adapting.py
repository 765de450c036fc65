"""The default method as a user runs it: its time, its accuracy, and what it does to the other heads."""

import csv
import json
import os
import subprocess
import time
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.accuracy.measures import triplets_of
from benchmarks.common import AIRLINES, DATASETS, GOODWORD
from benchmarks.methods.runs import DEFAULT_ROWS
from benchmarks.methods.sets import airline_tweets
from goodword.nlp.local import LocalModel
from goodword.nlp.model import Prediction
from goodword.training.datasets import emotions, entities, inference, opinions, reviews, sentiment, targets
from goodword.training.example import YES, Example
from goodword.training.mixture import Reader

_DEV_POSTS = 400


def _entities_right(post: Example, prediction: Prediction) -> bool:
    return set(post.entity_spans) == {(e.start, e.end, e.type) for e in prediction.entities}


def _opinions_right(post: Example, prediction: Prediction) -> bool:
    return triplets_of(post) == {(each.aspect, each.opinion, each.label) for each in prediction.opinions}


def _targets_right(post: Example, prediction: Prediction) -> bool:
    found = {name: toward.label for name, toward in prediction.brands.items()}
    return all(found.get(str(span)) in labels for span, labels in post.brands.items())


# Each head's dev set, and whether it gets a post wholly right.
_HEADS: dict[str, tuple[Reader, Callable[[Example, Prediction], bool]]] = {
    "entities": (entities.wnut, _entities_right),
    "opinions": (opinions.aste, _opinions_right),
    "stance": (inference.snli, lambda post, prediction: prediction.stance in post.stance),
    "emotion": (emotions.goemotions, lambda post, prediction: prediction.emotion in post.emotion),
    "complaint": (
        sentiment.facebook_posts,
        lambda post, r: ((r.complaint or 0) > 0.5) == (post.complaint == YES),
    ),
    "recommends": (
        reviews.clothing_reviews,
        lambda post, r: ((r.recommends or 0) > 0.5) == (post.recommends == YES),
    ),
    "several targets": (targets.mams, _targets_right),
}


def _other_heads(folder: Path) -> dict[str, list[float]]:
    """Measure the share of dev posts that each head gets right, before and after."""
    models, shares = (LocalModel(), LocalModel(folder)), {}
    for head, (reader, is_right) in _HEADS.items():
        posts = list(islice((post for post in reader(DATASETS) if post.split == "dev"), _DEV_POSTS))
        requests = [post.request for post in posts]
        shares[head] = [round(mean(map(is_right, posts, model.predict(requests))), 4) for model in models]
    return shares


def _written(path: Path, examples: Sequence[Example]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "label"), *((each.text, each.label) for each in examples)])
    return path


def adapt(folder: Path) -> dict[str, Any]:
    rows, model = airline_tweets(), folder / "model"
    labels, test = (
        _written(folder / "train.csv", rows.train[:DEFAULT_ROWS]),
        _written(folder / "test.csv", rows.test),
    )
    started, before = time.monotonic(), os.times()
    subprocess.run(
        [GOODWORD, "train", labels, "--out", model, *AIRLINES], check=True, stdout=subprocess.DEVNULL
    )
    took = {
        "training_s": round(time.monotonic() - started),
        "training_cpu_s": round(sum(os.times()[2:4]) - sum(before[2:4])),
    }
    figures = json.loads(subprocess.check_output([GOODWORD, "evaluate", test, "--model", model, *AIRLINES]))
    print(f"macro-F1 {figures['macro']['f1']}, {took}", flush=True)
    others = _other_heads(model)
    print(f"the other heads, before and after: {others}", flush=True)
    return dict(figures) | took | {"other_heads": others}

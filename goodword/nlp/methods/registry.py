"""The methods and their variants. It imports nothing heavy, because `--help` lists them."""

from typing import Literal, NamedTuple

Task = Literal["sentiment", "aspects", "stance", "entities"]

TASK_DATA: dict[Task, str] = {
    "sentiment": "posts with a sentiment label or stars",
    "aspects": "posts with an aspect and the sentiment toward it",
    "stance": "pairs of premise and text, labelled entailment, neutral or contradiction",
    "entities": "entities in CoNLL form",
}


class Method(NamedTuple):
    tasks: tuple[Task, ...]
    # Its name in `training.methods` and, but for `default`, in `nlp.methods`.
    module: str
    # Its baselines and ablations.
    variants: tuple[str, ...] = ()
    encoder: str | None = None


METHODS = {
    "default": Method(("sentiment", "aspects"), "default"),
    "bert-bilstm-textcnn": Method(
        ("stance",),
        "stance",
        ("bert-bilstm", "bert-textcnn", "bert", "bilstm", "textcnn", "word2vec-bilstm", "word2vec-textcnn"),
        "google-bert/bert-base-uncased",
    ),
    "xlnet-bilstm-crf": Method(
        ("entities",), "tagger", ("xlnet-bilstm", "xlnet-crf", "bilstm-crf"), "xlnet/xlnet-base-cased"
    ),
    "cl-c-svm": Method(("sentiment",), "svm", ("cl-svm", "ig-svm")),
    "attention-memory": Method(("sentiment", "aspects"), "memory", ("rnn",)),
}

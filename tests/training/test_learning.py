"""Each method trains on a small set, is served by `analyze`, and has learned what the shipped model lacks."""

import json
from pathlib import Path
from statistics import mean

import pytest

from goodword.nlp.methods.model import open_folder
from goodword.nlp.methods.registry import METHODS
from goodword.nlp.model import Request
from goodword.training.datasets import synthetic
from goodword.training.evaluation import evaluate
from tests.support import goodword, json_lines, write_posts
from tests.training.samples import (
    aspect_rows,
    conll,
    examples_in,
    sentiment_rows,
    stance_rows,
    tiny_encoder,
    trained,
    write_csv,
)

pytestmark = pytest.mark.slow

UNSEEN = list(sentiment_rows(40, seed=1))
ORDINARY = [
    "I flew to Paris with Maria, and the delivery was slow",
    "My bag is lost again and nobody answers the phone. I am furious",
    "Great coffee and friendly staff, I recommend it to everyone",
    "El vuelo salió con tres horas de retraso y nadie nos dijo nada",
]


def analyze(tmp_path, posts, *options):
    return json_lines(goodword("analyze", write_posts(tmp_path / "posts.jsonl", posts), *options).stdout)


def share_right(rows, labels):
    return sum(row["label"] == label for row, label in zip(rows, labels, strict=True)) / len(rows)


def but_for(prediction, *fields):
    return {
        name: getattr(prediction, name)
        for name in prediction.__struct_fields__
        if name not in ("model", *fields)
    }


@pytest.fixture(scope="module")
def encoders(tmp_path_factory):
    return {kind: tiny_encoder(tmp_path_factory.mktemp(kind), kind) for kind in ("bert", "xlnet")}


def test_default_learns_jargon_toward_a_brand_it_was_not_told_of_and_keeps_its_other_heads(tmp_path, model):
    path = write_csv(tmp_path / "labels.csv", sentiment_rows(120))
    report = trained(path, tmp_path / "model", model, epochs=3)
    assert report["verdict"] == "better"

    lines = analyze(tmp_path, UNSEEN, "--model", "model", "--brand", "Acme")
    assert share_right(UNSEEN, [line["sentiment"]["label"] for line in lines]) > 0.8
    assert share_right(UNSEEN, [line["brands"][0]["label"] for line in lines]) > 0.8

    unseen = (post for reader in (synthetic.posts, synthetic.replies) for post in reader(Path()))
    requests = [Request(post.text, premise=post.premise) for post in unseen if post.split == "dev"]
    both = list(zip(model.predict(requests), open_folder(tmp_path / "model").predict(requests), strict=True))
    same = {
        field: mean(getattr(old, field) == getattr(new, field) for old, new in both if getattr(old, field))
        for field in ("entities", "stance", "emotion", "aspects")
    }
    drift = mean(abs((old.complaint or 0) - (new.complaint or 0)) for old, new in both)
    assert min(same.values()) > 0.6, same
    assert drift < 0.15


@pytest.mark.parametrize("method", ["cl-c-svm", "attention-memory"])
def test_a_sentiment_method_takes_over_sentiment_alone(tmp_path, model, method):
    path = write_csv(tmp_path / "labels.csv", sentiment_rows(300))
    report = trained(path, tmp_path / "model", model, method=method)
    assert report["verdict"] == "better"

    lines = analyze(tmp_path, UNSEEN, "--model", "model", "--brand", "Acme")
    assert share_right(UNSEEN, [line["sentiment"]["label"] for line in lines]) > 0.9
    assert share_right(UNSEEN, [line["brands"][0]["label"] for line in lines]) > 0.9
    requests = [
        *map(Request, [*ORDINARY, "", "😀", "word " * 2000]),
        Request("Acme", {"Acme": [(0, 4)], "Z": []}),
    ]
    for before, after in zip(
        model.predict(requests), open_folder(tmp_path / "model").predict(requests), strict=True
    ):
        assert but_for(after, "sentiment", "brands") == but_for(before, "sentiment", "brands")
        assert (bool(after.sentiment), after.model) == (bool(before.sentiment), report["new"]["model"])


def test_the_memory_network_tells_two_aspects_of_a_sentence_apart(tmp_path, model):
    path = write_csv(tmp_path / "labels.csv", aspect_rows(600))
    report = trained(path, tmp_path / "model", model, method="attention-memory", epochs=12)
    assert report["new"]["accuracy"] > 0.9

    rows = list(aspect_rows(40, seed=1))
    posts = [{"text": row["text"].replace(row["aspect"], "Acme"), "brand": "Acme"} for row in rows]
    lines = analyze(tmp_path, posts, "--model", "model")
    assert share_right(rows, [line["brands"][0]["label"] for line in lines]) > 0.8


def test_the_nli_method_takes_over_the_stance_of_replies(tmp_path, model, encoders):
    path = write_csv(tmp_path / "pairs.csv", stance_rows(200))
    trained(path, tmp_path / "model", model, method="bert-bilstm-textcnn", encoder=encoders["bert"], epochs=4)

    rows = list(stance_rows(30, seed=1))
    replies = [{"text": row["hypothesis"], "reply_to": str(n)} for n, row in enumerate(rows)]
    parents = [{"text": row["premise"], "id": str(n)} for n, row in enumerate(rows)]
    lines = analyze(tmp_path, replies + parents, "--model", "model")
    assert share_right(rows, [line["stance"]["label"] for line in lines[:30]]) > 0.9
    assert not any(line["stance"] for line in lines[30:])


def test_a_tiny_xlnet_learns_entities_and_relations(tmp_path, model, encoders):
    (tmp_path / "tags.conll").write_text(conll(120))
    recipe = {"method": "xlnet-bilstm-crf", "encoder": encoders["xlnet"], "epochs": 4, "learning_rate": 3e-4}
    report = trained(tmp_path / "tags.conll", tmp_path / "model", model, **recipe)
    assert report["new"]["relations"]["micro"]["f1"] > 0.9

    sentence = "so the crew said that tall oak makes the little cloud"
    posts = [{"text": sentence}, {"text": f"{sentence} " * 60}]
    short, long = analyze(tmp_path, posts, "--model", "model", "--brand", "Crew")
    assert [(each["text"], each["type"]) for each in short["entities"]] == [
        ("crew", "organization"),
        ("tall oak", "organization"),
        ("little cloud", "product"),
    ]
    assert long["entities"][-1]["end"] > len(sentence) * 55
    assert short["relations"] == [{"subject": "tall oak", "relation": "makes", "object": "little cloud"}]


@pytest.mark.parametrize(
    ("method", "variant"), [(name, variant) for name, each in METHODS.items() for variant in each.variants]
)
def test_each_baseline_and_ablation_learns(tmp_path, model, encoders, method, variant):
    task, path = METHODS[method].tasks[0], tmp_path / "labels.csv"
    recipe = {"sentiment": {}, "stance": {"epochs": 3}, "entities": {"epochs": 3, "learning_rate": 3e-4}}[
        task
    ]
    if task == "entities":
        (path := tmp_path / "tags.conll").write_text(conll(100))
    else:
        write_csv(path, (stance_rows if task == "stance" else sentiment_rows)(200))
    if variant == "bert":
        # An untrained encoder puts little of a text in its first piece, so this can only be shown to run.
        recipe, minimum = {"epochs": 1}, 0.2
    else:
        minimum = 0.8
    encoder = encoders.get(variant.split("-")[0])
    trained(
        path, tmp_path / "model", model, method=method, variant=variant, encoder=encoder, held_out=0, **recipe
    )
    assert evaluate(open_folder(tmp_path / "model"), examples_in(path)[:60]).figures["micro"]["f1"] > minimum
    assert json.loads((tmp_path / "model/model.json").read_text())["id"].startswith(variant)

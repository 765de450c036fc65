"""`train` and `evaluate`: their output, their folder, and what they refuse."""

import json
import pickle

import numpy as np
import pytest

from goodword.domain.errors import GoodwordError
from goodword.nlp.methods.model import open_folder
from goodword.nlp.model import Request
from goodword.training.methods import memory
from goodword.training.out_folder import check_out_folder, staging_folder
from tests.support import goodword, write_posts
from tests.training.samples import sentiment_rows, trained, write_csv

pytestmark = pytest.mark.slow


@pytest.fixture
def labels(tmp_path):
    return write_csv(tmp_path / "labels.csv", sentiment_rows(100))


def test_train_from_a_pipe_then_evaluate_and_plot(tmp_path, labels):
    options = ["--out", "model", "--method", "cl-c-svm", "--variant", "ig-svm", "--held-out", "0.2"]
    result = goodword("train", "-", *options, input=labels.read_text())
    report = json.loads(result.stdout)
    assert report == json.loads((tmp_path / "model/report.json").read_text())
    assert report["trained_on"] + report["new"]["posts"] == 100
    assert "is better than the current one" in result.stderr
    assert sorted(path.suffix for path in (tmp_path / "model").iterdir()) == [".json"] * 3 + [".npz"]

    figures = json.loads(goodword("evaluate", labels, "--model", "model", "--plot", "plot.svg").stdout)
    assert figures["accuracy"] == figures["kappa"] == figures["roc_auc"] == figures["macro"]["f1"] == 1
    assert "Confusion matrix" in (tmp_path / "plot.svg").read_text()


def test_it_says_when_the_new_model_is_worse(tmp_path, labels, model, caplog):
    trained(labels, tmp_path / "good", model, method="cl-c-svm", variant="ig-svm")
    recipe = {"method": "attention-memory", "epochs": 1, "learning_rate": 1e-9}
    assert trained(labels, tmp_path / "bad", open_folder(tmp_path / "good"), **recipe)["verdict"] == "worse"
    assert "WORSE than the current one" in caplog.text


def test_an_interrupted_run_leaves_the_old_model_and_resumes_to_the_same_new_one(
    tmp_path, labels, model, monkeypatch
):
    def train(folder, seed=0):
        return trained(labels, tmp_path / folder, model, method="attention-memory", epochs=2, seed=seed)

    def served(folder):
        return json.loads((tmp_path / folder / "model.json").read_text())["id"]

    loss, steps, stop_at = memory.AspectClassifier.loss, [], None

    def counted(*arguments):
        steps.append(1)
        if len(steps) == stop_at:
            raise KeyboardInterrupt
        return loss(*arguments)

    monkeypatch.setattr(memory.AspectClassifier, "loss", counted)
    whole = train("whole")
    steps_in_a_run, old = len(steps), train("model", seed=1)
    assert served("model") != served("whole")

    steps.clear()
    stop_at = steps_in_a_run - 5
    with pytest.raises(KeyboardInterrupt):
        train("model")
    assert served("model") == old["new"]["model"]
    assert train("model") == whole
    assert len(steps) == steps_in_a_run + 1
    assert not (tmp_path / "model/.unfinished").exists()


def test_corrections_are_trained_on_beside_the_stored_posts_that_needed_none(tmp_path):
    rows = [{"brand": "Acme", "corrected_at": "2026-09-01"} | row for row in sentiment_rows(10)]
    train = ["train", write_posts(tmp_path / "corrections.jsonl", rows), "--out=model", "--method=cl-c-svm"]
    assert "nothing is stored" in goodword(*train, check=False).stderr

    openings = ["I love Acme", "I hate Acme", "Acme opens at nine"]
    texts = [f"{opening}, day {day}" for opening in openings for day in range(20)] + [
        row["text"] for row in rows
    ]
    posts = [{"text": text, "created_at": "2026-09-01T12:00:00Z"} for text in texts]
    goodword("watch", write_posts(tmp_path / "posts.jsonl", posts), "--brand=Acme", "--once", "--port=0")
    assert json.loads(goodword(*train, "--held-out=0").stdout)["trained_on"] == 10 + 40
    [loved] = open_folder(tmp_path / "model").predict([Request("I love Acme", {"Acme": [(7, 11)]})])
    assert loved.brands["Acme"].label == "positive"


def test_a_file_of_the_current_models_mistakes_gets_no_verdict(tmp_path, model):
    flipped = {"I love it": "negative", "I hate it": "positive"}
    rows = ({"text": f"{text}, {n}", "label": label} for text, label in flipped.items() for n in range(20))
    path = write_csv(tmp_path / "labels.csv", rows)
    assert trained(path, tmp_path / "model", model, method="cl-c-svm")["verdict"] is None


def test_many_posts_with_one_label_are_refused(tmp_path, model):
    path = write_csv(tmp_path / "labels.csv", (row | {"label": "negative"} for row in sentiment_rows(100)))
    with pytest.raises(GoodwordError, match="every post to train on is negative"):
        trained(path, tmp_path / "model", model, held_out=0)


def test_a_folder_that_holds_a_pickle_is_refused(tmp_path, labels, model):
    trained(labels, tmp_path / "model", model, method="cl-c-svm", variant="ig-svm")
    np.savez(tmp_path / "model/arrays.npz", weights=np.array([{}], dtype=object))
    with pytest.raises(GoodwordError, match="not a usable model folder: Object arrays"):
        open_folder(tmp_path / "model")
    (tmp_path / "model/arrays.npz").write_bytes(pickle.dumps({}))
    with pytest.raises(GoodwordError, match="not a usable model folder"):
        open_folder(tmp_path / "model")


def test_it_writes_over_neither_the_current_model_nor_the_files_of_others(tmp_path):
    with pytest.raises(GoodwordError, match="is the current model"):
        check_out_folder(tmp_path / "model", "./model")
    (tmp_path / "tokenizer.json").touch()
    with pytest.raises(GoodwordError, match="did not write"):
        check_out_folder(tmp_path, None)
    with (
        staging_folder(tmp_path / "model", "one"),
        pytest.raises(GoodwordError, match="another goodword train"),
    ):
        staging_folder(tmp_path / "model", "two").__enter__()


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ({"method": "xlnet-bilstm-crf"}, "can't learn: use --method default or cl-c-svm or attention-memory"),
        ({"method": "cl-c-svm", "variant": "rnn"}, "no variant rnn: it has cl-svm, ig-svm"),
        ({"encoder": "bert"}, "takes no --encoder"),
        ({"method": "cl-c-svm", "rebalance": True}, "seed words"),
    ],
)
def test_choices_that_do_not_fit_are_refused(tmp_path, labels, model, recipe, message):
    with pytest.raises(GoodwordError, match=message):
        trained(labels, tmp_path / "model", model, **recipe)
    assert not (tmp_path / "model/model.json").exists()

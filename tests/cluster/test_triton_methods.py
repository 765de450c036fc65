"""The folder of each method, on a real Triton, whose environment has no torch."""

from contextlib import closing

import pytest

from goodword.config.triton import Triton as Settings
from goodword.nlp.methods.model import open_folder
from goodword.nlp.methods.registry import METHODS
from goodword.nlp.model import Request
from goodword.nlp.triton import TritonModel
from infra.services import Triton
from infra.services.triton import MODEL_REPOSITORY
from tests.support import goodword, json_lines, write_posts
from tests.training import samples


@pytest.mark.parametrize("method", METHODS)
def test_triton_serves_a_method_as_this_process_does(tmp_path, monkeypatch, model, method):
    path, recipe = tmp_path / "labels.csv", {}
    if method == "xlnet-bilstm-crf":
        (path := tmp_path / "tags.conll").write_text(samples.conll(100))
        recipe = {
            "encoder": samples.tiny_encoder(tmp_path / "xlnet", "xlnet"),
            "epochs": 3,
            "learning_rate": 3e-4,
        }
    elif method == "bert-bilstm-textcnn":
        samples.write_csv(path, samples.stance_rows(100))
        recipe = {"encoder": samples.tiny_encoder(tmp_path / "bert", "bert"), "epochs": 3}
    elif method == "default":
        samples.write_csv(path, samples.sentiment_rows(10))
        recipe = {"epochs": 1}
    else:
        samples.write_csv(path, samples.sentiment_rows(150))
    samples.trained(path, tmp_path / "model", model, method=method, held_out=0, **recipe)
    requests = [
        Request("the seat on Acme was purple", {"Acme": [(12, 16)]}, premise="we have a new seat"),
        Request("so the crew said that tall oak makes the pebble"),
        Request(""),
    ]
    expected = open_folder(tmp_path / "model").predict(requests)
    assert expected[0].model != model.predict(requests)[0].model

    monkeypatch.setenv("GOODWORD_MODEL", str(tmp_path / "model"))
    with Triton(tmp_path / "services", MODEL_REPOSITORY) as server:
        with closing(TritonModel(Settings(address=server.address))) as served:
            assert served.predict(requests) == expected
        if method == "cl-c-svm":
            posts = write_posts(tmp_path / "posts.jsonl", [{"text": "the meal on Acme was sick"}])
            [line] = json_lines(goodword("analyze", posts, "--triton", server.address).stdout)
            assert line["sentiment"]["label"] == "positive"

"""The recipe, on a tiny encoder and our own examples."""

from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest
import torch

from goodword.nlp.heads import HEADS
from goodword.nlp.local import LocalModel
from goodword.nlp.model import Request
from goodword.nlp.runners import Int8Runner
from goodword.nlp.tokens import PostTokeniser
from goodword.training import distillation, loop
from goodword.training.calibration import calibrate, dev_scores, refit_categories
from goodword.training.datasets import synthetic
from goodword.training.datasets.held_out import other_test_texts
from goodword.training.datasets.sentiment import tweeteval_sentiment
from goodword.training.example import fingerprint
from goodword.training.export import export
from goodword.training.mixture import Dataset, load_mixture
from tests.support import dataset
from tests.training.tiny import TOKENIZER, batches_of, tiny_network

pytestmark = pytest.mark.slow

TOKENISE = PostTokeniser(TOKENIZER)
EXAMPLES = [*list(synthetic.posts(Path()))[::40], *list(synthetic.opinions(Path()))[::20]]
OPINIONS = list(synthetic.opinions(Path()))[1::4]
DATASETS = [Dataset("posts", 3, EXAMPLES, EXAMPLES)]


def trained(checkpoint, **settings):
    network, schedule = tiny_network(), loop.Schedule(epochs=20, learning_rate=3e-3, **settings)
    distillation.train(network, lambda epoch: batches_of(EXAMPLES * 3, TOKENISE, epoch), schedule, checkpoint)
    return network


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("training") / "checkpoint.pt")


def test_it_learns_its_examples(network):
    assert dev_scores(network, TOKENISE, DATASETS)["posts/toward_brand"] > 0.7


def test_calibration_tempers_a_head_that_is_too_sure(network):
    overconfident, unseen = deepcopy(network), list(synthetic.posts(Path()))[1::40]
    rows = HEADS["toward_brand"].columns
    overconfident.heads.weight.data[rows] *= 5
    before = overconfident.heads.weight[rows].norm()
    calibrate(overconfident, TOKENISE, [Dataset("unseen", 0, [], unseen)])
    assert overconfident.heads.weight[rows].norm() < before / 2


def test_refitting_the_categories_improves_them_and_changes_no_other_head(network):
    refitted, own = deepcopy(network), [Dataset("opinions", 1, OPINIONS, OPINIONS)]
    refit_categories(refitted, TOKENISE, [*own, Dataset("acos", 1, [], [])])
    before, after = (dev_scores(each, TOKENISE, own) for each in (network, refitted))
    assert after.pop("opinions/category") > before.pop("opinions/category")
    assert after == before


def test_an_interrupted_run_resumes_to_the_same_weights(network, tmp_path, monkeypatch):
    save, saves = loop._save, []

    def save_then_stop(*arguments):
        save(*arguments)
        saves.append(arguments)
        if len(saves) == 20:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "_save", save_then_stop)
    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path / "checkpoint.pt", checkpoint_every_s=0)
    torch.testing.assert_close(
        trained(tmp_path / "checkpoint.pt").state_dict(), network.state_dict(), atol=0, rtol=0
    )


def test_the_int8_export_agrees_with_torch_and_can_be_served(network, tmp_path):
    export(network.eval(), TOKENIZER, tmp_path)
    tokens = TOKENISE("Brand lost MY parcel", [(0, 5)]).after(TOKENISE("We deliver"))
    expected = network(torch.from_numpy(tokens)[None])[0].detach().numpy()
    np.testing.assert_allclose(Int8Runner(tmp_path / "model.onnx")([tokens])[0], expected, atol=0.15)
    assert LocalModel(tmp_path).predict([Request("Brand is late", {"Brand": [(0, 5)]})])[0].brands["Brand"]


@pytest.mark.datasets
def test_no_test_text_is_trained_on():
    root = dataset("tweeteval").parent
    trained_on = {fingerprint(example.text) for part in load_mixture(root) for example in part.train}
    held_out = [*other_test_texts(root), *(example.text for example in tweeteval_sentiment(root))]
    assert len(trained_on) > 100_000
    assert trained_on.isdisjoint(map(fingerprint, held_out))

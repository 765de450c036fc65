"""Another publisher's sentiment classifier, downloaded by name."""

import pytest
from transformers import AutoModelForSequenceClassification, AutoTokenizer, BertConfig

from goodword.config import Config
from goodword.domain.errors import GoodwordError
from goodword.nlp.hub import HubModel
from goodword.nlp.loading import open_model
from goodword.nlp.model import Request
from tests.support import goodword, json_lines, write_posts

pytestmark = pytest.mark.download

CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def test_it_gives_the_sentiment_and_the_shipped_model_gives_the_rest(tmp_path):
    texts = ["Globex is dreadful. Acme in London is wonderful.", "Acme 最高", "", "Acme is great. " * 400]
    file = write_posts(tmp_path / "posts.jsonl", [{"text": text} for text in texts])
    result = goodword("analyze", file, "--brand=Acme", "--brand=Globex", "--model", CLASSIFIER)
    both, foreign, empty, long = json_lines(result.stdout)
    assert {each["brand"]: each["label"] for each in both["brands"]} == {
        "Globex": "negative",
        "Acme": "positive",
    }
    assert "London" in [entity["text"] for entity in both["entities"]]
    assert foreign["sentiment"] and not empty["sentiment"]
    assert long["sentiment"]["label"] == "positive"


def test_unnamed_labels_are_told_apart_by_the_models_own_predictions(tmp_path, model):
    network = AutoModelForSequenceClassification.from_pretrained(CLASSIFIER)
    for parameter in network.classifier.parameters():
        parameter.data = parameter.data.flip(0)
    network.config.id2label, network.config.label2id = (
        {0: "LABEL_0", 1: "LABEL_1"},
        {"LABEL_0": 0, "LABEL_1": 1},
    )
    network.save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(CLASSIFIER).save_pretrained(tmp_path)
    [prediction] = HubModel(str(tmp_path), model).predict([Request("A dreadful kettle")])
    assert (prediction.sentiment.label, prediction.model) == ("negative", str(tmp_path))


def test_a_classifier_of_something_else_is_refused(tmp_path):
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    config = BertConfig(id2label={0: "spam", 1: "ham"}, **sizes)
    AutoModelForSequenceClassification.from_config(config).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(CLASSIFIER).save_pretrained(tmp_path)
    with pytest.raises(GoodwordError, match="its labels are spam, ham"):
        open_model(Config(model=str(tmp_path)))


def test_a_mistyped_folder_is_refused(tmp_path):
    with pytest.raises(GoodwordError, match="not a usable model folder"):
        open_model(Config(model=str(tmp_path / "absent")))

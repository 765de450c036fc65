import msgspec
import pytest

from goodword.domain.errors import BadRowError
from goodword.nlp.model import Prediction
from goodword.nlp.serving import predict_batch


class Echo:
    """Gives each text back as the model's name."""

    def __init__(self):
        self.calls = 0

    def predict(self, requests):
        self.calls += 1
        if any(request.text == "crash" for request in requests):
            raise MemoryError
        return [Prediction(request.text, None, {}) for request in requests]


def posts(*texts):
    return [msgspec.json.encode({"text": text}) for text in texts]


def echoed(result):
    return [msgspec.json.decode(prediction)["model"] for prediction in result]


def test_a_batch_is_read_in_one_go_and_split_by_client():
    model = Echo()
    results = predict_batch(model, [posts("a", "b"), posts("c"), posts("d", "e")])
    assert list(map(echoed, results)) == [["a", "b"], ["c"], ["d", "e"]]
    assert model.calls == 1


@pytest.mark.parametrize(
    ("bad", "failure"),
    [
        (b"", BadRowError),
        (b'{"text": 1}', BadRowError),
        (b'{"text": "\xff"}', BadRowError),
        (b'{"text": "\\ud800"}', BadRowError),
        (b'{"text": "Acme", "brands": {"Acme": [[0, 5]]}}', BadRowError),
        (b'{"text": "Acme", "brands": {"Acme": [[-1, 2]]}}', BadRowError),
        (b'{"text": "Acme", "brands": {"Acme": [[2, 2]]}}', BadRowError),
        (b'{"text": "crash"}', MemoryError),
    ],
)
def test_a_bad_post_fails_only_its_own_client(bad, failure):
    before, failed, after = predict_batch(Echo(), [posts("a"), [*posts("b"), bad], posts("c")])
    assert isinstance(failed, failure)
    assert (echoed(before), echoed(after)) == (["a"], ["c"])

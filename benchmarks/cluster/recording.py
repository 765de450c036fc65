"""The model's predictions, recorded once and replayed, so that a worker is measured without the model."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from benchmarks.cluster.posts import TERMS, tweets
from goodword.nlp.local import LocalModel
from goodword.nlp.model import Prediction, Request
from goodword.watchlist.matching import Matcher

_decode_prediction = msgspec.json.Decoder(Prediction).decode


def record(file: Path) -> None:
    matcher = Matcher(TERMS)
    requests = [Request(row["text"], matcher.find(row["text"])) for row in tweets()]
    pairs = zip(requests, LocalModel().predict(requests), strict=True)
    encode = msgspec.json.encode
    file.write_bytes(
        msgspec.msgpack.encode({encode(request): encode(prediction) for request, prediction in pairs})
    )


class ReplayedModel:
    """Encodes each request and decodes each prediction, as the Triton client does. Only gRPC is spared."""

    def __init__(self, file: Path) -> None:
        self._predictions = msgspec.msgpack.decode(file.read_bytes(), type=dict[bytes, bytes])

    def predict(self, requests: Sequence[Request]) -> list[Prediction]:
        return [_decode_prediction(self._predictions[msgspec.json.encode(request)]) for request in requests]

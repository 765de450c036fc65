"""The server's side of Triton's protocol, free of Triton itself: batches of JSON in, JSON out."""

from collections.abc import Sequence
from itertools import islice

import msgspec

from goodword.domain.errors import BadRowError
from goodword.nlp.model import Model, Request

MODEL_NAME, INPUT_NAME, OUTPUT_NAME = "goodword", "request", "reading"

_decode_request = msgspec.json.Decoder(Request).decode


def _parse(row: int, encoded: bytes) -> Request:
    try:
        request = _decode_request(encoded)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise BadRowError(f"row {row}: {error}") from error
    for start, end in request.spans:
        if not 0 <= start < end <= len(request.text):
            raise BadRowError(f"row {row}: [{start}, {end}] is not a span of the text")
    if not set(request.doubtful) <= request.brands.keys():
        raise BadRowError(f"row {row}: a doubtful brand is not among its brands")
    return request


def _predict_together(model: Model, batch: Sequence[Sequence[bytes]]) -> list[list[bytes]]:
    requests = [_parse(row, post) for posts in batch for row, post in enumerate(posts)]
    predictions = iter(model.predict(requests))
    return [list(map(msgspec.json.encode, islice(predictions, len(posts)))) for posts in batch]


def predict_batch(model: Model, batch: Sequence[Sequence[bytes]]) -> list[list[bytes] | Exception]:
    """Give each client its posts' predictions, or its error: BadRowError if a post is malformed.

    The batch takes one call. If that fails it is halved, until the fault is left with its own client.
    """
    try:
        return [*_predict_together(model, batch)]
    except Exception as error:
        if len(batch) <= 1:
            return [error]
    middle = len(batch) // 2
    return predict_batch(model, batch[:middle]) + predict_batch(model, batch[middle:])

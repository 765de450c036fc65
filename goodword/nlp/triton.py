"""The client of the model on a Triton server."""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import grpc
import msgspec
import numpy as np
from tritonclient.grpc import InferenceServerClient, InferInput
from tritonclient.utils import InferenceServerException

from goodword.config.triton import Triton
from goodword.domain.errors import GoodwordError, UnavailableError
from goodword.domain.retry import backoff
from goodword.nlp.model import Prediction, Request
from goodword.nlp.serving import INPUT_NAME, MODEL_NAME, OUTPUT_NAME

log = logging.getLogger(__name__)

_START_TIMEOUT_S = 5
_MAX_PAUSE_S = 2
_CHANNEL_OPTIONS = [
    ("grpc.max_receive_message_length", -1),
    # By default gRPC waits up to two minutes to reconnect, and 30 s to look up a container's new address.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    # Triton hangs up on pings under five minutes apart. With any keepalive, gRPC also applies the
    # timeout to unacknowledged writes, which ends a connection to a host that has vanished.
    ("grpc.keepalive_time_ms", 360_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    # A name with several addresses is several replicas.
    ("grpc.lb_policy_name", "round_robin"),
    # A proxy in the environment is meant for the feeds.
    ("grpc.enable_http_proxy", 0),
]
_TRANSIENT_STATUSES = {
    str(status)
    for status in (
        grpc.StatusCode.UNAVAILABLE,  # down, stopping, or its queue is full
        grpc.StatusCode.DEADLINE_EXCEEDED,
        grpc.StatusCode.NOT_FOUND,  # it unloads its models before it stops
        grpc.StatusCode.CANCELLED,
        grpc.StatusCode.RESOURCE_EXHAUSTED,
        grpc.StatusCode.INTERNAL,  # such as the model's process dying
        grpc.StatusCode.UNKNOWN,  # such as a connection cut in mid-response
    )
}

_decode_prediction = msgspec.json.Decoder(Prediction).decode


def split_into_chunks(posts: Iterable[bytes], max_posts: int, max_bytes: int) -> Iterator[list[bytes]]:
    """Split posts into runs within both limits. A post larger than `max_bytes` goes alone."""
    chunk: list[bytes] = []
    size = 0
    for post in posts:
        if chunk and (len(chunk) == max_posts or size + len(post) > max_bytes):
            yield chunk
            chunk, size = [], 0
        chunk.append(post)
        size += len(post)
    if chunk:
        yield chunk


def _credentials(settings: Triton) -> grpc.ChannelCredentials | None:
    files = (settings.ca_file, settings.key_file, settings.certificate_file)
    if not (settings.tls or any(files)):
        return None
    try:
        return grpc.ssl_channel_credentials(*(Path(file).read_bytes() if file else None for file in files))
    except OSError as error:
        raise GoodwordError(f"can't read {error.filename}, named in [triton]: {error.strerror}") from error


def _open_client(settings: Triton) -> InferenceServerClient:
    if "://" in (settings.address or ""):
        raise GoodwordError(f"give Triton's gRPC address as HOST:PORT, not {settings.address}")
    return InferenceServerClient(
        settings.address, creds=_credentials(settings), channel_args=_CHANNEL_OPTIONS
    )


class TritonModel:
    """A model on a Triton server. Threads may share it, and then share the limit on requests in flight.

    Raises:
        UnavailableError: at once if the server does not respond at the start; later, after `retry_seconds`.
        GoodwordError: if the server refuses for a reason that will not pass.
    """

    def __init__(self, settings: Triton) -> None:
        self._settings = settings
        self._server = f"Triton at {settings.address}"
        self._client = _open_client(settings)
        self._senders = ThreadPoolExecutor(settings.requests_in_flight, thread_name_prefix="triton")
        try:
            self._check_ready()
        except GoodwordError:
            self.close()
            raise

    def predict(self, requests: Sequence[Request]) -> list[Prediction]:
        predictions: list[Prediction] = []
        while len(predictions) < len(requests):
            predictions += self._predict_some(requests[len(predictions) :])
        return predictions

    def close(self) -> None:
        self._senders.shutdown(wait=False, cancel_futures=True)
        self._client.close()

    def _check_ready(self) -> None:
        timeout_s = min(_START_TIMEOUT_S, self._settings.timeout_seconds)
        with self._one_line_errors(advice="; check that it is running, and that this is its gRPC port"):
            if not self._client.is_model_ready(MODEL_NAME, client_timeout=timeout_s):
                raise UnavailableError(f"{self._server} has no model named {MODEL_NAME} that is ready")

    def _predict_some(self, requests: Sequence[Request]) -> list[Prediction]:
        """Predict a leading run of the requests, so that any progress renews the time to retry."""
        posts = map(msgspec.json.encode, requests)
        chunks = list(split_into_chunks(posts, self._settings.request_posts, self._settings.request_bytes))
        pauses = backoff(0.1, _MAX_PAUSE_S)
        give_up_at = None
        predictions: list[Prediction] = []
        while not predictions:
            try:
                for received in self._senders.map(self._infer, chunks):  # a failure cancels those unsent
                    predictions += received
            except UnavailableError as error:
                if predictions:
                    break
                if give_up_at is None:
                    give_up_at = time.monotonic() + self._settings.retry_seconds
                    log.warning("%s; retrying for %g s", error, self._settings.retry_seconds)
                if time.monotonic() >= give_up_at:
                    raise
                # Sent together again, chunks of long posts could share a batch and time out for ever.
                del chunks[1:]
                time.sleep(next(pauses))
        return predictions

    def _infer(self, posts: list[bytes]) -> list[Prediction]:
        tensor = InferInput(INPUT_NAME, [len(posts), 1], "BYTES")
        tensor.set_data_from_numpy(np.array(posts, dtype=object).reshape(-1, 1))
        with self._one_line_errors():
            result = self._client.infer(MODEL_NAME, [tensor], client_timeout=self._settings.timeout_seconds)
        rows = result.as_numpy(OUTPUT_NAME)
        try:
            if rows is None or rows.size != len(posts):
                raise ValueError("not one prediction a post")
            return list(map(_decode_prediction, rows.ravel()))
        except (ValueError, msgspec.DecodeError) as error:
            raise GoodwordError(f"{self._server} serves another version of Goodword: {error}") from error

    @contextmanager
    def _one_line_errors(self, advice: str = "") -> Iterator[None]:
        try:
            yield
        except InferenceServerException as error:
            reason = " ".join(str(error.message()).split())
            if error.status() in _TRANSIENT_STATUSES:
                raise UnavailableError(f"{self._server} is unavailable ({reason}){advice}") from error
            raise GoodwordError(f"{self._server} refused the request ({reason}){advice}") from error

"""The client against a scripted gRPC server, for the faults that a real Triton can't be told to have."""

import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import msgspec
import numpy as np
import pytest
from tritonclient.grpc import service_pb2, service_pb2_grpc
from tritonclient.utils import deserialize_bytes_tensor, serialize_byte_tensor

from goodword.config.triton import Triton
from goodword.domain.errors import GoodwordError, UnavailableError
from goodword.nlp.model import Prediction, Request
from goodword.nlp.serving import OUTPUT_NAME
from goodword.nlp.triton import TritonModel, split_into_chunks

TEXTS = list("abcdef")
REQUESTS = [Request(text) for text in TEXTS]


class Scripted(service_pb2_grpc.GRPCInferenceServiceServicer):
    """Gives each text back as the model's name, after calling `before_response`."""

    def __init__(self):
        self.ready = True
        self.received = []
        self.before_response = lambda texts, context: None
        self.prediction = lambda text: Prediction(text, None, {})

    def ModelReady(self, request, context):
        return service_pb2.ModelReadyResponse(ready=self.ready)

    def ModelInfer(self, request, context):
        posts = deserialize_bytes_tensor(request.raw_input_contents[0])
        texts = [msgspec.json.decode(post)["text"] for post in posts]
        self.received += texts
        self.before_response(texts, context)
        rows = np.array([msgspec.json.encode(self.prediction(text)) for text in texts], dtype=object)
        return service_pb2.ModelInferResponse(
            outputs=[{"name": OUTPUT_NAME, "datatype": "BYTES", "shape": [len(rows), 1]}],
            raw_output_contents=[serialize_byte_tensor(rows).item()],
        )


@pytest.fixture
def server():
    scripted, listener = Scripted(), grpc.server(ThreadPoolExecutor(16))
    service_pb2_grpc.add_GRPCInferenceServiceServicer_to_server(scripted, listener)
    scripted.address = f"127.0.0.1:{listener.add_insecure_port('127.0.0.1:0')}"
    listener.start()
    yield scripted
    listener.stop(None).wait()


def connect(server, **settings):
    return TritonModel(Triton(address=server.address, **settings))


def test_chunks_are_bounded_by_count_and_bytes():
    posts = [b"a", b"b", b"c", b"d", b"too large", b"ee", b"ff", b"g"]
    assert list(split_into_chunks(posts, max_posts=3, max_bytes=4)) == [
        [b"a", b"b", b"c"],
        [b"d"],
        [b"too large"],
        [b"ee", b"ff"],
        [b"g"],
    ]


def test_a_retry_resumes_where_the_responses_stopped(server):
    faults = [grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.INTERNAL]
    server.before_response = lambda texts, context: (
        "e" in texts and faults and context.abort(faults.pop(), "")
    )
    predictions = connect(server, request_posts=2).predict(REQUESTS)
    assert [prediction.model for prediction in predictions] == TEXTS
    assert sorted(server.received) == list("abcdeeefff")


def test_only_one_chunk_is_retried_while_the_server_fails(server):
    server.before_response = lambda texts, context: context.abort(grpc.StatusCode.UNAVAILABLE, "")
    with pytest.raises(UnavailableError):
        connect(server, request_posts=3, retry_seconds=0.5).predict(REQUESTS)
    assert server.received.count("a") > 1 >= server.received.count("d")


def test_a_server_that_hangs_ends_in_unavailable(server):
    model, released = connect(server, timeout_seconds=1, retry_seconds=0), threading.Event()
    server.before_response = lambda texts, context: released.wait(60)
    with pytest.raises(UnavailableError, match="Deadline"):
        model.predict(REQUESTS)
    released.set()


def test_a_refusal_is_one_line_and_is_not_retried(server):
    server.before_response = lambda texts, context: context.abort(
        grpc.StatusCode.INVALID_ARGUMENT, "no\ninput"
    )
    with pytest.raises(GoodwordError, match=r"refused the request \(no input\)") as raised:
        connect(server).predict(REQUESTS)
    assert not isinstance(raised.value, UnavailableError)
    assert server.received == TEXTS


def test_threads_share_the_limit_on_requests_in_flight(server):
    places, pair = threading.Semaphore(2), threading.Barrier(2)

    def respond_in_pairs(texts, context):
        if not places.acquire(blocking=False):
            context.abort(grpc.StatusCode.FAILED_PRECONDITION, "a third request is in flight")
        pair.wait(60)
        places.release()

    server.before_response = respond_in_pairs
    model = connect(server, request_posts=1, requests_in_flight=2)
    with ThreadPoolExecutor(4) as callers:
        for predictions in callers.map(model.predict, [REQUESTS] * 4):
            assert [prediction.model for prediction in predictions] == TEXTS


def test_a_server_without_the_model(server):
    server.ready = False
    with pytest.raises(UnavailableError, match="no model named goodword"):
        connect(server)


def test_a_server_of_another_version(server):
    server.prediction = lambda text: {"sentiment": 1}
    with pytest.raises(GoodwordError, match="another version"):
        connect(server).predict(REQUESTS)


def test_a_url_is_not_an_address(server):
    with pytest.raises(GoodwordError, match="HOST:PORT"):
        TritonModel(Triton(address=f"http://{server.address}"))


def test_a_missing_certificate_is_named(server, tmp_path):
    with pytest.raises(GoodwordError, match=r"absent\.pem"):
        connect(server, ca_file=str(tmp_path / "absent.pem"))

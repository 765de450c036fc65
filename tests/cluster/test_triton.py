"""The served model and its client, on a real Triton."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from tritonclient.grpc import InferenceServerClient

from goodword.config.triton import MAX_REQUEST_POSTS
from goodword.config.triton import Triton as Settings
from goodword.domain.errors import GoodwordError, UnavailableError
from goodword.nlp.local import LocalModel
from goodword.nlp.model import Request
from goodword.nlp.model_files import SHIPPED_MODEL
from goodword.nlp.serving import MODEL_NAME
from goodword.nlp.triton import TritonModel
from infra.services import Triton
from infra.services.triton import CHECKOUT, MODEL_REPOSITORY
from tests.support import wait_for

REQUESTS = [
    Request("Acme lost my bag in Paris, so I fly Zenith now", {"Acme": [(0, 4)], "Zenith": [(36, 42)]}),
    Request(""),
    Request(" \n\t"),
    Request("Acme was late. " + "The crew were kind but the seats were awful. " * 60, {"Acme": [(0, 4)]}),
    Request('😡 "Acmé" \\ \x00 [SEP] &amp; \u202e https://example.com @pat\x00', {"Acmé": [(3, 7)]}),
    Request("这家航空公司的服务太差了"),
    Request("No, you are always late", {"Acme": []}, premise="We are the most punctual airline"),
    Request("So true!", {"Acme": []}, premise=""),
    Request("", {"Acme": []}, premise="Tell us what you think"),
]


@pytest.fixture(scope="module")
def expected():
    return LocalModel().predict(REQUESTS)


@pytest.fixture
def inspector(triton):
    with InferenceServerClient(triton.address) as client:
        yield client


def connect(server, **settings):
    return closing(TritonModel(Settings(address=server.address, **settings)))


def statistics(inspector):
    return inspector.get_inference_statistics(MODEL_NAME).model_stats[0]


@contextmanager
def kept_busy(triton):
    """Gives the model a long post to read, so that other requests gather in its queue."""
    with connect(triton) as model, ThreadPoolExecutor(1) as thread:
        reading = thread.submit(model.predict, [Request("The flight was late again. " * 2500)])
        yield
        reading.result()


@pytest.mark.parametrize("limits", [{}, {"request_posts": 2}, {"request_bytes": 100}])
def test_predictions_equal_those_in_process(triton, expected, limits):
    with connect(triton, **limits) as model:
        assert model.predict(REQUESTS) == expected
        assert model.predict([]) == []


def test_a_call_may_hold_more_posts_than_a_batch(triton, inspector, expected):
    assert inspector.get_model_config(MODEL_NAME).config.max_batch_size == MAX_REQUEST_POSTS
    with connect(triton) as model:
        assert model.predict([Request("")] * 600 + REQUESTS)[600:] == expected


def test_clients_are_batched_together_and_a_bad_request_fails_alone(triton, inspector, expected):
    def read_alone(request):
        with connect(triton) as model:
            return model.predict([request])[0]

    def counted_since(before):
        now = statistics(inspector)
        return now.execution_count - before.execution_count, now.inference_count - before.inference_count

    def some_shared_a_batch():
        before = statistics(inspector)
        with kept_busy(triton), ThreadPoolExecutor(len(REQUESTS) + 1) as clients:
            good = [clients.submit(read_alone, request) for request in REQUESTS]
            bad = clients.submit(read_alone, Request("Acme", {"Acme": [(0, 99)]}))
        assert [future.result() for future in good] == expected
        assert type(bad.exception()) is GoodwordError
        assert "row 0: [0, 99] is not a span of the text" in str(bad.exception())
        # Triton answers first and counts afterwards.
        wait_for(lambda: counted_since(before)[1] >= len(REQUESTS))
        executions, posts = counted_since(before)
        return executions < posts  # every request held one post

    # The clients may by chance all be served before the long post arrives.
    wait_for(some_shared_a_batch)


def test_a_full_queue_refuses_and_a_patient_client_gets_through(triton, expected):
    flood = {"request_posts": 1, "requests_in_flight": 100}
    with (
        connect(triton, retry_seconds=0, **flood) as hasty,
        connect(triton, **flood) as patient,
        kept_busy(triton),
        ThreadPoolExecutor(100) as callers,
    ):
        calls = [callers.submit(hasty.predict, [Request("")]) for _ in range(100)]
        readings = patient.predict(REQUESTS)
    assert readings == expected
    refusals = [error for call in calls if (error := call.exception())]
    assert refusals
    assert all(isinstance(error, UnavailableError) and "queue size" in str(error) for error in refusals)


def test_the_http_port_is_a_clear_error(triton):
    with pytest.raises(UnavailableError, match="its gRPC port"):
        TritonModel(Settings(address=f"127.0.0.1:{triton.ports['http']}"))


def test_the_health_check_of_the_image(triton):
    script = CHECKOUT / "infra/docker/triton_health.py"
    subprocess.run([sys.executable, script, str(triton.ports["http"])], check=True)


def test_a_restart(triton, expected):
    with (
        connect(triton) as patient,
        connect(triton, retry_seconds=0.2) as hasty,
        ThreadPoolExecutor(1) as thread,
    ):
        try:
            triton.stop()
            waiting = thread.submit(patient.predict, REQUESTS)
            with pytest.raises(UnavailableError, match=triton.address):
                hasty.predict(REQUESTS)
            with pytest.raises(UnavailableError, match="check that it is running"):
                connect(triton)
        finally:
            triton.start()
        assert waiting.result() == expected


def test_mutual_tls_and_another_model_folder(tmp_path, monkeypatch):
    certificate, key = str(tmp_path / "certificate.pem"), str(tmp_path / "key.pem")
    self_signed = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(
        [*self_signed.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True
    )
    for name in ("model.onnx", "tokenizer.json"):
        (tmp_path / name).symlink_to(SHIPPED_MODEL / name)
    description = json.loads((SHIPPED_MODEL / "model.json").read_bytes())
    (tmp_path / "model.json").write_text(json.dumps(description | {"id": "tuned"}))
    monkeypatch.setenv("GOODWORD_MODEL", str(tmp_path))

    class SecureTriton(Triton):
        def _spawn(self, command, environment):
            files = {"root-cert": certificate, "server-cert": certificate, "server-key": key}
            options = [f"--grpc-{name}={file}" for name, file in files.items()]
            super()._spawn([*command, "--grpc-use-ssl-mutual=true", *options], environment)

    with SecureTriton(tmp_path, MODEL_REPOSITORY) as server:
        with connect(server, ca_file=certificate, certificate_file=certificate, key_file=key) as model:
            assert model.predict(REQUESTS[:1])[0].model == "tuned"
        for lacking in ({}, {"tls": True}, {"ca_file": certificate}):
            with pytest.raises(UnavailableError):
                connect(server, **lacking)


@pytest.fixture
def goodword(tmp_path):
    """Runs the command in a folder that holds posts.jsonl, and gives its output."""
    with (tmp_path / "posts.jsonl").open("w") as file:
        for number, request in enumerate(REQUESTS):
            post = {"id": str(number), "text": f"Acme: {request.text}", "author": f"pat{number}"}
            print(json.dumps(post | {"created_at": f"2026-09-01T12:0{number}:00Z"}), file=file)

    def run(command):
        program = Path(sys.executable).with_name("goodword")
        done = subprocess.run([program, *command.split()], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    return run


def test_analyze_gives_the_same_lines(triton, inspector, goodword):
    before = statistics(inspector).inference_count
    lines = goodword(f"analyze posts.jsonl --brand Acme --triton {triton.address}")
    assert statistics(inspector).inference_count > before
    assert len(lines) == len(REQUESTS)
    assert lines == goodword("analyze posts.jsonl --brand Acme")


def test_watch_stores_the_same_mentions(triton, inspector, goodword):
    before = statistics(inspector).inference_count
    goodword(f"watch posts.jsonl --brand Acme --once --data served --triton {triton.address}")
    assert statistics(inspector).inference_count > before
    goodword("watch posts.jsonl --brand Acme --once --data local")
    mentions = goodword("export mentions --data served")
    assert mentions
    assert mentions == goodword("export mentions --data local")

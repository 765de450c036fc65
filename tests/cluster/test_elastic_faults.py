"""The store when Elasticsearch fails. A proxy supplies the faults that a real one can't be made to have."""

import json
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any

import httpx
import pytest
from elasticsearch import Elasticsearch as Client

from goodword.config.elasticsearch import Elasticsearch as Settings
from goodword.domain.errors import GoodwordError, UnavailableError
from goodword.domain.links import Lookup
from goodword.domain.mentions import Mention, Tombstone
from goodword.store.elastic import ElasticStore, writing
from goodword.store.elastic.connection import API_KEY
from goodword.store.elastic.documents import properties
from goodword.store.elastic.indices import PREFIX
from goodword.store.filters import EVERYTHING
from goodword.store.migrations import VERSION
from infra.services import Elasticsearch
from tests.store.samples import START_MS, lookup, mention

MENTIONS, LOOKUPS = "faults-mentions", "faults-lookups"
Answer = tuple[int, Any]


class Proxy(ThreadingHTTPServer):
    """Passes requests on, except that each of `answers` stands in for one whose path has its word."""

    def __init__(self, upstream: str) -> None:
        super().__init__(("127.0.0.1", 0), Relay)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.upstream = httpx.Client(base_url=upstream, trust_env=False, timeout=60)
        self.answers: list[tuple[str, Answer | None]] = []
        self.bulks: list[bytes] = []
        self.authorizations: set[str] = set()


class Relay(BaseHTTPRequestHandler):
    server: Proxy

    def relay(self) -> None:
        proxy, body = self.server, self.rfile.read(int(self.headers["Content-Length"] or 0))
        proxy.authorizations.add(self.headers["Authorization"])
        if "_bulk" in self.path:
            proxy.bulks.append(body)
        if proxy.answers and proxy.answers[0][0] in self.path:
            if not (answer := proxy.answers.pop(0)[1]):
                return  # hang up
            status, content = answer[0], answer[1] if isinstance(answer[1], str) else json.dumps(answer[1])
        else:
            real = proxy.upstream.request(self.command, self.path, content=body, headers=dict(self.headers))
            status, content = real.status_code, real.text
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if content.startswith("<") else "application/json")
        self.send_header("X-Elastic-Product", "Elasticsearch")
        self.end_headers()
        self.wfile.write(content.encode())

    do_GET = do_POST = do_PUT = relay

    def log_message(self, *_: object) -> None:
        pass


@pytest.fixture
def client(elasticsearch: Elasticsearch) -> Iterator[Client]:
    with Client(elasticsearch.address, request_timeout=60) as client:
        yield client


@pytest.fixture
def proxy(elasticsearch: Elasticsearch) -> Iterator[Proxy]:
    with Proxy(elasticsearch.address) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()
        server.upstream.close()


@pytest.fixture
def patient(proxy: Proxy) -> Iterator[ElasticStore]:
    with ElasticStore(Settings(url=proxy.url, prefix="faults", retry_seconds=60)) as store:
        store.write([lookup("there")])
        proxy.bulks.clear()
        yield store


@pytest.fixture
def hasty(proxy: Proxy, patient: ElasticStore) -> Iterator[ElasticStore]:
    with ElasticStore(Settings(url=proxy.url, prefix="faults", retry_seconds=0)) as store:
        yield store


def test_an_api_key_is_sent_and_never_logged(
    proxy: Proxy, monkeypatch: pytest.MonkeyPatch, caplog: pytest.LogCaptureFixture
) -> None:
    monkeypatch.setenv(API_KEY, "aWQ6a2V5\n")
    with caplog.at_level(logging.DEBUG), ElasticStore(Settings(url=proxy.url, prefix="faults")) as store:
        store.brands()
    assert proxy.authorizations == {"ApiKey aWQ6a2V5"}
    assert "_search" in caplog.text
    assert "aWQ6a2V5" not in caplog.text


def test_a_real_429_is_retried_until_it_passes(
    client: Client, proxy: Proxy, patient: ElasticStore, hasty: ElasticStore
) -> None:
    # The block that a full disk sets.
    client.indices.put_settings(index=LOOKUPS, settings={"blocks.read_only_allow_delete": True})
    with ThreadPoolExecutor() as pool:
        try:
            with pytest.raises(UnavailableError, match="429 cluster_block_exception"):
                hasty.write([lookup("full")])
            writing_now = pool.submit(patient.write, [lookup("full")])
            with pytest.raises(TimeoutError):
                writing_now.result(0.3)
        finally:
            client.indices.put_settings(index=LOOKUPS, settings={"blocks.read_only_allow_delete": None})
        writing_now.result()
    assert patient.get(Lookup, ["full"])


def test_only_the_rejected_items_are_sent_again(proxy: Proxy, patient: ElasticStore) -> None:
    rejected = {"status": 429, "error": {"type": "es_rejected_execution_exception"}}
    items = [{"index": {"status": 201}}, {"index": rejected}, {"index": {"status": 201}}]
    proxy.answers = [("_bulk", (429, rejected)), ("_bulk", (200, {"items": items}))]
    lookups = [lookup("a"), lookup("b"), lookup("c")]
    patient.write(lookups)
    everything = b"".join(map(writing.put_action, lookups))
    assert proxy.bulks == [everything, everything, writing.put_action(lookups[1])]


def test_a_refused_item_stops_the_write_before_later_kinds_and_deletions(patient: ElasticStore) -> None:
    good, bad = mention("good"), mention("bad", after_ms=10**30)
    with pytest.raises(GoodwordError, match="400 document_parsing_exception") as raised:
        patient.write([good, lookup("cursor"), bad], [lookup("there")])
    assert not isinstance(raised.value, UnavailableError)
    assert patient.get(Mention, [good.key, bad.key]) == {good.key: good}
    assert patient.get(Lookup, ["cursor", "there"]).keys() == {"there"}


READS: dict[str, Callable[[ElasticStore], object]] = {
    "get": lambda store: store.get(Mention, [str(n) for n in range(20)]),
    "update": lambda store: store.update(Mention, [str(n) for n in range(20)], lambda *_: None),
    "count": lambda store: store.count(),
    "columns": lambda store: store.columns(EVERYTHING, ["sign"]),
    "mentions": lambda store: list(store.mentions()),
    "brands": lambda store: store.brands(),
    "aggregate": lambda store: store.aggregate(EVERYTHING, ["label"]),
}
NO_HITS = {"hits": {"hits": []}, "_shards": {"total": 2, "successful": 2, "failed": 0}}


@pytest.mark.parametrize(
    ("read", "word", "answer"),
    [
        ("get", "_mget", None),
        ("get", "_mget", (502, "<h1>Bad gateway</h1>")),
        ("get", "_mget", (200, '{"docs": [{"fou')),
        ("aggregate", "_search", (503, {"error": {"type": "cluster_block_exception"}})),
        ("brands", "_refresh", (200, {"_shards": {"total": 2, "successful": 1, "failed": 1}})),
        ("mentions", "_search", (200, NO_HITS | {"timed_out": True})),
        ("mentions", "_search", (200, NO_HITS | {"_shards": {"total": 2, "successful": 1, "failed": 1}})),
        ("mentions", "_search", (200, NO_HITS | {"_shards": {"total": 2, "successful": 1, "failed": 0}})),
    ],
)
def test_a_failed_read_is_retried_and_never_looks_empty(
    proxy: Proxy, patient: ElasticStore, hasty: ElasticStore, read: str, word: str, answer: Answer | None
) -> None:
    proxy.answers = [(word, answer)] * 2
    with pytest.raises(UnavailableError):
        READS[read](hasty)
    READS[read](patient)
    assert not proxy.answers


def test_a_really_missing_shard_never_looks_empty(client: Client, proxy: Proxy) -> None:
    client.indices.create(
        index="half-mentions",
        settings={
            "number_of_shards": 2,
            "number_of_replicas": 0,
            "routing.allocation.total_shards_per_node": 1,
        },
        mappings={
            "_meta": {"goodword_schema": VERSION},
            "properties": properties(Mention),
        },
        wait_for_active_shards=0,
    )
    try:
        with ElasticStore(Settings(url=proxy.url, prefix="half", retry_seconds=0)) as store:
            for read in READS.values():
                # A real refresh would wait a minute for the shard, and hide what the search does.
                proxy.answers = [("_refresh", (200, NO_HITS))]
                with pytest.raises(UnavailableError, match="503"):
                    read(store)
    finally:
        client.indices.delete(index="half-mentions")


def test_expiry_spares_a_mention_that_became_a_tombstone_meanwhile(
    client: Client, proxy: Proxy, patient: ElasticStore
) -> None:
    old = mention("old", -1)
    patient.write([old])
    client.indices.refresh(index=MENTIONS)
    found = client.search(index=MENTIONS, query={"term": {"key": old.key}}, seq_no_primary_term=True)
    patient.write([], [old])
    proxy.answers = [("_search", (200, found.body))]
    patient.expire(Mention, START_MS)
    assert patient.get(Tombstone, [old.key])
    assert client.get(index=MENTIONS, id=found["hits"]["hits"][0]["_id"])["_source"]["erased"]


def test_an_index_deleted_under_a_writer_returns_with_its_mapping(
    client: Client, patient: ElasticStore
) -> None:
    before = client.indices.get_mapping(index=LOOKUPS).body
    client.indices.delete(index=LOOKUPS)
    assert (patient.get(Lookup, ["there"]), list(patient.scan(Lookup))) == ({}, [])
    patient.write([], [lookup("there")])
    patient.write([lookup("there")])
    assert client.indices.get_mapping(index=LOOKUPS).body == before


@pytest.mark.parametrize(
    ("meta", "message"),
    [
        ({"goodword_schema": VERSION + 1}, "newer Goodword"),
        ({"owner": "other"}, "not made by Goodword"),
    ],
)
def test_an_index_of_another_schema_is_refused(
    client: Client,
    proxy: Proxy,
    patient: ElasticStore,
    monkeypatch: pytest.MonkeyPatch,
    meta: dict,
    message: str,
) -> None:
    monkeypatch.setenv(PREFIX, "faults")
    client.indices.put_mapping(index=MENTIONS, meta=meta)
    try:
        with pytest.raises(GoodwordError, match=f"{MENTIONS} was .*{message}"):
            ElasticStore(Settings(url=proxy.url))
    finally:
        client.indices.put_mapping(index=MENTIONS, meta={"goodword_schema": VERSION})

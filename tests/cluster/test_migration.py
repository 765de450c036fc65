"""Upgrading the indices that the released version wrote, on a real Elasticsearch."""

import json
import logging
import signal
import subprocess
import sys
from contextlib import suppress
from itertools import count
from uuid import uuid4

import pytest
from elasticsearch import Elasticsearch as Client

from goodword.config.elasticsearch import Elasticsearch as Settings
from goodword.domain.errors import GoodwordError
from goodword.domain.mentions import Mention
from goodword.pipeline.scores import ScoreWriter
from goodword.store.contents import CARRIED
from goodword.store.elastic import ElasticStore, migration
from goodword.store.elastic.documents import document_id
from goodword.store.elastic.indices import PREFIX, Indices
from goodword.store.migrations import VERSION
from tests.formats.carrying_on import IDS, CarryingOn, key
from tests.formats.samples import VERSIONS, assert_whole, everything, load_indices, load_store
from tests.store.contract import assert_snapshots_are_current
from tests.support import GOODWORD, START_MS, goodword

pytestmark = pytest.mark.timeout(900)

# An index of each sort that the migration treats in its own way. Each takes long to create.
FEW = ("mentions", "corrections", "answers", "premises", "advocates", "watches", "claims", "sheets")
KILLED_AFTER_A_WRITE = """
import os, signal, sys
from goodword.config.elasticsearch import Elasticsearch
from goodword.store.contents import CARRIED
from goodword.store.elastic import ElasticStore, migration, writing
migration.LAPSE_S, migration.PAGE_SIZE, send = 0, 4, writing.send
writing.send = lambda *arguments: (send(*arguments), os.kill(os.getpid(), signal.SIGKILL))
ElasticStore(Elasticsearch(url=sys.argv[1], prefix=sys.argv[2]))
"""


class Killed(BaseException):
    pass


@pytest.fixture(scope="module")
def client(elasticsearch):
    with Client(elasticsearch.address, request_timeout=120) as client:
        yield client


@pytest.fixture(autouse=True)
def _no_wait_for_a_lease(monkeypatch):
    monkeypatch.setattr(migration, "LAPSE_S", 0)


@pytest.fixture
def settings(elasticsearch, client):
    yield (settings := Settings(url=elasticsearch.address, prefix=uuid4().hex))
    client.indices.delete(index=list(client.indices.get_mapping(index=f"{settings.prefix}-*")))


def put_old(client, settings, collection, body):
    document = {"@timestamp": body["time_ms"], "key": body["key"], "record": json.dumps(body)}
    client.index(index=f"{settings.prefix}-{collection}", id=document_id(body["key"]), document=document)


def load(client, settings):
    """The sample, where the post that is not about its brand had been marked as handled."""
    mark = {"key": key("irrelevant"), "time_ms": START_MS, "premise": None, "handled": True, "updated_ms": 5}
    records = load_indices(client, settings.prefix, only=FEW)
    put_old(client, settings, "answers", mark)
    return [*records, ("answers", mark)]


@pytest.fixture
def released(client, settings):
    return load(client, settings)


@pytest.fixture(scope="module")
def wanted(elasticsearch, client):
    """What an undisturbed migration gives."""
    records = load(client, settings := Settings(url=elasticsearch.address, prefix="undisturbed"))
    with ElasticStore(settings) as store:
        assert_whole(records, store)
        return everything(store)


def outcome(settings):
    with ElasticStore(settings) as store:
        return everything(store)


@pytest.mark.parametrize("version", VERSIONS)
def test_the_indices_open_whole_and_carry_on(client, settings, version, monkeypatch, model):
    records, checks = load_indices(client, settings.prefix, version), CarryingOn()
    with ElasticStore(settings, create=False) as store:
        checks.test_every_record_is_there_and_can_be_searched_for((records, store), store)
        checks.test_its_corrections_can_be_undone(store)
        checks.test_an_alert_goes_once_to_each_destination_that_has_not_had_it(store, monkeypatch)
        checks.test_the_monitor_carries_on(version, store, model)


def test_a_migration_shows_progress_and_leaves_nothing_old(client, settings, released, monkeypatch, caplog):
    monkeypatch.setattr("goodword.store.migrations._PROGRESS_SECONDS", 0)
    with caplog.at_level(logging.INFO, "goodword"):
        ElasticStore(settings).close()
        total, said = sum(collection != "tombstones" for collection, _ in released), caplog.messages
        assert (said[1], said[-2]) == (
            f"Upgraded 6 of {total} records",
            f"Upgraded {total} of {total} records",
        )
        with ElasticStore(settings) as store:
            ScoreWriter(store).rebuild()
            assert_snapshots_are_current(store, ("Acme",))
            assert [each.network for each in store.advocate_scores.by(["made_up_7"])] == ["mastodon"]
        assert caplog.messages == said
    client.indices.refresh(index=(pattern := f"{settings.prefix}-*"))
    old = {"bool": {"must_not": [{"term": {"format": VERSION}}, {"term": {"erased": True}}]}}
    assert client.count(index=pattern, query=old)["count"] == 0
    # What Kibana sees.
    assert client.count(index=f"{settings.prefix}-mentions", q="brand:Acme")["count"] == len(IDS)


def test_a_migration_that_is_stopped_after_every_step_comes_to_the_same_result(
    settings, released, wanted, monkeypatch
):
    monkeypatch.setattr(migration, "PAGE_SIZE", 4)
    done = set()

    def dying(step, name_of):
        """Each run dies after the first write that no earlier run made."""

        def stand_in(*arguments, **options):
            step(*arguments, **options)
            if (name := name_of(*arguments, **options)) and name not in done:
                done.add(name)
                raise Killed

        return stand_in

    with monkeypatch.context() as patch:
        send = dying(migration.writing.send, lambda _, index, actions: actions and (index, *actions))
        patch.setattr(migration.writing, "send", send)
        patch.setattr(
            Indices, "remap", dying(Indices.remap, lambda _, kind, **meta: kind is Mention and (kind, *meta))
        )
        for _ in range(200):
            with suppress(Killed):
                ElasticStore(settings).close()
                break
    assert 10 < len(done) < 200
    assert outcome(settings) == wanted


def test_a_migration_survives_a_real_kill(settings, released, wanted):
    command = [sys.executable, "-c", KILLED_AFTER_A_WRITE, settings.url, settings.prefix]
    assert subprocess.run(command).returncode == -signal.SIGKILL
    assert outcome(settings) == wanted


def test_two_processes_may_start_together(settings, released, wanted, monkeypatch):
    monkeypatch.setenv(PREFIX, settings.prefix)
    command = [GOODWORD, "export", "mentions", f"--elasticsearch={settings.url}"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    assert [len(each.communicate()[0].splitlines()) for each in processes] == [len(IDS)] * 2
    assert outcome(settings) == wanted


def test_a_migration_that_was_overtaken_undoes_no_later_change(settings, released, monkeypatch):
    send, later = migration.writing.send, []

    def overtaken(*arguments):
        monkeypatch.setattr(migration.writing, "send", send)
        with ElasticStore(settings) as other:
            other.update(Mention, [key("corrected")], lambda _, old: old.with_correction("neutral", 9))
            other.write([], list(other.get(Mention, [key("reply")]).values()))
            later.extend(everything(other))
        return send(*arguments)

    monkeypatch.setattr(migration.writing, "send", overtaken)
    assert outcome(settings) == later


def test_indices_that_a_released_monitor_is_using_are_left_as_they_are(
    client, settings, released, monkeypatch
):
    renewals = count(START_MS)

    def renew(_):
        put_old(
            client, settings, "claims", {"key": "k", "time_ms": next(renewals), "holder": "goodword watch"}
        )

    before = client.indices.get_mapping(index=f"{settings.prefix}-*").body
    monkeypatch.setattr(migration, "sleep", renew)
    with pytest.raises(GoodwordError, match="in use by goodword watch, of an older Goodword"):
        ElasticStore(settings)
    assert client.indices.get_mapping(index=f"{settings.prefix}-*").body == before


def test_a_released_sqlite_store_is_moved_whole(settings, monkeypatch):
    monkeypatch.setenv(PREFIX, settings.prefix)
    carried = {"corrections", "answers", *(kind.collection for kind in CARRIED)}
    records = [each for each in load_store("goodword.sqlite") if each[0] in carried]
    assert "Copied 7 mentions" in goodword("move", "--data=.", f"--elasticsearch={settings.url}").stderr
    with ElasticStore(settings) as store:
        assert_whole(records, store)
        assert_snapshots_are_current(store, ("Acme",))

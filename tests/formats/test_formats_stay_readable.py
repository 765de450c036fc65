"""What an earlier Goodword wrote must open whole. Each version wrote its own samples, as `make.py` does."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from goodword.config import checked_config
from goodword.detection.brand_detector import BrandDetector
from goodword.domain.alerts import Notice
from goodword.domain.commands import Forget
from goodword.domain.errors import BadRowError
from goodword.domain.identities import ANY_NETWORK, Person
from goodword.domain.times import HOUR_MS
from goodword.incidents.service import DetectionService
from goodword.pipeline.forget import people_meant
from goodword.pipeline.merge import merge
from goodword.store.backups import read_backup
from goodword.store.sqlite import SqliteStore
from streams.codec import Incoming, decode
from streams.topics import Partition, Topic
from tests.formats.carrying_on import CarryingOn, delivered
from tests.formats.samples import (
    FOLDER,
    VERSIONS,
    as_json,
    assert_whole,
    holds_all_of,
    leaves,
    lines,
    load_store,
    renamed,
)
from tests.store.samples import exported
from tests.support import EXPORTS, START_MS, goodword


@pytest.fixture(params=VERSIONS)
def version(request):
    return request.param


class TestAStore(CarryingOn):
    @pytest.fixture
    def opened(self, version):
        records = load_store("goodword.sqlite", version)
        with SqliteStore(Path(), create=False) as store:
            yield records, store

    def test_it_has_the_same_exports_as_its_backup(self, version, old, store):
        merge(read_backup(FOLDER / f"{version}/backup.jsonl"), store)
        # It makes the store live, and describes a process, so a backup leaves it out.
        old.write([], list(old.source_health.all()))
        for what in (*EXPORTS, "corrections"):
            assert exported(store, what) == exported(old, what) != [], what


class TestABackup(CarryingOn):
    @pytest.fixture
    def opened(self, version, store):
        merge(read_backup(FOLDER / f"{version}/backup.jsonl"), store)
        return lines(version, "backup.jsonl")[1:-1], store


def test_a_backup_that_was_written_out_again_loses_nothing(version, store):
    records = lines(version, "backup.jsonl")
    Path("spaced").write_text(
        "".join(f" {json.dumps(each, indent=0)}".replace("\n", " ") + "\n" for each in records)
    )
    merge(read_backup(Path("spaced")), store)
    assert_whole(records[1:-1], store)


class TestACrisis:
    @pytest.fixture
    def records(self, version, store):
        merge(read_backup(path := FOLDER / f"{version}/crisis.jsonl.gz"), store)
        return list(map(json.loads, gzip.decompress(path.read_bytes()).splitlines()))[1:-1]

    def test_the_detector_reads_every_value_of_its_baseline(self, records, store):
        assert_whole(records, store)
        (state,) = store.detector_states.all()
        detector = msgspec.json.decode(state.state, type=BrandDetector)
        # A key that it did not know would be dropped, and its value would fall to the default.
        assert holds_all_of(json.loads(state.state), as_json(detector))
        assert detector.detectors.baseline.volume
        assert set(detector.open_incidents) == {"negative_spike", "volume_surge"}

    def test_detection_goes_on_as_it_did_in_that_version(self, version, records, store):
        config = checked_config({"brands": {"Acme": {}}})
        assert DetectionService(store, config).advance(["Acme"], START_MS + 31 * HOUR_MS, START_MS)
        *alerts, (_, wanted) = lines(version, "crisis-later.jsonl")
        assert as_json(list(store.alerts.all())) == [renamed(*each) for each in alerts]
        state = json.loads(store.detector_states.one("Acme").state)
        assert leaves(state) == pytest.approx(leaves(json.loads(wanted["state"])))

    def test_its_undelivered_alerts_are_sent_once(self, records, store, monkeypatch):
        waiting = sum(collection == Notice.collection for collection, _ in records)
        assert len(delivered(store, monkeypatch, "SLACK")["SLACK"]) == waiting > 0


def decoded(message, version=None):
    header = version or message["headers"].get("goodword-version")
    partition = Partition(Topic(message["topic"]), 0)
    return decode(Incoming(partition, 0, START_MS, message["value"].encode(), header and header.encode()))


def test_every_message_of_the_topics_is_read_whole_and_a_newer_one_is_refused(version, store):
    messages = lines(version, "topics.jsonl")
    for each in messages:
        body, sent = decoded(each), json.loads(each["value"] or "null")
        if not each["headers"]:
            assert body.text == sent["text"]
        elif isinstance(body, Forget) and version == 1:
            assert people_meant(store, body.author) == [Person(ANY_NETWORK, sent["author"])]
        elif sent and "removed" in sent:
            ((removal,), (was,)) = body.removed, sent["removed"]
            assert (removal.key, removal.time_ms) == (was["key"], was["time_ms"])
            assert (removal.brand, removal.account) == ("Acme", "made_up_7")
        else:
            assert holds_all_of(renamed("", sent), as_json(body))
            assert all(mention.with_parent for mention in getattr(body, "mentions", ()))
        with pytest.raises(BadRowError, match="'999', and this worker reads"):
            decoded(each, "999")
    assert {each["topic"] for each in messages} == set(Topic)


def test_a_store_from_a_newer_version_is_refused_and_left_as_it_is():
    Path("old").mkdir()
    load_store(path := Path("old/goodword.sqlite"))
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 999")
    before = path.read_bytes()
    result = goodword("restore", FOLDER / "1/backup.jsonl", "--merge", "--data=old", check=False)
    assert result.stderr == f"goodword: {path} was written by a newer Goodword (schema 999): upgrade\n"
    assert path.read_bytes() == before

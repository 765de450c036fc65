"""What `Snapshots` remembers. The stores' contract tests what it writes."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pytest

from goodword.domain.errors import UnavailableError
from goodword.domain.records import Record
from goodword.domain.snapshots import AdvocateScore, ScorePoint
from goodword.domain.times import DAY_MS
from goodword.pipeline import commands as controls
from goodword.pipeline.retention import expire_mentions
from goodword.pipeline.snapshots import Snapshots
from goodword.store.base import Store
from goodword.store.sqlite import SqliteStore
from tests.store.contract import CROWD, assert_snapshots_are_current, write_noted
from tests.store.samples import START_MS, mention


@pytest.fixture
def store(tmp_path: Path) -> Iterator[Store]:
    with SqliteStore(tmp_path) as store:
        yield store


def test_only_what_changed_is_written_and_only_once(store: Store, monkeypatch: pytest.MonkeyPatch) -> None:
    snapshots, written = Snapshots(store), []
    next_day = mention(6, DAY_MS, author="Kim")
    write_noted(store, snapshots, [*CROWD, next_day], [])
    monkeypatch.setattr(store, "write", lambda put, delete=(): written.extend([*put, *delete]))
    snapshots.note([next_day, next_day])
    snapshots.flush()
    snapshots.flush()
    assert [(type(record), record.time_ms - START_MS) for record in written] == [
        (ScorePoint, DAY_MS),
        (AdvocateScore, DAY_MS),
    ]


def test_a_failed_flush_forgets_nothing(store: Store, monkeypatch: pytest.MonkeyPatch) -> None:
    def fail(*_: object) -> None:
        raise UnavailableError("down")

    snapshots = Snapshots(store)
    store.write(CROWD)
    snapshots.note(CROWD)
    with monkeypatch.context() as patch, pytest.raises(UnavailableError):
        patch.setattr(store, "write", fail)
        snapshots.flush()
    snapshots.flush()
    assert_snapshots_are_current(store)


def test_too_many_changes_rebuild_everything(store: Store) -> None:
    snapshots = Snapshots(store, most_remembered=1)
    write_noted(store, snapshots, CROWD, [])
    assert_snapshots_are_current(store)
    write_noted(store, snapshots, [], [CROWD[4]])
    assert store.brands() == ["Acme"]
    assert_snapshots_are_current(store)


def test_an_author_forgotten_during_a_flush_is_not_written_back(
    store: Store, monkeypatch: pytest.MonkeyPatch
) -> None:
    def forget_then_write(put: Sequence[Record], delete: Sequence[Record] = ()) -> None:
        monkeypatch.undo()
        controls.forget(store, controls.Forget("pat"))
        store.write(put, delete)

    snapshots = Snapshots(store)
    store.write(CROWD)
    snapshots.note(CROWD)
    monkeypatch.setattr(store, "write", forget_then_write)
    snapshots.flush()
    assert [score.author for score in store.scan(AdvocateScore)] == ["Sam"]


def test_forget_finds_a_score_that_outlived_its_mentions(store: Store) -> None:
    write_noted(store, Snapshots(store), [mention(1)], [])
    store.write([], [mention(1)])
    controls.forget(store, controls.Forget("pat"))
    assert list(store.scan(AdvocateScore)) == []


def test_controls_start_no_snapshots(store: Store) -> None:
    store.write(CROWD)
    controls.forget(store, controls.Forget("sam"))
    expire_mentions(store, START_MS + 1)
    assert [*store.scan(ScorePoint), *store.scan(AdvocateScore)] == []


def test_a_paced_flush_rests_between_runs(store: Store) -> None:
    snapshots = Snapshots(store)
    for each in CROWD[:2]:
        store.write([each])
        snapshots.note([each])
        snapshots.flush_if_due()
    assert len(list(store.scan(ScorePoint))) == 1


def test_a_silent_authors_score_fades_within_a_day(store: Store, monkeypatch: pytest.MonkeyPatch) -> None:
    def score_after(days: int) -> int:
        snapshots.note(written := [mention(f"Kim {days}", days * DAY_MS, author="Kim")])
        store.write(written)
        snapshots.flush()
        return next(each.score for each in store.scan(AdvocateScore) if each.author == "Pat")

    snapshots = Snapshots(store)
    write_noted(store, snapshots, [mention(1)], [])
    assert score_after(900) == 65
    monkeypatch.setattr("goodword.pipeline.snapshots._REBUILD_SECONDS", -1)
    assert score_after(901) == 50

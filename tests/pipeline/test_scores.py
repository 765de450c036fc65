"""What `ScoreWriter` remembers. The stores' contract tests what it writes."""

import pytest
from msgspec.structs import replace

from goodword.analytics.history import History
from goodword.analytics.people import advocate_rows
from goodword.analytics.selection import Selection
from goodword.analytics.view import View
from goodword.config import Config
from goodword.domain.clock import now_ms
from goodword.domain.commands import Forget
from goodword.domain.errors import UnavailableError
from goodword.domain.scores import AdvocateScore, ImageDay, ScorePoint
from goodword.domain.times import DAY_MS, HOUR_MS
from goodword.pipeline.commands import apply
from goodword.pipeline.retention import expire_old_records
from goodword.pipeline.scores import ScoreWriter
from goodword.store.filters import ALL_TIME
from tests.support import START_MS, made_up_mention


def mention(number, author, after_ms=0, label="positive", brand="Acme"):
    return made_up_mention(number, label, START_MS + after_ms, brand, author=author)


CROWD = [
    mention(1, "Pat"),
    mention(2, "@pat", HOUR_MS, "neutral"),
    mention(3, "Sam", 2 * HOUR_MS, "negative"),
    mention(4, None, 3 * HOUR_MS),
    mention(5, "PAT", label=None, brand="Bolt"),
]


@pytest.fixture
def scores(store):
    store.serves_kibana = True
    return ScoreWriter(store)


def write_noted(store, scores, put, delete=()):
    store.write(put, delete)
    scores.note([*put, *delete])
    scores.flush()


def assert_scores_are_current(store):
    for brand in ("Acme", "Bolt"):
        selection = Selection(View(store), (brand,))
        days = History(selection).days(brand, ALL_TIME)
        assert [(point.time_ms, point.image) for point in store.score_points.of([brand])] == [
            (hour.start_ms, image) for day in days for hour, image in zip(day.hours, day.images, strict=True)
        ]
        assert {(each.author, each.score, each.posts) for each in store.advocate_scores.of([brand])} == {
            (row["author"], row["score"], row["posts"]) for row in advocate_rows(selection)
        }


def test_only_what_changed_is_written_and_only_once(store, scores, monkeypatch):
    write_noted(store, scores, CROWD)
    store.write([next_day := mention(6, "Kim", DAY_MS)])
    written = []
    monkeypatch.setattr(store, "write", lambda put, delete=(): written.extend([*put, *delete]))
    scores.note([next_day, next_day])
    scores.flush()
    scores.flush()
    assert [(type(record), record.time_ms - START_MS) for record in written] == [
        (ImageDay, DAY_MS),
        (ScorePoint, DAY_MS),
        (AdvocateScore, DAY_MS),
    ]


def test_a_failed_flush_forgets_nothing(store, scores, monkeypatch):
    def fail(*_):
        raise UnavailableError("down")

    store.write(CROWD)
    scores.note(CROWD)
    with monkeypatch.context() as patch, pytest.raises(UnavailableError):
        patch.setattr(store, "write", fail)
        scores.flush()
    scores.flush()
    assert_scores_are_current(store)


def test_too_many_changes_rebuild_everything(store, scores, monkeypatch):
    monkeypatch.setattr("goodword.pipeline.scores._MAX_ACCOUNTS", 0)
    write_noted(store, scores, CROWD[:1])
    write_noted(store, scores, CROWD[1:])
    assert_scores_are_current(store)
    write_noted(store, scores, [], [CROWD[4]])
    assert store.brands() == ["Acme"]
    assert_scores_are_current(store)


def test_an_author_forgotten_during_a_flush_is_not_written_back(store, scores, monkeypatch):
    write = store.write

    def forget_then_write(put, delete=()):
        if any(isinstance(each, AdvocateScore) for each in put):
            monkeypatch.setattr(store, "write", write)
            apply(store, Forget("pat"))
        write(put, delete)

    store.write(CROWD)
    scores.note(CROWD)
    monkeypatch.setattr(store, "write", forget_then_write)
    scores.flush()
    assert [score.author for score in store.advocate_scores.all()] == ["Sam"]


@pytest.mark.parametrize("name", ["pat", "other:pat", "*:pat"])
def test_forget_finds_a_score_that_outlived_its_mentions(store, scores, name):
    write_noted(store, scores, CROWD[:1])
    store.write([], CROWD[:1])
    assert list(store.advocate_scores.all())
    apply(store, Forget(name))
    assert list(store.advocate_scores.all()) == []


def test_an_upgraded_score_with_no_network_is_no_second_person(store, scores):
    write_noted(store, scores, CROWD[:1])
    (score,) = store.advocate_scores.all()
    store.write([replace(score, key="upgraded", network="*")], [score])
    assert len(apply(store, Forget("pat"))) == 1
    assert list(store.advocate_scores.all()) == []


def test_a_store_that_serves_no_kibana_gets_no_rows_for_it(store):
    write_noted(store, ScoreWriter(store), CROWD)
    apply(store, Forget("sam"))
    expire_old_records(store, Config(retention_days=1), START_MS + DAY_MS + 1)
    assert store.count() == 2
    assert [*store.score_points.all(), *store.advocate_scores.all()] == []


def test_a_paced_flush_rests_between_runs(store, scores):
    for each in CROWD[:2]:
        store.write([each])
        scores.note([each])
        scores.flush(due_every_s=60)
    assert (len(list(store.score_points.all())), scores.is_behind) == (1, True)


def test_a_silent_authors_score_fades_within_a_day(store, scores, monkeypatch):
    def score_after(days):
        write_noted(store, scores, [mention(days, "Kim", days * DAY_MS)])
        return next(each.score for each in store.advocate_scores.all() if each.author == "Pat")

    write_noted(store, scores, CROWD[:1])
    assert score_after(900) == 65
    monkeypatch.setattr("goodword.pipeline.scores.now_ms", lambda: now_ms() + DAY_MS)
    assert score_after(901) == 50

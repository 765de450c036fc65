"""Copying a store into another, empty or not."""

from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from goodword.domain.alerts import Alert, DetectorState
from goodword.domain.commands import Amend, Forget
from goodword.domain.posts import Withdrawal
from goodword.domain.sources import Cursor, DeadLetter
from goodword.pipeline.commands import apply
from goodword.pipeline.merge import merge
from goodword.store.contents import CARRIED, contents
from goodword.store.filters import Is
from goodword.store.sqlite import SqliteStore
from tests.kinds import all_kinds
from tests.store.samples import alert, mention


@pytest.fixture
def other(tmp_path):
    with SqliteStore(tmp_path / "other") as opened:
        yield opened


def ids(store):
    return sorted(each.post.id for each in store.mentions())


def copy(source, target):
    merge(contents(source), target)


def test_no_kind_of_record_is_left_behind_by_oversight(store):
    assert store.kinds == all_kinds()
    running = {"claims", "clocks", "heartbeats", "last_erasure", "sources"}
    rebuilt = {"advocates", "image_days", "score_rebuilds", "scores"}
    assert {name for name, kind in all_kinds().items() if kind not in CARRIED} == running | rebuilt


def test_an_old_copy_brings_back_nothing_that_has_since_gone(store, other):
    letter = DeadLetter(key="l", time_ms=0, source="f", position=1, reason="why", raw="7;@Sam;soon")
    for each in (store, other):
        each.write([mention(1), mention(2, author="sam"), mention(3), letter])
    other.write([mention(4, author="sam"), mention(5)])
    store.write([], [mention(1)])
    apply(store, Forget("sam"))
    copy(other, store)
    assert (ids(store), list(store.scan(DeadLetter))) == (["3", "5"], [])


def test_what_the_source_has_erased_or_deleted_leaves_the_target_too(store, other):
    store.write([mention(1), mention(2), mention(3, author="sam"), mention(4)])
    gone = Withdrawal(key=mention(2).post.key, time_ms=0, version=0, deleted=True)
    other.write([gone], [mention(1)])
    apply(other, Forget("*:sam"))
    copy(other, store)
    store.write([mention(1)])
    assert ids(store) == ["4"]


@pytest.mark.parametrize("order", [1, -1])
def test_the_later_state_wins_whichever_store_has_it(store, other, order):
    earlier = [
        Cursor(key="bluesky", time_ms=1, value="early"),
        alert("a"),
        DetectorState(key="Acme", time_ms=9, learning=True, state="{}"),
        Withdrawal(key="p", time_ms=2, version=1, deleted=True),
    ]
    later = [
        Cursor(key="bluesky", time_ms=2, value="late"),
        replace(alert("a"), state="resolved", updated_ms=alert("a").updated_ms + 1),
        DetectorState(key="Acme", time_ms=5, learning=False, state="{}"),
        Withdrawal(key="p", time_ms=1, version=2, deleted=False),
    ]
    source, target = (store, other)[::order]
    store.write(earlier)
    other.write(later)
    copy(source, target)
    assert [record for kind in (Cursor, Alert, DetectorState) for record in target.scan(kind)] == later[:3]
    assert list(target.scan(Withdrawal)) == [replace(earlier[3], version=2)]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("first", "then", "labels"),
    [("irrelevant", None, ["positive"]), ("negative", "neutral", ["neutral"]), ("neutral", "irrelevant", [])],
)
def test_the_later_correction_wins(store, other, monkeypatch, order, first, then, labels):
    monkeypatch.setattr("goodword.pipeline.commands.now_ms", count(1).__next__)
    for each, verdict in ((store, first), (other, then)):
        each.write([mention(1)])
        apply(each, Amend(mention(1).key, verdict))
    source, target = (store, other)[::order]
    copy(source, target)
    assert [each.label for each in target.mentions()] == labels


@pytest.mark.parametrize("order", [1, -1])
def test_a_mention_keeps_the_fuller_analysis_and_what_people_did_to_either(store, other, order):
    store.write([complaint := mention(1, label="negative", complaint=0.9)])
    other.write([replace(complaint, stance="contradiction", with_parent=True)])
    apply(store, Amend(complaint.key, handled=True))
    source, target = (store, other)[::order]
    copy(source, target)
    assert [each.stance for each in target.mentions(Is("queue", "handled"))] == ["contradiction"]


def test_a_copy_is_of_one_moment(store):
    store.write([mention(1)], [mention(0)])
    records = contents(store)
    next(records)
    store.write([mention(2), alert("a")], [mention(1)])
    assert list(records) == [mention(1)]


SOME = st.sets(st.integers(0, 6))


@pytest.mark.slow
@given(SOME, SOME, SOME, SOME)
def test_a_merge_holds_all_that_neither_deleted_and_can_be_repeated(tmp_path_factory, a, b, a_gone, b_gone):
    with SqliteStore(tmp_path_factory.mktemp("a")) as one, SqliteStore(tmp_path_factory.mktemp("b")) as two:
        one.write(list(map(mention, a)), list(map(mention, a_gone)))
        two.write(list(map(mention, b)), list(map(mention, b_gone)))
        copy(one, two)
        once = list(contents(two))
        copy(one, two)
        assert list(contents(two)) == once
        assert ids(two) == sorted(map(str, (a | b) - a_gone - b_gone))

from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from goodword.config import load_config
from goodword.domain.clock import now_ms
from goodword.domain.commands import Amend, Forget
from goodword.domain.posts import Post, Premise, WaitingReply, Withdrawal
from goodword.domain.times import DAY_MS, HOUR_MS
from goodword.pipeline.analyse import Analyser
from goodword.pipeline.commands import apply
from goodword.pipeline.commit import commit
from goodword.pipeline.erase import withdraw
from goodword.pipeline.retention import expire_old_records
from goodword.store.sqlite import SqliteStore
from tests.support import START_MS


def post(post_id, text, author="pat", **fields):
    return Post(key=post_id, id=post_id, text=text, author=author, time_ms=START_MS + int(post_id), **fields)


OWN = post("1", "Our Acme kettles never break.", author="AcmeHelp")
NAMING_REPLY = post("2", "@acmehelp wrong, mine broke. Globex is better", reply_to="1")
BARE_REPLY = post("3", "That is so true!", author="sam", reply_to="1")
UNRELATED = post("4", "Nice weather")
THREAD = [OWN, NAMING_REPLY, BARE_REPLY, UNRELATED]


def take(store, model, posts, brands=("Acme=@acmehelp", "Globex")):
    analyser = Analyser(store, model, load_config(brand_options=brands))
    withdraw(store, posts, analyser.is_ours, START_MS)
    found = analyser.analyse(posts, START_MS)
    commit(store, [*found.mentions, *found.threads], found.joined)
    return +found.outcomes


def stored(store):
    """The mentions, whatever number of writes it took to make them."""
    return [replace(each, revision=0) for each in store.mentions(with_excluded=True)]


def test_replies_belong_to_the_brand_and_its_own_post_does_not_count(store, model):
    assert take(store, model, THREAD) == {"own post": 1, "stored": 2, "no brand": 1}
    assert sorted((m.post.id, m.brand, bool(m.stance)) for m in stored(store)) == [
        ("2", "Acme", True),
        ("2", "Globex", False),
        ("3", "Acme", True),
    ]


@pytest.fixture
def new_store(tmp_path):
    numbers = count()
    return lambda: SqliteStore(tmp_path / str(next(numbers)))


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.permutations(THREAD * 2), st.integers(1, 4))
def test_any_order_batching_and_repetition_stores_the_same(new_store, model, posts, size):
    with new_store() as in_order, new_store() as shuffled:
        take(in_order, model, THREAD)
        outcomes = [
            take(shuffled, model, posts[start : start + size]) for start in range(0, len(posts), size)
        ]
        assert stored(shuffled) == stored(in_order)
        assert sum(each.total() for each in outcomes) == len(posts)
        assert list(shuffled.scan(WaitingReply)) == []


CHANGES = [
    post("7", "Acme and Globex are fine"),
    post("7", "Only Globex is fine", version=1),
    post("7", "On reflection, only Acme is", version=2),
    post("8", "Acme is slow"),
    post("8", "", deleted="post"),
    post("9", "Acme is quick", author="gone"),
    post("10", "", author="gone", deleted="account"),
]


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.permutations(CHANGES * 2), st.integers(1, 5))
def test_edits_and_deletions_in_any_order_leave_the_last_word(new_store, model, posts, size):
    with new_store() as store:
        outcomes = [take(store, model, posts[start : start + size]) for start in range(0, len(posts), size)]
        assert [(each.brand, each.post.text) for each in stored(store)] == [("Acme", CHANGES[2].text)]
        assert sum(each.total() for each in outcomes) == len(posts)


def on_x(post_id, text, **fields):
    return replace(post(post_id, text, network="x", **fields), key=f"x:{post_id}")


REPOSTS = [
    on_x("1", "Acme is slow"),
    on_x("2", "Acme is slow", author="sam", repost_of="1"),
    on_x("3", "Acme is slow", author="acmehelp", repost_of="1"),
    on_x("1", "", deleted="post"),
    on_x("4", "RT @Gone: Acme is quick", author="sam"),
    on_x("5", "Acme is quick", author="lee", repost_of="40", repost_of_author="gone"),
    on_x("6", "", author="gone", deleted="account"),
    on_x("7", "RT @pat: Acme is fine", author="sam", repost_of="70"),
]


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.permutations(REPOSTS), st.integers(1, 4))
def test_reposts_go_with_their_post_or_its_author_in_any_order(new_store, model, posts, size):
    with new_store() as store:
        for start in range(0, len(posts), size):
            take(store, model, posts[start : start + size])
        assert ([each.post.id for each in stored(store)], list(store.scan(Premise))) == (["7"], [])


def test_a_corrected_repost_leaves_no_copy(store, model):
    take(store, model, [REPOSTS[1], REPOSTS[4], REPOSTS[5]])
    for mention, verdict in zip(stored(store), ("irrelevant", "irrelevant", "neutral"), strict=True):
        apply(store, Amend(mention.key, verdict))
    assert (len(apply(store, Forget("gone"))), [each.post.id for each in stored(store)]) == (2, ["2"])
    take(store, model, [REPOSTS[3]])
    assert stored(store) == []


def test_a_deletion_that_overtakes_its_post_on_the_way_to_the_store_still_wins(store, model):
    on_its_way = (
        Analyser(store, model, load_config(brand_options=["Acme"])).analyse([CHANGES[3]], START_MS).mentions
    )
    take(store, model, [CHANGES[4]])
    assert (len(on_its_way), commit(store, on_its_way), stored(store)) == (1, [], [])


def test_a_firehoses_deletions_are_forgotten_but_what_we_held_stays_deleted(store, model):
    held = post("8", "Acme is slow", network="bluesky")
    take(store, model, [held])
    take(store, model, [post(key, "", network="bluesky", deleted="post") for key in ("8", "11")])
    expire_old_records(store, load_config(), START_MS + 3 * DAY_MS)
    take(store, model, [held])
    assert (list(store.scan(Withdrawal)), stored(store)) == ([], [])


def test_an_author_on_bluesky_can_be_forgotten_by_their_handle(store, model):
    named = {"author_name": "@pat.example", "text": "Acme"}
    take(
        store,
        model,
        [post("1", author="did:plc:pat", network="bluesky", **named), post("2", author="other", **named)],
    )
    assert len(apply(store, Forget("pat.example"))) == 1
    assert [mention.post.author for mention in stored(store)] == ["other"]


def test_a_brand_that_is_added_later_gets_its_mentions_from_the_same_file(store, model):
    take(store, model, [NAMING_REPLY], brands=["Globex"])
    assert take(store, model, [NAMING_REPLY]) == {"stored": 1}
    assert store.brands() == ["Acme", "Globex"]


def test_a_reply_waits_a_week_for_its_parent(store, model):
    take(store, model, [BARE_REPLY, post("5", "yes", reply_to="9", reply_to_author="someone_else")])
    expire_old_records(store, load_config(), START_MS + 6 * DAY_MS)
    assert [reply.post.id for reply in store.scan(WaitingReply)] == ["3"]
    expire_old_records(store, load_config(), START_MS + 8 * DAY_MS)
    assert list(store.scan(WaitingReply)) == []


def test_a_replay_does_not_bring_a_forgotten_author_back(store, model):
    take(store, model, THREAD)
    apply(store, Forget("@PAT"))
    assert take(store, model, [*THREAD, post("6", "Acme again")])["erased author"] == 3
    assert [mention.post.author for mention in stored(store)] == ["sam"]


def test_the_disk_is_purged_again_in_the_hours_after_an_erasure(store, monkeypatch):
    apply(store, Forget("*:pat"))
    purges = []
    monkeypatch.setattr(store, "purge", lambda: purges.append(hours))
    for hours in (1, 4):
        expire_old_records(store, load_config(), now_ms() + hours * HOUR_MS)
    assert purges == [1]

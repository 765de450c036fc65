"""What every store promises.

A subclass supplies two fixtures, each of which opens one and the same store at every call: `reopen` an empty
one, and `create` one that does not exist yet.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

import pytest
from msgspec.structs import replace

from goodword.analytics import results as views
from goodword.analytics.formulas.history import image_history
from goodword.analytics.formulas.image import Hour
from goodword.analytics.selection import Selection
from goodword.domain.alerts import Alert, Explanation, Handling, Notice
from goodword.domain.errors import GoodwordError
from goodword.domain.identities import digest
from goodword.domain.mentions import Entity, Mention, Sentiment
from goodword.domain.posts import Premise, WaitingReply
from goodword.domain.records import Erasure
from goodword.domain.snapshots import AdvocateScore, ScorePoint
from goodword.domain.sources import DeadLetter
from goodword.domain.times import DAY_MS, HOUR_MS
from goodword.exports.rows import export_rows
from goodword.pipeline import commands as controls
from goodword.pipeline.retention import expire_mentions
from goodword.pipeline.snapshots import Snapshots
from goodword.store.base import ERASED, MentionQuery, Store
from tests.store.rollups import RollupContract
from tests.store.samples import START_MS, Note, alert, judging, mention, note
from tests.store.searching import SearchContract

Reopen = Callable[..., Store]

ODD = [
    "",
    " ",
    "a",
    "A",
    "a\x00b",
    "a\x00c",
    "line\nbreak\r\u2028",
    "'; DROP TABLE records; --",
    '"\\/?#%2F*,{"index":{}}',
    "_all",
    "1",
    "1.0",
    "é",
    "e\u0301",
    "\uffff",
    "👩‍👩‍👧 مرحبا",
    "x" * 40_000 + "1",
    "x" * 40_000 + "2",
    "😀" * 10_000,
]


def ids(store: Store, **query: object) -> list[str]:
    return [found.post.id for found in store.mentions(MentionQuery(**query))]


def counts(store: Store, brand: str) -> list[Hour]:
    return [replace(hour, checksum=0) for hour in store.hours(brand)]


def keys(store: Store, groups: list[str] | None = None) -> list[str]:
    return [found.key for found in store.scan(Note, groups)]


def assert_snapshots_are_current(store: Store, brands: tuple[str, ...] = ("Acme", "Bolt")) -> None:
    for brand in brands:
        points = [(point.hour, point.image) for point in store.scan(ScorePoint, [brand])]
        assert points == image_history(store, brand)
        written = {(a.author, a.score, a.posts) for a in store.scan(AdvocateScore, [brand])}
        rows = export_rows(store, "advocates", Selection(brands=(brand,)))
        assert written == {(r["author"], r["score"], r["posts"]) for r in rows}


def write_noted(store: Store, snapshots: Snapshots, put: list[Mention], delete: list[Mention]) -> None:
    store.write(put, delete)
    snapshots.note([*put, *delete])
    snapshots.flush()


CROWD = [
    mention(1, 0, author="Pat"),
    mention(2, HOUR_MS, author="@pat", label="neutral"),
    mention(3, 2 * HOUR_MS, author="Sam", label="negative"),
    mention(4, 3 * HOUR_MS, author=None),
    mention(5, 0, brand="Bolt", author="PAT", label=None),
]


class StoreContract(RollupContract, SearchContract):
    @pytest.fixture
    def store(self, reopen: Reopen) -> Iterator[Store]:
        with reopen() as store:
            yield store

    def test_a_store_is_made_only_on_request_and_by_several_at_once(self, create: Reopen) -> None:
        for _ in range(2):
            with pytest.raises(GoodwordError, match="nothing is stored"):
                create(create=False)

        def work(worker: int) -> None:
            with create() as store:
                store.write([mention(worker)])

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
        with create(create=False) as store:
            assert len(ids(store)) == 4

    def test_an_empty_store_answers_every_call(self, store: Store) -> None:
        store.write([])
        store.write([], [note("a")])
        store.expire(Note, START_MS)
        store.expire(Mention, START_MS)
        store.purge()
        assert store.get(Note, ["a"]) == store.get(Mention, ["a"]) == store.get(Note, []) == {}
        assert store.revisions(["a"]) == store.revisions([]) == {}
        assert keys(store) == ids(store) == store.brands() == store.hours("Acme") == []

    def test_records_come_back_equal(self, store: Store) -> None:
        full = mention(
            1,
            followers=10**25,
            overall=Sentiment("negative", -1 / 3),
            stance="contradiction",
            entities=(Entity("Acme", "organization", 0, 4),),
            aspects=("delivery",),
        )
        records = [
            full,
            Notice(key="k", time_ms=1, change="opened", alert=alert("k")),
            Note(key="k", time_ms=0, score={1: b"\xff"}),
        ]
        store.write(records)
        for record in records:
            assert store.get(type(record), [record.key, "absent", record.key]) == {record.key: record}

    def test_a_record_replaces_the_one_with_its_key(self, store: Store) -> None:
        store.write([note("a", 5, "old")])
        store.write([note("a", 9, "passing"), note("a", 1, "new")])
        assert list(store.scan(Note)) == [note("a", 1, "new")]
        assert keys(store, ["old", "passing"]) == []

    def test_deletions_come_last_and_other_kinds_leave_no_tombstone(self, store: Store) -> None:
        store.write([note("a"), note("b")], [note("a"), note("never written")])
        assert keys(store) == ["b"]
        store.write([note("a")])
        assert keys(store) == ["a", "b"]

    def test_scan_goes_by_time_then_key(self, store: Store) -> None:
        store.write([note("c", 1, "x"), note("b", 2, "y"), note("a", 2, "x"), note("d", 0)])
        assert keys(store) == ["d", "c", "a", "b"]
        assert keys(store, ["y", "x", "x", "z"]) == ["c", "a", "b"]
        assert keys(store, [""]) == ["d"]
        assert keys(store, []) == []
        assert keys(store, [*map(str, range(66_000)), "y"]) == ["b"]

    def test_odd_keys_and_groups_stay_distinct(self, store: Store) -> None:
        notes = {odd: note(odd, group=odd, text=odd) for odd in ODD}
        store.write(list(notes.values()))
        assert store.get(Note, ODD) == notes
        # Keys that share a very long start may come in either order.
        assert [key[:99] for key in keys(store)] == [key[:99] for key in sorted(ODD)]
        for odd in ODD:
            assert keys(store, [odd]) == [odd]
        store.write([], list(notes.values()))
        assert keys(store) == []

    def test_odd_brands_authors_and_text(self, store: Store) -> None:
        mentions = [
            mention(
                n, n, brand=odd, author=odd, text=odd, aspects=(odd,), entities=(Entity(odd, "other", 0, 1),)
            )
            for n, odd in enumerate(ODD)
        ]
        store.write(mentions)
        assert list(store.mentions(MentionQuery())) == mentions
        assert store.brands() == sorted(ODD)
        for each in mentions:
            person = each.post.person
            assert ids(store, brand=each.brand, person=person, people=(person,)) == [each.post.id]
            assert counts(store, each.brand) == [Hour(START_MS, positive=1)]

    def test_a_mention_replaces_only_a_lower_revision(self, store: Store) -> None:
        first = mention(1)
        again = mention(1, label="negative", revision=1)
        store.write([first, mention(1, label="neutral")])
        assert store.get(Mention, [first.key]) == {first.key: first}
        assert store.revisions([first.key, "absent"]) == {first.key: 0}
        store.write([again, first])
        store.write([first, replace(again, model="other")])
        assert list(store.mentions(MentionQuery())) == [again]
        assert store.revisions([first.key]) == {first.key: 1}
        assert counts(store, "Acme") == [Hour(START_MS, negative=1)]

    def test_a_deleted_mention_stays_deleted(self, store: Store) -> None:
        stored, unseen = mention(1), mention(2)
        store.write([stored])
        for _ in range(2):
            store.write([], [stored, unseen])
        store.expire(Mention, START_MS + DAY_MS)
        store.purge()
        store.write([stored, replace(unseen, revision=ERASED - 1)])
        assert store.revisions([stored.key, unseen.key]) == {stored.key: ERASED, unseen.key: ERASED}
        assert store.get(Mention, [stored.key, unseen.key]) == {}
        assert ids(store) == ids(store, order="person") == store.brands() == store.hours("Acme") == []

    def test_expiry_takes_older_records_of_one_kind_and_leaves_no_tombstone(self, store: Store) -> None:
        old = mention(1, 9, revision=1)
        store.write([old, mention(2, 10), note("old", 9), note("new", 10)])
        store.expire(Note, START_MS + 10)
        assert (keys(store), ids(store)) == (["new"], ["1", "2"])
        store.expire(Mention, START_MS + 10)
        assert store.revisions([old.key]) == {}
        assert counts(store, "Acme") == [Hour(START_MS, positive=1)]
        store.write([mention(1, 9)])
        assert ids(store) == ["1", "2"]

    def test_queries_filter_order_and_limit(self, store: Store) -> None:
        store.write(CROWD)
        tied = [m.post.id for m in sorted([CROWD[0], CROWD[4]], key=lambda m: m.key)]
        assert ids(store) == [*tied, "2", "3", "4"]
        assert ids(store, order="newest") == ["4", "3", "2", *reversed(tied)]
        assert ids(store, order="person") == ["1", "2", "3", "4", "5"]
        assert ids(store, brand="Bolt") == ["5"]
        assert ids(store, brand="acme") == ids(store, people=()) == ids(store, limit=0) == []
        assert ids(store, person="pat") == [*tied, "2"]
        assert ids(store, brand="Acme", people=("sam", "pat", "kim")) == ["1", "2", "3"]
        assert ids(store, label="positive") == ["1", "4"]
        assert ids(store, since_ms=START_MS + HOUR_MS, until_ms=START_MS + 3 * HOUR_MS) == ["2", "3"]
        assert ids(store, since_ms=-(2**62), until_ms=2**62, order="newest", limit=2) == ["4", "3"]

    def test_hours_count_each_label_at_any_date(self, store: Store) -> None:
        year_9999_ms = 253_402_297_200_000
        store.write(
            [
                mention(1, 0),
                mention(2, HOUR_MS - 1, label=None),
                mention(3, HOUR_MS, label="negative"),
                mention(4, HOUR_MS, label="neutral"),
                mention(5, -START_MS - 1),
                mention(6, -START_MS + 2026),
                mention(7, -START_MS + year_9999_ms),
                mention(8, brand="Bolt"),
            ]
        )
        assert counts(store, "Acme") == [
            Hour(-HOUR_MS, positive=1),
            Hour(0, positive=1),
            Hour(START_MS, positive=1, unscored=1),
            Hour(START_MS + HOUR_MS, negative=1, neutral=1),
            Hour(year_9999_ms, positive=1),
        ]
        assert ids(store, since_ms=2026, until_ms=2027) == ["6"]
        store.expire(Mention, 0)
        assert counts(store, "Acme")[0] == Hour(0, positive=1)

    def test_more_than_ten_thousand_rows(self, store: Store) -> None:
        # Ties in time fall across the ends of pages, and no two share both an hour and a label.
        labels = ("negative", "neutral", "positive")
        mentions = [
            mention(n, n // 3 * HOUR_MS, author=f"a{n % 7}", label=labels[n % 3]) for n in range(10_203)
        ]
        store.write(mentions)
        in_order = sorted(mentions, key=lambda m: (m.time_ms, m.key))
        assert list(store.mentions(MentionQuery())) == in_order
        by_person = sorted(in_order, key=lambda m: m.post.person)
        assert list(store.mentions(MentionQuery(order="person", limit=2600))) == by_person[:2600]
        assert store.revisions([m.key for m in mentions]) == {m.key: 0 for m in mentions}
        assert counts(store, "Acme") == [
            Hour(start, 1, 1, 1) for start, _ in groupby(m.time_ms for m in mentions)
        ]
        store.expire(Mention, mentions[-1].time_ms)
        assert list(store.mentions(MentionQuery())) == in_order[-3:]

    def test_a_half_read_query_holds_nothing_up(self, store: Store) -> None:
        store.write([mention(1, 1), mention(2, 2)])
        reading = store.mentions(MentionQuery())
        next(reading)
        store.write([mention(3, 0)])
        assert ids(store) == ["3", "1", "2"]
        assert [found.post.id for found in reading] == ["2"]

    def test_threads_with_their_own_handles_see_each_others_writes(
        self, store: Store, reopen: Reopen
    ) -> None:
        def work(worker: int) -> None:
            with reopen() as own:
                for turn in range(3):
                    name = f"{worker}-{turn}"
                    contested = mention("all", revision=4 * turn + worker)
                    own.write([mention(name, author=name), contested, note(name, group=name)])
                    assert ids(store, person=name) == keys(store, [name]) == [name]
                    assert store.revisions([contested.key])[contested.key] >= contested.revision

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
        assert counts(store, "Acme") == [Hour(START_MS, positive=13)]
        assert list(store.revisions([mention("all").key]).values()) == [11]

    def test_views_give_the_same_rows(self, store: Store) -> None:
        incident = alert("i", explanation=Explanation(examples=(CROWD[2].key, "gone")))
        store.write([*CROWD, incident])
        assert controls.handle(store, controls.Handle("i", muted=True)) == [incident]
        assert store.get(Handling, ["i"])["i"].muted
        assert views.newest_ms(store) == START_MS + 3 * HOUR_MS
        assert next(export_rows(store, "brands")) == {
            "brand": "Acme", "mentions": 4, "negative": 1, "neutral": 1, "positive": 2, "unscored": 0,
            "image_score": 556, "image_low": 284, "image_high": 827, "period_score": 556,
            "net_sentiment": 0.25, "share_of_voice": 0.8, "change": None, "moved_by": [],
        }  # fmt: skip
        assert [tuple(row.values())[:4] for row in export_rows(store, "advocates")] == [
            ("Acme", "@pat", 61, 2),
            ("Bolt", "PAT", 50, 1),
            ("Acme", "Sam", 37, 1),
        ]
        (row,) = views.alert_rows(store, store.scan(Alert))
        assert ([post["id"] for post in row["posts"]], row["muted"]) == (["3"], True)

    def test_an_hours_checksum_changes_where_its_counts_do_not(self, store: Store) -> None:
        seen = []
        for put, delete in ([mention(1)], []), ([mention(1, revision=1)], []), ([mention(2)], [mention(1)]):
            store.write(put, delete)
            assert counts(store, "Acme") == [Hour(START_MS, positive=1)]
            seen.append(store.hours("Acme")[0].checksum)
        assert len(set(seen)) == 3
        assert seen[-1] == mention(2).mark

    def test_opinions_give_labels_and_aspects_that_open_onto_their_posts(self, store: Store) -> None:
        store.write([judging(1, "rude staff"), judging(2, "impolite crew"), judging(3, "great coffee")])
        assert [(row["label"], row["posts"]) for row in export_rows(store, "labels")] == [
            ("impolite crew", 2),
            ("great coffee", 1),
        ]
        assert next(export_rows(store, "aspects"))["positive_share"] == 0.333
        behind = export_rows(store, "mentions", Selection(says="Rude staff"))
        assert {row["id"] for row in behind} == {"1", "2"}

    def test_forget_erases_one_author_everywhere(self, store: Store) -> None:
        post = CROWD[0].post
        theirs = [
            Premise(key="p", time_ms=0, brand="Acme", post=post),
            WaitingReply(key="w", time_ms=0, post=post),
            DeadLetter(key="d", time_ms=0, source="f", position=1, reason="bad", raw="1,Pat,hello"),
        ]
        store.write(theirs)
        write_noted(store, Snapshots(store), CROWD, [])
        assert controls.forget(store, controls.Forget("@Pat")) == 3
        assert controls.forget(store, controls.Forget("@Pat")) == 0
        store.write(CROWD)
        assert (ids(store), store.brands()) == (["3", "4"], ["Acme"])
        assert [found for record in theirs for found in store.scan(type(record))] == []
        assert store.get(Erasure, [digest("pat")])
        assert [score.author for score in store.scan(AdvocateScore)] == ["Sam"]
        assert_snapshots_are_current(store)

    def test_snapshots_follow_late_posts_deletions_and_retention(self, store: Store) -> None:
        snapshots = Snapshots(store)
        write_noted(store, snapshots, CROWD, [])
        assert_snapshots_are_current(store)
        write_noted(store, snapshots, [mention(6, -HOUR_MS, author="Kim", label="negative")], [CROWD[2]])
        assert_snapshots_are_current(store)
        expire_mentions(store, START_MS + 1)
        assert ids(store) == ["2", "4"]
        assert_snapshots_are_current(store)

    def test_a_rebuild_recovers_changes_that_were_never_flushed(self, store: Store) -> None:
        write_noted(store, Snapshots(store), CROWD, [])
        store.write([mention(6, author="Kim")], [CROWD[2]])
        Snapshots(store).rebuild_all()
        assert_snapshots_are_current(store)

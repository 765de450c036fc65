"""What every store promises.

A subclass supplies two fixtures, each of which opens one and the same store at every call: `reopen` an empty
one, and `create` one that does not exist yet.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from threading import Barrier

import pytest
from msgspec.structs import replace

from goodword.analytics.history import History, counted
from goodword.analytics.selection import Selection
from goodword.analytics.view import View
from goodword.config import checked_config
from goodword.domain.alerts import Expected, Explanation, Forecast, Notice
from goodword.domain.commands import Forget, Handle
from goodword.domain.deliveries import Receipt
from goodword.domain.errors import GoodwordError
from goodword.domain.identities import Person
from goodword.domain.links import Lookup
from goodword.domain.mentions import Entity, Mention, Sentiment, Tombstone
from goodword.domain.posts import Premise, WaitingReply
from goodword.domain.records import Record
from goodword.domain.scores import AdvocateScore, Counts
from goodword.domain.sources import Cursor, DeadLetter
from goodword.domain.times import DAY_MS, HOUR_MS
from goodword.exports.rows import EXPORTS
from goodword.pipeline.commands import apply
from goodword.pipeline.retention import expire_old_records
from goodword.pipeline.scores import ScoreWriter
from goodword.store.base import Store
from goodword.store.fields import storable
from goodword.store.filters import ALL_TIME, EVERYTHING, Filter, Is, Period
from goodword.store.leases import hold_lease
from goodword.store.repositories import Repository
from tests.formats.samples import latest_records
from tests.store.filtering import FilterContract
from tests.store.samples import START_MS, alert, exported, judging, lookup, mention
from tests.store.searching import SearchContract, reply_to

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


def ids(store: Store, filter_: Filter = EVERYTHING, *more: object) -> list[str]:
    return [found.post.id for found in store.mentions(filter_, *more)]


def counts(store: Store, brand: str = "Acme") -> dict[int, Counts]:
    return {hour.start_ms: hour.counts for hour in counted(Selection(View(store), (brand,)))}


def keys(store: Store, names: list[str] | None = None) -> list[str]:
    return [found.key for found in store.scan(Lookup, {} if names is None else {"name": names})]


def revisions(store: Store, *mentions: Mention) -> list[int]:
    return [found.revision for found in store.get(Mention, [each.key for each in mentions]).values()]


def assert_snapshots_are_current(store: Store, brands: tuple[str, ...] = ("Acme", "Bolt")) -> None:
    for each in Selection(View(store), brands).each_brand():
        days = History(each).days(each.brand, ALL_TIME)
        images = [image for day in days for image in day.images]
        hours = [(hour.start_ms, hour.counts) for hour in counted(each)]
        points = [((p.time_ms, p.counts), p.image) for p in store.score_points.of([each.brand])]
        assert points == list(zip(hours, images, strict=True))
        written = {(a.author, a.score, a.posts) for a in store.advocate_scores.of([each.brand])}
        assert written == {(r["author"], r["score"], r["posts"]) for r in EXPORTS["advocates"](each)}


def write_noted(store: Store, scores: ScoreWriter, put: list[Mention], delete: list[Mention]) -> None:
    store.write(put, delete)
    scores.note([*put, *delete])
    scores.flush()


CROWD = [
    mention(1, 0, author="Pat"),
    mention(2, HOUR_MS, author="@pat", label="neutral"),
    mention(3, 2 * HOUR_MS, author="Sam", label="negative"),
    mention(4, 3 * HOUR_MS, author=None),
    mention(5, 0, brand="Bolt", author="PAT", label=None),
]


class StoreContract(FilterContract, SearchContract):
    @pytest.fixture
    def store(self, reopen: Reopen) -> Iterator[Store]:
        with reopen() as store:
            yield store

    @pytest.fixture
    def for_kibana(self, store: Store) -> None:
        store.serves_kibana = True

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
        store.write([], [lookup("a")])
        store.expire(Lookup, START_MS)
        store.expire(Mention, START_MS)
        store.purge()
        assert store.get(Lookup, ["a"]) == store.get(Mention, ["a"]) == store.get(Lookup, []) == {}
        assert store.update(Mention, ["a"], lambda _, old: old) == store.update(Lookup, [], print) == {}
        assert keys(store) == ids(store) == ids(store, EVERYTHING, "newest", 1) == store.brands() == []
        assert (counts(store), store.count(), store.count(Is("word", "a"))) == ({}, 0, 0)
        assert store.aggregate(EVERYTHING, ["person"], ["sign"]) == []
        assert store.columns(EVERYTHING, ["key", "sign"]) == [[], []]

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
            Forecast(key="k", time_ms=0, brand="Acme", hours={1: Expected(1 / 3, 0.1, 0, 1e-9)}),
        ]
        store.write(records)
        for record in records:
            assert store.get(type(record), [record.key, "absent", record.key]) == {record.key: record}

    def test_a_record_replaces_the_one_with_its_key(self, store: Store) -> None:
        store.write([lookup("a", 5, "old")])
        store.write([lookup("a", 9, "passing"), lookup("a", 1, "new")])
        assert list(store.scan(Lookup)) == [lookup("a", 1, "new")]
        assert keys(store, ["old", "passing"]) == []

    def test_deletions_come_last_and_other_kinds_leave_no_tombstone(self, store: Store) -> None:
        store.write([lookup("a"), lookup("b")], [lookup("a"), lookup("never written")])
        assert keys(store) == ["b"]
        store.write([lookup("a")])
        assert keys(store) == ["a", "b"]

    def test_scan_goes_by_time_then_key(self, store: Store) -> None:
        store.write([lookup("c", 1, "x"), lookup("b", 2, "y"), lookup("a", 2, "x"), lookup("d", 0)])
        assert keys(store) == ["d", "c", "a", "b"]
        assert keys(store, ["y", "x", "x", "z"]) == ["c", "a", "b"]
        assert keys(store, [""]) == ["d"]
        assert keys(store, []) == []
        assert keys(store, [*map(str, range(66_000)), "y"]) == ["b"]

    def test_odd_keys_and_values_stay_distinct(self, store: Store) -> None:
        lookups = {odd: lookup(odd, name=odd) for odd in ODD}
        store.write(list(lookups.values()))
        assert store.get(Lookup, ODD) == lookups
        # Keys that share a very long start may come in either order.
        assert [key[:99] for key in keys(store)] == [key[:99] for key in sorted(ODD)]
        for odd in ODD:
            assert keys(store, [odd]) == [odd]
        store.write([], list(lookups.values()))
        assert keys(store) == []

    def test_odd_brands_authors_and_text(self, store: Store) -> None:
        mentions = [
            mention(
                n, n, brand=odd, author=odd, text=odd, aspects=(odd,), entities=(Entity(odd, "other", 0, 1),)
            )
            for n, odd in enumerate(ODD)
        ]
        store.write(mentions)
        assert list(store.mentions()) == mentions
        # A column keeps the start of a very long value.
        assert store.brands() == sorted(set(storable(ODD)))
        for each in mentions:
            alike = sum(storable(odd) == storable(each.brand) for odd in ODD)
            assert (
                ids(store, Is("brand", each.brand) & Is("account", each.post.person.account)).count(
                    each.post.id
                )
                == 1
            )
            assert counts(store, storable(each.brand)) == {START_MS: Counts(positive=alike)}

    def test_a_mention_replaces_only_a_lower_revision(self, store: Store) -> None:
        first = mention(1)
        again = mention(1, label="negative", revision=1)
        store.write([first, mention(1, label="neutral")])
        assert store.get(Mention, [first.key]) == {first.key: first}
        assert revisions(store, first, mention("absent")) == [0]
        store.write([again, first])
        store.write([first, replace(again, model="other")])
        assert list(store.mentions()) == [again]
        assert counts(store, "Acme") == {START_MS: Counts(negative=1)}

    def test_a_deleted_mention_stays_deleted(self, store: Store) -> None:
        stored, unseen = mention(1), mention(2)
        store.write([stored])
        for _ in range(2):
            store.write([], [stored, unseen])
        store.expire(Mention, START_MS + DAY_MS)
        store.purge()
        store.write([stored, replace(unseen, revision=2**30)])
        gone = {stored.key, unseen.key}
        assert store.update(Mention, gone, lambda key, _: replace(stored, key=key)) == {}
        assert store.get(Tombstone, gone).keys() == gone
        assert store.get(Mention, gone) == counts(store) == {}
        assert list(store.mentions(with_excluded=True)) == store.brands() == []

    def test_expiry_takes_older_records_of_one_kind_and_leaves_no_tombstone(self, store: Store) -> None:
        old = mention(1, 9, revision=1)
        store.write([old, mention(2, 10), lookup("old", 9), lookup("new", 10)])
        store.expire(Lookup, START_MS + 10)
        assert (keys(store), ids(store)) == (["new"], ["1", "2"])
        store.expire(Mention, START_MS + 10)
        assert store.get(Mention, [old.key]) == store.get(Tombstone, [old.key]) == {}
        assert counts(store, "Acme") == {START_MS: Counts(positive=1)}
        store.write([mention(1, 9)])
        assert ids(store) == ["1", "2"]

    def test_queries_filter_order_and_limit(self, store: Store) -> None:
        store.write(CROWD)
        tied = [m.post.id for m in sorted([CROWD[0], CROWD[4]], key=lambda m: m.key)]
        assert ids(store) == [*tied, "2", "3", "4"]
        assert ids(store, EVERYTHING, "newest") == ["4", "3", "2", *reversed(tied)]
        assert ids(store, Is("brand", "Bolt")) == ["5"]
        assert (
            ids(store, Is("brand", "acme"))
            == ids(store, Is("account"))
            == ids(store, EVERYTHING, "oldest", 0)
            == []
        )
        assert ids(store, Is("account", "pat")) == [*tied, "2"]
        assert ids(store, Is("brand", "Acme") & Is("account", "sam", "pat", "kim")) == ["1", "2", "3"]
        assert ids(store, Is("label", "positive")) == ["1", "4"]
        assert ids(store, Period(START_MS + HOUR_MS, START_MS + 3 * HOUR_MS)) == ["2", "3"]
        assert ids(store, Period(-(2**62), 2**62), "newest", 2) == ["4", "3"]

    def test_a_filter_may_have_very_many_values(self, store: Store) -> None:
        store.write(CROWD)
        others = list(map(str, range(10, 66_010)))
        assert ids(store, Is("post_id", *others, "3")) == ["3"]
        assert ids(store, Is("account", *others[:20_000], "sam")) == ["3"]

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
        assert counts(store) == {
            -HOUR_MS: Counts(positive=1),
            0: Counts(positive=1),
            START_MS: Counts(positive=1, unscored=1),
            START_MS + HOUR_MS: Counts(negative=1, neutral=1),
            year_9999_ms: Counts(positive=1),
        }
        assert ids(store, Period(2026, 2027)) == ["6"]
        store.expire(Mention, 0)
        assert min(counts(store)) == 0

    @pytest.mark.slow
    def test_more_than_ten_thousand_rows(self, store: Store) -> None:
        # Ties in time fall across the ends of pages, and no two share both an hour and a label.
        labels = ("negative", "neutral", "positive")
        mentions = [
            mention(n, n // 3 * HOUR_MS, author=f"a{n % 7}", label=labels[n % 3]) for n in range(10_203)
        ]
        store.write(mentions)
        in_order = sorted(mentions, key=lambda m: (m.time_ms, m.key))
        assert list(store.mentions()) == in_order
        assert list(store.mentions(order="newest", limit=2600)) == in_order[::-1][:2600]
        assert [each for page in store.pages(EVERYTHING, "newest") for each in page] == in_order[::-1]
        assert store.columns(EVERYTHING, ["key"]) == [[m.key for m in in_order]]
        assert revisions(store, *mentions) == [0] * len(mentions)
        assert counts(store) == {start: Counts(1, 1, 1) for start, _ in groupby(m.time_ms for m in mentions)}
        store.expire(Mention, mentions[-1].time_ms)
        assert list(store.mentions()) == in_order[-3:]

    def test_a_half_read_query_holds_nothing_up(self, store: Store) -> None:
        store.write([mention(1, 1), mention(2, 2)])
        reading = store.mentions()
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
                    own.write([mention(name, author=name), contested, lookup(name, name=name)])
                    assert ids(store, Is("account", name)) == keys(store, [name]) == [name]
                    assert revisions(store, contested)[0] >= contested.revision

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
        assert counts(store, "Acme") == {START_MS: Counts(positive=13)}
        assert revisions(store, mention("all")) == [11]

    def test_an_update_changes_creates_or_leaves_each_record(self, store: Store) -> None:
        store.write([lookup("changed"), lookup("left"), mention(1), mention(2)])
        wanted = {"changed": lookup("changed", 1, "new"), "made": lookup("made", 2, "new")}
        now = store.lookups.update(["changed", "left", "made", "absent"], lambda key, _: wanted.get(key))
        assert (
            now
            == store.lookups.get(["changed", "left", "made", "absent"])
            == wanted | {"left": lookup("left")}
        )
        assert keys(store, ["new"]) == ["changed", "made"]
        given = {each.key: each for each in (mention(1), mention(2, label="negative"), mention(3))}
        now = store.update(Mention, given, lambda key, _: given[key])
        assert now == store.get(Mention, given)
        assert [now[key].revision for key in given] == [0, 1, 0]

    def test_racing_updates_lose_nothing(self, store: Store, reopen: Reopen) -> None:
        first, together = mention(1, aspects=("first",)), Barrier(4)

        def add(handle: Store, name: str) -> None:
            def longer(key: str, old: Cursor | None) -> Cursor:
                return Cursor(key=key, time_ms=0, value=f"{old.value if old else ''} {name}")

            def more(_: str, old: Mention | None) -> Mention:
                return replace(old or first, aspects=(*(old or first).aspects, name))

            together.wait(60)
            assert all(name in each.value for each in handle.cursors.update(["a", "b"], longer).values())
            assert name in handle.update(Mention, [first.key], more)[first.key].aspects

        def work(worker: int) -> None:
            with reopen() as own:
                for turn in range(4):
                    add(own if worker % 2 else store, f"{worker}-{turn}")

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
        names = [f"{worker}-{turn}" for worker in range(4) for turn in range(4)]
        assert [sorted(each.value.split()) for each in store.cursors.all()] == [names, names]
        (last,) = store.mentions()
        assert (sorted(last.aspects), last.revision) == ([*names, "first"], 15)

    def test_every_repository_keeps_its_own_kind(self, store: Store) -> None:
        samples = {type(each): each for each in latest_records()}
        store.write(list(samples.values()))
        for repository in (each for each in vars(store).values() if isinstance(each, Repository)):
            record = samples[repository.kind]
            assert (repository.one(record.key), repository.one("absent")) == (record, None)
            later = replace(record, time_ms=record.time_ms + 1)
            assert repository.update([record.key], lambda *_, new=later: new) == {record.key: later}
            repository.expire(later.time_ms)
            assert list(repository.all()) == [later]
            repository.expire(later.time_ms + 1)
            assert list(repository.all()) == []

    def test_each_look_up_finds_only_its_own(self, store: Store) -> None:
        def found(records: Iterator[Record]) -> list[str]:
            return [each.key for each in records]

        for name, after_ms in (("a", 0), ("b", 1)):
            reply, time_ms = reply_to(name, after_ms), START_MS + after_ms
            post, usual = replace(reply.post, author=f"@{name.upper()}"), {"key": name, "time_ms": time_ms}
            figures = {"score": 50, "standing": "neutral", "posts": 1, "as_of_ms": 0}
            store.write(
                [
                    Premise(**usual, brand="Acme", post=post),
                    WaitingReply(**usual, post=post),
                    DeadLetter(**usual, source="f", position=1, reason="bad", raw=f"did:plc:{name}"),
                    Receipt(**usual, thread=name, outcome="sent"),
                    Forecast(**usual, brand=name, hours={}),
                    AdvocateScore(**usual, brand=name, network="x", account=name * 2, author="", **figures),
                    lookup(name, name=name),
                    alert(name, after_ms, brand=name),
                ]
            )
        for posts in (store.premises, store.waiting_replies):
            assert (
                found(posts.by(["a"]))
                == found(posts.at([":ra"]))
                == found(posts.replying_to([":a"]))
                == ["a"]
            )
            assert found(posts.by([])) == found(posts.at([":a"])) == []
        for of in (store.forecasts.of, store.advocate_scores.of, store.alerts.of):
            assert found(of(["b", "c"])) == found(of(["a", "b"], Period(START_MS + 1))) == ["b"]
        assert found(store.dead_letters.by(["did:plc:b"])) == found(store.advocate_scores.by(["bb"])) == ["b"]
        assert found(store.receipts.in_thread("a")) == found(store.lookups.named("a")) == ["a"]

    def test_one_of_several_gets_the_lease(self, reopen: Reopen, monkeypatch: pytest.MonkeyPatch) -> None:
        monkeypatch.setattr("goodword.store.leases.RENEW_EVERY_S", 0.05)
        monkeypatch.setattr("goodword.store.leases.LAPSE_S", 100)
        together = Barrier(4)

        def attempt(worker: int) -> str:
            with reopen() as own:
                together.wait(60)
                try:
                    with hold_lease(own, f"watch {worker}"):
                        together.wait(60)
                except GoodwordError as error:
                    together.wait(60)
                    return str(error)
                return "held"

        with ThreadPoolExecutor(4) as pool:
            # The second round finds a lease that was released.
            for _ in range(2):
                outcomes = list(pool.map(attempt, range(4)))
                assert sum(f"by goodword watch {outcomes.index('held')}" in each for each in outcomes) == 3

    def test_views_give_the_same_rows(self, store: Store) -> None:
        incident = alert("i", explanation=Explanation(examples=(CROWD[2].key, "gone")))
        store.write([*CROWD, incident])
        assert apply(store, Handle("i", muted=True)) == [incident]
        assert store.handlings.one("i").muted
        assert View(store).newest_ms == START_MS + 3 * HOUR_MS
        assert exported(store, "brands")[0] == {
            "brand": "Acme", "mentions": 4, "negative": 1, "neutral": 1, "positive": 2, "unscored": 0,
            "image_score": 556, "image_low": 284, "image_high": 827, "period_score": 556,
            "net_sentiment": 0.25, "share_of_voice": 0.8, "change": None, "moved_by": [],
        }  # fmt: skip
        assert [
            (row["brand"], row["author"], row["score"], row["posts"]) for row in exported(store, "advocates")
        ] == [
            ("Acme", "@pat", 61, 2),
            ("Bolt", "PAT", 50, 1),
            ("Acme", "Sam", 37, 1),
        ]
        (row,) = exported(store, "alerts")
        assert ([post["id"] for post in row["posts"]], row["muted"]) == (["3"], True)

    def test_an_hours_checksum_changes_where_its_counts_do_not(self, store: Store) -> None:
        seen = []
        for put, delete in ([mention(1)], []), ([mention(1, revision=1)], []), ([mention(2)], [mention(1)]):
            store.write(put, delete)
            (hour,) = counted(Selection(View(store)))
            assert hour.counts == Counts(positive=1)
            seen.append(hour.checksum)
        assert len(set(seen)) == 3
        assert store.columns(EVERYTHING, ["checksum"]) == [seen[-1:]]

    def test_opinions_give_labels_and_aspects_that_open_onto_their_posts(self, store: Store) -> None:
        store.write([judging(1, "rude staff"), judging(2, "impolite crew"), judging(3, "great coffee")])
        assert [(row["label"], row["posts"]) for row in exported(store, "labels")] == [
            ("impolite crew", 2),
            ("great coffee", 1),
        ]
        assert exported(store, "aspects")[0]["positive_share"] == 0.333
        behind = exported(store, "mentions", says="Rude staff")
        assert {row["id"] for row in behind} == {"1", "2"}

    def test_forget_erases_one_author_everywhere(self, store: Store, for_kibana: None) -> None:
        post = CROWD[0].post
        theirs = [
            Premise(key="p", time_ms=0, brand="Acme", post=post),
            WaitingReply(key="w", time_ms=0, post=post),
            DeadLetter(key="d", time_ms=0, source="f", position=1, reason="bad", raw="1,Pat,hello"),
        ]
        store.write(theirs)
        write_noted(store, ScoreWriter(store), CROWD, [])
        assert len(apply(store, Forget("@Pat"))) == 3
        assert len(apply(store, Forget("@Pat"))) == 0
        store.write(CROWD)
        assert (ids(store), store.brands()) == (["3", "4"], ["Acme"])
        assert [found for record in theirs for found in store.scan(type(record))] == []
        assert store.erasures.one(Person("other", "pat").erasure_key)
        assert [score.author for score in store.scan(AdvocateScore)] == ["Sam"]
        assert_snapshots_are_current(store)

    def test_snapshots_follow_late_posts_deletions_and_retention(
        self, store: Store, for_kibana: None
    ) -> None:
        snapshots = ScoreWriter(store)
        write_noted(store, snapshots, CROWD, [])
        assert_snapshots_are_current(store)
        write_noted(store, snapshots, [mention(6, -HOUR_MS, author="Kim", label="negative")], [CROWD[2]])
        assert_snapshots_are_current(store)
        expire_old_records(store, checked_config({"retention_days": 1}), START_MS + DAY_MS + 1)
        assert ids(store) == ["2", "4"]
        assert_snapshots_are_current(store)

    def test_a_rebuild_recovers_changes_that_were_never_flushed(self, store: Store, for_kibana: None) -> None:
        write_noted(store, ScoreWriter(store), CROWD, [])
        store.write([mention(6, author="Kim")], [CROWD[2]])
        ScoreWriter(store).rebuild()
        assert_snapshots_are_current(store)

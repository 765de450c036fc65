"""What searches, corrections and the list to answer promise, on every store."""

from random import Random

from msgspec.structs import replace

from benchmarks.wall.made_up import END_MS, made_up_mention, word
from goodword.analytics.selection import Selection
from goodword.domain.alerts import Alert
from goodword.domain.mentions import WITH_PARENT, Correction, Mention
from goodword.domain.posts import Post, Premise, WaitingReply
from goodword.domain.sources import DeadLetter
from goodword.exports.rows import export_rows
from goodword.pipeline import commands as controls
from goodword.pipeline.amendments import amend, note_replies
from goodword.pipeline.commands import Amend, Forget
from goodword.pipeline.erase import withdraw
from goodword.pipeline.retention import expire_mentions
from goodword.store.base import MentionQuery
from goodword.store.sqlite import store as sqlite
from goodword.store.terms import queue_of, reach_of
from tests.store.samples import START_MS, alert, mention

DID = "did:plc:madeup"


def found(store, **conditions):
    return "".join(each.post.id for each in Selection(**conditions).read(store, "oldest"))


def queue(store, name="waiting"):
    return "".join(each.post.id for each in store.mentions(MentionQuery(queue=name, order="reach")))


def on_bluesky(id_, after_ms=0):
    plain = mention(id_, after_ms, author=DID)
    return replace(plain, post=replace(plain.post, network="bluesky", author_name="pat.example.com"))


def reply_to(id_, after_ms):
    post = Post(key=f"reply {id_}", id=f"r{id_}", text="Sorry", time_ms=START_MS + after_ms, reply_to=id_)
    return Premise(key=post.key, time_ms=post.time_ms, group=post.address, brand="Acme", post=post)


class SearchContract:
    def test_words_are_found_whatever_their_case_accents_or_script(self, store):
        texts = [
            'Lost my "CAFÉ" order',
            "lost&amp;found at the cafe",
            "東京で紛失 😡",
            "a OR b* NEAR(c) snake_case",
        ]
        store.write([mention(number, number, text=text) for number, text in enumerate(texts)])
        for words, ids in {
            "cafe LOST": "01", '"café" order': "0", "caf": "", "amp": "", "紛失": "2", "😡": "2",
            "OR": "3", "b* NEAR(": "3", "snake_case": "3", "?!": "", " ": "0123", "x" * 5000: "",
        }.items():  # fmt: skip
            assert found(store, words=words) == ids, words

    def test_pages_and_counts_are_those_of_a_plain_filter(self, store, monkeypatch):
        monkeypatch.setattr(sqlite, "MAX_SORTED", 10)
        random = Random(0)
        # Many share a second, and some a millisecond.
        mentions = [
            made_up_mention(random, n, END_MS + random.randrange(25) * 200, 3, 20) for n in range(250)
        ]
        store.write(mentions)
        mentions.sort(key=lambda each: (each.time_ms, each.key), reverse=True)
        for conditions, matches in (
            ({"words": word(0)}, lambda each: word(0) in each.post.text.lower().split()),
            ({"brands": ("Brand2", "Brand3")}, lambda each: each.brand != "Brand1"),
            (
                {"label": "negative", "brands": ("Brand1",)},
                lambda m: (m.label, m.brand) == ("negative", "Brand1"),
            ),
            ({}, lambda _: True),
            ({"source": "other"}, lambda each: each.post.network is None),
            ({"author": "@Made_Up_1"}, lambda each: each.post.author == "made_up_1"),
        ):
            for since_ms, until_ms in ((END_MS + 600, END_MS + 4200), (END_MS + 1200, END_MS + 1800)):
                query = Selection(since_ms=since_ms, until_ms=until_ms, **conditions).query("newest")
                wanted = [each for each in mentions if matches(each) and since_ms <= each.time_ms < until_ms]
                assert store.count(query) == len(wanted)
                assert (
                    list(store.mentions(replace(query, order="oldest", limit=4, offset=2)))
                    == wanted[::-1][2:6]
                )
                for place in (0, len(wanted) // 2)[: len(wanted)]:
                    after = replace(query, before=(wanted[place].time_ms, wanted[place].key), limit=7)
                    assert list(store.mentions(after)) == wanted[place + 1 : place + 8]
        assert store.count(MentionQuery()) == store.count(MentionQuery(since_ms=END_MS - 1)) == len(mentions)
        waiting = sorted((each for each in mentions if queue_of(each)), key=reach_of, reverse=True)
        assert list(store.mentions(MentionQuery(queue="waiting", order="reach", offset=3))) == waiting[3:]
        assert store.count(MentionQuery(queue="waiting")) == len(waiting) > 10

    def test_the_latest_records_can_be_kept_to_the_unresolved(self, store):
        store.write([alert("a", 1), alert("b", 2, state="resolved"), alert("c", 3)])
        assert [each.key for each in store.latest(Alert, 2)] == ["c", "b"]
        assert [each.key for each in store.latest(Alert, 9, ["Acme"], START_MS + 3, unresolved=True)] == ["a"]
        assert store.latest(Alert, 9, ["Bolt"]) == []

    def test_tombstones_can_be_listed_and_copied(self, store):
        store.write([mention(1), mention(2)], [mention(3)])
        store.bury([mention(1).key, "unseen"])
        assert set(store.tombstones()) == {mention(1).key, mention(3).key, "unseen"}
        assert found(store) == "2"

    def test_a_correction_outlasts_a_second_reading_and_can_be_undone(self, store):
        store.write([first := mention(1, label="negative")])
        controls.apply(store, Amend(first.key, "positive"))
        store.write([again := mention(1, label="neutral", stance="neutral", revision=WITH_PARENT)])
        (changed,) = amend(store, [again]).changed
        assert (changed.label, changed.stance, found(store, label="positive")) == ("positive", "neutral", "1")
        assert [(row["label"], row["was"]) for row in export_rows(store, "corrections")] == [
            ("positive", "negative")
        ]
        (restored,) = controls.apply(store, Amend(first.key, None))
        assert replace(restored, revision=WITH_PARENT) == again
        assert list(export_rows(store, "corrections")) == []

    def test_a_post_that_is_not_about_the_brand_stays_out_until_that_is_undone(self, store):
        store.write([stray := mention(1), mention(2, 1)])
        for _ in range(2):
            assert controls.amend_mention(store, Amend(stray.key, "irrelevant")).removed == [stray]
        store.write([stray])
        assert amend(store, [stray]).removed == [stray]
        assert (found(store), store.hours("Acme")[0].positive) == ("2", 1)
        (row,) = export_rows(store, "corrections")
        assert (row["text"], row["label"], row["brand"], row["id"]) == (
            stray.post.text,
            "irrelevant",
            "Acme",
            "1",
        )
        controls.apply(store, Amend(stray.key, None))
        assert found(store) == "12"

    def test_every_erasure_takes_the_text_of_a_correction(self, store):
        store.write(
            mentions := [
                mention(1, author="Sam"),
                on_bluesky(2, 5),
                mention(3, 5),
                mention(4, 5, author="Kim"),
            ]
        )
        for each in mentions:
            controls.apply(store, Amend(each.key, "irrelevant"))
        expire_mentions(store, START_MS + 1)
        controls.forget(store, Forget("@Pat.Example.com"))
        controls.forget(store, Forget("pat"))
        withdraw(store, [replace(mentions[3].post, deleted="post")], ["Acme"], bool, 0, print)
        assert list(store.scan(Correction)) == []
        assert [controls.apply(store, Amend(each.key, None)) for each in mentions] == [[]] * 4
        assert store.get(Mention, [each.key for each in mentions]) == {}

    def test_a_deleted_account_leaves_nothing(self, store):
        post = on_bluesky(1).post
        theirs = [
            WaitingReply(key="w", time_ms=0, post=post),
            Premise(key="p", time_ms=0, brand="Acme", post=post),
            DeadLetter(
                key="d", time_ms=0, source="bluesky", position=1, reason="bad", raw=f'{{"did":"{DID}"}}'
            ),
        ]
        store.write([*theirs, on_bluesky(1), mention(2)])
        assert withdraw(store, [replace(post, deleted="account")], ["Acme"], bool, 0, print) == [
            on_bluesky(1)
        ]
        assert ([each for record in theirs for each in store.scan(type(record))], found(store)) == ([], "2")

    def test_a_complaint_waits_until_it_is_replied_to_or_handled(self, store):
        complaints = [
            mention(n, 10, label="negative", complaint=0.9, followers=10**n) for n in (1, 2, 3, 4, 30)
        ]
        # The first comes before its complaint does, and the last is too early to be a reply.
        note_replies(store, [reply_to("1", 20)])
        store.write([*complaints, mention(5, label="negative", complaint=0.1)])
        amend(store, complaints)
        assert [
            each.post.id for each in note_replies(store, [reply_to("2", 20), reply_to("3", 5)]).changed
        ] == ["2"]
        assert queue(store) == "3043"
        controls.apply(store, Amend(complaints[3].key, handled=True))
        assert (queue(store), queue(store, "handled")) == ("303", "4")
        controls.apply(store, Amend(complaints[3].key, handled=False))
        controls.apply(store, Amend(complaints[4].key, "neutral"))
        assert (queue(store), queue(store, "handled")) == ("43", "")

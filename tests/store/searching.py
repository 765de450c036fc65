"""What searches, corrections and the list to answer promise, on every store."""

from msgspec.structs import replace

from goodword.config import checked_config
from goodword.domain.commands import Amend, Forget
from goodword.domain.mentions import Mention, Removal, Tombstone
from goodword.domain.posts import Post, Premise, WaitingReply
from goodword.domain.sources import DeadLetter
from goodword.domain.times import DAY_MS
from goodword.pipeline.commands import apply
from goodword.pipeline.commit import commit
from goodword.pipeline.erase import withdraw
from goodword.pipeline.retention import expire_old_records
from goodword.store.filters import Is, Period
from tests.store.samples import START_MS, alert, exported, mention

DID = "did:plc:madeup"


def found(store, **conditions):
    return "".join(row["id"] for row in exported(store, "mentions", **conditions))


def queue(store, name="waiting"):
    return "".join(each.post.id for each in store.mentions(Is("queue", name), "reach"))


def on_bluesky(id_, after_ms=0):
    plain = mention(id_, after_ms, author=DID)
    return replace(plain, post=replace(plain.post, network="bluesky", author_name="pat.example.com"))


def reply_to(id_, after_ms):
    post = Post(key=f"reply {id_}", id=f"r{id_}", text="Sorry", time_ms=START_MS + after_ms, reply_to=id_)
    return Premise(key=post.key, time_ms=post.time_ms, brand="Acme", post=post)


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

    def test_the_latest_records_can_be_kept_to_the_unresolved(self, store):
        store.write([alert("a", 1), alert("b", 2, state="resolved"), alert("c", 3)])
        assert [each.key for each in store.alerts.latest(2)] == ["c", "b"]
        assert [
            each.key
            for each in store.alerts.latest(9, "Acme", Period(until_ms=START_MS + 3), unresolved=True)
        ] == ["a"]
        assert store.alerts.latest(9, "Bolt") == []

    def test_tombstones_can_be_listed_and_copied(self, store):
        store.write([mention(1), mention(2)], [mention(3)])
        store.write([Tombstone(key=mention(1).key), Tombstone(key="unseen")])
        assert {each.key for each in store.scan(Tombstone)} == {mention(1).key, mention(3).key, "unseen"}
        assert found(store) == "2"

    def test_a_correction_outlasts_a_second_reading_and_can_be_undone(self, store):
        store.write([first := mention(1, label="negative")])
        apply(store, Amend(first.key, "positive"))
        (changed,) = commit(store, [again := mention(1, label="neutral", stance="neutral", with_parent=True)])
        assert (changed.label, changed.stance, found(store, label="positive")) == ("positive", "neutral", "1")
        assert [(row["label"], row["was"]) for row in exported(store, "corrections")] == [
            ("positive", "neutral")
        ]
        (restored,) = apply(store, Amend(first.key, None))
        assert replace(restored, revision=0, corrected_ms=0) == again
        assert exported(store, "corrections") == []

    def test_a_post_that_is_not_about_the_brand_stays_out_until_that_is_undone(self, store):
        store.write([stray := mention(1), mention(2, 1)])
        for _ in range(2):
            assert [each.excluded for each in apply(store, Amend(stray.key, "irrelevant"))] == [True]
        store.write([stray])
        assert [each.excluded for each in commit(store, [stray])] == [True]
        assert (found(store), store.count()) == ("2", 1)
        (row,) = exported(store, "corrections")
        assert (row["text"], row["label"], row["brand"], row["id"]) == (
            stray.post.text,
            "irrelevant",
            "Acme",
            "1",
        )
        apply(store, Amend(stray.key, None))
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
            apply(store, Amend(each.key, "irrelevant"))
        expire_old_records(store, checked_config({"retention_days": 1}), START_MS + DAY_MS + 1)
        apply(store, Forget("@Pat.Example.com"))
        apply(store, Forget("pat"))
        withdraw(store, [replace(mentions[3].post, deleted="post")], bool, 0)
        assert exported(store, "corrections") == []
        assert [apply(store, Amend(each.key, None)) for each in mentions] == [[]] * 4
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
        assert withdraw(store, [replace(post, deleted="account")], bool, 0) == [Removal.of(on_bluesky(1))]
        assert ([each for record in theirs for each in store.scan(type(record))], found(store)) == ([], "2")

    def test_a_complaint_waits_until_it_is_replied_to_or_handled(self, store):
        complaints = [
            mention(n, 10, label="negative", complaint=0.9, followers=10**n) for n in (1, 2, 3, 4, 30)
        ]
        # The first comes before its complaint does, and the last is too early to be a reply.
        commit(store, [reply_to("1", 20)])
        commit(store, [*complaints, mention(5, label="negative", complaint=0.1)])
        assert [each.post.id for each in commit(store, [reply_to("2", 20), reply_to("3", 5)])] == ["2"]
        assert queue(store) == "3043"
        apply(store, Amend(complaints[3].key, handled=True))
        assert (queue(store), queue(store, "handled")) == ("303", "4")
        apply(store, Amend(complaints[3].key, handled=False))
        apply(store, Amend(complaints[4].key, "neutral"))
        assert (queue(store), queue(store, "handled")) == ("43", "")

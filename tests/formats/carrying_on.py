"""What must hold of the made-up store that `make.py` fills, whatever its format and wherever it was kept."""

from contextlib import ExitStack

import pytest
from msgspec.structs import replace

from goodword.cli.monitor import Monitor
from goodword.config import checked_config
from goodword.domain.commands import Amend
from goodword.domain.mentions import Mention, Tombstone, mention_key
from goodword.domain.posts import Post
from goodword.domain.times import DAY_MS
from goodword.notify import outbox
from goodword.notify.dispatcher import Dispatcher
from goodword.pipeline.commands import apply
from goodword.sources.batch import Batch
from goodword.store.filters import EVERYTHING, Is
from tests.formats.samples import assert_whole
from tests.slack_stand_in import Receiver
from tests.store.samples import exported
from tests.support import START_MS

IDS = ["reply", "notable", "waiting", "corrected", "edited", "7"]


def ids(store, filter_=EVERYTHING):
    return [mention.post.id for mention in store.mentions(filter_)]


def key(id_):
    return mention_key(f"shop:{id_}", "Acme")


def delivered(store, monkeypatch, *names):
    """What each destination gets from two runs, just after the sample was made."""
    made_ms = max(notice.time_ms for notice in store.notices.all())
    for module in ("dispatcher", "channel_worker"):
        monkeypatch.setattr(f"goodword.notify.{module}.now_ms", lambda: made_ms)
    monkeypatch.setattr("goodword.notify.channel_worker.MIN_INTERVAL_S", 0.01)
    # The samples' receipts are dated as their posts are.
    monkeypatch.setattr(outbox, "RECEIPT_TTL_MS", made_ms)
    kinds = ["negative_spike", "volume_surge", "notable_post"]
    config = checked_config({"delivery": {"routes": [{"slack_env": name, "kinds": kinds} for name in names]}})
    with ExitStack() as stack:
        receivers = {name: stack.enter_context(Receiver()) for name in names}
        for name, receiver in receivers.items():
            monkeypatch.setenv(name, receiver.url)
        for _ in range(2):
            with Dispatcher(store, config):
                pass
    return {name: receiver.messages for name, receiver in receivers.items()}


class CarryingOn:
    """A subclass supplies `version`, and `opened`: the sample's records, and a store made of them."""

    @pytest.fixture
    def old(self, opened):
        return opened[1]

    def test_every_record_is_there_and_can_be_searched_for(self, opened, old):
        assert_whole(*opened)
        assert len({collection for collection, _ in opened[0]}) > 15
        assert (ids(old), ids(old, Is("word", "parcel")), old.count()) == (IDS, ["notable"], 6)
        assert sorted(old.aggregate(EVERYTHING, ["label"])) == [
            ["negative", 3],
            ["neutral", 1],
            ["positive", 2],
        ]
        assert [each.post.id for each in old.mentions() if each.with_parent] == ["reply"]
        assert [each.post.id for each in old.mentions() if each.replied] == ["notable"]
        assert (ids(old, Is("queue", "handled")), len(list(old.scan(Tombstone)))) == (["waiting"], 3)
        assert [each.key for each in old.premises.replying_to(["shop:notable"])] == ["shop:answer"]
        assert (
            len(old.alerts.latest(9, "Acme", unresolved=True)) == len(list(old.forecasts.of(["Acme"]))) == 1
        )

    def test_its_corrections_can_be_undone(self, old):
        assert [(row["id"], row["label"], row["was"]) for row in exported(old, "corrections")] == [
            ("corrected", "negative", "positive"),
            ("irrelevant", "irrelevant", "positive"),
        ]
        for id_ in ("corrected", "irrelevant"):
            apply(old, Amend(key(id_), None))
        assert ids(old, Is("label", "positive")) == ["reply", "corrected", "irrelevant", "edited"]
        apply(old, Amend(key("irrelevant"), "irrelevant"))
        assert ids(old) == IDS

    def test_an_alert_goes_once_to_each_destination_that_has_not_had_it(self, old, monkeypatch):
        assert outbox.awaits_resolution(old, "SLACK", next(old.notices.all()))
        found = delivered(old, monkeypatch, "SLACK", "OTHER")
        assert (found["SLACK"], ["lost my parcel" in str(each) for each in found["OTHER"]]) == ([], [True])

    def test_the_monitor_carries_on(self, version, old, model):
        def post(id_, network="shop", **fields):
            return Post(
                key=f"{network}:{id_}",
                id=id_,
                network=network,
                text="Acme is fine",
                time_ms=START_MS,
                **fields,
            )

        posts = [
            replace(post("new"), time_ms=START_MS + DAY_MS),
            *map(post, ("deleted", "edited", "irrelevant", "forgotten")),
            post("again", author="made_up_forgotten"),
            post("namesake", "reddit", author="made_up_forgotten"),
            replace(old.get(Mention, [key("reply")])[key("reply")].post, deleted="post"),
        ]
        monitor = Monitor(old, model, checked_config({"brands": {"Acme": {}}}), lambda _: None)
        monitor.take(Batch(posts, until_ms=START_MS + 2 * DAY_MS))
        # In format 1 a name meant everyone who had it.
        assert ids(old) == [*["namesake"] * (version > 1), *IDS[1:], "new"]
        assert [state.time_ms for state in old.detector_states.all()] == [START_MS + 2 * DAY_MS]
        assert [row["mentions"] for row in exported(old, "brands")] == [len(ids(old))]

"""Applying a new watch list or model to stored posts. All the posts are made up."""

from collections import Counter

import pytest
from msgspec.structs import replace

from goodword.cli.monitor import Monitor
from goodword.config import checked_config
from goodword.domain.commands import Amend, Forget
from goodword.domain.posts import Post
from goodword.domain.times import HOUR_MS
from goodword.pipeline.commands import apply
from goodword.pipeline.reprocess import reprocess
from goodword.sources.batch import Batch
from goodword.store.filters import ALL_TIME, Is, Period
from goodword.store.sqlite import SqliteStore
from tests.support import START_MS


def post(number, text, author=None, **fields):
    names = {"key": f"x:{number}", "id": str(number), "author": author or f"made_up_{number}"}
    return Post(**names, text=text, network="x", time_ms=START_MS + number * HOUR_MS, **fields)


POSTS = [
    post(1, "Our Acme kettles never break", "acme"),
    post(2, "Wrong, mine broke", reply_to="1"),
    post(3, "Acme is awful and Globex is great"),
    post(4, "Globex is fine but my Roadrunner leaks"),
    post(5, "The acme of skill, said Acme Corp"),
    post(6, "Acme lost my parcel, terrible service"),
    post(7, "Sorry! Acme will look into it", "acmehelp", reply_to="6"),
    post(8, "That is not true", reply_to="7"),
    post(9, "Acme and Initech are both slow"),
    post(10, "This is the acme of skill"),
]
OLD = {"Acme": {"terms": ["@acme"]}, "Globex": {}}
CHANGES = {
    "a new term": (OLD | {"Acme": {"terms": ["@acme", "Roadrunner"]}}, {"added": 1, "reread": 1}),
    "a new brand": (OLD | {"Initech": {}}, {"added": 1, "reread": 1}),
    "an exclusion": (
        OLD | {"Acme": {"terms": ["@acme"], "exclude": ["acme of skill"]}},
        {"excluded": 1, "reread": 1},
    ),
    "a brand dropped": ({"Acme": OLD["Acme"]}, {"excluded": 2, "reread": 1}),
    "another own account": (OLD | {"Acme": {"terms": ["@acme", "@acmehelp"]}}, {"added": 1, "excluded": 1}),
    "an own account dropped": (OLD | {"Acme": {}}, {"added": 1, "excluded": 1}),
}


class Recording:
    """The model under a name of its own, with the texts that it was asked about."""

    def __init__(self, model, name=None):
        self._model, self._name, self.asked = model, name, []

    def predict(self, requests):
        self.asked += [request.text for request in requests if request.text]
        return [replace(each, model=self._name or each.model) for each in self._model.predict(requests)]


def watch(store, model, brands, posts=POSTS):
    Monitor(store, model, checked_config({"brands": brands}), lambda _: None).take(Batch(posts))


def run(store, model, brands, only=None, period=ALL_TIME):
    batches = reprocess(store, model, checked_config({"brands": brands}), only, period)
    return sum((effects for _, effects in batches), Counter())


def counted(store):
    return [replace(each, revision=0, reprocessed=None) for each in store.mentions()]


def ids(store, brand):
    return [int(each.post.id) for each in store.mentions() if each.brand == brand]


@pytest.fixture(autouse=True)
def _watched(store, model):
    watch(store, model, OLD)


@pytest.mark.parametrize(("brands", "effects"), CHANGES.values(), ids=CHANGES)
def test_the_result_is_that_of_a_fresh_watch_and_can_be_undone(store, model, tmp_path, brands, effects):
    before = counted(store)
    assert run(store, model, brands) == effects
    with SqliteStore(tmp_path / "fresh") as fresh:
        watch(fresh, model, brands)
        assert counted(store) == counted(fresh) != before

    again = Recording(model)
    assert (run(store, again, brands), again.asked) == ({}, [])
    assert run(store, model, OLD)["restored"] == effects.get("excluded", 0)
    # A complaint that was answered stays so, whoever the account now belongs to.
    assert [replace(each, replied=False) for each in counted(store)] == before


def test_with_nothing_changed_the_model_is_not_asked(store, model):
    before, recording = list(store.mentions()), Recording(model)
    assert (run(store, recording, OLD), recording.asked, list(store.mentions())) == ({}, [], before)


def test_another_model_reads_each_post_once(store, model):
    newer = Recording(model, "newer")
    assert run(store, newer, OLD) == {"reread": store.count()}
    assert {each.model for each in store.mentions()} == {"newer"}
    assert sorted(newer.asked) == sorted({each.post.text for each in store.mentions()})


def test_one_brand_leaves_the_others_as_they_were(store, model):
    others = [each for each in store.mentions() if each.brand == "Acme"]
    assert run(store, Recording(model, "newer"), {"Initech": {}}, only={"Initech"}) == {"added": 1}
    assert (ids(store, "Initech"), ids(store, "Globex")) == ([9], [3, 4])
    assert [each for each in store.mentions() if each.brand == "Acme"] == others


def test_a_period_leaves_the_rest_as_it_was(store, model):
    period = Period(POSTS[2].time_ms, POSTS[4].time_ms)
    assert run(store, Recording(model, "newer"), OLD, period=period) == {"reread": 3}
    assert {each.post.id for each in store.mentions() if each.model == "newer"} == {"3", "4"}


def test_what_people_did_outlasts_rereading_and_exclusion(store, model):
    keys = {each.post.id: each.key for each in store.mentions() if each.brand == "Acme"}
    apply(store, Amend(keys["3"], "positive"))
    apply(store, Amend(keys["6"], handled=True))
    apply(store, Amend(keys["9"], "irrelevant"))
    before, newer = counted(store), Recording(model, "newer")

    run(store, newer, OLD)
    assert counted(store) == [replace(each, model="newer") for each in before]
    run(store, newer, {"Globex": {}})
    assert ids(store, "Acme") == []
    run(store, model, OLD)
    assert counted(store) == before
    assert (9 in ids(store, "Acme"), len([each for each in before if each.corrected or each.handled])) == (
        False,
        2,
    )


def test_a_correction_that_is_made_while_the_model_reads_is_kept(store, model):
    key = next(each.key for each in store.mentions() if each.post.id == "6")

    class Interrupted(Recording):
        def predict(self, requests):
            if any(request.text == POSTS[5].text for request in requests):
                apply(store, Amend(key, "positive", handled=True))
                apply(store, Forget("made_up_9"))
            return super().predict(requests)

    run(store, Interrupted(model, "newer"), OLD | {"Initech": {}})
    (mention,) = [each for each in store.mentions() if each.key == key]
    assert (mention.label, mention.model_toward.label, mention.handled) == ("positive", "negative", True)
    assert (mention.model, "9" in {each.post.id for each in store.mentions(with_excluded=True)}) == (
        "newer",
        False,
    )


def test_a_reply_whose_parent_was_deleted_stays_while_its_brand_is_watched(store, model):
    watch(store, model, OLD, [replace(POSTS[0], text="", deleted="post")])
    (reply,) = store.mentions(its := Is("post", "x:2"))
    assert "excluded" not in run(store, Recording(model, "newer"), OLD)
    assert list(store.mentions(its)) == [reply]
    run(store, model, {"Globex": {}})
    assert list(store.mentions(its)) == []


def test_erased_posts_stay_gone(store, model):
    run(store, model, {"Globex": {}})
    apply(store, Forget("made_up_9"))
    watch(store, model, OLD, [replace(POSTS[5], text="", deleted="post")])
    run(store, model, OLD | {"Initech": {}})
    assert (ids(store, "Acme"), ids(store, "Initech")) == ([2, 3, 5, 7, 10], [])


def test_a_run_that_was_stopped_resumes_where_it_was(store, model, monkeypatch):
    monkeypatch.setattr("goodword.pipeline.reprocess.MAX_POSTS_IN_A_BATCH", 3)
    first, second = Recording(model, "newer"), Recording(model, "newer")
    for _ in reprocess(store, first, checked_config({"brands": OLD}), None, ALL_TIME):
        if len(first.asked) > 2:
            break
    run(store, second, OLD)
    assert second.asked
    assert sorted(first.asked + second.asked) == sorted({each.post.text for each in store.mentions()})

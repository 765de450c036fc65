import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goodword.analytics.criteria import narrowed
from goodword.analytics.formulas import labels
from goodword.analytics.labels import clustered, label_rows
from goodword.analytics.opinions import aspect_rows
from tests.analytics.helpers import rows_of, selected, store_of
from tests.store.samples import judging, mention


def ranked(mentions):
    return rows_of(label_rows, mentions)


def aspect_scores(mentions):
    return rows_of(aspect_rows, mentions)


def said(*phrases):
    return [judging(number, phrase) for number, phrase in enumerate(phrases)]


@pytest.mark.parametrize(
    "other",
    [
        "Rude Staff",
        "impolite employees",
        "very rude crew",
        "rude kitchen_staff",
        "rude Acme",
        "surly gate_agent",
    ],
)
def test_wordings_of_one_thing_take_the_commonest_as_their_name(other):
    (label,) = ranked(said("rude staff", "rude staff", other))
    assert (label["label"], label["posts"], label["authors"]) == ("rude staff", 3, 3)


@pytest.mark.parametrize(
    "pair",
    [
        ("rude staff", "friendly staff"),
        ("helpful staff", "not helpful staff"),
        ("too small rear_phone_screen", "too big rear_phone_screen"),
        ("not cheap rear_phone_screen", "cheap rear_phone_screen"),
        ("slow app", "slow delivery"),
    ],
)
def test_opposites_and_other_things_stay_apart(pair):
    assert {label["label"].replace(" ", "_") for label in ranked(said(*pair))} == {
        p.replace(" ", "_") for p in pair
    }


def test_what_many_say_outranks_what_one_repeats():
    repeated = [judging(f"r{number}", "ugly logo", author="one") for number in range(50)]
    first, second = ranked(said("slow app", "slow app", "slow app") + repeated)
    assert (first["label"], first["tf_mf"]) == ("slow app", 3 / 6 * 3 / 4)
    assert (second["posts"], second["authors"], second["tf_mf"], len(second["examples"])) == (
        50,
        1,
        3 / 6 * 1 / 4,
        1,
    )


def test_a_bare_verdict_is_no_label_but_a_quality_is():
    assert [label["label"] for label in ranked(said("terrible Acme", "overpriced Acme"))] == ["overpriced"]


def test_what_is_said_of_a_rival_is_not_the_brands():
    post = judging(1, "fast delivery", "useless Globex", "rude staff", other_names=("Globex",))
    assert [label["label"] for label in ranked([post])] == ["fast delivery"]
    assert [score["aspect"] for score in aspect_scores([post])] == ["service", "delivery"]


def test_an_aspects_score_is_its_mean_positivity_plus_its_idf():
    posts = [judging(1, "friendly staff", "rude crew", "slow staff"), judging(2, "helpful staff")]
    _, staff = aspect_scores([*posts, *map(mention, range(3, 21)), mention("unscored", label=None)])
    assert tuple(staff.values()) == (
        "Acme",
        "staff",
        "term",
        2,
        2,
        2,
        0.5,
        1.0,
        round((1 / 3 + 1) / 2 + 1, 3),
    )


def test_only_the_rarest_wordings_are_left_out_of_the_clusters(monkeypatch):
    monkeypatch.setattr(labels, "MAX_WORDINGS", 10)
    found = ranked([judging(number, "slow app", f"ugly{number} thing{number}") for number in range(50)])
    assert (found[0]["label"], found[0]["posts"], len(found)) == ("slow app", 50, 10)


def test_a_filter_changes_a_labels_counts_and_not_its_make_up(store):
    store.write(said("rude staff", "rude staff", "impolite crew", "slow app"))
    (label,) = label_rows(narrowed(selected(store), {"words": "crew"}))
    assert (label["label"], label["wordings"]) == ("rude staff", ["rude staff", "impolite crew"])
    assert (label["posts"], label["examples"]) == (1, ["2"])


@settings(max_examples=30)
@given(st.lists(st.tuples(st.sampled_from(["rude", "great", "not", "n't", "😡"]), st.text(max_size=8))))
def test_any_words_give_sound_labels(pairs):
    with store_of(said(*map(" ".join, pairs))) as store:
        found, made_of = list(label_rows(selected(store))), clustered(selected(store, "Acme"))
    assert sum(label["posts"] for label in found) <= len(pairs)
    assert [label["tf_mf"] for label in found] == sorted((label["tf_mf"] for label in found), reverse=True)
    assert all({sense.partition("/")[0] for sense in label.senses} == {label.polarity} for label in made_of)

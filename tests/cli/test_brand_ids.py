"""A brand's id outlives its name."""

from pathlib import Path

import pytest

from goodword.config import checked_config
from goodword.domain.errors import GoodwordError
from goodword.store.brands import BrandDirectory, with_brand_ids
from goodword.store.sqlite import SqliteStore
from tests.slack_stand_in import SlackStandIn, text_of
from tests.support import export, goodword, posts_with_crisis, write_posts

ROUTE = '[[delivery.routes]]\nslack_env = "GOODWORD_SLACK_WEBHOOK"\nbrands = ["{}"]\n'


def registered(store, **brands):
    """Each brand's id. A run registers its brands more than once, which must change nothing."""
    config = with_brand_ids(store, checked_config({"brands": brands}))
    assert (
        with_brand_ids(store, config) == with_brand_ids(store, checked_config({"brands": brands})) == config
    )
    return {name: brand.id for name, brand in config.brands.items()}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "table", "options"),
    [
        ("ACME", "[brands.ACME]", []),
        ("acme", "", ["--brand=acme"]),
        ("Zenith", '[brands.Zenith]\nid = "Acme"\nterms = ["Acme"]', []),
    ],
    ids=["re-cased in the settings", "re-cased in the option", "renamed"],
)
def test_a_new_name_keeps_the_history_and_the_baseline(name, table, options, monkeypatch):
    posts = posts_with_crisis(calm_hours=12)
    goodword("watch", write_posts(Path("calm.jsonl"), posts[:180]), "--brand=Acme", "--once")
    keys = [row["key"] for row in export("mentions")]

    Path("goodword.toml").write_text(ROUTE.format(name) + table)
    with SlackStandIn(pace_s=0) as slack:
        monkeypatch.setenv("GOODWORD_SLACK_WEBHOOK", slack.url)
        # Too few calm posts to learn from: only the old baseline can raise this crisis.
        file = write_posts(Path("crisis.jsonl"), posts[175:])
        run = goodword("watch", file, *options, "--once", "--page-on-replay")
    assert "120 stored, 5 repeated" in run.stderr
    assert f"· {name}:" in text_of(slack.messages[0])
    assert [(row["brand"], row["mentions"]) for row in export("brands")] == [(name, 300)]
    assert [row["key"] for row in export("mentions", f"--brand={name}")][:180] == keys
    assert ("negative_spike", name) in {
        (row["kind"], row["brand"]) for row in export("alerts", "--brand=Acme")
    }
    with SqliteStore(Path("goodword-data")) as store:
        assert [state.key for state in store.detector_states.all()] == store.brands() == ["Acme"]


def test_a_brand_column_in_any_case_is_one_brand_under_its_first_spelling():
    def watch(*spellings):
        rows = [{"id": str(n), "text": f"Review {n}", "brand": each} for n, each in enumerate(spellings)]
        return goodword("watch", write_posts(Path("reviews.jsonl"), rows), "--once").stderr

    assert "1 stored" in watch("Acme")
    assert "2 stored, 1 repeated" in watch("acme", "ACME", "aCME")
    assert [(row["brand"], row["mentions"]) for row in export("brands")] == [("Acme", 3)]


def test_a_renamed_brand_needs_its_id_setting_only_once(store):
    registered(store, Acme={})
    assert registered(store, Zenith={"id": "acme"}) == {"Zenith": "Acme"}
    assert registered(store, ZENITH={}) == {"ZENITH": "Acme"}


def test_another_brand_can_take_a_name_that_was_given_up(store):
    registered(store, Acme={})
    brands = {"Zenith": {"id": "Acme"}, "Acme": {"id": "new Acme", "competitor": True}}
    assert registered(store, **brands) == {"Zenith": "Acme", "Acme": "new Acme"}
    assert [BrandDirectory(store).find(name) for name in brands] == ["Acme", "new Acme"]
    config = checked_config({"brands": brands})
    assert (config.brand_name("Acme"), config.brand("Acme").competitor) == ("Zenith", True)


@pytest.mark.parametrize(
    ("brands", "message"),
    [
        ({"Bolt": {}, "BOLT": {}}, "Bolt and BOLT would be one brand"),
        ({"Bolt": {"id": "b"}, "Nut": {"id": "B"}}, "Bolt and Nut would be one brand"),
        ({"Zenith": {}, "Acme": {}}, "Zenith and Acme would be one brand"),
        ({"Zenith": {"id": "z1"}}, 'has Zenith under the id "Acme"'),
        ({"Third": {"id": "Zenith"}}, 'has Zenith under the id "Acme"'),
        ({"Globex": {"id": "Acme"}}, 'has Globex under the id "Globex"'),
    ],
)
def test_settings_that_would_join_or_split_histories_change_nothing(store, brands, message):
    registered(store, Acme={}, Globex={})
    registered(store, Zenith={"id": "Acme"})
    before = list(store.brand_identities.all())
    with pytest.raises(GoodwordError, match=message):
        registered(store, **brands)
    assert list(store.brand_identities.all()) == before


def test_two_brands_with_one_id_get_one_line():
    Path("goodword.toml").write_text('[brands.Acme]\n[brands.Zenith]\nid = "Acme"')
    run = goodword("watch", write_posts(Path("posts.jsonl"), [{"text": "Acme"}]), "--once", check=False)
    assert (run.returncode, run.stderr) == (
        1,
        "goodword: Acme and Zenith would be one brand in the store: give either an `id`\n",
    )

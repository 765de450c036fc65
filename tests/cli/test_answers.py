"""Labels, aspects, people and matches, from text to export."""

import csv
from pathlib import Path

import pytest

from goodword.domain.times import DAY_MS, iso
from tests.support import START_MS, export, goodword, write_posts

POSTS = [
    (0, "fan", "I love Acme, and I recommend them to everyone"),
    (0, "ann", "The staff at Acme were rude"),
    (1, "fan", "Acme is wonderful again. The coffee is great"),
    (1, "bob", "Acme has rude employees"),
    (1, "bob", "My Acme kettle is too heavy. I want a refund"),
    (2, "bob", "Globex is useless, so glad I moved to Initech"),
    (2, "fan", "Acme never lets me down, brilliant as ever"),
]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("answers")
    rows = [
        {"id": str(n), "text": text, "screen_name": author, "name": f"Made-up {author}", "followers": 70 + n}
        | {"created_at": iso(START_MS + day * DAY_MS)}
        for n, (day, author, text) in enumerate(POSTS)
    ]
    brands = [f"--brand={brand}" for brand in ("Acme", "Globex", "Initech")]
    goodword("watch", write_posts(folder / "posts.jsonl", rows), *brands, "--once", "--data", folder)
    return f"--data={folder}"


def test_a_label_and_an_aspect_open_onto_their_posts(data):
    label = export("labels", data, "--brand=acme")[0]
    assert (label["label"], label["sentiment"], label["examples"]) == (
        "rude employees",
        "negative",
        ["3", "1"],
    )
    for condition in (f"--says={label['label']}", "--aspect=staff"):
        assert [row["id"] for row in export("mentions", data, condition)] == ["1", "3"]
    assert [row["id"] for row in export("mentions", data, "--aspect=staff", "--since=2026-06-02")] == ["3"]


def test_a_rivals_faults_are_its_own(data):
    assert [row["brand"] for row in export("labels", data, "--days=1") if "useless" in row["label"]] == [
        "Globex"
    ]


def test_people(data):
    (fan,) = export("advocates", data, "--standing=advocate")
    assert (fan["name"], fan["reach"], fan["posts"], fan["days"]) == ("Made-up fan", 76, 3, 3)
    assert [(row["author"], row["brand"]) for row in export("detractors", data)] == [("bob", "Acme")]


def test_share_of_voice_is_of_all_brands(data):
    assert [row["share_of_voice"] for row in export("brands", data, "--brand=Acme")] == [0.75]


def test_a_complaint_is_matched_to_the_catalogue(data):
    Path("products.csv").write_text("name,description\nAnvil,a heavy kettle\nFeather,a light kettle\n")
    (match,) = export("matches", data, "--catalogue=products.csv")
    assert (match["id"], match["products"][0]["name"]) == ("4", "Feather")


@pytest.mark.parametrize("what", ["brands", "stances", "labels", "aspects", "graph"])
def test_csv_has_the_same_rows(data, what):
    table = csv.DictReader(
        goodword("export", what, data, "--format=csv").stdout.lstrip("\ufeff").splitlines()
    )
    assert [list(row) for row in table] == [list(row) for row in export(what, data)] != []


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("export alerts --says x", "and not for alerts"),
        ("export dead-letters --days 1", "and not for dead-letters"),
        ("export labels --format turtle", "only for the graph"),
        ("export labels --since 01/02/2026", "is not a time"),
        ("export labels --since 2026-02-01 --until 2026-01-01", "must be before"),
        ("export matches", "--catalogue"),
        ("export matches --catalogue absent.csv", "absent.csv"),
        ("query nonsense", "can't run the query"),
        ("report", "name one brand"),
        ("report --brand Acme --since 2030-01-01", "no mention of Acme"),
        ("link --wordnet .", "wordnet-base"),
    ],
)
def test_a_mistake_gets_one_line(data, command, message):
    run = goodword(*command.split(), data, check=False)
    assert run.returncode
    assert (message in run.stderr, run.stderr.count("\n")) == (True, 1), run.stderr

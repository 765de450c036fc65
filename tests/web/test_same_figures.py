"""The wall's API, `goodword export` and `goodword report` give the same figures for the airline tweets."""

import csv
import html
import re
from collections import Counter
from datetime import datetime, timedelta
from functools import cache

import pytest

from goodword.config import Config
from goodword.config.wall import Wall as WallSettings
from goodword.domain.scores import Counts
from goodword.exports.report.charts import HEIGHT
from goodword.store.sqlite import SqliteStore
from goodword.web.server import Wall
from tests.support import AIRLINES, dataset, goodword, json_lines, write_posts
from tests.web.helpers import request

pytestmark = [pytest.mark.datasets, pytest.mark.slow]

TWEETS = "airline_sentiment/Tweets.csv"
# A calendar day in India.
JETBLUE_DAY = {"brand": "JetBlue", "since": "2015-02-21T18:30Z", "until": "2015-02-22T18:30Z"}
UNITED_DAYS = {"brand": "United", "since": "2015-02-19T10:20Z", "until": "2015-02-23T15:40Z"}
UNITED_WEEK = {"brand": "United", "days": 7}
SOUTHWEST_DAY = {"brand": "Southwest", "since": "2015-02-23T20:00Z", "until": "2015-02-24T20:00Z"}
# Made up, in a language that the model can't read.
UNSCORED = [
    {
        "id": f"u{n}",
        "text": f"@SouthwestAir 荷物がまだ届いていません、どうすればいいですか {n}",
        "author": f"made_up_{n}",
        "created_at": "2015-02-24T12:10Z",
    }
    for n in range(150)
]
time_of = datetime.fromisoformat


class Ways:
    """The three ways to ask one store, each with the same parameters."""

    def __init__(self, data, wall):
        self._data, self._wall = data, wall

    def _run(self, *command, **parameters):
        options = (f"--{name}={value}" for name, value in parameters.items())
        return goodword(*command, "--data", self._data, *options).stdout

    def api(self, route, **parameters):
        return request(self._wall, f"/api/{route}", params=parameters).raise_for_status().json()

    def total(self, **parameters):
        return self.api("search", **parameters)["total"]

    def export(self, what, **parameters):
        return json_lines(self._run("export", what, **parameters))

    def report(self, **parameters):
        return self._run("report", **parameters)


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    data = tmp_path_factory.mktemp("airlines")
    unscored = write_posts(data / "unscored.jsonl", UNSCORED)
    goodword("watch", dataset(TWEETS), unscored, *AIRLINES, "--once", "--data", data)
    with SqliteStore(data) as store, Wall(store, Config(wall=WallSettings(port=0)), print, print) as wall:
        yield Ways(data, wall)


@cache
def _tweets():
    with dataset(TWEETS).open(encoding="utf-8", newline="") as file:
        rows = {row["tweet_id"]: row for row in csv.DictReader(file)}
    return [row | {"time": time_of(row["tweet_created"].replace(" -", "-"))} for row in rows.values()]


def in_file(brand, since, until):
    """The file's own rows that name a brand in a period, but for the brand's own."""
    name = {"JetBlue": "jetblue", "United": "united", "Southwest": "southwest(air)?"}[brand]
    return [
        row
        for row in _tweets()
        if time_of(since) <= row["time"] < time_of(until)
        if re.search(rf"(?<![^\W_]){name}(?![^\W_])", row["text"], re.I)
        and not re.fullmatch(name, row["name"], re.I)
    ]


def text_of(page, heading=""):
    """The words of a report, or of the part under a heading."""
    part = (
        page.partition(f"<h2>{heading}")[2].partition("<h2>")[0] if heading else page.partition("<body>")[2]
    )
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", part)).split())


def bars_of(page):
    """The posts in each of a report's bars that has any, by sentiment."""
    most = int(re.search(r'y="4">([\d,]+)<', page.partition("<h2>Mentions")[2])[1].replace(",", ""))
    bars = {}
    for label, x, height in re.findall(r'<rect class="(\w+)" x="([\d.]+)"[^>]* height="([\d.]+)"', page):
        bars.setdefault(x, {})[label] = round(float(height) * most / HEIGHT)
    return [Counts(**own) for own in bars.values()]


def steps_of(series):
    return list(map(Counts, *(series[name] for name in Counts._fields)))


def test_a_period_means_exactly_what_it_says(ask):
    ids = sorted(row["tweet_id"] for row in in_file(**JETBLUE_DAY))
    assert len(ids) == 340
    assert sorted(row["id"] for row in ask.export("mentions", **JETBLUE_DAY)) == ids
    assert sorted(row["id"] for row in ask.api("mentions", **JETBLUE_DAY, limit=1000)) == ids
    (row,) = ask.export("brands", **JETBLUE_DAY)
    assert ask.api("scores", **JETBLUE_DAY) == [row]
    steps = ask.api("timeline", **JETBLUE_DAY)
    assert row["mentions"] == ask.total(**JETBLUE_DAY) == sum(steps["mentions"]) == 340
    assert steps["scores"][-1] == row["image_score"]
    text = text_of(ask.report(**JETBLUE_DAY))
    assert "Mentions 340 " in text
    assert f"by {abs(row['change'])} to {row['image_score']} out of" in text


def test_a_category_and_a_term_of_one_name_each_open_their_own_posts(ask):
    rows = ask.export("aspects", **UNITED_WEEK)
    assert ask.api("aspects", **UNITED_WEEK, limit=1000) == rows[:1000]
    price = {row["kind"]: row for row in rows if row["aspect"] == "price"}
    assert {kind: row["posts"] for kind, row in price.items()} == {"category": 63, "term": 13}
    ids = {}
    for kind, row in price.items():
        ids[kind] = {each["id"] for each in ask.export("mentions", **UNITED_WEEK, **{kind: "price"})}
        assert row["posts"] == len(ids[kind]) == ask.total(**UNITED_WEEK, **{kind: "price"})
    assert ask.total(**UNITED_WEEK, aspect="price") == len(ids["category"] | ids["term"])
    assert f" price {price['category']['positive_share']:.0%} in 63 posts" in text_of(
        ask.report(**UNITED_WEEK), "Aspects"
    )


@pytest.mark.parametrize(("period", "minutes"), [(JETBLUE_DAY, 60), (UNITED_DAYS, 180)])
def test_a_charts_first_and_last_steps_count_only_the_period(ask, period, minutes):
    series, step = ask.api("timeline", **period, minutes=minutes), timedelta(minutes=minutes)
    start, since, until = (time_of(series[end]) for end in ("start", "since", "until"))
    last_start = start + (len(series["mentions"]) - 1) * step
    assert start < since == time_of(period["since"])
    assert last_start + step > until == time_of(period["until"])
    for place, ends in ((0, (since, start + step)), (-1, (last_start, until))):
        own = period | {"since": ends[0].isoformat(), "until": ends[1].isoformat()}
        posts = len(in_file(**own))
        assert (
            series["mentions"][place] == ask.total(**own) == len(ask.export("mentions", **own)) == posts > 0
        )
    assert bars_of(ask.report(**period)) == [each for each in steps_of(series) if each.mentions]


def test_people_are_scored_by_their_posts_in_the_period(ask):
    page, everyone = ask.report(**UNITED_DAYS), ask.export("advocates", **UNITED_DAYS)
    posts_by = Counter(row["name"] for row in in_file(**UNITED_DAYS))
    assert {row["author"]: row["posts"] for row in everyone} == posts_by
    for heading, standing in (("Advocates", "advocate"), ("Detractors", "detractor")):
        rows = ask.api("advocates", **UNITED_DAYS, standing=standing, limit=5)
        assert rows == ask.export("advocates", **UNITED_DAYS, standing=standing)[:5]
        assert rows != ask.api("advocates", brand="United", standing=standing, limit=5)
        listed = " ".join(f"{row['score']} {row['handle']} {row['posts']} posts" for row in rows)
        assert f"{listed} " in f"{text_of(page, heading)} "
        for row in rows:
            author = ask.api("author", **UNITED_DAYS, author=row["author"])
            assert (author["scores"], len(author["conversations"])) == ([row], posts_by[row["author"]])


def test_unscored_posts_are_in_no_share_and_are_never_neutral(ask):
    (row,) = ask.export("brands", **SOUTHWEST_DAY)
    counts = Counts(*map(row.get, Counts._fields))
    assert counts == Counts(
        **Counter(m["label"] or "unscored" for m in ask.export("mentions", **SOUTHWEST_DAY))
    )
    assert counts.mentions == len(in_file(**SOUTHWEST_DAY)) + len(UNSCORED)
    assert counts.unscored == ask.total(**SOUTHWEST_DAY, label="unscored") >= len(UNSCORED)
    assert ask.api("scores", **SOUTHWEST_DAY) == [row]
    assert row["net_sentiment"] == round((counts.positive - counts.negative) / counts.scored, 3)

    page = ask.report(**SOUTHWEST_DAY)
    for name, posts in (("Positive", counts.positive), ("Negative", counts.negative)):
        assert f"{name} {posts / counts.scored:.0%} {posts} posts of {counts.scored} scored" in text_of(page)
    (overview,) = (each for each in ask.api("brands") if each["brand"] == "Southwest")
    assert Counts(*map(overview["last_day"].get, Counts._fields)) == counts
    steps = steps_of(ask.api("timeline", **SOUTHWEST_DAY, minutes=60))
    assert Counts(*map(sum, zip(*steps, strict=True))) == counts
    assert steps_of(overview["trend"])[-24:] == steps
    assert bars_of(page) == [each for each in steps if each.mentions]


def test_the_report_counts_posts_and_not_opinions_or_people(ask):
    page, labels = ask.report(**UNITED_WEEK), ask.api("labels", **UNITED_WEEK, limit=10)
    assert labels == ask.export("labels", **UNITED_WEEK)[:10]
    assert any(row["posts"] != row["authors"] for row in labels)
    for row in labels:
        assert row["posts"] == ask.total(**UNITED_WEEK, says=row["label"], polarity=row["sentiment"])
        assert f"{row['label']} {row['sentiment']} {row['posts']} {row['authors']} " in text_of(
            page, "What people"
        )
    aspects = ask.api("aspects", **UNITED_WEEK, kind="category", limit=5)
    assert any(row["posts"] != row["positive"] + row["negative"] for row in aspects)
    for row in (row for row in aspects if row["aspect"] != "other"):
        assert row["posts"] == ask.total(**UNITED_WEEK, category=row["aspect"])
        assert f" {row['aspect']} {row['positive_share']:.0%} in {row['posts']} posts" in text_of(
            page, "Aspects"
        )

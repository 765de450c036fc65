"""The scores that `goodword export` gives, against the labels and ratings of people."""

import csv
import json
import re
import subprocess
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from statistics import correlation, fmean

from sklearn.metrics import classification_report, roc_auc_score
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from benchmarks.common import AIRLINE_TWEETS, AIRLINES, DATASETS, GOODWORD
from goodword.analytics.brands import score_rows
from goodword.analytics.labels import label_rows
from goodword.analytics.people import advocate_rows
from goodword.analytics.selection import Selection
from goodword.analytics.view import View
from goodword.domain.identities import Person
from goodword.domain.mentions import Mention
from goodword.domain.times import DAY_MS, floor_ms, to_ms
from goodword.store.base import Store
from goodword.store.filters import Is, Period
from goodword.store.sqlite import SqliteStore
from goodword.training.datasets.files import read_table
from goodword.training.example import hashed_split

_MIN_POSTS, _MIN_POSTS_AN_AUTHOR = 30, 4
_SIGNS = {"negative": -1, "neutral": 0, "positive": 1}
# The file calls JetBlue Delta.
_BRANDS = {"Delta": "JetBlue", "American": "American Airlines"}


def watched(folder: Path, file: Path, *options: str) -> Store:
    subprocess.run(
        [GOODWORD, "watch", file, *options, "--once", "--data", folder], check=True, capture_output=True
    )
    return SqliteStore(folder)


def _written(folder: Path, posts: Iterable[dict[str, str]]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "posts.jsonl").write_text("".join(json.dumps(post) + "\n" for post in posts))
    return folder / "posts.jsonl"


def _report_days(store: Store, tweets: Iterable[dict[str, str]]) -> None:
    crowd = defaultdict(list)
    for row in tweets:
        day_ms = floor_ms(
            to_ms(datetime.fromisoformat(re.sub(r" (?=[-+])", "", row["tweet_created"]))), DAY_MS
        )
        crowd[_BRANDS.get(row["airline"], row["airline"]), day_ms].append(_SIGNS[row["airline_sentiment"]])
    net = {group: fmean(signs) for group, signs in crowd.items() if len(signs) >= _MIN_POSTS}
    view = View(store)
    days = (Selection(view, (brand,), Period(day_ms, day_ms + DAY_MS)) for brand, day_ms in net)
    rows = [row for day in days for row in score_rows(day)]
    for score in ("period_score", "image_score"):
        r = correlation([row[score] for row in rows], list(net.values()))
        print(f"Airlines, {len(net)} brand-days: {score} against the crowd's net sentiment, r = {r:.3f}")


def _advocate_score(store: Store, mentions: list[Mention]) -> int:
    """Score one author by some of their mentions, as of the last."""
    until_then = Selection(View(store), (mentions[0].brand,), Period(until_ms=mentions[-1].time_ms + 1))
    (row,) = advocate_rows(until_then.where(Is("post", *(each.post.key for each in mentions))))
    return row["score"]


def _report_advocates(store: Store, tweets: dict[str, dict[str, str]]) -> None:
    posts_of: dict[tuple[str, Person], list[Mention]] = defaultdict(list)
    for mention in store.mentions():
        airline = tweets[mention.post.id]["airline"]
        # The crowd judged each tweet toward one airline.
        if mention.brand == _BRANDS.get(airline, airline):
            posts_of[mention.brand, mention.post.person].append(mention)
    vader, regulars = (
        SentimentIntensityAnalyzer(),
        [m for m in posts_of.values() if len(m) >= _MIN_POSTS_AN_AUTHOR],
    )
    later_positive, ours, theirs = [], [], []
    for mentions in regulars:
        first, later = mentions[: len(mentions) // 2], mentions[len(mentions) // 2 :]
        later_positive += [tweets[each.post.id]["airline_sentiment"] == "positive" for each in later]
        ours += [_advocate_score(store, first)] * len(later)
        theirs += [fmean(vader.polarity_scores(each.post.text)["compound"] for each in first)] * len(later)
    auc, vader_auc = (roc_auc_score(later_positive, scores) for scores in (ours, theirs))
    print(
        f"Advocates, {len(regulars)} authors and {len(ours):,} later posts: "
        f"AUC {auc:.3f}, and by VADER {vader_auc:.3f}"
    )


def report_airlines(folder: Path) -> None:
    tweets = {row["tweet_id"]: row for row in read_table(DATASETS / AIRLINE_TWEETS)}
    with watched(folder, DATASETS / AIRLINE_TWEETS, *AIRLINES) as store:
        _report_days(store, tweets.values())
        _report_advocates(store, tweets)
        labels = list(label_rows(Selection(View(store), ("United",)), 10))
    reasons = Counter(row["negativereason"] for row in tweets.values() if row["airline"] == "United")
    print("United's labels:", ", ".join(f"{row['label']} ({row['authors']})" for row in labels))
    print("The crowd's reasons:", ", ".join(f"{name} ({n})" for name, n in reasons.most_common() if name))


def report_seats(folder: Path) -> None:
    reviews = [row for row in read_table(DATASETS / "skytrax/seat.csv") if row["overall_rating"]]
    ratings = defaultdict(list)
    for row in reviews:
        ratings[row["airline_name"]].append(float(row["overall_rating"]))
    means = {brand: fmean(own) for brand, own in ratings.items() if len(own) >= _MIN_POSTS}
    counted = [row for row in reviews if row["airline_name"] in means]
    posts = (
        {
            "text": row["content"],
            "brand": row["airline_name"],
            "author": row["author"],
            "created_at": row["date"],
        }
        for row in counted
    )
    with watched(folder, _written(folder, posts)) as store:
        scores = {row["brand"]: row["image_score"] for row in score_rows(Selection(View(store)))}
    trained = sum(hashed_split(row["content"]) == "train" for row in counted)
    print(
        f"Seats, {len(means)} airlines: image_score against the mean rating, "
        f"r = {correlation([scores[brand] for brand in means], list(means.values())):.3f}. "
        f"Of their {len(counted)} reviews, {trained} are in the training split"
    )


def report_stances(folder: Path) -> None:
    listed = tomllib.loads(Path(__file__).with_name("stances.toml").read_text())
    expected = {str(tweet_id): stance for stance, ids in listed.items() for tweet_id in ids}
    with (DATASETS / "twcs_head/twcs.csv").open(encoding="utf-8", newline="") as file:
        rows = {row["tweet_id"]: row for row in csv.DictReader(file)}
    parents = [rows[rows[tweet_id]["in_response_to_tweet_id"].removesuffix(".0")] for tweet_id in expected]
    brands = sorted({f"--brand=@{row['author_id']}" for row in parents})
    with watched(folder, _written(folder, [*parents, *map(rows.__getitem__, expected)]), *brands) as store:
        found = {each.post.id: each.stance for each in store.mentions() if each.stance}
    print("Stance of replies to brands, against model-labelled ones:")
    print(classification_report(list(expected.values()), [found.get(each, "neutral") for each in expected]))

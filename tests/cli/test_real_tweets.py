"""The public data sets, through the installed command."""

import csv
from collections import Counter

import pytest

from benchmarks.accuracy.measures import tweeteval_macro_recall
from tests.support import AIRLINES, dataset, export, goodword, lost_luggage_crisis, write_posts

pytestmark = pytest.mark.datasets


@pytest.fixture(scope="module")
def airline_store(tmp_path_factory):
    data = tmp_path_factory.mktemp("airlines")
    return data, goodword(
        "watch", dataset("airline_sentiment/Tweets.csv"), *AIRLINES, "--once", "--data", data
    )


def test_each_airline_tweet_that_names_a_brand_is_stored_once(airline_store):
    data, run = airline_store
    assert (
        "14,640 read: 14,480 stored, 155 repeated, 5 skipped (no brand: 2, own post: 3), 0 rejected"
        in run.stderr
    )
    mentions = export("mentions", "--data", data)
    assert max(Counter((mention["id"], mention["brand"]) for mention in mentions).values()) == 1
    assert len({mention["id"] for mention in mentions}) == 14_480
    assert " 0 stored" in goodword(*run.args[1:]).stderr
    assert export("mentions", "--data", data) == mentions


def test_airlines_rank_as_the_crowd_labelled_them(airline_store):
    ranked = sorted(export("brands", "--data", airline_store[0]), key=lambda row: -row["image_score"])
    assert {row["brand"] for row in ranked[:3]} == {"JetBlue", "Southwest", "Virgin America"}


def test_injected_complaints_raise_one_incident_that_names_their_topic(airline_store, tmp_path):
    def spikes(data):
        return [
            a
            for a in export("alerts", "--data", data, "--brand", "Southwest")
            if a["kind"] == "negative_spike"
        ]

    injected = write_posts(tmp_path / "injected.jsonl", lost_luggage_crisis())
    goodword(
        "watch", dataset("airline_sentiment/Tweets.csv"), injected, AIRLINES[3], "--once", "--data", tmp_path
    )
    usual = {alert["id"] for alert in spikes(airline_store[0])}
    (incident,) = [
        alert for alert in spikes(tmp_path) if alert["id"] not in usual and alert["opened_at"] < "2015-02-21"
    ]
    assert "2015-02-20T17:00" <= incident["opened_at"] <= "2015-02-20T17:20"
    assert {"bag", "bags", "luggage", "baggage"} & set(incident["phrases"][0].split())
    assert len(incident["posts"]) == 3


def test_replies_to_brands_get_a_stance():
    path = dataset("twcs_head/twcs.csv")
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    accounts = ("AmazonHelp", "AppleSupport", "ChipotleTweets", "sprintcare")
    own = {f"{row['tweet_id']}.0" for row in rows if row["author_id"] in accounts}
    replies = {
        row["tweet_id"] for row in rows if row["in_response_to_tweet_id"] in own and row["inbound"] == "True"
    }

    run = goodword("watch", path, *(f"--brand={account}=@{account}" for account in accounts), "--once")
    assert "5,000 read" in run.stderr
    assert " 0 rejected" in run.stderr
    mentions = export("mentions")
    scored = {mention["id"] for mention in mentions if mention["label"]}
    assert replies <= {mention["id"] for mention in mentions}
    assert {mention["id"] for mention in mentions if mention["stance"]} == replies & scored
    assert len({mention["stance"]["label"] for mention in mentions if mention["stance"]}) == 3


def test_tweeteval_macro_recall_is_at_least_68():
    assert tweeteval_macro_recall(dataset("tweeteval").parent) >= 0.68

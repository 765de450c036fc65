"""Made-up posts, and the real command."""

import csv
import json
import re
import subprocess
import time
from random import Random

import pytest

from benchmarks.common import AIRLINES as AIRLINES
from benchmarks.common import DATASETS
from benchmarks.common import GOODWORD as GOODWORD
from benchmarks.common import free_port as free_port
from goodword.domain.mentions import Mention, Sentiment, mention_key
from goodword.domain.posts import Post
from goodword.domain.times import HOUR_MS, MINUTE_MS, iso

START_MS = 1_780_272_000_000  # Monday 1 June 2026
EXPORTS = ("mentions", "brands", "advocates", "stances", "labels", "aspects", "alerts", "dead-letters")


def dataset(name):
    """Return the path of a public data set. A test that calls this takes the `datasets` marker."""
    path = DATASETS / name
    if not path.exists():
        pytest.skip(f"the data set {name} is absent: set GOODWORD_DATASETS")
    return path


def goodword(*arguments, check=True, **options):
    """Run the installed command to its end."""
    result = subprocess.run(
        [GOODWORD, *map(str, arguments)], capture_output=True, encoding="utf-8", **options
    )
    assert not check or result.returncode == 0, result.stderr
    return result


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def export(what, *options):
    return json_lines(goodword("export", what, *options).stdout)


def write_posts(path, posts):
    path.write_text("".join(json.dumps(post) + "\n" for post in posts))
    return path


def wait_for(condition, timeout_s=90):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return value


def posts_with_crisis(start_ms=START_MS, calm_hours=30):
    """Rows about Acme, oldest first: calm hours, then half an hour of anger about a lost parcel."""
    random = Random(0)
    calm = ["I love my Acme kettle number {}, it is great"] * 5 + ["Does Acme open at {} tomorrow?"] * 4
    calm += ["Acme was rude to me for {} minutes, awful"]
    angry = [
        "Acme lost parcel {} and nobody cares, terrible service",
        "Furious with Acme: lost parcel, {} calls, no refund",
        "Worst company ever. Another lost parcel from Acme, order {}",
    ]
    crisis_ms = start_ms + calm_hours * HOUR_MS
    timed = [(time_ms, calm) for time_ms in range(start_ms, crisis_ms, 4 * MINUTE_MS)]
    timed += [(time_ms, angry) for time_ms in range(crisis_ms, crisis_ms + 30 * MINUTE_MS, 15_000)]
    return [
        {
            "id": str(n),
            "text": random.choice(texts).format(n),
            "author": f"made_up_{n % 300}",
            "created_at": iso(ms),
        }
        for n, (ms, texts) in enumerate(timed)
    ]


def lost_luggage_crisis():
    """Real complaints about other airlines' lost luggage, aimed at Southwest for an hour."""
    with dataset("airline_sentiment/Tweets.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["negativereason"] == "Lost Luggage"]
    texts = [re.sub(r"@\w+", "@SouthwestAir", row["text"]) for row in rows if row["airline"] != "Southwest"]
    start_ms = 1_424_451_600_000  # 17:00 UTC
    return [
        {
            "id": f"injected-{n}",
            "text": text,
            "author": f"made_up_{n}",
            "created_at": iso(start_ms + n * 45_000),
        }
        for n, text in enumerate(texts[:80])
    ]


def made_up_mention(number, label="negative", time_ms=START_MS, brand="Acme", model="m", stance=None, **post):
    post = {"text": f"made-up post number {number} about {brand}", "author": f"made_up_{number}"} | post
    toward = Sentiment(label, {"negative": -0.9, "neutral": 0.0, "positive": 0.9}[label]) if label else None
    return Mention(
        key=mention_key(str(number), brand),
        time_ms=time_ms,
        brand=brand,
        post=Post(key=str(number), id=str(number), time_ms=time_ms, **post),
        toward=toward,
        stance=stance,
        model=model,
    )

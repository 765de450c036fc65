"""Public sets that label the sentiment of a whole post, or toward a topic that it names."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from goodword.nlp.cleaning import Span, find_handles
from goodword.nlp.heads import SENTIMENTS
from goodword.training.datasets.files import read_lines, read_table, read_tsv
from goodword.training.example import (
    NO,
    NOT_NEGATIVE,
    NOT_POSITIVE,
    YES,
    Allowed,
    Example,
    Split,
    carved_split,
    hashed_split,
)

_SXSW_BRANDS = "ipad ?2?|iphone|apple|google|android"


def _unescape(text: str) -> str:
    """Undo the literal escapes and doubled quotes of the SemEval files."""
    text = re.sub(r"\\u([0-9a-f]{4})", lambda found: chr(int(found[1], 16)), text)
    return re.sub(r'\\?"+', '"', text.strip().strip('"'))


def _name_spans(pattern: str, text: str) -> list[Span]:
    return [found.span() for found in re.finditer(rf"[@#]?\b(?:{pattern})\b", text, re.IGNORECASE)]


def semeval_tweets(root: Path) -> Iterator[Example]:
    folder = root / "semeval2017_task4"
    topics = {
        tweet_id: (topic, SENTIMENTS[1 + (int(grade) > 0) - (int(grade) < 0)])
        for path in sorted(folder.glob("Subtask_CE/downloaded/*"))
        for tweet_id, topic, grade, *_ in read_tsv(path)
    }
    for path in sorted(folder.glob("Subtask_A/downloaded/*")):
        for tweet_id, label, raw_text, *_ in read_tsv(path):
            text = _unescape(raw_text)
            brands: dict[Span, Allowed] = {}
            if tweet_id in topics:
                topic, toward = topics[tweet_id]
                brands = dict.fromkeys(_name_spans(re.escape(topic), text), (toward,))
            yield Example(text, "train", (label,), brands, complaint=NO if label == "positive" else ())


def read_tweeteval(root: Path, task: str, part: str) -> Iterator[tuple[str, int]]:
    folder = root / "tweeteval/datasets" / task
    labels = map(int, read_lines(folder / f"{part}_labels.txt"))
    return zip(read_lines(folder / f"{part}_text.txt"), labels, strict=True)


def tweeteval_sentiment(root: Path) -> Iterator[Example]:
    """Read TweetEval's dev and test splits. Its training split is the SemEval tweets."""
    for text, label in read_tweeteval(root, "sentiment", "val"):
        yield Example(_unescape(text), "dev", (SENTIMENTS[label],))
    for text, label in read_tweeteval(root, "sentiment", "test"):
        yield Example(text, "test", (SENTIMENTS[label],))


def tweeteval_irony(root: Path) -> Iterator[Example]:
    """Read TweetEval's ironic tweets as not positive, since irony is seldom praise."""
    for text, ironic in read_tweeteval(root, "irony", "train"):
        if ironic:
            yield Example(text, "train", NOT_POSITIVE)


def crowdflower_brands(root: Path) -> Iterator[Example]:
    labels = {"Positive": "positive", "Negative": "negative", "No": "neutral"}
    path = root / "crowdflower_brands/judge-1377884607_tweet_product_company.csv"
    for row in read_table(path, encoding="latin-1"):
        text, _, verdict = row.values()
        if text and (label := labels.get((verdict or "").split(" ")[0])):
            split, text = hashed_split(text), text.replace("{link}", "http://t.co/x")
            spans = _name_spans(_SXSW_BRANDS, text)
            # With two brands in a tweet, the label does not say which is meant.
            toward: Allowed = (label,) if len(spans) == 1 else ()
            brands = dict.fromkeys(spans, toward)
            yield Example(text, split, (label,), brands)


def facebook_posts(root: Path) -> Iterator[Example]:
    for _, text, appreciation, complaint, _ in read_tsv(
        root / "facebook_business_posts/FB_posts_labeled.txt"
    )[1:]:
        label = "positive" if appreciation == "1" else "negative" if complaint == "1" else "neutral"
        yield Example(
            text,
            hashed_split(text),
            (label,),
            addressed=True,
            complaint=YES if complaint == "1" else NO,
            recommends=() if appreciation == "1" else NO,
        )


def complaints(root: Path) -> Iterator[Example]:
    for _, text, complains, domain in csv.reader(read_lines(root / "complaints/complaints-data.csv")):
        if not domain.startswith("random"):
            allowed: Allowed = ("negative",) if complains == "1" else NOT_NEGATIVE
            brands = dict.fromkeys(find_handles(text)[:1], allowed)
            yield Example(
                text, hashed_split(text), allowed, brands, complaint=YES if complains == "1" else NO
            )


def random_tweets(root: Path) -> Iterator[Example]:
    for _, text, _, domain in csv.reader(read_lines(root / "complaints/complaints-data.csv")):
        if domain.startswith("random"):
            yield Example(text, hashed_split(text), complaint=NO, recommends=NO)


def dynasent(root: Path) -> Iterator[Example]:
    for row in read_table(root / "dynasent_dev_test/val_all.csv"):
        if row["source"].startswith("dynasent"):
            yield Example(row["sentence"], carved_split(row["sentence"]), (row["label"],), addressed=True)


def other_languages(root: Path) -> Iterator[Example]:
    parts: dict[str, Split] = {"train": "train", "val": "dev"}
    for folder in sorted((root / "umsab").iterdir()):
        if folder.name != "english":
            for part, split in parts.items():
                for text in read_lines(folder / f"{part}_text.txt"):
                    yield Example(text, split, english=False)

"""The data sets that the shipped model is trained on, and their weights."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from goodword.training.datasets import (
    emotions,
    entities,
    inference,
    opinions,
    reviews,
    sentiment,
    synthetic,
    targets,
    unlabelled,
)
from goodword.training.datasets.held_out import other_test_texts
from goodword.training.example import Example, fingerprint

Reader = Callable[[Path], Iterator[Example]]

# How many times an epoch each training example is seen, on average. Mixed texts are made from every set.
PASSES_PER_EPOCH: dict[Reader, float] = {
    sentiment.semeval_tweets: 0.85,
    sentiment.tweeteval_sentiment: 0,
    sentiment.tweeteval_irony: 0.7,
    sentiment.crowdflower_brands: 0.3,
    sentiment.facebook_posts: 0.7,
    sentiment.complaints: 2,
    sentiment.random_tweets: 0.4,
    sentiment.dynasent: 1,
    sentiment.other_languages: 0.25,
    emotions.tweeteval_emotion: 1,
    emotions.goemotions: 0.33,
    reviews.amazon_reviews: 0.12,
    reviews.clothing_reviews: 0.15,
    reviews.seat_reviews: 1.2,
    reviews.lounge_reviews: 0.4,
    targets.semeval_reviews: 1.8,
    targets.mams: 2,
    targets.dong_tweets: 0.3,
    opinions.aste: 3,
    opinions.acos: 1,
    entities.wnut: 1.5,
    entities.tweebank: 3,
    entities.broad_twitter_corpus: 0.7,
    inference.snli: 1.4,
    inference.snli_counterfactual: 0.9,
    inference.wikipedia_pairs: 0.08,
    inference.reddit_agreement: 1.2,
    unlabelled.news_tweets: 0,
    unlabelled.news_replies: 0,
    unlabelled.plain_tweets: 0,
    synthetic.posts: 2.5,
    synthetic.opinions: 2.5,
    synthetic.replies: 2,
    synthetic.joined_posts: 0.3,
    synthetic.foreign_posts: 1.5,
    synthetic.ambiguous_names: 2.5,
}


@dataclass(frozen=True)
class Dataset:
    name: str
    passes_per_epoch: float
    train: list[Example]
    dev: list[Example]


def load_mixture(root: Path) -> list[Dataset]:
    """Read every set. No text of any test split is kept, and no dev text is trained on."""
    examples = {reader: list(reader(root)) for reader in PASSES_PER_EPOCH}
    everything = [example for read in examples.values() for example in read]
    test = {fingerprint(text) for text in other_test_texts(root)}
    test |= {fingerprint(example.text) for example in everything if example.split == "test"}
    dev = {fingerprint(example.text) for example in everything if example.split == "dev"}

    datasets = []
    for reader, read in examples.items():
        dataset = Dataset(reader.__name__, PASSES_PER_EPOCH[reader], [], [])
        for example in {repr(example): example for example in read}.values():
            key = fingerprint(example.text)
            if key in test or (example.premise and fingerprint(example.premise) in test):
                continue
            if example.split == "dev":
                dataset.dev.append(example)
            elif key not in dev:
                dataset.train.append(example)
        datasets.append(dataset)
    return datasets

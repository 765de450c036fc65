"""Which sets the default model learns from, and how much of each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from goodword.training.datasets import entities, inference, made_up, sentiment, targets
from goodword.training.datasets.held_out import other_test_texts
from goodword.training.example import Example, fingerprint

Reader = Callable[[Path], Iterator[Example]]

# How many times an epoch each training example is seen on average, in the first half of training and in the
# second, which leans toward posts about brands.
PASSES_PER_EPOCH: dict[Reader, tuple[float, float]] = {
    sentiment.semeval_tweets: (1, 0.8),
    sentiment.tweeteval_sentiment: (0, 0),
    sentiment.tweeteval_emotion: (1, 1),
    sentiment.crowdflower_brands: (0.4, 0.3),
    sentiment.facebook_posts: (0.8, 0.8),
    sentiment.complaints: (1.5, 1.5),
    sentiment.dynasent: (1, 1),
    sentiment.goemotions: (0.4, 0.3),
    sentiment.amazon_reviews: (0.3, 0.3),
    sentiment.other_languages: (0.1, 0.2),
    targets.semeval_reviews: (0.8, 1),
    targets.mams: (0.5, 0.7),
    targets.dong_tweets: (0.5, 0.3),
    entities.wnut: (1.5, 1.5),
    entities.tweebank: (2, 2),
    entities.broad_twitter_corpus: (0.7, 0.7),
    inference.snli: (1, 1),
    inference.snli_counterfactual: (0.7, 0.7),
    inference.wikipedia_pairs: (0.15, 0.1),
    inference.reddit_agreement: (1.2, 1.2),
    made_up.posts: (3, 2.5),
    made_up.replies: (2.5, 2.5),
    made_up.harder_posts: (0, 3),
    made_up.joined_posts: (0, 0.5),
    made_up.foreign_posts: (0, 2),
}


@dataclass(frozen=True)
class Dataset:
    name: str
    passes_per_epoch: tuple[float, float]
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
            mark = fingerprint(example.text)
            if mark in test or (example.premise and fingerprint(example.premise) in test):
                continue
            if example.split == "dev":
                dataset.dev.append(example)
            elif mark not in dev:
                dataset.train.append(example)
        datasets.append(dataset)
    return datasets

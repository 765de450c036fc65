"""Public sets of premises and hypotheses, and of posts and their replies."""

from collections.abc import Iterator
from pathlib import Path

from goodword.nlp.heads import STANCES
from goodword.training.datasets.files import read_table, read_tsv
from goodword.training.example import Example, carved_split, hashed_split


def snli(root: Path) -> Iterator[Example]:
    """Read SNLI. Only its dev and test splits are at hand, so most of dev serves for training."""
    for premise, hypothesis, label in read_tsv(root / "snli/dev.txt"):
        yield Example(hypothesis, carved_split(premise), premise=premise, stance=(STANCES[int(label)],))
    for premise, hypothesis, label in read_tsv(root / "snli/test.txt"):
        yield Example(hypothesis, "test", premise=premise, stance=(STANCES[int(label)],))


def _training_pairs(folder: Path) -> Iterator[Example]:
    for path in sorted(folder.glob("*/train.tsv*")):
        for row in read_table(path, delimiter="\t"):
            if row["gold_label"] in STANCES:
                yield Example(
                    row["sentence2"], "train", premise=row["sentence1"], stance=(row["gold_label"],)
                )


def snli_counterfactual(root: Path) -> Iterator[Example]:
    return _training_pairs(root / "snli_counterfactual")


def wikipedia_pairs(root: Path) -> Iterator[Example]:
    return _training_pairs(root / "nli_new_protocols")


def reddit_agreement(root: Path) -> Iterator[Example]:
    for path in sorted((root / "subreddit_agreement").iterdir()):
        for row in read_table(path, encoding="cp1252"):
            reply, stance = row["response_text"], STANCES[2 - int(row["relation"])]
            yield Example(reply, hashed_split(reply), premise=row["quote_text"], stance=(stance,))

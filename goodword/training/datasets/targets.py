"""Public sets that mark targets in a sentence, with the sentiment toward each."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from goodword.nlp.cleaning import Span
from goodword.nlp.heads import SENTIMENTS
from goodword.training.datasets.files import read_lines, read_text
from goodword.training.example import Allowed, Example, Split, Tagging, carved_split


def _review_sentences(path: Path, split: Split | None) -> Iterator[Example]:
    """Read review sentences. Their targets are both brands and aspects, until augmentation picks one."""
    for sentence in ElementTree.fromstring(read_text(path)).iter("sentence"):
        text = sentence.findtext("text", "")
        targets: dict[Span, Allowed] = {}
        for term in sentence.iter("aspectTerm"):
            polarity = term.attrib["polarity"]
            span = int(term.attrib["from"]), int(term.attrib["to"])
            targets[span] = (polarity,) if polarity in SENTIMENTS else ()
        aspects = Tagging(dict.fromkeys(targets, ("aspect",)))
        yield Example(
            text, split or carved_split(text), brands=targets, aspects=aspects, repeats=1 if targets else 0.3
        )


def semeval_reviews(root: Path) -> Iterator[Example]:
    for name in ("Laptop_Train_v2.xml", "Restaurants_Train_v2.xml"):
        yield from _review_sentences(root / "semeval_absa/ABSA-SemEval2014" / name, None)


def mams(root: Path) -> Iterator[Example]:
    yield from _review_sentences(root / "mams/MAMS-ATSA/raw/train.xml", "train")
    yield from _review_sentences(root / "mams/MAMS-ATSA/raw/val.xml", "dev")
    yield from _review_sentences(root / "mams/MAMS-ATSA/raw/test.xml", "test")


def read_marked_targets(path: Path) -> Iterator[tuple[str, dict[Span, Allowed]]]:
    """Read a file of three lines an item: a sentence with $T$, the target, and -1, 0 or 1."""
    lines = read_lines(path)
    targets: dict[str, dict[Span, Allowed]] = defaultdict(dict)
    for sentence, target, grade in zip(lines[::3], lines[1::3], lines[2::3], strict=True):
        text, *rests = sentence.split("$T$")
        spans = []
        for rest in rests:
            spans.append((len(text), len(text) + len(target)))
            text += target + rest
        targets[text] |= dict.fromkeys(spans, (SENTIMENTS[int(grade) + 1],))
    return iter(targets.items())


def dong_tweets(root: Path) -> Iterator[Example]:
    for text, targets in read_marked_targets(root / "dong2014_twitter/train.raw"):
        yield Example(text, carved_split(text), brands=targets)

"""Test texts that no reader yields. Sets overlap, so training must avoid these too."""

from collections.abc import Iterator
from pathlib import Path

from goodword.training.datasets.files import read_lines, read_table, read_tsv
from goodword.training.datasets.targets import read_marked_targets


def other_test_texts(root: Path) -> Iterator[str]:
    for pattern in ("tweeteval/datasets/*/test_text*", "umsab/*/test_text*"):
        for path in root.glob(pattern):
            yield from read_lines(path)
    for path in root.glob("aste_v2/*/test*"):
        yield from (line.split("####")[0] for line in read_lines(path))
    for path in root.glob("acos/data/*/*test*"):
        yield from (row[0] for row in read_tsv(path))
    for path in root.glob("snli_counterfactual/*/test*"):
        yield from (text for row in read_tsv(path) for text in row[:2])
    for path in (*root.glob("semeval14_seg/*Test*"), root / "dong2014_twitter/test.raw"):
        yield from (text for text, _ in read_marked_targets(path))
    yield from (row["sentence"] for row in read_table(root / "dynasent_dev_test/test_all.csv"))

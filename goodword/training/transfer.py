"""New texts for the teacher to label, made by mixing the words of training texts.

The teacher has memorised the training labels: only texts that it has not seen show how it generalises.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from random import Random

from goodword.training.example import DUMMY_BRAND, Example
from goodword.training.mixture import Dataset

_MAX_WORDS = 45
_SWAPPED_SHARE = 0.15
_NAME = re.compile(r"@\w+|#?[A-Z]\w{2,}")
_HIDDEN = "\0"


def _words(example: Example, random: Random) -> list[str]:
    text = example.text
    for start, end in sorted(example.brands, reverse=True):
        text = text[:start] + _HIDDEN + text[end:]
    words = text.split()
    start = random.randint(0, max(0, len(words) - _MAX_WORDS)) if random.random() < 0.7 else 0
    return words[start : start + _MAX_WORDS] or ["."]


def _mixed(own: list[str], other: list[str], random: Random) -> list[str]:
    cut, others_cut = random.randint(0, len(own) - 1), random.randint(0, len(other) - 1)
    swapped = [random.choice(other) if random.random() < _SWAPPED_SHARE else word for word in own]
    thinned = [word for word in own if random.random() > _SWAPPED_SHARE] or own
    phrase = other[others_cut : others_cut + random.randint(2, 6)]
    spliced, inserted = own[: cut + 1] + other[others_cut:], own[:cut] + phrase + own[cut:]
    return random.choice([own, swapped, thinned, own[cut:], own[: cut + 1], spliced, inserted])


def _with_brands(words: list[str], random: Random) -> Example:
    names = [index for index, word in enumerate(words) if _NAME.fullmatch(word)]
    if names and random.random() < 0.4:
        words[random.choice(names)] = _HIDDEN
    text = " ".join(words).replace(_HIDDEN, DUMMY_BRAND)
    spans = [found.span() for found in re.finditer(DUMMY_BRAND, text)]
    return Example(
        text, "train", brands=dict.fromkeys(spans, ()), addressed=not spans and random.random() < 0.5
    )


def mixed_text(example: Example, other: Example, random: Random) -> Example:
    words = _mixed(_words(example, random), _words(other, random), random)
    text = " ".join(words).replace(_HIDDEN, DUMMY_BRAND)
    if not example.english:
        # Too few words of any language could as well be English.
        return Example(text if len(words) > 4 else example.text, "train", english=False)
    if example.premise is not None:
        premise = other.premise if random.random() < 0.1 else example.premise
        return Example(text, "train", premise=premise)
    return _with_brands(words, random)


def transfer_texts(datasets: Sequence[Dataset], count: int, random: Random) -> Iterator[Example]:
    """Generate mixed texts. Small sets are drawn more often than their size alone would have them."""
    sets = [dataset.train for dataset in datasets if dataset.train]
    for examples in random.choices(
        sets, cum_weights=list(accumulate(len(each) ** 0.6 for each in sets)), k=count
    ):
        yield mixed_text(random.choice(examples), random.choice(examples), random)

"""What `default` is taught: the user's labels, and everywhere else the shipped model's own answers."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from goodword.nlp.cleaning import Span, find_handles
from goodword.nlp.heads import BRAND_TYPES, SENTIMENTS
from goodword.nlp.methods.folder import Array
from goodword.nlp.model import Prediction, Request
from goodword.nlp.tokens import BRAND_ID, WINDOW_TOKENS, PostTokeniser, Tokens
from goodword.training.datasets import made_up
from goodword.training.example import Example

# The heads that a user's label can teach.
TAUGHT = ("sentiment", "toward_brand", "polarity", "language")
# Each covers something that a file of one brand's posts lacks. They are drawn from in these proportions.
_REHEARSED = {made_up.posts: 4, made_up.opinions: 2, made_up.replies: 3, made_up.ambiguous_names: 1}


class Lesson(NamedTuple):
    tokens: Tokens
    # For each token and each of TAUGHT, its label counted from 1, or 0 for none.
    labels: Array


def _lesson(tokens: Tokens) -> Lesson:
    return Lesson(tokens, np.zeros((len(tokens), len(TAUGHT)), np.int64))


def _teach(lesson: Lesson, head: str, rows: list[int], label: str) -> None:
    lesson.labels[rows, TAUGHT.index(head)] = 1 + SENTIMENTS.index(label)


def _window(
    tokenise: PostTokeniser, request: Request, spans: list[Span], hide: bool
) -> tuple[Lesson, list[int]]:
    """The window in which the first of `spans` is, and the rows at which they start."""
    text, starts = tokenise(request.text, request.spans if hide else ()), {start for start, _ in spans}
    places = [place for place, (start, _) in enumerate(text.offsets) if start in starts]
    first = places[0] // WINDOW_TOKENS * WINDOW_TOKENS if places else 0
    addressed = hide and not all(request.brands.values())
    rows = [1 + addressed + place - first for place in places if place < first + WINDOW_TOKENS]
    return _lesson(text.window(first, addressed)), rows or [1] * (addressed and not spans)


def _with_a_stand_in(example: Example, reading: Prediction) -> Example:
    """The monitor reads sentiment at a brand. Where a post has none, its likeliest subject stands in."""
    text = example.text
    addressees = [span for span in find_handles(text) if not text[: span[0]].strip(" .\"'“")]
    companies = [(each.start, each.end) for each in reading.entities if each.type in BRAND_TYPES]
    spans = (addressees or companies or find_handles(text))[:1]
    return Example.from_request(Request(text, {"": spans}), example.label, "")


def lessons_of(example: Example, reading: Prediction, tokenise: PostTokeniser) -> tuple[Lesson, Lesson]:
    """The post as the monitor sees it, with its brands hidden, and as it is read with no brand watched."""
    if not example.request.brands:
        example = _with_a_stand_in(example, reading)
    request, label = example.request, example.label
    spans = [] if example.target is None else request.brands[example.target]
    (hidden, hidden_rows), (plain, plain_rows) = (
        _window(tokenise, request, spans, hide) for hide in (True, False)
    )
    if example.target is not None:
        _teach(
            hidden, "toward_brand", [row for row in hidden_rows if hidden.tokens[row, 0] == BRAND_ID], label
        )
    if request.about_aspects:
        _teach(plain, "polarity", plain_rows, label)
    # A label toward one of several brands says little of the whole post.
    elif example.target is None or len(request.brands) == 1:
        for lesson in (hidden, plain):
            _teach(lesson, "sentiment", [0], label)
    return hidden, plain if plain.labels.any() else hidden


def rehearsals(tokenise: PostTokeniser, with_foreign_posts: bool) -> Iterator[tuple[list[Lesson], int]]:
    """The made-up posts that ship with the model's recipe, in groups, each with its weight."""
    for reader, weight in (_REHEARSED | ({made_up.foreign_posts: 1} if with_foreign_posts else {})).items():
        lessons = []
        for post in reader(Path()):
            text = tokenise(post.text, list(post.brands))
            if post.split == "train":
                is_reply = post.premise is not None
                tokens = (
                    text.after(tokenise(post.premise or "")) if is_reply else text.window(0, post.addressed)
                )
                lessons.append(_lesson(tokens))
        yield lessons, weight

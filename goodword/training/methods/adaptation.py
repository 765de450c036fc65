"""What `default` is taught: the user's labels, and everywhere else the shipped model's own answers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from goodword.nlp.arrays import Array
from goodword.nlp.cleaning import Span, find_handles
from goodword.nlp.heads import BRAND_TYPES, HEADS, LINK_KEY, LINK_QUERY, SENTIMENTS
from goodword.nlp.model import Prediction, Request
from goodword.nlp.tokens import BRAND_ID, WINDOW_TOKENS, PostTokeniser, Tokens
from goodword.training.datasets import made_up
from goodword.training.example import Example
from goodword.training.loop import best_device
from goodword.training.network import soft_cross_entropy

# The heads that a user's label can teach.
TAUGHT = ("sentiment", "toward_brand", "polarity", "language")
# Each covers something that a file of one brand's posts lacks. They are drawn from in these proportions.
_REHEARSED = {made_up.posts: 4, made_up.opinions: 2, made_up.replies: 3, made_up.ambiguous_names: 1}
# How much of the file's mix of labels the model is kept from learning, which helps the rare ones.
_PRIOR_REMOVED = 0.2
# The weights of agreeing with the shipped model: on a whole text, on each token, and on sentiment.
_TEXT_WEIGHT, _TOKEN_WEIGHT, _SENTIMENT_WEIGHT = 0.5, 0.1, 0.1
# A few corrections may lack a label by chance. This many lack it by design, as stars lack neutral.
MIN_POSTS_TO_LACK_A_LABEL = 100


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


def _weights_of_agreement(tokens: Tensor, labels: Tensor, before: Tensor) -> dict[str, Tensor]:
    """For each head and token. It is 0 wherever the head is not read, or the user's labels rule."""
    is_pair = tokens[..., 2].any(1, keepdim=True)
    in_post = (tokens[..., 0] != 0) & ~is_pair
    first = torch.arange(tokens.shape[1], device=tokens.device) == 0
    taught = dict(zip(TAUGHT, labels.any(1, keepdim=True).unbind(-1), strict=True))
    is_rehearsal, is_brand = ~labels.any(1, keepdim=True).any(-1), tokens[..., 0] == BRAND_ID
    aspect, opinion = (before[..., HEADS[name].columns].softmax(-1)[..., 1] for name in ("aspect", "opinion"))
    judged = in_post * (aspect + opinion + is_brand).clamp(max=1) * _TOKEN_WEIGHT
    return {
        **dict.fromkeys(("emotion", "complaint", "recommends"), (first & in_post) * _TEXT_WEIGHT),
        **dict.fromkeys(("entity", "aspect", "opinion"), in_post * _TOKEN_WEIGHT),
        "language": (first & in_post & ~taught["language"]) * _TEXT_WEIGHT,
        "stance": (first & is_pair) * _TEXT_WEIGHT,
        "sentiment": (first & in_post & ~taught["sentiment"]) * _SENTIMENT_WEIGHT,
        "toward_brand": (is_brand & in_post & is_rehearsal) * _SENTIMENT_WEIGHT,
        "polarity": judged * ~taught["polarity"],
        "category": judged,
        "links": in_post * opinion * _TOKEN_WEIGHT,
    }


def _disagreement(tokens: Tensor, labels: Tensor, now: Tensor, before: Tensor) -> Tensor:
    weights = _weights_of_agreement(tokens, labels, before)
    links_now, links_before = (each[..., LINK_QUERY] @ each[..., LINK_KEY].mT for each in (now, before))
    of_links = nn.functional.binary_cross_entropy_with_logits(
        links_now, links_before.sigmoid(), reduction="none"
    )
    total = ((of_links * (tokens[:, None, :, 0] != 0)).sum(-1) * weights["links"]).sum()
    for name, head in HEADS.items():
        surprise = soft_cross_entropy(now[..., head.columns], before[..., head.columns])
        total = total + (surprise * weights[name]).sum()
    return total


class AdaptingLoss:
    """A label that the file lacks keeps its shipped probability, or the model would unlearn it."""

    def __init__(self, labels: Sequence[str]) -> None:
        counts = Counter(labels)
        shares = torch.tensor([counts[label] / len(labels) for label in SENTIMENTS], device=best_device())
        self._lacking = (shares == 0) & (len(labels) >= MIN_POSTS_TO_LACK_A_LABEL)
        # Smoothed, so that a few posts with one label still teach it.
        self._log_prior = _PRIOR_REMOVED * (shares + 0.02).log() * ~self._lacking.any()

    def __call__(self, tokens: Tensor, labels: Tensor, now: Tensor, before: Tensor) -> Tensor:
        """`now` are the network's logits, and `before` the shipped model's."""
        with torch.autocast(now.device.type, enabled=False):
            total = self._mistakes(labels, now, before) + _disagreement(tokens, labels, now, before)
        return total / len(tokens)

    def _mistakes(self, labels: Tensor, now: Tensor, before: Tensor) -> Tensor:
        total = now.new_zeros(())
        for name, own in zip(TAUGHT, labels.unbind(-1), strict=True):
            logits, shipped = (each[..., HEADS[name].columns] for each in (now, before))
            wanted = nn.functional.one_hot(own, 1 + logits.shape[-1])[..., 1:].float()
            if HEADS[name].labels == SENTIMENTS:
                kept = shipped.softmax(-1) * self._lacking * (own > 0)[..., None]
                logits, wanted = logits + self._log_prior, kept + wanted * (1 - kept.sum(-1, keepdim=True))
            each = nn.functional.cross_entropy(logits.mT, wanted.mT, reduction="none")
            total = total + (each.sum(1) / own.count_nonzero(1).clamp(min=1)).sum()
        return total

"""The data and loss of `default`: the user's labels, and distillation from the shipped model elsewhere."""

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
from goodword.training.datasets import synthetic
from goodword.training.example import Example
from goodword.training.loop import best_device
from goodword.training.network import soft_cross_entropy

# The heads that a user's label can teach.
TUNED_HEADS = ("sentiment", "toward_brand", "polarity", "language")
# Each covers something that a file of one brand's posts lacks. They are drawn from in these proportions.
_REPLAY_WEIGHTS = {
    synthetic.posts: 4,
    synthetic.opinions: 2,
    synthetic.replies: 3,
    synthetic.ambiguous_names: 1,
}
# How much of the file's mix of labels the model is kept from learning, which helps the rare ones.
_PRIOR_REMOVED = 0.2
# The weights of agreeing with the shipped model: on a whole text, on each token, and on sentiment.
_TEXT_WEIGHT, _TOKEN_WEIGHT, _SENTIMENT_WEIGHT = 0.5, 0.1, 0.1
# A few corrections may lack a label by chance. This many lack it by design, as stars lack neutral.
MIN_POSTS_TO_LACK_A_LABEL = 100


class EncodedExample(NamedTuple):
    tokens: Tokens
    # For each token and each of TUNED_HEADS, its label counted from 1, or 0 for none.
    labels: Array


def _unlabelled(tokens: Tokens) -> EncodedExample:
    return EncodedExample(tokens, np.zeros((len(tokens), len(TUNED_HEADS)), np.int64))


def _set_label(encoded: EncodedExample, head: str, rows: list[int], label: str) -> None:
    encoded.labels[rows, TUNED_HEADS.index(head)] = 1 + SENTIMENTS.index(label)


def _encode_window(
    tokenise: PostTokeniser, request: Request, spans: list[Span], hide: bool
) -> tuple[EncodedExample, list[int]]:
    """Encode the window that holds the first of `spans`, and give the rows at which they start."""
    text, starts = tokenise(request.text, request.spans if hide else ()), {start for start, _ in spans}
    places = [place for place, (start, _) in enumerate(text.offsets) if start in starts]
    first = places[0] // WINDOW_TOKENS * WINDOW_TOKENS if places else 0
    addressed = hide and not all(request.brands.values())
    rows = [1 + addressed + place - first for place in places if place < first + WINDOW_TOKENS]
    return _unlabelled(text.window(first, addressed)), rows or [1] * (addressed and not spans)


def _with_subject_as_brand(example: Example, prediction: Prediction) -> Example:
    """Give a post that has no brand its likeliest subject as one, since the monitor scores brands."""
    text = example.text
    addressees = [span for span in find_handles(text) if not text[: span[0]].strip(" .\"'“")]
    companies = [(each.start, each.end) for each in prediction.entities if each.type in BRAND_TYPES]
    spans = (addressees or companies or find_handles(text))[:1]
    return Example.from_request(Request(text, {"": spans}), example.label, "")


def encode_example(
    example: Example, prediction: Prediction, tokenise: PostTokeniser
) -> tuple[EncodedExample, EncodedExample]:
    """Encode a post twice: with its brands hidden, as the monitor has it, and with no brand watched."""
    if not example.request.brands:
        example = _with_subject_as_brand(example, prediction)
    request, label = example.request, example.label
    spans = [] if example.target is None else request.brands[example.target]
    (hidden, hidden_rows), (plain, plain_rows) = (
        _encode_window(tokenise, request, spans, hide) for hide in (True, False)
    )
    if example.target is not None:
        _set_label(
            hidden, "toward_brand", [row for row in hidden_rows if hidden.tokens[row, 0] == BRAND_ID], label
        )
    if request.about_aspects:
        _set_label(plain, "polarity", plain_rows, label)
    # A label toward one of several brands says little of the whole post.
    elif example.target is None or len(request.brands) == 1:
        for encoded in (hidden, plain):
            _set_label(encoded, "sentiment", [0], label)
    return hidden, plain if plain.labels.any() else hidden


def replay_samples(
    tokenise: PostTokeniser, with_foreign_posts: bool
) -> Iterator[tuple[list[EncodedExample], int]]:
    """Encode the synthetic posts as replay samples, in groups, each with its weight."""
    for reader, weight in (
        _REPLAY_WEIGHTS | ({synthetic.foreign_posts: 1} if with_foreign_posts else {})
    ).items():
        samples = []
        for post in reader(Path()):
            text = tokenise(post.text, list(post.brands))
            if post.split == "train":
                is_reply = post.premise is not None
                tokens = (
                    text.after(tokenise(post.premise or "")) if is_reply else text.window(0, post.addressed)
                )
                samples.append(_unlabelled(tokens))
        yield samples, weight


def _distillation_weights(tokens: Tensor, labels: Tensor, before: Tensor) -> dict[str, Tensor]:
    """Weigh each token for each head: 0 where the head is not decoded, or the user's label applies."""
    is_pair = tokens[..., 2].any(1, keepdim=True)
    in_post = (tokens[..., 0] != 0) & ~is_pair
    first = torch.arange(tokens.shape[1], device=tokens.device) == 0
    has_label = dict(zip(TUNED_HEADS, labels.any(1, keepdim=True).unbind(-1), strict=True))
    is_replay, is_brand = ~labels.any(1, keepdim=True).any(-1), tokens[..., 0] == BRAND_ID
    aspect, opinion = (before[..., HEADS[name].columns].softmax(-1)[..., 1] for name in ("aspect", "opinion"))
    judged = in_post * (aspect + opinion + is_brand).clamp(max=1) * _TOKEN_WEIGHT
    return {
        **dict.fromkeys(("emotion", "complaint", "recommends"), (first & in_post) * _TEXT_WEIGHT),
        **dict.fromkeys(("entity", "aspect", "opinion"), in_post * _TOKEN_WEIGHT),
        "language": (first & in_post & ~has_label["language"]) * _TEXT_WEIGHT,
        "stance": (first & is_pair) * _TEXT_WEIGHT,
        "sentiment": (first & in_post & ~has_label["sentiment"]) * _SENTIMENT_WEIGHT,
        "toward_brand": (is_brand & in_post & is_replay) * _SENTIMENT_WEIGHT,
        "polarity": judged * ~has_label["polarity"],
        "category": judged,
        "links": in_post * opinion * _TOKEN_WEIGHT,
    }


def _distillation_loss(tokens: Tensor, labels: Tensor, now: Tensor, before: Tensor) -> Tensor:
    weights = _distillation_weights(tokens, labels, before)
    links_now, links_before = (each[..., LINK_QUERY] @ each[..., LINK_KEY].mT for each in (now, before))
    of_links = nn.functional.binary_cross_entropy_with_logits(
        links_now, links_before.sigmoid(), reduction="none"
    )
    total = ((of_links * (tokens[:, None, :, 0] != 0)).sum(-1) * weights["links"]).sum()
    for name, head in HEADS.items():
        cross_entropy = soft_cross_entropy(now[..., head.columns], before[..., head.columns])
        total = total + (cross_entropy * weights[name]).sum()
    return total


class AdaptationLoss:
    """The loss of `default`. A label that the file lacks keeps its shipped probability, not zero."""

    def __init__(self, labels: Sequence[str]) -> None:
        counts = Counter(labels)
        shares = torch.tensor([counts[label] / len(labels) for label in SENTIMENTS], device=best_device())
        self._lacking = (shares == 0) & (len(labels) >= MIN_POSTS_TO_LACK_A_LABEL)
        # Smoothed, so that a few posts with one label still teach it.
        self._log_prior = _PRIOR_REMOVED * (shares + 0.02).log() * ~self._lacking.any()

    def __call__(self, tokens: Tensor, labels: Tensor, now: Tensor, before: Tensor) -> Tensor:
        """Compute the mean loss. `now` are the network's logits, and `before` the shipped model's."""
        with torch.autocast(now.device.type, enabled=False):
            total = self._label_loss(labels, now, before) + _distillation_loss(tokens, labels, now, before)
        return total / len(tokens)

    def _label_loss(self, labels: Tensor, now: Tensor, before: Tensor) -> Tensor:
        total = now.new_zeros(())
        for name, own in zip(TUNED_HEADS, labels.unbind(-1), strict=True):
            logits, shipped = (each[..., HEADS[name].columns] for each in (now, before))
            wanted = nn.functional.one_hot(own, 1 + logits.shape[-1])[..., 1:].float()
            if HEADS[name].labels == SENTIMENTS:
                kept = shipped.softmax(-1) * self._lacking * (own > 0)[..., None]
                logits, wanted = logits + self._log_prior, kept + wanted * (1 - kept.sum(-1, keepdim=True))
            each = nn.functional.cross_entropy(logits.mT, wanted.mT, reduction="none")
            total = total + (each.sum(1) / own.count_nonzero(1).clamp(min=1)).sum()
        return total

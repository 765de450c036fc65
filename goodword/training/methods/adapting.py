"""The loss of `default`: mistakes on the user's labels, and elsewhere distance from the shipped model."""

from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from goodword.nlp.heads import HEADS, LINK_KEY, LINK_QUERY, SENTIMENTS
from goodword.nlp.tokens import BRAND_ID
from goodword.training.loop import best_device
from goodword.training.methods.lessons import TAUGHT

# How much of the file's mix of labels the model is kept from learning, which helps the rare ones.
_PRIOR_REMOVED = 0.2
# The weights of agreeing with the shipped model: on a whole text, on each token, and on sentiment.
_TEXT_WEIGHT, _TOKEN_WEIGHT, _SENTIMENT_WEIGHT = 0.5, 0.1, 0.1
# A few corrections may lack a label by chance. This many lack it by design, as stars lack neutral.
MIN_POSTS_TO_LACK_A_LABEL = 100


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
        surprise = -(before[..., head.columns].softmax(-1) * now[..., head.columns].log_softmax(-1)).sum(-1)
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

"""A large encoder with our heads, and the loss by which the small one learns to answer as it does."""

import torch
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer

from goodword.nlp.heads import HEADS
from goodword.nlp.tokens import BRAND_ID, INSIDE_WORD, PLACEHOLDER
from goodword.training.batches import Batch
from goodword.training.network import LOSS_WEIGHTS, Network

_TEMPERATURE = 2
_ENGLISH = HEADS["language"].columns.start
_BEGINS = HEADS["aspect"].labels.index("B-aspect")
# Most words plainly have no tag, and every word of every post is taught.
_SHARE_FOR_TAGS = 0.3


class Teacher(Network):
    """It answers with one row for each token of the small model, so the two share their labels and loss."""

    def states_of(self, batch: Batch) -> torch.Tensor:
        real = batch.piece_ids > 0
        ids = torch.where(real, batch.piece_ids - 1, self.encoder.config.pad_token_id)
        hidden: torch.Tensor = self.encoder(input_ids=ids, attention_mask=real).last_hidden_state
        shapes: torch.Tensor = self.shapes(batch.tokens[..., 1].long())
        return hidden.gather(1, batch.piece_of_row[..., None].expand_as(shapes)) + shapes


def load_teacher(name: str) -> tuple[Teacher, Tokenizer]:
    encoder = AutoModel.from_pretrained(name, add_pooling_layer=False, dtype=torch.float32)
    return Teacher(encoder), Tokenizer.from_str(
        AutoTokenizer.from_pretrained(name).backend_tokenizer.to_str()
    )


def _rows_that_are_read(batch: Batch, taught: torch.Tensor) -> dict[str, torch.Tensor]:
    """For each head, how much each row counts: nothing, where decoding would never look."""
    ids, shapes, segments = batch.tokens.unbind(-1)
    first = torch.arange(ids.shape[1], device=ids.device) == 0
    english = batch.allowed[:, :1, _ENGLISH]
    words = english & (ids != 0) & (shapes != INSIDE_WORD) & (shapes != PLACEHOLDER)
    begins = sum(taught[..., HEADS[head].columns].softmax(-1)[..., _BEGINS] for head in ("aspect", "opinion"))
    return {
        **dict.fromkeys(("sentiment", "emotion", "complaint", "recommends"), english & first),
        **dict.fromkeys(("entity", "aspect", "opinion"), words * _SHARE_FOR_TAGS),
        **dict.fromkeys(("polarity", "category"), words * begins),
        "stance": segments.any(1, keepdim=True).bool() & first,
        "toward_brand": english & (ids == BRAND_ID),
    }


def imitation_loss(outputs: torch.Tensor, taught: torch.Tensor, batch: Batch) -> torch.Tensor:
    """Every head learns from every post, whatever its own set labelled."""
    losses = []
    for name, rows in _rows_that_are_read(batch, taught).items():
        ours, theirs = ((each[..., HEADS[name].columns] / _TEMPERATURE) for each in (outputs, taught))
        surprise = -(theirs.softmax(-1) * ours.log_softmax(-1)).sum(-1)
        losses.append(LOSS_WEIGHTS[name] * (surprise * rows).sum())
    return _TEMPERATURE**2 * torch.stack(losses).sum()

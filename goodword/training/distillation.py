"""Training all heads together, from labels and by distillation from a large teacher."""

from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer

from goodword.nlp.heads import HEADS
from goodword.nlp.tokens import BRAND_ID, INSIDE_WORD, PLACEHOLDER
from goodword.training.batches import Batch, Padded, to_device
from goodword.training.loop import Schedule, best_device, fit
from goodword.training.network import (
    LOSS_WEIGHTS,
    Network,
    labelled_loss,
    parameter_groups,
    soft_cross_entropy,
)

_TEMPERATURE = 2
_ENGLISH = HEADS["language"].columns.start
_BEGINS = HEADS["aspect"].labels.index("B-aspect")
# Most words plainly have no tag, and every word of every post is in the loss.
_SHARE_FOR_TAGS = 0.3
_SHARE_FOR_LABELS = 0.5  # beside a teacher, whose loss the temperature makes about twice as steep
_ROWS_PER_BATCH = 40  # scales the summed loss, so that a post counts the same in a batch of any size


class Teacher(Network):
    """A large encoder with our heads. It has a row for each student token, so the two share a loss."""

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


def _row_weights(batch: Batch, teacher_logits: torch.Tensor) -> dict[str, torch.Tensor]:
    """Weigh each row for each head: 0 where decoding would never look."""
    ids, shapes, segments = batch.tokens.unbind(-1)
    first = torch.arange(ids.shape[1], device=ids.device) == 0
    english = batch.allowed[:, :1, _ENGLISH]
    words = english & (ids != 0) & (shapes != INSIDE_WORD) & (shapes != PLACEHOLDER)
    begins = sum(
        teacher_logits[..., HEADS[head].columns].softmax(-1)[..., _BEGINS] for head in ("aspect", "opinion")
    )
    return {
        **dict.fromkeys(("sentiment", "emotion", "complaint", "recommends"), english & first),
        **dict.fromkeys(("entity", "aspect", "opinion"), words * _SHARE_FOR_TAGS),
        **dict.fromkeys(("polarity", "category"), words * begins),
        "stance": segments.any(1, keepdim=True).bool() & first,
        "toward_brand": english & (ids == BRAND_ID),
    }


def distillation_loss(outputs: torch.Tensor, teacher_logits: torch.Tensor, batch: Batch) -> torch.Tensor:
    """Compute the distillation loss of every head on every post, whatever its own set labelled."""
    losses = []
    for name, rows in _row_weights(batch, teacher_logits).items():
        student, teacher = (
            (each[..., HEADS[name].columns] / _TEMPERATURE) for each in (outputs, teacher_logits)
        )
        losses.append(LOSS_WEIGHTS[name] * (soft_cross_entropy(student, teacher) * rows).sum())
    return _TEMPERATURE**2 * torch.stack(losses).sum()


def train(
    network: Network,
    batches: Callable[[int], Sequence[Padded]],
    schedule: Schedule,
    checkpoint: Path,
    teacher: Network | None = None,
) -> None:
    def loss(padded: Padded) -> torch.Tensor:
        batch = to_device(padded, best_device())
        outputs = network.outputs(batch)
        total = labelled_loss(outputs, batch)
        if teacher:
            with torch.no_grad():
                teacher_logits = teacher.outputs(batch)
            total = _SHARE_FOR_LABELS * total + distillation_loss(outputs, teacher_logits, batch)
        return total / _ROWS_PER_BATCH

    fit(network, parameter_groups(network), batches, loss, schedule, checkpoint)

"""Training every head of a network together, from labels and from a teacher."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch

from goodword.training.batches import Padded, to_device
from goodword.training.loop import Schedule, best_device, fit
from goodword.training.network import Network, labelled_loss
from goodword.training.teacher import imitation_loss

_RATE_SHARE_PER_LAYER = 0.94  # the lower layers change less, and keep more of their pretraining
_SHARE_FOR_LABELS = 0.5  # beside a teacher, whose loss the temperature makes about twice as steep
_ROWS_PER_BATCH = 40  # scales the summed loss, so that a post counts the same in a batch of any size


def parameter_groups(network: Network) -> list[dict[str, Any]]:
    fresh = [*network.heads.parameters(), *network.shapes.parameters()]
    groups = [{"params": network.encoder.embeddings.parameters(), "scale": 1}, {"params": fresh, "scale": 4}]
    for depth, layer in enumerate(reversed(network.encoder.encoder.layer)):
        groups.append({"params": layer.parameters(), "scale": _RATE_SHARE_PER_LAYER**depth})
    return groups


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
                taught = teacher.outputs(batch)
            total = _SHARE_FOR_LABELS * total + imitation_loss(outputs, taught, batch)
        return total / _ROWS_PER_BATCH

    fit(network, parameter_groups(network), batches, loss, schedule, checkpoint)

"""Training every head of a network together, on a mixture of sets."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch

from goodword.analysis.tokens import PostTokeniser
from goodword.training.batches import Encoded, collate, epoch_groups
from goodword.training.dev_scores import dev_scores
from goodword.training.loop import Schedule, best_device, fit
from goodword.training.mixture import Dataset
from goodword.training.network import Network

log = logging.getLogger(__name__)

_RATE_SHARE_PER_LAYER = 0.94  # the lower layers change less, and keep more of their pretraining
_ROWS_PER_BATCH = 40  # scales the summed loss, so that a post counts the same in a batch of any size


def parameter_groups(network: Network) -> list[dict[str, Any]]:
    fresh = [*network.heads.parameters(), *network.shapes.parameters()]
    groups = [{"params": network.encoder.embeddings.parameters(), "scale": 1}, {"params": fresh, "scale": 4}]
    for depth, layer in enumerate(reversed(network.encoder.encoder.layer)):
        groups.append({"params": layer.parameters(), "scale": _RATE_SHARE_PER_LAYER**depth})
    return groups


def train(
    network: Network,
    tokenise: PostTokeniser,
    datasets: Sequence[Dataset],
    schedule: Schedule,
    checkpoint: Path,
) -> None:
    def loss(group: list[Encoded]) -> torch.Tensor:
        return network.loss(collate(group, best_device())) / _ROWS_PER_BATCH

    def report(epoch: int) -> None:
        for name, score in dev_scores(network, tokenise, datasets).items():
            log.info("epoch %d, dev macro-recall of %s: %.1f", epoch + 1, name, 100 * score)

    batches = partial(epoch_groups, datasets, tokenise, schedule.seed)
    fit(network, parameter_groups(network), batches, loss, schedule, checkpoint, report)

"""Making the probabilities honest: one temperature for each head, fitted on the dev splits."""

import logging
from collections.abc import Sequence

import torch

from goodword.nlp.heads import HEADS
from goodword.nlp.tokens import PostTokeniser
from goodword.training.dev_scores import dev_outputs
from goodword.training.mixture import Dataset
from goodword.training.network import Network, negative_log_likelihood

log = logging.getLogger(__name__)

_TEMPERATURES = [step / 20 for step in range(14, 61)]


@torch.no_grad()
def calibrate(network: Network, tokenise: PostTokeniser, datasets: Sequence[Dataset]) -> None:
    outputs = [dev_outputs(network, tokenise, dataset) for dataset in datasets if dataset.dev]
    everything = [torch.cat(parts) for parts in zip(*outputs, strict=True)]
    for head in HEADS.values():
        labelled = everything[1][:, head.columns].any(-1)
        logits, allowed, log_prior = (part[:, head.columns][labelled] for part in everything)
        if len(logits):
            losses = [negative_log_likelihood(logits / each + log_prior, allowed) for each in _TEMPERATURES]
            temperature = _TEMPERATURES[int(torch.stack(losses).argmin())]
            log.info("temperature of %s: %.2f", head.name, temperature)
            network.heads.weight[head.columns] /= temperature
            network.heads.bias[head.columns] /= temperature

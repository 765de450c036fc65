"""Progress on the dev splits, by which models are chosen."""

from collections.abc import Sequence

import numpy as np
import torch

from goodword.analysis.heads import HEADS, OUTPUT_WIDTH
from goodword.analysis.tokens import PostTokeniser
from goodword.training.batches import collate, encode, group_by_length
from goodword.training.mixture import Dataset
from goodword.training.network import Network


@torch.no_grad()
def dev_scores(
    network: Network, tokenise: PostTokeniser, datasets: Sequence[Dataset], device: str
) -> dict[str, float]:
    """Macro-recall for each set and head, over the rows that have one right label."""
    network.eval()
    no_prior = np.zeros(OUTPUT_WIDTH, dtype=np.float32)
    scores = {}
    for dataset in filter(lambda dataset: dataset.dev, datasets):
        encoded = [encode(example, tokenise, no_prior) for example in dataset.dev]
        batches = [collate(group, device) for group in group_by_length(encoded)]
        logits = torch.cat([network(batch.tokens).flatten(0, 1) for batch in batches])
        allowed = torch.cat([batch.allowed.flatten(0, 1) for batch in batches])
        for head in HEADS.values():
            labelled = allowed[:, head.columns].sum(-1) == 1
            truth = allowed[labelled, head.columns].int().argmax(-1)
            right = logits[labelled, head.columns].argmax(-1) == truth
            if recalls := [right[truth == label].float().mean().item() for label in set(truth.tolist())]:
                scores[f"{dataset.name}/{head.name}"] = sum(recalls) / len(recalls)
    return scores

"""Progress on the dev splits, by which models are chosen."""

from collections.abc import Sequence

import torch

from goodword.nlp.heads import HEADS
from goodword.nlp.tokens import PostTokeniser
from goodword.training.batches import READING_TOKENS, collate, encode, group_by_length, log_prior_of
from goodword.training.mixture import Dataset
from goodword.training.network import Network

_MAX_EXAMPLES = 2000


@torch.no_grad()
def dev_outputs(network: Network, tokenise: PostTokeniser, dataset: Dataset) -> tuple[torch.Tensor, ...]:
    """The logits, allowed labels and log prior of every token."""
    network.eval()
    log_prior = log_prior_of(dataset.dev)
    encoded = [encode(example, tokenise, log_prior) for example in dataset.dev[:_MAX_EXAMPLES]]
    batches = [
        collate(group, network.heads.bias.device) for group in group_by_length(encoded, READING_TOKENS)
    ]
    logits = torch.cat([network.outputs(batch).flatten(0, 1) for batch in batches])
    allowed = torch.cat([batch.allowed.flatten(0, 1) for batch in batches])
    return logits, allowed, batches[0].log_prior[0].expand(allowed.shape)


def dev_scores(network: Network, tokenise: PostTokeniser, datasets: Sequence[Dataset]) -> dict[str, float]:
    """Macro-recall for each set and head, over the rows that have one right label."""
    scores = {}
    for dataset in filter(lambda dataset: dataset.dev, datasets):
        logits, allowed, _ = dev_outputs(network, tokenise, dataset)
        for head in HEADS.values():
            labelled = allowed[:, head.columns].sum(-1) == 1
            truth = allowed[labelled, head.columns].int().argmax(-1)
            right = logits[labelled, head.columns].argmax(-1) == truth
            recalls = [right[truth == label].float().mean().item() for label in set(truth.tolist())]
            if len(recalls) > 1:
                scores[f"{dataset.name}/{head.name}"] = sum(recalls) / len(recalls)
    return scores

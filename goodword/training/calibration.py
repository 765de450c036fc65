"""The steps after training: calibration, refitting the category head, and scores on the dev splits."""

import logging
from collections.abc import Sequence

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from goodword.nlp.heads import HEADS
from goodword.nlp.tokens import PostTokeniser
from goodword.training.batches import encode, log_prior_of, padded_batches, to_device
from goodword.training.example import Example
from goodword.training.mixture import Dataset
from goodword.training.network import Network, negative_log_likelihood

log = logging.getLogger(__name__)

_TEMPERATURES = [step / 20 for step in range(14, 61)]
_CATEGORY_COLUMNS = HEADS["category"].columns
_INVERSE_PENALTY = 0.1
_ONE_PUBLIC_EXAMPLE_IN = 10
_MAX_DEV_EXAMPLES = 2000
_BATCH_TOKENS = 8000  # a batch without gradients keeps no activations, and can be larger


@torch.no_grad()
def calibrate(network: Network, tokenise: PostTokeniser, datasets: Sequence[Dataset]) -> None:
    outputs = []
    for dev in filter(None, (dataset.dev for dataset in datasets)):
        logits, allowed = _by_token(network, tokenise, dev[:_MAX_DEV_EXAMPLES])
        outputs.append((logits, allowed, logits.new_tensor(log_prior_of(dev)).expand(allowed.shape)))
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


def refit_categories(network: Network, tokenise: PostTokeniser, datasets: Sequence[Dataset]) -> None:
    """Fit the head for the categories of opinions again, on the trained encoder.

    Most categories occur only in our own few examples, which the public sets outweigh in joint training.
    """
    by_name = {dataset.name: dataset.train for dataset in datasets}
    examples = by_name["opinions"] + by_name["acos"][::_ONE_PUBLIC_EXAMPLE_IN]
    states, allowed = (each.cpu() for each in _by_token(network, tokenise, examples, states=True))
    labelled = allowed[:, _CATEGORY_COLUMNS].sum(-1) == 1
    fitted = LogisticRegression(C=_INVERSE_PENALTY, class_weight="balanced", max_iter=2000)
    fitted.fit(states[labelled].numpy(), allowed[labelled, _CATEGORY_COLUMNS].int().argmax(-1).numpy())
    for parameter, values in ((network.heads.weight, fitted.coef_), (network.heads.bias, fitted.intercept_)):
        parameter.data[_CATEGORY_COLUMNS] = torch.from_numpy(values.astype(np.float32)).to(parameter.device)


@torch.no_grad()
def _by_token(
    network: Network, tokenise: PostTokeniser, examples: Sequence[Example], states: bool = False
) -> tuple[torch.Tensor, torch.Tensor]:
    """Compute every token's logits, or with `states` the encoder's output, and its allowed labels."""
    network.eval()
    encoded = [encode(example, tokenise) for example in examples]
    run = network.states_of if states else network.outputs
    batches = [to_device(each, network.heads.bias.device) for each in padded_batches(encoded, _BATCH_TOKENS)]
    outputs = torch.cat([run(batch).flatten(0, 1) for batch in batches])
    return outputs, torch.cat([batch.allowed.flatten(0, 1) for batch in batches])


def dev_scores(network: Network, tokenise: PostTokeniser, datasets: Sequence[Dataset]) -> dict[str, float]:
    """Compute macro-recall for each set and head, over the rows that have one right label."""
    scores = {}
    for dataset in filter(lambda dataset: dataset.dev, datasets):
        logits, allowed = _by_token(network, tokenise, dataset.dev[:_MAX_DEV_EXAMPLES])
        for head in HEADS.values():
            labelled = allowed[:, head.columns].sum(-1) == 1
            truth = allowed[labelled, head.columns].int().argmax(-1)
            right = logits[labelled, head.columns].argmax(-1) == truth
            recalls = [right[truth == label].float().mean().item() for label in set(truth.tolist())]
            if len(recalls) > 1:
                scores[f"{dataset.name}/{head.name}"] = sum(recalls) / len(recalls)
    return scores

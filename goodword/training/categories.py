"""Fitting the head for the categories of opinions again, on the trained encoder.

Most categories occur only in our own few examples, which the public sets drown out in joint training.
"""

from collections.abc import Sequence

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from goodword.nlp.heads import HEADS
from goodword.nlp.tokens import PostTokeniser
from goodword.training.batches import READING_TOKENS, collate, encode, group_by_length, log_prior_of
from goodword.training.example import Example
from goodword.training.mixture import Dataset
from goodword.training.network import Network

_COLUMNS = HEADS["category"].columns
_INVERSE_PENALTY = 0.1
_ONE_PUBLIC_EXAMPLE_IN = 10


@torch.no_grad()
def _labelled_states(
    network: Network, tokenise: PostTokeniser, examples: Sequence[Example]
) -> tuple[torch.Tensor, torch.Tensor]:
    """The encoder's output at each token that has one category, and that category."""
    network.eval()
    states, labels = [], []
    encoded = [encode(example, tokenise, log_prior_of([])) for example in examples]
    for group in group_by_length(encoded, READING_TOKENS):
        batch = collate(group, network.heads.bias.device)
        labelled = batch.allowed[..., _COLUMNS].sum(-1) == 1
        states.append(network.states_of(batch)[labelled])
        labels.append(batch.allowed[labelled][:, _COLUMNS].int().argmax(-1))
    return torch.cat(states).cpu(), torch.cat(labels).cpu()


def refit_categories(network: Network, tokenise: PostTokeniser, datasets: Sequence[Dataset]) -> None:
    by_name = {dataset.name: dataset.train for dataset in datasets}
    examples = by_name["opinions"] + by_name["acos"][::_ONE_PUBLIC_EXAMPLE_IN]
    states, labels = _labelled_states(network, tokenise, examples)
    fitted = LogisticRegression(C=_INVERSE_PENALTY, class_weight="balanced", max_iter=2000)
    fitted.fit(states.numpy(), labels.numpy())
    for parameter, values in ((network.heads.weight, fitted.coef_), (network.heads.bias, fitted.intercept_)):
        parameter.data[_COLUMNS] = torch.from_numpy(values.astype(np.float32)).to(parameter.device)

"""Rounding adapted weights to int8 without losing what they have learned.

They start on the int8 grid, and most move by less than half a step, so rounding each to the nearest level
would put the shipped weights back. Instead each rounding error is passed on to the weights not yet rounded,
so that the layer's outputs stay right: the method of GPTQ (Frantar and others, 2022).
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from goodword.nlp.onnx_graph import MATRIX_LIMIT
from goodword.training.network import Network

_DAMPING = 0.01
_COLUMNS_A_BLOCK = 64


def rounded(weight: Tensor, moments: Tensor) -> Tensor:
    """Round `weight`, which is (output, input). `moments` sums the outer products of its inputs."""
    damped = moments + _DAMPING * moments.diag().mean() * torch.eye(len(moments))
    inverse = torch.cholesky_inverse(torch.linalg.cholesky(damped.double()))
    spread = torch.linalg.cholesky(inverse, upper=True)
    spread = (spread / spread.diag()[:, None]).float()
    largest = weight.abs().amax(1).clamp(min=1e-8)
    levels = (weight.T / largest * MATRIX_LIMIT).contiguous()
    # The export finds each output's scale from its largest weight, which must therefore stay the largest.
    at_limit = (levels.abs() == MATRIX_LIMIT) * levels
    lowest, highest = (torch.where(at_limit != 0, at_limit, side * MATRIX_LIMIT) for side in (-1, 1))
    for start in range(0, len(levels), _COLUMNS_A_BLOCK):
        end, errors = min(start + _COLUMNS_A_BLOCK, len(levels)), []
        for place in range(start, end):
            level = levels[place].round().clamp(lowest[place], highest[place])
            errors.append(levels[place] - level)
            levels[place] = level
            levels[place + 1 : end].addr_(spread[place, place + 1 : end], errors[-1], alpha=-1)
        levels[end:] -= spread[start:end, end:].T @ torch.stack(errors)
    return (levels * largest / MATRIX_LIMIT).T


@torch.no_grad()
def round_to_int8(network: Network, batches: Iterable[Tensor]) -> None:
    """Round the encoder's matrices so that the export changes none. `batches` are typical inputs."""
    moments: dict[tuple[nn.Linear, ...], Tensor] = {}
    hooks = []
    # Of Any, because torch can't type the parts of a list of modules.
    layers: Iterable[Any] = network.encoder.encoder.layer
    for layer in layers:
        attention = layer.attention.self
        alone = (layer.attention.output.dense, layer.intermediate.dense, layer.output.dense)
        for group in ((attention.query, attention.key, attention.value), *((each,) for each in alone)):
            total = moments[group] = torch.zeros(group[0].in_features, group[0].in_features)

            def note(_: nn.Module, inputs: tuple[Tensor], total: Tensor = total) -> None:
                rows = inputs[0].flatten(0, 1)
                total.addmm_(rows.T, rows)

            hooks.append(group[0].register_forward_pre_hook(note))
    for tokens in batches:
        network(tokens.cpu())
    for hook in hooks:
        hook.remove()
    for group, total in moments.items():
        weights = rounded(torch.cat([each.weight for each in group]), total)
        for each, weight in zip(group, weights.chunk(len(group)), strict=True):
            each.weight.copy_(weight)

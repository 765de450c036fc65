"""The one training loop: seeded, and resumed exactly from its last checkpoint."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import nn
from tqdm import tqdm

B = TypeVar("B")

_WARM_UP_SHARE = 0.06


@dataclass(frozen=True)
class Schedule:
    epochs: int = 2
    learning_rate: float = 1.4e-4
    seed: int = 0
    steps_per_checkpoint: int = 300


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def mixed_precision() -> torch.autocast:
    device = best_device().type
    # Without these instructions, a CPU is far slower in bfloat16 than in float32.
    return torch.autocast(device, torch.bfloat16, device == "cuda" or torch.cpu._is_avx512_bf16_supported())


def _share_of_peak_rate(progress: float) -> float:
    return min(progress / _WARM_UP_SHARE, (1 - progress) / (1 - _WARM_UP_SHARE))


def _save(path: Path, network: nn.Module, optimiser: torch.optim.Optimizer, done: tuple[int, int]) -> None:
    unfinished = path.with_suffix(".partial")
    torch.save(
        {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "done": done}, unfinished
    )
    unfinished.replace(path)


def fit(
    network: nn.Module,
    groups: Sequence[dict[str, Any]],
    batches: Callable[[int], Sequence[B]],
    loss: Callable[[B], torch.Tensor],
    schedule: Schedule,
    checkpoint: Path,
    after_epoch: Callable[[int], None] = lambda epoch: None,
) -> None:
    """Train `network` on `best_device()`, where `loss` must put its batch.

    `groups` are AdamW's, each with a `scale` on the learning rate. `batches` must give the same sequence
    whenever it is asked for the same epoch.
    """
    device = best_device()
    # The momentum of rare words fades into denormal numbers, which a CPU handles very slowly.
    torch.set_flush_denormal(True)
    network.to(device)
    optimiser = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
    done = (0, 0)
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device, weights_only=True)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["done"]

    for epoch in range(done[0], schedule.epochs):
        steps = batches(epoch)
        network.train()
        first_step = done[1] if epoch == done[0] else 0
        for step in tqdm(range(first_step, len(steps)), desc=f"epoch {epoch + 1}", mininterval=10):
            torch.manual_seed(hash((schedule.seed, epoch, step)))
            rate = schedule.learning_rate * _share_of_peak_rate(
                (epoch + (step + 0.5) / len(steps)) / schedule.epochs
            )
            for parameters in optimiser.param_groups:
                parameters["lr"] = rate * parameters["scale"]
            with mixed_precision():
                value = loss(steps[step])
            torch.autograd.backward(value)
            nn.utils.clip_grad_norm_(network.parameters(), 2.0, foreach=True)
            optimiser.step()
            optimiser.zero_grad()
            if (step + 1) % schedule.steps_per_checkpoint == 0:
                _save(checkpoint, network, optimiser, (epoch, step + 1))
        _save(checkpoint, network, optimiser, (epoch + 1, 0))
        with mixed_precision():
            after_epoch(epoch)

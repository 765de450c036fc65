"""The one training loop: seeded, and resumed exactly from its last checkpoint."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors.torch import load_file, save_file
from torch import nn
from tqdm import tqdm

log = logging.getLogger(__name__)

B = TypeVar("B")

_WARM_UP_SHARE = 0.06


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    seed: int = 0
    checkpoint_every_s: float = 60


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def mixed_precision() -> torch.autocast:
    device = best_device().type
    # Without these instructions, a CPU is far slower in bfloat16 than in float32.
    return torch.autocast(device, torch.bfloat16, device == "cuda" or torch.cpu._is_avx512_bf16_supported())


def _share_of_peak_rate(progress: float) -> float:
    return min(progress / _WARM_UP_SHARE, (1 - progress) / (1 - _WARM_UP_SHARE))


def _save(path: Path, network: nn.Module, optimiser: torch.optim.Optimizer, done: tuple[int, int]) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for number, state in optimiser.state_dict()["state"].items():
        tensors |= {f"{number}/{name}": tensor for name, tensor in state.items()}
    # Copies, because a GPU keeps an LSTM's weights in one block, which safetensors refuses.
    copies = {name: tensor.to("cpu", copy=True).contiguous() for name, tensor in tensors.items()}
    unfinished = path.with_suffix(".partial")
    save_file({**copies, "loop/done": torch.tensor(done)}, unfinished)
    unfinished.replace(path)


def _restore(path: Path, network: nn.Module, optimiser: torch.optim.Optimizer) -> tuple[int, int]:
    """Load a checkpoint, and return the epoch and step to resume from."""
    parts: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
    for key, tensor in load_file(path).items():
        part, name = key.split("/", 1)
        parts[part][name] = tensor.clone()
    epoch, step = parts.pop("loop")["done"].tolist()
    network.load_state_dict(parts.pop("network"))
    optimiser.load_state_dict(optimiser.state_dict() | {"state": {int(n): each for n, each in parts.items()}})
    log.info("Resuming after %d epochs and %d steps", epoch, step)
    return epoch, step


def fit(
    network: nn.Module,
    groups: Sequence[dict[str, Any]],
    batches: Callable[[int], Sequence[B]],
    loss: Callable[[B], torch.Tensor],
    schedule: Schedule,
    checkpoint: Path,
) -> None:
    """Train `network` on `best_device()`, where `loss` must put its batch.

    `groups` are AdamW's, each with a `scale` on the learning rate. `batches` must give the same sequence
    whenever it is asked for the same epoch.
    """
    device = best_device()
    # The momentum of rare words fades into denormal numbers, which a CPU handles very slowly.
    torch.set_flush_denormal(True)
    # cuDNN's attention compiles again for each shape of batch.
    torch.backends.cuda.enable_cudnn_sdp(False)
    network.to(device)
    optimiser = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
    done = _restore(checkpoint, network, optimiser) if checkpoint.exists() else (0, 0)
    saved_at = time.monotonic()

    for epoch in range(done[0], schedule.epochs):
        steps = batches(epoch)
        network.train()
        first_step = done[1] if epoch == done[0] else 0
        title, shown = f"epoch {epoch + 1}/{schedule.epochs}", range(first_step, len(steps))
        total = torch.zeros((), device=device)
        for step in tqdm(shown, title, disable=None, leave=False):
            torch.manual_seed(hash((schedule.seed, epoch, step)))
            rate = schedule.learning_rate * _share_of_peak_rate(
                (epoch + (step + 0.5) / len(steps)) / schedule.epochs
            )
            for parameters in optimiser.param_groups:
                parameters["lr"] = rate * parameters["scale"]
            try:
                with mixed_precision():
                    value = loss(steps[step])
                torch.autograd.backward(value)
            except KeyboardInterrupt:
                # Nearly all the time is spent here, where the weights are still those of the last step.
                _save(checkpoint, network, optimiser, (epoch, step))
                raise
            nn.utils.clip_grad_norm_(network.parameters(), 2.0, foreach=True)
            optimiser.step()
            optimiser.zero_grad()
            total += value.detach()
            if time.monotonic() - saved_at >= schedule.checkpoint_every_s:
                _save(checkpoint, network, optimiser, (epoch, step + 1))
                saved_at = time.monotonic()
        if shown:
            log.info("%s: mean loss %.3f", title, total / len(shown))
        if epoch + 1 == schedule.epochs:
            _save(checkpoint, network, optimiser, (epoch + 1, 0))

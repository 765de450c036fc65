"""The training loop: seeded, and resumed exactly from its last checkpoint."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from tqdm import tqdm

from goodword.analysis.tokens import PostTokeniser
from goodword.training.batches import collate, epoch_groups
from goodword.training.dev_scores import dev_scores
from goodword.training.mixture import Dataset
from goodword.training.network import Network

log = logging.getLogger(__name__)

_WARM_UP_SHARE = 0.06
_RATE_SHARE_PER_LAYER = 0.94  # the lower layers change less, and keep more of their pretraining
_ROWS_PER_BATCH = 40  # scales the summed loss, so that a post counts the same in a batch of any size


@dataclass(frozen=True)
class Schedule:
    epochs: int = 2
    learning_rate: float = 1.4e-4
    seed: int = 0
    steps_per_checkpoint: int = 300


def _optimiser(network: Network) -> torch.optim.Optimizer:
    fresh = [*network.heads.parameters(), *network.shapes.parameters()]
    groups = [{"params": network.encoder.embeddings.parameters(), "scale": 1}, {"params": fresh, "scale": 4}]
    for depth, layer in enumerate(reversed(network.encoder.encoder.layer)):
        groups.append({"params": layer.parameters(), "scale": _RATE_SHARE_PER_LAYER**depth})
    return torch.optim.AdamW(groups, weight_decay=0.01, fused=True)


def _share_of_peak_rate(progress: float) -> float:
    return min(progress / _WARM_UP_SHARE, (1 - progress) / (1 - _WARM_UP_SHARE))


def _save(path: Path, network: Network, optimiser: torch.optim.Optimizer, done: tuple[int, int]) -> None:
    unfinished = path.with_suffix(".partial")
    torch.save(
        {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "done": done}, unfinished
    )
    unfinished.replace(path)


def train(
    network: Network,
    tokenise: PostTokeniser,
    datasets: Sequence[Dataset],
    schedule: Schedule,
    checkpoint: Path,
) -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    # Without these instructions, a CPU is far slower in bfloat16 than in float32.
    use_bfloat16 = device == "cuda" or torch.cpu._is_avx512_bf16_supported()
    # The momentum of rare words fades into denormal numbers, which a CPU handles very slowly.
    torch.set_flush_denormal(True)
    optimiser = _optimiser(network.to(device))
    done = (0, 0)
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device, weights_only=True)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["done"]

    for epoch in range(done[0], schedule.epochs):
        groups = epoch_groups(datasets, tokenise, schedule.seed, epoch)
        network.train()
        first_step = done[1] if epoch == done[0] else 0
        for step in tqdm(range(first_step, len(groups)), desc=f"epoch {epoch + 1}", mininterval=10):
            torch.manual_seed(hash((schedule.seed, epoch, step)))
            rate = schedule.learning_rate * _share_of_peak_rate(
                (epoch + (step + 0.5) / len(groups)) / schedule.epochs
            )
            for parameters in optimiser.param_groups:
                parameters["lr"] = rate * parameters["scale"]
            with torch.autocast(device, torch.bfloat16, enabled=use_bfloat16):
                loss = network.loss(collate(groups[step], torch.device(device))) / _ROWS_PER_BATCH
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0, foreach=True)
            optimiser.step()
            optimiser.zero_grad()
            if (step + 1) % schedule.steps_per_checkpoint == 0:
                _save(checkpoint, network, optimiser, (epoch, step + 1))
        _save(checkpoint, network, optimiser, (epoch + 1, 0))
        with torch.autocast(device, torch.bfloat16, enabled=use_bfloat16):
            for name, score in dev_scores(network, tokenise, datasets).items():
                log.info("epoch %d, dev macro-recall of %s: %.1f", epoch + 1, name, 100 * score)

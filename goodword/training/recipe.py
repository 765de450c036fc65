"""The shipped model's two stages: a large teacher learns the labels, and the small model learns from it."""

import logging
from pathlib import Path

import torch

from goodword.training.calibration import calibrate, dev_scores, refit_categories
from goodword.training.distillation import load_teacher, train
from goodword.training.epochs import EpochLoader, TrainingData
from goodword.training.export import export
from goodword.training.loop import Schedule
from goodword.training.mixture import load_mixture
from goodword.training.network import Network, from_pretrained
from goodword.training.teacher_tokens import DistillationTokeniser

log = logging.getLogger(__name__)

ENCODER, LAYERS = "intfloat/e5-small-v2", 10
TEACHER = "FacebookAI/roberta-large"
# Seldom, since a checkpoint of the teacher is 4 GB.
_CHECKPOINT_EVERY_S = 300


def _train_stage(
    network: Network, data: TrainingData, checkpoint: Path, teacher: Network | None = None
) -> None:
    with EpochLoader(data) as epochs:
        train(network, epochs.batches, data.schedule, checkpoint, teacher)
    if not teacher:
        refit_categories(network, data.tokenise, data.datasets)
    calibrate(network, data.tokenise, data.datasets)
    for name, score in dev_scores(network, data.tokenise, data.datasets).items():
        log.info("dev macro-recall of %s: %.1f", name, 100 * score)


def make_model(root: Path, out: Path, checkpoints: Path, layers: int, seed: int) -> None:
    torch.set_float32_matmul_precision("high")
    torch.manual_seed(seed)
    student, tokenizer = from_pretrained(ENCODER, layers)
    teacher, teacher_tokenizer = load_teacher(TEACHER)
    datasets, tokenise = load_mixture(root), DistillationTokeniser(tokenizer, teacher_tokenizer)
    checkpoints.mkdir(parents=True, exist_ok=True)

    schedule = Schedule(3, 4e-5, seed, _CHECKPOINT_EVERY_S)
    data = TrainingData(datasets, tokenise, schedule, tokens_per_batch=6000)
    _train_stage(teacher, data, checkpoints / "teacher.safetensors")
    schedule = Schedule(6, 3e-4, seed, _CHECKPOINT_EVERY_S)
    data = TrainingData(
        datasets, tokenise, schedule, tokens_per_batch=14_000, transfer_texts_per_epoch=300_000
    )
    _train_stage(student, data, checkpoints / f"student-{layers}.safetensors", teacher)
    export(student, tokenizer, out)

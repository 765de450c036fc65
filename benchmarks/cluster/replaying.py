"""The Faust app, with the recording that the `model` setting names in place of Triton."""

from pathlib import Path

from agents.worker import Worker
from benchmarks.cluster.recording import ReplayedModel
from goodword.config import load_config

app = Worker(load_config(), lambda config: ReplayedModel(Path(config.model or "")))

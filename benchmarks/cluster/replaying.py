"""The Faust app, with the recording that the `model` setting names in place of Triton."""

from pathlib import Path

from agents.worker import configured_worker
from benchmarks.cluster.recording import ReplayedModel

app = configured_worker(lambda config: ReplayedModel(Path(config.model or "")))

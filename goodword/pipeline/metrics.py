"""The Prometheus metrics that both ways of running report."""

from collections.abc import Mapping

from prometheus_client import Counter, Histogram

from goodword.domain.posts import Outcome

INPUTS = Counter("goodword_inputs", "Inputs, by what became of them", ["fate"])
BATCH_SECONDS = Histogram("goodword_batch_seconds", "Time taken by one batch", ["stage"])


def count_inputs(outcomes: Mapping[Outcome, int]) -> None:
    for outcome, count in outcomes.items():
        INPUTS.labels(outcome).inc(count)

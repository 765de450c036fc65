"""The Prometheus metrics that both ways of running report."""

from prometheus_client import Counter, Histogram

INPUTS = Counter("goodword_inputs", "Inputs, by what became of them", ["fate"])
ALERT_CHANGES = Counter("goodword_alert_changes", "Alerts opened, escalated and resolved", ["kind", "state"])
BATCH_SECONDS = Histogram("goodword_batch_seconds", "Time taken by one batch", ["stage"])

"""Training on a user's own labels, by our method or a published one; measuring and serving the result."""

import goodword.analysis  # noqa: F401 (turns off ONNX Runtime's telemetry before anything here imports it)

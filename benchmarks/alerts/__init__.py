"""How early and how rarely wrong the count detectors are: `python -m benchmarks.alerts`."""

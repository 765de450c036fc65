"""Measures the count detectors' delays and false alerts: `python -m benchmarks.alerts`."""

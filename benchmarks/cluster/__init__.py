"""The cluster's rate and latency, on the real servers."""

"""Each method of `goodword train`, with its baselines and ablations, beside the shipped model."""

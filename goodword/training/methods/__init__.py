"""Training the methods. Each has a `fit(job)`, which writes a model's files. They need the `train` extra."""

"""The shipped model's accuracy on test splits, measured through `goodword analyze`."""

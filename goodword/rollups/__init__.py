"""Stored aggregates of the mentions, from which the wall answers at any size."""

"""Readers of the data sets that the shipped model is trained on."""

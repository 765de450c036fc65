"""Stored aggregates of the mentions, from which the wall and Kibana answer at any size."""

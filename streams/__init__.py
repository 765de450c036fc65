"""Kafka: the topics, what they carry, and the feed into them."""

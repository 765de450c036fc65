"""The outbox, and the channels that it is sent to."""

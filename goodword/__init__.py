"""A self-hosted, real-time monitor of word of mouth about brands."""

__version__ = "0.1.0"

"""The base of every table in the configuration file."""

from msgspec import Struct


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Unknown keys are refused, so that a misspelt setting can't pass unnoticed."""

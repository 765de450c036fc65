"""The base of every table in the configuration file."""

from msgspec import Struct


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A table of settings. It refuses unknown keys, so that a misspelt setting can't pass unnoticed."""

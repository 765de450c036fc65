"""The names by which posts, authors and brands are compared."""

import hashlib


def digest(*parts: object) -> str:
    """A short, stable name for some values."""
    return hashlib.blake2b("\x1f".join(map(str, parts)).encode(), digest_size=12).hexdigest()


def code(*parts: str) -> int:
    """A stable number of 64 bits for some texts."""
    return int.from_bytes(hashlib.blake2b("\x1f".join(parts).encode(), digest_size=8).digest())


def account(name: str) -> str:
    """The one spelling of an account's name, by which authors are compared."""
    return name.strip().removeprefix("@").casefold()

"""The names by which posts, authors and brands are compared."""

import hashlib
import re
from typing import NamedTuple

from goodword.domain.records import Record

ANY_NETWORK = "*"


def digest(*parts: object) -> str:
    """A short, stable name for some values."""
    return hashlib.blake2b("\x1f".join(map(str, parts)).encode(), digest_size=12).hexdigest()


def account(name: str) -> str:
    """The one spelling of an account's name, by which authors are compared."""
    return name.strip().removeprefix("@").casefold()


def qualified_name(text: str) -> str:
    """The one spelling of NETWORK:NAME, which is that of `str(Person)`."""
    return re.sub("^twitter:", "x:", text.strip().casefold().replace(":@", ":"))


class Person(NamedTuple):
    """An author: a network, and an account on it."""

    network: str
    account: str

    def __str__(self) -> str:
        return f"{self.network}:{self.account}"

    @property
    def erasure_key(self) -> str:
        return digest(self.account) if self.network == ANY_NETWORK else digest(*self)


class Erasure(Record, frozen=True, kw_only=True):
    """Marks a forgotten person, by their `erasure_key`."""

    collection = "erasures"
    time_ms: int = 0
    # Of the name alone, since a rejected row has no network.
    account_digest: str

    @classmethod
    def of(cls, person: Person) -> "Erasure":
        return cls(key=person.erasure_key, account_digest=digest(person.account))


class LastErasure(Record, frozen=True, kw_only=True):
    """When a person was last forgotten, by which the walls of other processes learn of it."""

    collection = "last_erasure"
    key: str = "latest"


class BrandIdentity(Record, frozen=True, kw_only=True):
    """A brand's lasting id, which every other record uses, and its present name. Keyed by the folded id."""

    collection = "brands"
    id: str
    name: str

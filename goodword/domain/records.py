"""The base class of all that the store keeps."""

from typing import ClassVar

from msgspec import Struct


class Record(Struct, frozen=True, kw_only=True):
    """Something that the store keeps. Writing a record replaces the one of its kind with the same key."""

    collection: ClassVar[str]
    key: str
    time_ms: int
    # What `Store.scan` can select by.
    group: str = ""

    @property
    def writer(self) -> str | None:
        """The person whose words it holds, which `Store.written_by` selects by."""
        post = getattr(self, "post", None)
        return post.person if post else None

    @property
    def unresolved(self) -> bool:
        """What `Store.latest` can select by."""
        return False


class Derived(Record, frozen=True, kw_only=True):
    """A record that follows from the mentions, and that no copy of a store needs."""


class LastErasure(Derived, frozen=True, kw_only=True):
    """When an author was last forgotten, by which the walls of other processes learn of it."""

    collection = "last_erasure"
    key: str = "latest"


class Erasure(Record, frozen=True, kw_only=True):
    """Marks a forgotten author, by the digest of their account."""

    collection = "erasures"

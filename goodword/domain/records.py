"""The base class of all that the store keeps."""

from typing import Any, ClassVar, TypeVar

from msgspec import Struct

Json = dict[str, Any]


class Record(Struct, frozen=True, kw_only=True):
    """Something that the store keeps. Writing a record replaces the one of its kind with the same key."""

    collection: ClassVar[str]
    # The attributes, each a string or None, by which its repository can look it up.
    indexed: ClassVar[tuple[str, ...]] = ()
    key: str
    time_ms: int


R = TypeVar("R", bound=Record)


class Lease(Record, frozen=True, kw_only=True):
    """The lock of a store that has no folder. `time_ms` changes for as long as the holder lives."""

    collection = "claims"
    key: str = "store"
    # Empty once it is released.
    holder: str
    # Tells apart two holders of one name, as in two containers.
    token: str = ""

"""Encodes and decodes messages. Ours are JSON with a version header; a post with none is anyone's."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC
from typing import Any, NamedTuple, Self, TypeVar

import msgspec

from goodword.domain.errors import BadRowError, GoodwordError
from goodword.domain.posts import Post
from goodword.domain.sources import Watermark
from goodword.sources.files.dates import DateReader
from goodword.sources.files.fields import PostParser, dead_letter
from goodword.sources.parsing import decode_json_row
from goodword.store import migrations
from streams.messages import BODIES, Original, Rejected
from streams.topics import Layout, Partition, Topic

T = TypeVar("T")

VERSION = str(migrations.VERSION).encode()
_OLDER = {str(number).encode(): number for number in range(1, migrations.VERSION)}
MAX_POST_BYTES = 1_000_000
_VERSION_HEADER = "goodword-version"
_USUAL_MESSAGE_BYTES = 256 * 1024

_decoders: dict[Topic, Any] = {topic: msgspec.json.Decoder(body) for topic, body in BODIES.items()}
_parse_post = PostParser(DateReader(None, UTC, tuple), live=True)


class Incoming(NamedTuple):
    partition: Partition
    offset: int
    arrival_ms: int
    value: bytes | None
    version: bytes | None

    @classmethod
    def of(cls, topic: Topic, record: Any) -> Self:
        """Convert a record of either Kafka client."""
        version = dict(record.headers).get(_VERSION_HEADER) if record.headers else None
        return cls(Partition(topic, record.partition), record.offset, record.timestamp, record.value, version)


class Outgoing(NamedTuple):
    partition: Partition
    value: bytes | None
    version: bytes | None = VERSION

    @property
    def headers(self) -> list[tuple[str, bytes]]:
        return [] if self.version is None else [(_VERSION_HEADER, self.version)]


def encode(partition: Partition, body: object) -> Outgoing:
    return Outgoing(partition, msgspec.json.encode(body))


def encode_all(
    partition: Partition, items: Sequence[T], wrap: Callable[[Sequence[T]], object]
) -> Iterator[Outgoing]:
    """Encode items in as few messages as will carry them without growing large."""
    value = msgspec.json.encode(wrap(items))
    if len(value) <= _USUAL_MESSAGE_BYTES or len(items) == 1:
        yield Outgoing(partition, value)
    else:
        half = len(items) // 2
        yield from encode_all(partition, items[:half], wrap)
        yield from encode_all(partition, items[half:], wrap)


def encode_by_key(
    layout: Layout, topic: Topic, items: Iterable[T], key: Callable[[T], str], wrap: Callable[..., object]
) -> list[Outgoing]:
    """Encode items for the partitions of their keys."""
    groups = defaultdict(list)
    for item in items:
        groups[layout.partition(topic, key(item))].append(item)
    return [each for partition, group in groups.items() for each in encode_all(partition, group, wrap)]


def encode_watermark(layout: Layout, watermark: Watermark | None) -> list[Outgoing]:
    return [encode(partition, watermark) for partition in layout.partitions(Topic.TICKS) if watermark]


def nudges(partitions: Iterable[Partition]) -> list[Outgoing]:
    """Make empty messages, which only move a partition's offsets on."""
    return [Outgoing(partition, b"") for partition in partitions]


def decode(message: Incoming) -> Any:
    """Decode a topic's body, a Post from plain JSON, or None from a nudge. It raises BadRowError."""
    if message.version is None and message.partition.topic == Topic.POSTS:
        return _plain_post(message)
    if message.version != VERSION and message.version not in _OLDER:
        found = "missing" if message.version is None else repr(message.version[:20].decode(errors="replace"))
        raise BadRowError(f"{_VERSION_HEADER} is {found}, and this worker reads up to {VERSION.decode()}")
    if not message.value:
        return None
    try:
        if older := _OLDER.get(message.version or b""):
            body = migrations.upgrade_message(older, msgspec.json.decode(message.value))
            return msgspec.convert(body, BODIES[message.partition.topic], str_keys=True)
        return _decoders[message.partition.topic].decode(message.value)
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError) as error:
        raise BadRowError(f"not a message of the {message.partition.topic} topic: {error}") from error


def _plain_post(message: Incoming) -> Post:
    if not message.value:
        raise BadRowError("the message is empty")
    if len(message.value) > MAX_POST_BYTES:
        raise BadRowError(f"the message is larger than {MAX_POST_BYTES:,} bytes")
    try:
        return _parse_post(decode_json_row(message.value), message.arrival_ms)
    except GoodwordError as error:
        raise BadRowError("its date may be day first or month first: use ISO 8601") from error


def rejection(message: Incoming, reason: BadRowError) -> Rejected:
    topic, number = message.partition
    value = message.value or b""
    raw = value[:MAX_POST_BYTES].decode(errors="replace")
    letter = dead_letter(
        f"{topic} topic, partition {number}", message.offset, reason, raw, message.arrival_ms
    )
    fits = len(value) + len(message.version or b"") <= MAX_POST_BYTES
    return Rejected(letter, Original(topic, message.value, message.version) if fits else None)

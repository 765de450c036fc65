"""Lists the dead-letter topic, and sends its messages again."""

from collections.abc import Iterator
from contextlib import closing, suppress

from goodword.config.kafka import Kafka
from goodword.domain.errors import BadRowError
from streams.admin import Admin
from streams.codec import Outgoing, decode
from streams.messages import Rejected
from streams.publisher import Publisher
from streams.reader import Reader
from streams.topics import Partition, Topic

_PARTITION = Partition(Topic.DEAD_LETTERS, 0)


def _rejected(reader: Reader, start: int, end: int) -> Iterator[Rejected]:
    for message in reader.between(_PARTITION, start, end):
        # A worker follows a stray message on this topic with a proper dead letter about it.
        with suppress(BadRowError):
            if rejected := decode(message):
                yield rejected


def dead_letters(settings: Kafka) -> Iterator[Rejected]:
    """List each dead letter once, oldest first."""
    seen = set()
    with closing(Admin(settings)) as admin:
        admin.layout()
        end = admin.ends([_PARTITION])[_PARTITION]
    with closing(Reader(settings)) as reader:
        for rejected in _rejected(reader, 0, end):
            if rejected.letter.key not in seen:
                seen.add(rejected.letter.key)
                yield rejected


def replay_dead_letters(settings: Kafka) -> tuple[int, int]:
    """Send the messages that no earlier replay has sent back to their topics. Count them, and the rest."""
    group, sent, not_kept = f"{settings.prefix}-replay", 0, 0
    with Publisher(settings) as publisher, closing(Reader(settings, group)) as reader:
        start = publisher.admin.committed(group).get(_PARTITION, 0)
        # Those that fail again come after this, and wait for the next replay.
        end = publisher.admin.ends([_PARTITION])[_PARTITION]
        for rejected in _rejected(reader, start, end):
            if original := rejected.original:
                partition = publisher.layout.partition(original.topic, rejected.letter.key)
                publisher.send([Outgoing(partition, original.value, original.version)])
                sent += 1
            else:
                not_kept += 1
        reader.commit(_PARTITION, end)
    return sent, not_kept

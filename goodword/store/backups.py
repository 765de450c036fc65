"""The backup file: gzipped JSON Lines, with a header, a record a line, and their count."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import msgspec
from xopen import xopen

from goodword.domain.compression import open_bytes
from goodword.domain.errors import GoodwordError
from goodword.domain.records import Json, Record
from goodword.store.contents import CARRIED
from goodword.store.migrations import VERSION, check_version, upgrade_from

T = TypeVar("T")

_END = "end"
_MAX_HEADER_BYTES = 1000
_decode_line = msgspec.json.Decoder(tuple[str, Any]).decode
_KINDS = {kind.collection: kind for kind in CARRIED}


class _Header(msgspec.Struct):
    goodword_backup: int


def _line(value: object) -> bytes:
    return msgspec.json.encode(value) + b"\n"


def write_backup(records: Iterable[Record], path: Path) -> Counter[type[Record]]:
    """Write a backup. It appears only once it is whole and on the disk, and only its owner can read it."""
    if path.exists():
        raise GoodwordError(f"{path} exists, and was left as it is: give the backup a new name")
    if path.suffix.lower() in (".bz2", ".xz", ".zip", ".zst"):
        raise GoodwordError(f"a backup is gzipped, so {path} should end in .gz")
    counts = Counter[type[Record]]()
    try:
        with TemporaryDirectory(dir=path.parent, prefix=".goodword-backup-") as folder:
            draft = Path(folder, "draft")
            draft.touch(0o600)
            with xopen(draft, "wb", format="gz", threads=0) as file:
                file.write(_line(_Header(VERSION)))
                for record in records:
                    file.write(_line((record.collection, record)))
                    counts[type(record)] += 1
                file.write(_line((_END, counts.total())))
            with draft.open("ab") as written:
                os.fsync(written.fileno())
            draft.rename(path)
    except OSError as error:
        raise GoodwordError(f"can't write {path}: {error.strerror}") from error
    return counts


def _version(path: Path) -> int:
    with open_bytes(path) as file:
        try:
            return msgspec.json.decode(file.readline(_MAX_HEADER_BYTES), type=_Header).goodword_backup
        except ValueError:
            raise GoodwordError(f"{path} is not a file that `goodword backup` wrote") from None


def _read(path: Path, convert: Callable[[str, Json], T | None], only: str = "") -> Iterator[T]:
    """Convert all records and check their count, or convert `only` those of one collection."""
    count, stated, wanted = 0, None, only.encode()
    with open_bytes(path) as file:
        for number, line in enumerate(islice(file, 1, None), 2):
            if line.isspace() or wanted not in line:
                continue
            try:
                collection, body = _decode_line(line)
                if collection == _END:
                    stated = body
                elif only in ("", collection):
                    count += 1
                    yield from filter(None, [convert(collection, body)])
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                raise GoodwordError(f"{path} is damaged at line {number}: {error}") from error
    if not only and count != stated:
        raise GoodwordError(f"{path} is damaged or cut short: some of its records are missing")


def read_backup(path: Path) -> Iterator[Record]:
    """Read a backup of any version. Damage may show only at the end, so read it through before acting."""
    check_version(version := _version(path), path, "format")
    try:
        upgrade = upgrade_from(version, lambda name: _read(path, lambda _, body: body, name))
    except (LookupError, TypeError) as error:
        raise GoodwordError(f"{path} is damaged: a record lacks {error}") from error

    def converted(collection: str, body: Json) -> Record | None:
        record = upgrade(collection, body)
        return record and msgspec.convert(record[1], _KINDS[record[0]], str_keys=True)

    return _read(path, converted)

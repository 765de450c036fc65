"""The backup file: gzipped JSON Lines, with a header, a record a line, and their count."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from xopen import xopen

from goodword.domain.errors import GoodwordError
from goodword.domain.records import Record
from goodword.sources.files.text import open_bytes
from goodword.store.contents import CARRIED

VERSION = 1
_END = "end"
_MAX_HEADER_BYTES = 1000
_decode_line = msgspec.json.Decoder(tuple[str, msgspec.Raw]).decode
_DECODERS = {kind.collection: msgspec.json.Decoder(kind) for kind in CARRIED}


class _Header(msgspec.Struct):
    goodword_backup: int


def _line(value: object) -> bytes:
    return msgspec.json.encode(value) + b"\n"


def write_backup(records: Iterable[Record], path: Path) -> Counter[type[Record]]:
    """The file appears only once it is whole and on the disk, and only its owner can read it."""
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


def _check_header(line: bytes, path: Path) -> None:
    try:
        version = msgspec.json.decode(line, type=_Header).goodword_backup
    except (msgspec.DecodeError, UnicodeError):
        raise GoodwordError(f"{path} is not a file that `goodword backup` wrote") from None
    if version > VERSION:
        raise GoodwordError(f"{path} was written by a newer Goodword (format {version}): upgrade")


def read_backup(path: Path) -> Iterator[Record]:
    """Damage may show only at the end, so read it through before acting on any of it."""
    with open_bytes(path) as file:
        _check_header(file.readline(_MAX_HEADER_BYTES), path)
        count, stated = 0, None
        for number, line in enumerate(file, 2):
            if line.isspace():
                continue
            try:
                collection, body = _decode_line(line)
                if collection == _END:
                    stated = msgspec.json.decode(body, type=int)
                else:
                    count += 1
                    yield _DECODERS[collection].decode(body)
            except (msgspec.DecodeError, UnicodeError, KeyError) as error:
                raise GoodwordError(f"{path} is damaged at line {number}: {error}") from error
    if count != stated:
        raise GoodwordError(f"{path} is damaged or cut short: some of its records are missing")

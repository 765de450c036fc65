"""Opening a file that may be compressed."""

import gzip
import lzma
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import xopen

from goodword.domain.errors import GoodwordError

if sys.version_info >= (3, 14):
    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError

# xopen inflates with whichever of these is installed, and each has an error of its own.
_INFLATE_ERRORS = [each.error for each in (zlib, xopen.isal_zlib, xopen.zlib_ng) if each]
_DAMAGE = (EOFError, gzip.BadGzipFile, lzma.LZMAError, ZstdError, zipfile.BadZipFile, *_INFLATE_ERRORS)


def _only_member(archive: zipfile.ZipFile) -> IO[bytes]:
    files = [
        each for each in archive.infolist() if not each.is_dir() and not each.filename.startswith("__MACOSX")
    ]
    if len(files) != 1 or files[0].flag_bits & 1:
        raise GoodwordError(f"{archive.filename} should hold one file, with no password: unzip it first")
    return archive.open(files[0])


@contextmanager
def open_bytes(path: Path, unzip: bool = True) -> Iterator[IO[bytes]]:
    try:
        if unzip and path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive, _only_member(archive) as member:
                yield member
        else:
            with xopen.xopen(path, "rb", threads=0) as file:
                yield file
    except _DAMAGE as error:
        raise GoodwordError(f"{path} is damaged or cut short: {error}") from error

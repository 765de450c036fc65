"""The folder that training writes: unchanged until the new model is whole, and never another's files."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from goodword.domain.errors import GoodwordError
from goodword.nlp.model_files import DESCRIPTION, FILES, REPORT, SHIPPED_MODEL

_UNFINISHED = ".unfinished"


def check_out_folder(out: Path, current: str | None) -> None:
    if out.exists() and not out.is_dir():
        raise GoodwordError(f"{out} is a file: --out takes a folder")
    if out.resolve() in (SHIPPED_MODEL.resolve(), current and Path(current).expanduser().resolve()):
        raise GoodwordError(f"{out} is the current model, and the new one may be worse: give another --out")
    in_the_way = [name for name in FILES if (out / name).exists()]
    is_ours = (out / _UNFINISHED / "moving").exists() or all(
        (out / name).exists() for name in (DESCRIPTION, REPORT)
    )
    if in_the_way and not is_ours:
        raise GoodwordError(
            f"{out} holds a {in_the_way[0]} that goodword train did not write: give another --out"
        )


@contextmanager
def staging_folder(out: Path, job_name: str) -> Iterator[Path]:
    """Give a folder to train in, whose model moves to `out` at the end. A resumed job gets the same one."""
    unfinished, lock = out / _UNFINISHED, FileLock(out / _UNFINISHED / "lock", timeout=0)
    folder = unfinished / job_name
    unfinished.mkdir(parents=True, exist_ok=True)
    try:
        lock.acquire()
    except Timeout as error:
        raise GoodwordError(f"another goodword train is writing to {out}") from error
    try:
        folder.mkdir(exist_ok=True)
        yield folder
        # A folder without its description is refused, so half of a model can never be served.
        (unfinished / "moving").touch()
        for name in FILES:
            (out / name).unlink(missing_ok=True)
        for name in reversed(FILES):
            if (folder / name).exists():
                (folder / name).replace(out / name)
    except GoodwordError:
        # The same job would fail again, so nothing of it is worth keeping.
        shutil.rmtree(folder)
        raise
    finally:
        lock.release()
    shutil.rmtree(unfinished)

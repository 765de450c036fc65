"""Asking questions of mentions, through a real store."""

from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from goodword.analytics.selection import Selection
from goodword.analytics.view import View
from goodword.store.filters import Period
from goodword.store.sqlite import SqliteStore


def selected(store, *brands, cache=None, **period):
    return Selection(View(store, cache), brands or None, Period(**period))


@contextmanager
def store_of(mentions=()):
    with TemporaryDirectory() as folder, SqliteStore(Path(folder)) as store:
        store.write(list(mentions))
        yield store


def rows_of(question, mentions, **period):
    with store_of(mentions) as store:
        return list(question(selected(store, **period)))

"""Every kind of record that the product can store."""

import importlib
from pathlib import Path

import goodword
from goodword.domain.records import Record

_ROOT = Path(goodword.__file__).parent.parent


def _descendants(kind):
    return [each for child in kind.__subclasses__() for each in (child, *_descendants(child))]


def all_kinds():
    """By collection."""
    for path in (*_ROOT.glob("goodword/**/*.py"), *_ROOT.glob("agents/*.py")):
        if '    collection = "' in path.read_text(encoding="utf-8"):
            importlib.import_module(".".join(path.relative_to(_ROOT).with_suffix("").parts))
    ours = (kind for kind in _descendants(Record) if not kind.__module__.startswith("tests"))
    return {kind.collection: kind for kind in ours if hasattr(kind, "collection")}

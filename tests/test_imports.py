"""The layering that lets one logic run in two ways."""

import subprocess
import sys

import pytest


def imported_by(modules):
    code = f"import sys, {modules}; print(*sys.modules)"
    names = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    return {name.split(".")[0] for name in names.split()}


@pytest.mark.parametrize(
    ("modules", "forbidden"),
    [
        (
            "goodword.watchlist.matching, goodword.analytics.formulas.advocates, "
            "goodword.analytics.formulas.weights, "
            "goodword.detection.brand_detector",
            "sqlite3 httpx fastapi kafka faust elasticsearch onnxruntime",
        ),
        (
            "goodword.cli.session, goodword.web.server, goodword.nlp.local",
            "torch transformers onnx kafka faust elasticsearch tritonclient matplotlib streams agents",
        ),
        ("goodword.cli.main", "numpy msgspec"),
    ],
    ids=["the logic does no I/O", "one machine needs no extra", "help is quick"],
)
def test_imports(modules, forbidden):
    assert imported_by(modules).isdisjoint(forbidden.split())

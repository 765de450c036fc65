"""What the commands say when they can't start. None gets as far as a server."""

import subprocess
import sys
from pathlib import Path

import pytest

from infra.services.triton import CHECKOUT

FAUST = str(Path(sys.executable).with_name("faust"))


@pytest.mark.parametrize(
    ("command", "settings", "advice"),
    [
        ([FAUST, "-A", "agents", "worker"], "", "set GOODWORD_ELASTICSEARCH"),
        ([sys.executable, "-m", "agents.wall"], "", "set GOODWORD_ELASTICSEARCH"),
        (
            [sys.executable, "-m", "streams", "create-topics"],
            'sasl_mechanism = "PLAIN"',
            "GOODWORD_KAFKA_USER",
        ),
        ([sys.executable, "-m", "streams", "create-topics"], 'ca_file = "absent.pem"', "PEM files"),
        ([sys.executable, "-m", "streams", "forget", "pat"], 'address = "kafka"', "kafka.address"),
        ([sys.executable, "-m", "streams", "forget", "pat"], "", "set GOODWORD_ELASTICSEARCH"),
        ([sys.executable, "-m", "streams", "feed", "absent.csv"], "", "not a file"),
    ],
)
def test_a_mistake_is_one_line(tmp_path, monkeypatch, command, settings, advice):
    (tmp_path / "goodword.toml").write_text(f"[kafka]\n{settings}")
    monkeypatch.setenv("PYTHONPATH", str(CHECKOUT))
    result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert advice in line

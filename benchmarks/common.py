"""What the benchmarks share: the data sets, the installed command and the browser."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

DATASETS = Path(os.environ.get("GOODWORD_DATASETS", Path(__file__).resolve().parents[2] / "shared/data"))
AIRLINE_TWEETS = "airline_sentiment/Tweets.csv"
GOODWORD = str(Path(sys.executable).with_name("goodword"))
MADE_UP_BRANDS = ("Acme", "Globex", "Initech")
AIRLINES = [
    f"--brand={brand}"
    for brand in (
        "United=@united",
        "US Airways=@USAirways",
        "American Airlines=@AmericanAir",
        "Southwest=@SouthwestAir",
        "JetBlue=@JetBlue",
        "Virgin America=@VirginAmerica",
    )
]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Cost(NamedTuple):
    seconds: float
    cpu_s: float
    peak_mb: float


def own_environment(variables: Mapping[str, str] = {}) -> dict[str, str]:
    """Without the user's own settings, which must not send made-up posts to a real store or to Slack."""
    return {name: value for name, value in os.environ.items() if not name.startswith("GOODWORD_")} | {
        **variables
    }


def measure(arguments: Sequence[object], folder: Path, variables: Mapping[str, str] = {}) -> Cost:
    """Runs `goodword`. Its peak memory is at least this process's, so keep that small."""
    command, started = [GOODWORD, *map(str, arguments)], time.perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            command, cwd=folder, env=own_environment(variables), stdout=subprocess.DEVNULL, stderr=log
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            raise SystemExit(f"{' '.join(command)} failed:\n{log.read()}")
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000)


def chromium_path() -> str | None:
    return shutil.which("chromium") or shutil.which("chromium-browser")

"""A running monitor."""

import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.support import GOODWORD, wait_for


@contextmanager
def watching(*arguments, inside=()):
    """Gives a client of its API, and ends in `kill -9`. `inside` is a command to start it under."""
    with Path("log").open("w") as log:
        command = [*inside, GOODWORD, "watch", *arguments, "--brand=Acme", "--port=0"]
        process = subprocess.Popen(command, stderr=log)
    try:
        url = wait_for(lambda: re.search(r"The wall is at (\S+)\n", Path("log").read_text()))[1]
        with httpx.Client(base_url=f"{url}/api", timeout=90, trust_env=False) as api:
            yield api
    finally:
        process.kill()
        process.wait()

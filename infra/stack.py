"""Goodword's own services from docker-compose.yml, as local processes, for tests and benchmarks."""

import atexit
import os
import re
import shlex
import subprocess
import sys
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import yaml

from goodword.config import load_config
from infra.services.install import ServiceError, tail
from infra.services.triton import CHECKOUT

COMPOSE_FILE = CHECKOUT / "docker-compose.yml"
_VARIABLE = re.compile(r"\$\{(\w+):-([^}]*)\}")


def compose_command(service: str, variables: Mapping[str, str] = {}) -> list[str]:
    command = yaml.safe_load(COMPOSE_FILE.read_text())["services"][service]["command"]
    return shlex.split(_VARIABLE.sub(lambda found: variables.get(found[1], found[2]), command))


class Process(subprocess.Popen[bytes]):
    log: Path

    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def finish(self, timeout_s: float = 240) -> str:
        """Wait for it to end well, and return its output."""
        if self.wait(timeout_s):
            raise ServiceError(f"{self.args!r} ended with {self.returncode}:\n{tail(self.output())}")
        return self.output()

    def address(self, announcement: str) -> str | None:
        """The URL that follows these words in its output, once it is there."""
        found = re.search(rf"{announcement} (http\S+)\s", self.output())
        return found[1] if found else None


class Stack:
    """It has topics and indices of its own, so that several can share the servers. Leaving kills it all.

    `settings` is TOML with no `[kafka]` or `[elasticsearch]` header: use dotted keys, before any table.
    """

    def __init__(self, directory: Path, environment: Mapping[str, str], settings: str) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self.directory = directory
        self.processes: list[Process] = []
        prefix = f"goodword{uuid.uuid4().hex[:8]}"
        self.config_file = directory / "goodword.toml"
        self.config_file.write_text(
            f'kafka.prefix = "{prefix}"\nelasticsearch.prefix = "{prefix}"\n{settings}'
        )
        servers = {
            "kafka.address": environment.get("GOODWORD_KAFKA"),
            "elasticsearch.url": environment.get("GOODWORD_ELASTICSEARCH"),
        }
        self.config = load_config(self.config_file, overrides=servers)
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("GOODWORD_")},
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "PYTHONPATH": str(CHECKOUT),
            "GOODWORD_CONFIG": str(self.config_file),
            "GOODWORD_METRICS": "127.0.0.1:0",
            **environment,
        }

    def spawn(self, name: str, command: Sequence[str], stdin: int = subprocess.DEVNULL) -> Process:
        """In a new folder, which also holds its log."""
        folder = self.directory / f"{len(self.processes)}-{name}"
        folder.mkdir()
        with (folder / "log").open("wb") as log:
            process = Process(command, cwd=folder, env=self.environment, stdin=stdin, stdout=log, stderr=log)
        process.log = folder / "log"
        self.processes.append(process)
        return process

    def start_worker(self) -> Process:
        return self.spawn("worker", compose_command("worker"))

    def start_wall(self) -> Process:
        return self.spawn("wall", [*compose_command("wall"), "--host=127.0.0.1", "--port=0"])

    def start_feed(self, *arguments: object, stdin: int = subprocess.DEVNULL) -> Process:
        variables = {"GOODWORD_FEED": shlex.join(map(str, arguments))}
        return self.spawn("feed", compose_command("feed", variables), stdin)

    def close(self) -> None:
        atexit.unregister(self.close)
        for process in self.processes:
            process.kill()
            process.wait()

    def __enter__(self) -> Self:
        atexit.register(self.close)
        self.spawn("topics", compose_command("topics")).finish()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

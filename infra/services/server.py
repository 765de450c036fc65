"""What the servers share: ports, a log, and a process group that is started, awaited and ended."""

import atexit
import http.client
import json
import os
import random
import signal
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from pwd import struct_passwd
from typing import ClassVar, Self

from infra.services.install import ServiceError, tail

HOST = "127.0.0.1"
START_TIMEOUT_S = 180
STOP_TIMEOUT_S = 30
POLL_INTERVAL_S = 0.1

# Below the kernel's ephemeral range, where any outgoing connection could take a stopped server's port.
# Each is handed out once, since a server that has yet to start does not hold its own.
_unused_ports = iter(random.SystemRandom().sample(range(20_000, 32_000), 12_000))


class Server(ABC):
    """A server whose data, ports and log live in `directory / name`, so several may share a directory."""

    name: ClassVar[str]
    port_names: ClassVar[tuple[str, ...]]

    def __init__(self, directory: Path | str) -> None:
        self.directory = Path(directory).resolve() / self.name
        self.directory.mkdir(parents=True, exist_ok=True)
        self.log = self.directory / "server.log"
        saved_ports = self.directory / "ports.json"
        if not saved_ports.exists():
            free_ports = filter(_is_free, _unused_ports)
            saved_ports.write_text(json.dumps({name: next(free_ports) for name in self.port_names}))
        self.ports: dict[str, int] = json.loads(saved_ports.read_text())
        self._process: subprocess.Popen[bytes] | None = None
        self._log_start = 0

    @property
    @abstractmethod
    def address(self) -> str:
        """Where clients connect. Known before the start, and the same after a restart."""

    @classmethod
    @abstractmethod
    def install(cls) -> Path:
        """Download the server unless the cache has it, and return its folder."""

    @abstractmethod
    def _launch(self, installation: Path) -> None:
        """Write the configuration and call `_spawn`."""

    @abstractmethod
    def _is_ready(self) -> bool: ...

    def _clean_up(self) -> None:  # noqa: B027 (most of what a server leaves is meant to stay)
        """Runs once the processes are gone, after a failed launch too."""

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self) -> None:
        """Install if needed, and block until clients can be served. Does nothing if already running.

        Raises:
            ServiceError: with the end of the log. Nothing is left running.
        """
        if self.running:
            return
        self.stop()  # what a crash left behind
        installation = self.install()
        for port in self.ports.values():
            if not _is_free(port):
                raise ServiceError(
                    f"Port {port} is taken. Stop the {self.name} that uses {self.directory}, "
                    "or delete ports.json there to get new ports."
                )
        atexit.register(self.stop)
        try:
            self._launch(installation)
            self._wait_until_ready()
        except BaseException:
            self._kill()
            self._clean_up()
            raise

    def stop(self) -> None:
        """Shut down, by force if it takes too long. The data and ports are kept for the next `start`."""
        if self._process is None:
            return
        try:
            self._process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(STOP_TIMEOUT_S)
        finally:
            self._kill()
            self._clean_up()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def _spawn(
        self,
        command: Sequence[str | Path],
        environment: Mapping[str, str] | None = None,
        user: struct_passwd | None = None,
    ) -> None:
        with self.log.open("ab") as log:
            self._log_start = log.tell()
            self._process = subprocess.Popen(
                command,
                env={**os.environ, **(environment or {})},
                cwd="/" if user else self.directory,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                user=user.pw_uid if user else None,
                group=user.pw_gid if user else None,
                extra_groups=[] if user else None,
                start_new_session=True,  # a group of its own, so that its children can be ended with it
            )

    def _output(self) -> str:
        """The log since the latest start."""
        with self.log.open("rb") as log:
            log.seek(self._log_start)
            return log.read().decode(errors="replace")

    def _wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_TIMEOUT_S
        while not self._is_ready():
            if not self.running or time.monotonic() > deadline:
                problem = f"was not ready in {START_TIMEOUT_S} s" if self.running else "exited at start-up"
                raise ServiceError(f"{self.name} {problem}. The end of {self.log}:\n{tail(self._output())}")
            time.sleep(POLL_INTERVAL_S)

    def _kill(self) -> None:
        atexit.unregister(self.stop)
        if self._process is None:
            return
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._process = None
        # A killed child may hold the ports a moment longer than its parent lived.
        deadline = time.monotonic() + STOP_TIMEOUT_S
        while not all(map(_is_free, self.ports.values())) and time.monotonic() < deadline:
            time.sleep(POLL_INTERVAL_S)


def _is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True


def answers_ok(port: int, path: str) -> bool:
    # Not urllib, which would send this through any proxy named in the environment.
    with closing(http.client.HTTPConnection(HOST, port, timeout=5)) as connection:
        try:
            connection.request("GET", path)
            return connection.getresponse().status == http.HTTPStatus.OK
        except (OSError, http.client.HTTPException):
            return False

"""The download cache, and the tools that fill it."""

import fcntl
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

# These servers live for minutes and share a few cores, so start-up matters more than peak speed.
QUICK_JVM = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData")
# For benchmarks: the optimising compiler too, as on a server that runs for long.
FULL_JVM = QUICK_JVM[1:]
CONDA_JDK = "openjdk=21"
MAVEN_DEPENDENCY_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"


class ServiceError(Exception):
    """A server could not be installed or started. The message says why."""


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """Return the cache's folder `name`, having `fill` write it the first time.

    Safe across processes. An interrupted install is done again from nothing.
    """
    cache = Path(os.environ.get("GOODWORD_SERVICES_CACHE") or "~/.cache/goodword/services")
    folder = cache.expanduser().resolve() / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    # A marker, not a rename: virtual environments record their own path.
    complete = folder / ".complete"
    with folder.with_name(f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            print(f"Installing {name} in {folder.parent}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            fill(folder)
            complete.touch()
    return folder


def tail(output: str) -> str:
    return "\n".join(output.splitlines()[-40:])


def run_tool(*command: str | Path, directory: Path | None = None) -> None:
    """Run a command quietly. A failure carries the end of its output."""
    if not shutil.which(command[0]):
        raise ServiceError(f"{command[0]} is needed, and is not installed.")
    result = subprocess.run(
        command,
        cwd=directory,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if result.returncode:
        raise ServiceError(f"{command[0]} failed with status {result.returncode}:\n{tail(result.stdout)}")


def maven_dependency(goal: str, *arguments: str) -> None:
    run_tool("mvn", "--batch-mode", "--quiet", f"{MAVEN_DEPENDENCY_PLUGIN}:{goal}", *arguments)


def java_home(minimum_version: int) -> Path:
    """Find a JDK in JAVA_HOME, PATH or /usr/lib/jvm, in that order, or else install one."""
    homes = [Path(home)] if (home := os.environ.get("JAVA_HOME")) else []
    if java := shutil.which("java"):
        homes.append(Path(java).resolve().parents[1])
    for candidate in [*homes, *sorted(Path("/usr/lib/jvm").glob("*"))]:
        if _java_version(candidate) >= minimum_version:
            return candidate.resolve()
    if not shutil.which("micromamba"):
        raise ServiceError(f"Java {minimum_version} or later is needed: install a JDK and set JAVA_HOME.")
    return cached(CONDA_JDK.replace("=", "-"), _install_jdk) / "lib/jvm"


def _java_version(home: Path) -> int:
    release = home / "release"
    if not (release.is_file() and (home / "bin/java").is_file()):
        return 0
    match = re.search(r'^JAVA_VERSION="(\d+)', release.read_text(), re.MULTILINE)
    return int(match[1]) if match else 0


def _install_jdk(folder: Path) -> None:
    run_tool(
        "micromamba", "create", "-y", "-p", folder, "--override-channels", "-c", "conda-forge", CONDA_JDK
    )

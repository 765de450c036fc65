"""Install or run real Kafka, Elasticsearch and Triton on loopback, without Docker."""

import argparse
import signal
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from infra.services import Elasticsearch, Kafka, Server, ServiceError, Triton
from infra.services.triton import CHECKOUT, MODEL_REPOSITORY

SERVERS: dict[str, type[Server]] = {"kafka": Kafka, "elasticsearch": Elasticsearch, "triton": Triton}
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def main() -> None:
    arguments = _parse_arguments()
    names = list(dict.fromkeys(arguments.servers or SERVERS))
    for number in STOP_SIGNALS:
        signal.signal(number, _interrupt)
    try:
        if arguments.command == "install":
            for name in names:
                SERVERS[name].install()
        else:
            _run(names, arguments.directory, arguments.model_repository)
    except (ServiceError, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(0 if arguments.command == "run" else "Interrupted.")


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m infra.services", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    install = commands.add_parser("install", help="download the servers into the cache")
    run = commands.add_parser("run", help="run the servers until Ctrl-C, and print their addresses")
    run.add_argument("--directory", type=Path, default=CHECKOUT / ".services", help="for data and logs")
    run.add_argument("--model-repository", type=Path, default=MODEL_REPOSITORY, help="what Triton serves")
    for command in (install, run):
        command.add_argument("servers", nargs="*", help=f"any of {', '.join(SERVERS)} (default: all)")
    arguments = parser.parse_args()
    # Not `choices`, which rejects an empty list before Python 3.12.
    if unknown := [name for name in arguments.servers if name not in SERVERS]:
        parser.error(f"no server is named {unknown[0]}: choose from {', '.join(SERVERS)}")
    return arguments


def _run(names: list[str], directory: Path, model_repository: Path) -> None:
    servers = [
        Triton(directory, model_repository) if name == "triton" else SERVERS[name](directory)
        for name in names
    ]
    with ExitStack() as started:
        for server in servers:
            print(f"Starting {server.name}; its log is {server.log}", file=sys.stderr)
            started.enter_context(server)
        for server in servers:
            print(f"export GOODWORD_{server.name.upper()}={server.address}", flush=True)
        print("Ready. Ctrl-C stops everything.", file=sys.stderr)
        while not (exited := [server for server in servers if not server.running]):
            time.sleep(1)
        raise ServiceError(f"{exited[0].name} exited: see {exited[0].log}")


def _interrupt(*_: object) -> None:
    # A second signal would cut the shutdown short.
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


if __name__ == "__main__":
    main()

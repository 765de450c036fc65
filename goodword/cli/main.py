"""The `goodword` command. Each subcommand's module imports what is heavy only when it runs."""

import argparse
import gc
import importlib
import logging
import os
import signal
import sys
from collections.abc import Callable
from typing import NoReturn

from goodword import __version__
from goodword.domain.errors import GoodwordError

# Each one's module in this package, and its summary.
_COMMANDS = {
    "demo": ("demo", "replay a made-up week of posts, with a crisis, onto the wall"),
    "init": ("init", "write a commented goodword.toml to start from"),
    "watch": ("watch", "monitor posts, and serve the wall"),
    "analyze": ("analyze", "print the model's prediction for each post, storing nothing"),
    "export": ("export", "print what is stored"),
    "report": ("report", "write one HTML page about a brand and a period"),
    "query": ("query", "run SPARQL on the knowledge graph"),
    "link": ("link", "look brands and products up in Wikidata and Google, which sends them the names"),
    "backtest": ("backtest", "run the detectors over a history of counts"),
    "train": ("train", "fit a model to your own labelled posts"),
    "evaluate": ("evaluate", "measure a model on labelled posts"),
    "test-alert": ("send_test", "send a test alert to each destination"),
    "reprocess": ("reprocess", "apply the present watch list and model to what is stored"),
    "forget": ("forget", "erase an author"),
    "backup": ("backup", "write all that is stored to one file, even while the monitor runs"),
    "restore": ("restore", "fill a store from a backup"),
    "move": ("move", "copy one machine's store into the cluster's Elasticsearch"),
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def run_plainly(command: Callable[[], None]) -> None:
    """Run a command so that whatever the user can put right ends in one line, with no traceback."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("goodword").setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A batch is many small objects in no cycle, which the collector would search again and again.
    gc.set_threshold(100_000)
    try:
        command()
        sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (GoodwordError, OSError) as error:
        message = (
            f"{error.filename}: {error.strerror}"
            if isinstance(error, OSError) and error.filename
            else str(error)
        )
        sys.exit(f"goodword: {' '.join(message.splitlines())}")


def main() -> None:
    parser = Parser(prog="goodword", description="A monitor of word of mouth about brands.")
    parser.add_argument("--version", action="version", version=f"goodword {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, (module_name, summary) in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        # Only the one that is asked for, so that `--help` is as quick with many commands as with few.
        if name in sys.argv[1:]:
            module = importlib.import_module(f"goodword.cli.{module_name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(sys.argv[1:] or ["--help"])
    run_plainly(lambda: args.run(args))

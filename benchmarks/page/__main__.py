"""The wall's page in Chromium: its memory as posts stream in, or each view's load time on a large store."""

import argparse
from contextlib import ExitStack
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks.common import chromium_path
from benchmarks.page.loading import measure_loading
from benchmarks.page.memory import measure_memory
from benchmarks.wall.filling import fill
from benchmarks.wall.serving import served
from goodword.config import Config
from goodword.config.wall import Wall


def _browser(stack: ExitStack) -> Browser:
    return stack.enter_context(sync_playwright()).chromium.launch(executable_path=chromium_path())


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.page", description=__doc__)
    measures = parser.add_subparsers(dest="what", required=True)
    measures.add_parser("memory").add_argument("--posts", type=int, default=100_000)
    views = measures.add_parser("views")
    views.add_argument("--cache", type=Path, required=True, metavar="FOLDER", help="as for benchmarks.wall")
    views.add_argument("--mentions", type=int, default=1_000_000)
    args = parser.parse_args()
    if not chromium_path():
        parser.error("there is no chromium on PATH")
    with ExitStack() as stack:
        if args.what == "memory":
            measure_memory(_browser(stack), args.posts)
        else:
            config = Config(data=str(args.cache / f"sqlite-{args.mentions}"), wall=Wall(port=0))
            fill(config, args.mentions)
            # The wall first, since it forks.
            url = stack.enter_context(served(config))
            measure_loading(_browser(stack), url)


if __name__ == "__main__":
    main()

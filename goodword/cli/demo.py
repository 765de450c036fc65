"""`goodword demo`"""

import argparse

from goodword.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--once", action="store_true", help="replay at full speed, then exit")
    parser.add_argument(
        "--speed", type=options.positive_number, metavar="N", help="N times real time (default: 7200)"
    )
    parser.add_argument(
        "--data", metavar="DIR", help="keep the demo's store here (default: it is thrown away)"
    )
    options.add_wall_options(parser)


def run(args: argparse.Namespace) -> None:
    from pathlib import Path
    from tempfile import TemporaryDirectory

    from goodword.cli.demo_week.week import BRANDS, write_week
    from goodword.cli.session import run_monitor
    from goodword.config import checked_config
    from goodword.sources.feed import Feed
    from goodword.sources.files.reader import ReadOptions

    with TemporaryDirectory(prefix="goodword-demo-") as folder:
        posts = Path(folder, "made-up-week.jsonl")
        write_week(posts)
        # No configuration file is read, so that made-up posts can't reach a real store.
        wall = {name: value for name in ("host", "port") if (value := getattr(args, name)) is not None}
        config = checked_config({"data": args.data or folder, "brands": BRANDS, "wall": wall})
        speed = args.speed or (None if args.once else 7200)
        feed = Feed([str(posts)], ReadOptions(), config, speed, args.once)
        run_monitor(feed, config, once=args.once, serve=not args.once or args.port is not None)

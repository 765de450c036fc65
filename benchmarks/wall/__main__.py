"""The wall's API and websocket, and the exports, on a store of made-up mentions of 30 brands over 90 days."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from benchmarks.common import measure
from benchmarks.wall.calls import report_calls
from benchmarks.wall.filling import fill
from benchmarks.wall.serving import remove_arrivals
from benchmarks.wall.websocket import report_websocket
from goodword.config import Config
from goodword.config.elasticsearch import Elasticsearch as ElasticSettings
from goodword.config.wall import Wall
from infra.services import Elasticsearch


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.wall", description=__doc__)
    parser.add_argument("what", choices=("api", "websocket", "exports"))
    parser.add_argument("--cache", type=Path, required=True, metavar="FOLDER", help="keeps the filled stores")
    parser.add_argument("--store", choices=("sqlite", "elasticsearch"), default="sqlite")
    parser.add_argument("--url", help="of a running Elasticsearch; by default one is started")
    parser.add_argument("--mentions", type=int, default=1_000_000)
    parser.add_argument("--clients", type=int, default=500)
    parser.add_argument("--only", default="", metavar="TEXT", help="only the calls that have this in them")
    args = parser.parse_args()
    with ExitStack() as stack:
        url = args.url
        if args.store == "elasticsearch" and not url:
            url = stack.enter_context(Elasticsearch(args.cache / "services")).address
        config = Config(
            data=str(args.cache / f"sqlite-{args.mentions}"),
            elasticsearch=ElasticSettings(url=url, prefix=f"wall{args.mentions}"),
            wall=Wall(port=0),
        )
        # Apart, so that the walls inherit no cache.
        with ProcessPoolExecutor(1) as apart:
            apart.submit(fill, config, args.mentions).result()
        stack.callback(remove_arrivals, config)
        if args.what == "api":
            report_calls(config, args.only)
        elif args.what == "exports":
            store = [f"--elasticsearch={url}"] if url else [f"--data={Path(config.data).resolve()}"]
            for what in ("brands", "mentions", "advocates", "labels", "aspects"):
                prefix = {"GOODWORD_ELASTICSEARCH_PREFIX": config.elasticsearch.prefix}
                cost = measure(["export", what, *store], args.cache, prefix)
                print(f"export {what}: {cost.seconds:.1f} s, {cost.peak_mb:.0f} MB", flush=True)
        else:
            report_websocket(config, args.clients)


if __name__ == "__main__":
    main()

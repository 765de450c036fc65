"""`goodword query`"""

import argparse
import sys

from goodword.cli import options, selecting


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", metavar="SPARQL", help="the query, or - to read it from standard input")
    parser.add_argument("--format", choices=("jsonl", "csv"), default="jsonl", help="default: jsonl")
    selecting.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from goodword.cli.output import write_rows
    from goodword.exports.graph.sparql import query_rows
    from goodword.exports.graph.triples import graph_triples
    from goodword.store import open_store

    config, query = options.config_from(args), sys.stdin.read() if args.query == "-" else args.query
    with open_store(config, create=False) as store:
        triples = graph_triples(config, selecting.selection_from(args, store))
        write_rows(query_rows(triples, query), args.format)

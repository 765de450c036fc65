"""`goodword export`"""

import argparse
import sys
from typing import Any

from goodword.cli import options, selecting
from goodword.domain.errors import GoodwordError

_KINDS = (
    *("mentions", "brands", "advocates", "detractors", "stances", "labels"),
    *("aspects", "matches", "graph", "corrections", "alerts", "dead-letters"),
)
_GRAPH_FORMATS = ("turtle", "jsonld", "graphml")
_FORMAT_ALIASES = {"ttl": "turtle", "json-ld": "jsonld"}
_CRITERIA = (
    "author",
    "label",
    "stance",
    "says",
    "polarity",
    "aspect",
    "category",
    "term",
    "words",
    "source",
    "emotion",
    "entity",
)
# The exports that each option means something for.
_APPLIES_TO = {
    **dict.fromkeys(_CRITERIA, _KINDS[:-2]),
    **dict.fromkeys(("since", "until", "days"), _KINDS[:-1]),
    "standing": ("advocates",),
    "catalogue": ("matches",),
    "encoding": ("matches",),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("what", choices=_KINDS, metavar="WHAT", help=", ".join(_KINDS))
    add(
        "--format",
        type=lambda name: _FORMAT_ALIASES.get(name, name),
        choices=("jsonl", "csv", *_GRAPH_FORMATS),
        default="jsonl",
        help="default: jsonl. The last three are for the graph",
    )
    selecting.add_arguments(parser)
    add("--author", help="only this author")
    add(
        "--label",
        choices=("negative", "neutral", "positive", "unscored"),
        help="mentions with this sentiment",
    )
    add("--stance", choices=("entailment", "neutral", "contradiction"), help="replies with this stance")
    add("--says", metavar="LABEL", help="the mentions behind a cognitive label")
    add("--polarity", choices=("negative", "positive"), help="of the label in --says, where two share a name")
    add("--category", help="the mentions that judge this category of aspect")
    add("--term", help="the mentions that judge this thing")
    add("--aspect", help="the mentions that judge the category or the term of this name")
    add("--words", help="mentions whose text has all of these")
    add("--source", help="mentions from this network, or from `other`")
    add("--emotion", help="mentions with this emotion")
    add("--entity", help="mentions that name this entity")
    add(
        "--standing", choices=("advocate", "turning", "detractor", "neutral"), help="authors of this standing"
    )
    add("--catalogue", metavar="FILE", help="for matches: a CSV of your products")
    options.add_encoding_option(parser)


def _check(args: argparse.Namespace) -> None:
    for option, kinds in _APPLIES_TO.items():
        if getattr(args, option) is not None and args.what not in kinds:
            raise GoodwordError(f"--{option} is for {', '.join(kinds)}, and not for {args.what}")
    if args.format in _GRAPH_FORMATS and args.what != "graph":
        raise GoodwordError(f"--format {args.format} is only for the graph")


def run(args: argparse.Namespace) -> None:
    from goodword.analytics.catalogue_file import read_catalogue
    from goodword.analytics.criteria import narrowed
    from goodword.analytics.opinions import match_rows
    from goodword.analytics.people import advocate_rows
    from goodword.cli.output import write_rows
    from goodword.exports.rows import EXPORTS
    from goodword.store import open_store

    _check(args)
    config = options.config_from(args)
    with open_store(config, create=False) as store:
        criteria: Any = {name: getattr(args, name) for name in _CRITERIA}
        selection = narrowed(selecting.selection_from(args, store), criteria)
        if args.what == "graph":
            from goodword.exports.graph.formats import triple_rows, write_graph
            from goodword.exports.graph.triples import graph_triples

            triples = graph_triples(config, selection)
            if args.format in _GRAPH_FORMATS:
                write_graph(triples, args.format, sys.stdout.buffer)
            else:
                write_rows(triple_rows(triples), args.format)
        elif args.what == "matches":
            catalogue = read_catalogue(config.catalogue, args.encoding)
            write_rows(match_rows(selection, catalogue), args.format)
        elif args.standing:
            write_rows(advocate_rows(selection, args.standing), args.format)
        else:
            write_rows(EXPORTS[args.what](selection), args.format)

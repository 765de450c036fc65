"""Goodword's Kafka topics: create them, feed them, and look after them."""

import argparse
import logging
from collections.abc import Callable
from contextlib import closing

from goodword.analytics.mentions import dead_letter_row
from goodword.cli import options
from goodword.cli.main import Parser, run_plainly
from goodword.cli.output import progress_bar, write_json_lines
from goodword.domain.commands import Command, Forget, Handle
from goodword.domain.errors import GoodwordError, missing_extra
from goodword.domain.identities import account
from goodword.pipeline.forget import people_meant
from goodword.sources.feed import Feed
from goodword.store import open_store
from streams.cursors import open_cursors

log = logging.getLogger("goodword.streams")


def _create_topics(args: argparse.Namespace) -> None:
    from streams.admin import Admin

    with closing(Admin(options.config_from(args).kafka)) as admin:
        created = admin.create_topics()
    log.info("Created %s", ", ".join(created) or "nothing: the topics exist")


def _feed(args: argparse.Namespace) -> None:
    from streams.feeder import Feeder
    from streams.publisher import Publisher

    config = options.config_from(args)
    feed = Feed(args.sources, options.read_options_from(args), config, args.speed, args.once)
    networks = tuple(source.name for source in feed.networks)
    with open_cursors(config, networks) as cursors, Publisher(config.kafka) as publisher:
        feeder = Feeder(publisher, () if args.once else networks)
        try:
            with progress_bar() as progress, feeder:
                for batch in feed.batches(cursors.at_start):
                    feeder.send(batch)
                    cursors.save(batch.cursors)
                    progress.total = feed.replay.rows if feed.replay else None
                    progress.update(batch.inputs)
        finally:
            read = feeder.sent + feeder.skipped + feeder.rejected
            skipped = f"{feeder.skipped:,} skipped, " if feeder.skipped else ""
            log.info("%s", f"{read:,} read: {feeder.sent:,} sent, {skipped}{feeder.rejected:,} rejected")


def _list_dead_letters(args: argparse.Namespace) -> None:
    from streams.dead_letters import dead_letters

    write_json_lines(
        {**dead_letter_row(rejected.letter), "replayable": rejected.original is not None}
        for rejected in dead_letters(options.config_from(args).kafka)
    )


def _replay_dead_letters(args: argparse.Namespace) -> None:
    from streams.dead_letters import replay_dead_letters

    sent, not_kept = replay_dead_letters(options.config_from(args).kafka)
    log.info("%d sent again; %d can't be: rows of files, or too large", sent, not_kept)


def _send_command(args: argparse.Namespace, command: Command) -> None:
    from streams.publisher import Publisher

    with Publisher(options.config_from(args).kafka) as publisher:
        publisher.send_command(command)
    log.info("Sent. A worker will apply it")


def _forget(args: argparse.Namespace) -> None:
    # A worker can tell nobody that the name is unknown, or that several people have it.
    if not account(args.author):
        raise GoodwordError("name the author to forget")
    if (config := options.config_from(args)).elasticsearch.url:
        with open_store(config, create=False) as store:
            people_meant(store, args.author)
    elif not args.author.startswith("*:"):
        raise GoodwordError("set GOODWORD_ELASTICSEARCH to look the name up, or forget `*:NAME`")
    _send_command(args, Forget(args.author))


def _acknowledge(args: argparse.Namespace) -> None:
    _send_command(args, Handle(args.alert_id, acknowledged=not args.undo))


def _mute(args: argparse.Namespace) -> None:
    _send_command(args, Handle(args.alert_id, muted=not args.undo))


_COMMANDS: dict[str, tuple[Callable[[argparse.Namespace], None], str]] = {
    "create-topics": (_create_topics, "create the topics that are missing"),
    "feed": (_feed, "send posts to the workers"),
    "dead-letters": (_list_dead_letters, "print what could not be read, and why"),
    "replay-dead-letters": (_replay_dead_letters, "send rejected messages back to their topics"),
    "forget": (_forget, "erase an author"),
    "acknowledge": (_acknowledge, "acknowledge an alert"),
    "mute": (_mute, "mute an alert"),
}


def _add_feed_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help=options.SOURCES)
    parser.add_argument("--once", action="store_true", help="the end of standard input is no fault")
    parser.add_argument(
        "--speed", type=options.positive_number, metavar="N", help="replay files at N times real time"
    )
    options.add_post_file_options(parser)


def main() -> None:
    parser = Parser(prog="python -m streams", description=__doc__)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    commands = {}
    for name, (run, summary) in _COMMANDS.items():
        commands[name] = subparsers.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        commands[name].set_defaults(run=run)
        options.add_config_options(commands[name], brand_help=argparse.SUPPRESS)
    _add_feed_arguments(commands["feed"])
    for command in (commands["acknowledge"], commands["mute"]):
        command.add_argument("alert_id", metavar="ID", help="as `goodword export alerts` shows it")
        command.add_argument("--undo", action="store_true", help="take it back")
    commands["forget"].add_argument("author", metavar="AUTHOR", help=options.AUTHOR)
    args = parser.parse_args()
    run_plainly(lambda: missing_extra("cluster")(args.run)(args))


if __name__ == "__main__":
    main()

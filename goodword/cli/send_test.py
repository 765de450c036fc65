"""`goodword test-alert`: checks that every destination can be reached."""

import argparse

from goodword.cli.options import add_config_options, config_from
from goodword.domain.errors import GoodwordError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_options(parser, brand_help="a brand that a route names and the settings don't (repeatable)")


def run(args: argparse.Namespace) -> None:
    """Makes one attempt for each destination. It opens no store, so it can run beside the monitor."""
    import uuid

    from goodword.domain.clock import now_ms
    from goodword.notify.notification import TestData, new_notification, wall_url
    from goodword.notify.routing import destinations
    from goodword.notify.sender import RefusedError, TryLaterError, send

    config = config_from(args)
    everyone = destinations(config)
    if not everyone:
        raise GoodwordError(
            "there is nowhere to send alerts: set GOODWORD_SLACK_WEBHOOK, or GOODWORD_WEBHOOK_URL and "
            "GOODWORD_WEBHOOK_SECRET, or add [[delivery.routes]] to the settings"
        )
    failures = 0
    for destination in everyone:
        data = TestData(destination=destination.name, url=wall_url(config.wall))
        try:
            send(
                destination,
                new_notification(str(uuid.uuid4()), "test", now_ms(), data),
                config.delivery.zone(),
            )
        except (RefusedError, TryLaterError) as error:
            failures += 1
            print(f"{destination.name}: failed: {error}", flush=True)
        else:
            print(f"{destination.name}: sent", flush=True)
    if failures:
        raise GoodwordError(f"the test failed for {failures} of {len(everyone)} destinations")

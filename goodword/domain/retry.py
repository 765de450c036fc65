"""How long to wait before trying again."""

import logging
import random
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import TypeVar

from goodword.domain.errors import UnavailableError

log = logging.getLogger(__name__)
T = TypeVar("T")

LONGEST_RETRY_AFTER_S = 3600


def backoff(first_s: float = 0.25, longest_s: float = 30) -> Iterator[float]:
    """Endless delays that double up to `longest_s`. It never sleeps: the caller chooses how to wait.

    Each delay is cut by up to half at random, so that clients that failed together don't retry together.
    """
    delay_s = min(first_s, longest_s)
    while True:
        yield random.uniform(delay_s / 2, delay_s)
        delay_s = min(2 * delay_s, longest_s)


def retry_after_s(header: str, now_s: float) -> float:
    """The header is a number of seconds or a date. Anything else asks for no wait."""
    wait_s = 0.0
    with suppress(ValueError, OverflowError):
        wait_s = mktime_tz(date) - now_s if (date := parsedate_tz(header)) else float(header)
    return min(wait_s, LONGEST_RETRY_AFTER_S) if wait_s > 0 else 0


def retry_forever(call: Callable[[], T], pause: Callable[[float], object] = time.sleep) -> T:
    """Outlast an outage. Whatever feeds the caller waits meanwhile, so nothing is lost."""
    delays = backoff(longest_s=5)
    while True:
        try:
            return call()
        except UnavailableError as error:
            log.warning("%s; trying again", error)
            pause(next(delays))

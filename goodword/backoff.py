"""How long to wait before trying again."""

import random
from collections.abc import Iterator


def backoff(first_s: float = 0.25, longest_s: float = 30) -> Iterator[float]:
    """Endless delays that double up to `longest_s`. It never sleeps: the caller chooses how to wait.

    Each delay is cut by up to half at random, so that clients that failed together don't retry together.
    """
    delay_s = min(first_s, longest_s)
    while True:
        yield random.uniform(delay_s / 2, delay_s)
        delay_s = min(2 * delay_s, longest_s)

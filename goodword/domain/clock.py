"""The time of day. The logic is given it as an argument, so that a replay equals the live run."""

import time


def now_ms() -> int:
    return time.time_ns() // 1_000_000

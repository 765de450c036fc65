"""Simulates seeded brands with crises at known times. The detectors' defaults are tuned on these."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from goodword.detection.counts import Counts
from goodword.domain.times import MINUTE_MS

Floats = NDArray[np.float64]

DAY_MINUTES = 1440
START_MS = 1_767_571_200_000  # a Monday, at midnight UTC
CRISIS_NEGATIVE_SHARE = 0.85
# Ten times next to nothing is still nothing, so a quiet brand's crises are sized from this rate.
MIN_NEGATIVES_A_MINUTE = 0.1


@dataclass(frozen=True)
class Series:
    """One brand's counts, a minute apart, and the minutes at which its crises begin."""

    name: str
    start_ms: int
    total: list[int]
    negative: list[int]
    onsets: list[int]

    def intervals(self) -> Iterator[Counts]:
        for minute, (total, negative) in enumerate(zip(self.total, self.negative, strict=True)):
            yield Counts(self.start_ms + minute * MINUTE_MS, MINUTE_MS, total, total, negative)


def simulate(
    seed: int,
    posts_an_hour: float,
    share: float,
    *,
    days: int = 28,
    crises: bool = True,
    overdispersed: bool = False,
    drift: tuple[int, float] | None = None,
) -> Series:
    """Make a brand with seasonality, bursts of volume, and a negative share that drifts.

    An `overdispersed` brand's negative share is also seasonal, and jumps every five minutes.
    `drift` is a day and a share: from that day the negative share moves there in two days, and stays.
    """
    random = np.random.default_rng(seed)
    minute = np.arange(days * DAY_MINUTES)
    day = minute / DAY_MINUTES
    seasonality = np.exp(random.uniform(0.3, 0.9) * np.sin(2 * np.pi * (day + random.random())))
    seasonality *= np.where(day % 7 >= 5, random.uniform(0.5, 1.0), 1.0)
    usual = posts_an_hour / 60 * seasonality / seasonality.mean()
    overdispersion = _ar1(random, len(minute), 0.25, 300) + _jumps(random, len(minute), 0.25)
    total = random.poisson(usual * np.exp(overdispersion) * (1 + _bursts(random, days)))

    shares = np.interp(day, [drift[0], drift[0] + 2], [share, drift[1]]) if drift else share
    log_odds = np.log(shares / (1 - shares)) + _ar1(random, len(minute), 0.25, 240)
    if overdispersed:
        log_odds += 0.3 * np.sin(2 * np.pi * (day + random.random())) + _jumps(random, len(minute), 0.3)
    negative = random.binomial(total, 1 / (1 + np.exp(-log_odds)))

    onsets = []
    onset = 3 * DAY_MINUTES + int(random.integers(DAY_MINUTES))
    while crises and onset < len(minute) - 360:
        peak = random.uniform(2, 10) * max(usual[onset] * share, MIN_NEGATIVES_A_MINUTE)
        shape = _pulse(len(minute) - onset, random.uniform(5, 40), random.uniform(30, 90))
        extra = random.poisson(peak * shape)
        total[onset:] += extra
        negative[onset:] += random.binomial(extra, CRISIS_NEGATIVE_SHARE)
        onsets.append(onset)
        onset += int(random.integers(DAY_MINUTES, 3 * DAY_MINUTES))
    return Series(f"{posts_an_hour:g}/h at {share:.0%}", START_MS, total.tolist(), negative.tolist(), onsets)


def _ar1(random: np.random.Generator, length: int, deviation: float, memory_minutes: float) -> Floats:
    kept = float(np.exp(-1 / memory_minutes))
    shocks = random.normal(0, deviation * np.sqrt(1 - kept**2), length).tolist()
    return np.array(list(itertools.accumulate(shocks, lambda value, shock: kept * value + shock)))


def _jumps(random: np.random.Generator, length: int, deviation: float) -> Floats:
    return np.repeat(random.normal(0, deviation, length // 5), 5)


def _pulse(length: int, rise_minutes: float, decay_minutes: float) -> Floats:
    age = np.arange(1, length + 1)
    decay = np.exp(-np.maximum(age - rise_minutes, 0) / decay_minutes)
    return np.where(age < rise_minutes, age / rise_minutes, decay)


def _bursts(random: np.random.Generator, days: int) -> Floats:
    """Draw extra volume, as a multiple of the usual: about one short burst a day and one launch a week."""
    length = days * DAY_MINUTES
    bursts = np.zeros(length)
    for count, rise_minutes, decay_minutes in ((days, 3, 6), (days // 7, 20, 120)):
        for start in random.integers(length, size=count):
            bursts[start:] += random.lognormal(1.3, 0.8) * _pulse(length - start, rise_minutes, decay_minutes)
    return bursts

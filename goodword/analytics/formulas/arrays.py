"""The array arithmetic that the formulas share. Pure."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# Columns of one brand's mentions, oldest first, by their names in the store. A missing number is NaN.
Table = dict[str, Array]


def run_starts(ordered: Array) -> Array:
    """The places at which a new value begins."""
    return np.flatnonzero(np.concatenate(([True], ordered[1:] != ordered[:-1]))[: len(ordered)])


def distinct_pairs(left: Array, right: Array) -> tuple[Array, Array, Array]:
    """The distinct pairs of small whole numbers, in order, with the count of each."""
    packed = np.sort(left.astype(np.int64) << 32 | right)
    starts = run_starts(packed)
    return packed[starts] >> 32, packed[starts] & 0xFFFF_FFFF, np.diff(starts, append=len(packed))

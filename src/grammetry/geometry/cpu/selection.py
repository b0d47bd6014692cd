"""The smallest entries of a row, in order: by counting under a threshold, which vectorises."""

import numpy as np
from numpy.typing import NDArray

from grammetry.geometry.cpu.compiled import compiled

Bits = NDArray[np.int32]
"""Float32 values viewed as integers, which sort alike where at most one of them is negative."""

ROOM = 128
"""The most candidates that are sorted; a little above the length of a list."""

_INFINITY = 0x7F800000
_EIGHTH = 1 << 20


@compiled
def select(row: Bits, values: Bits, order: Bits, guess: int, scratch: Bits) -> int:
    """Fill `values` and `order` from `row`, ties in any order. Gives a guess for the next row.

    `scratch` is (2, ROOM + 1).
    """
    wanted = len(values)
    limit = _threshold(row, wanted, guess)
    picked, keys = scratch[0], scratch[1]
    count = 0
    for j in range(len(row)):
        picked[np.uint64(count)] = j
        count += row[j] < limit
    j = 0
    while count < wanted:  # more ties than there is room for
        picked[count] = j
        count += row[j] == limit
        j += 1

    for slot in range(ROOM):
        keys[slot] = row[picked[slot]] if slot < count else _INFINITY
    for place in range(wanted):
        order[place] = -1
    for slot in range(count):
        place = _count_below(keys[:ROOM], keys[slot])
        while place < wanted and order[place] >= 0:
            place += 1
        if place < wanted:
            values[place], order[place] = keys[slot], picked[slot]
    return limit


@compiled
def _threshold(row: Bits, wanted: int, guess: int) -> int:
    """A value with from `wanted` to ROOM entries below it, or else the `wanted`-th entry itself."""
    low, high, step = 0, _INFINITY, _EIGHTH
    while high - low > 1:
        if not low < guess < high:
            guess = (low + high) // 2
        count = _count_below(row, np.int32(guess))
        if count < wanted:
            low, guess = guess, guess + step
        elif count > ROOM:
            high, guess = guess, guess - step
        else:
            return guess
        step = min(2 * step, _INFINITY)
    return low


@compiled
def _count_below(row: Bits, limit: int) -> int:
    count = np.int32(0)
    for j in range(len(row)):
        count = np.int32(count + (row[j] < limit))
    return np.int64(count)

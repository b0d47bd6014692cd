"""The smallest entries of a row, in order: by counting under a threshold, which vectorises."""

from typing import NamedTuple

import numpy as np
from numba import float32, int32, int64, uint32, uint64

from grammetry.geometry.cpu.compiled import compiled, inlined
from grammetry.geometry.cpu.vectors import LANES, lowest_bit, mask_between
from grammetry.geometry.result import Floats, Ints

ROOM = 128
"""The most candidates that are sorted; a little above the length of a list."""

# The threshold is sought among the bit patterns of float32, which are near enough their logarithms.
_INFINITY = 0x7F800000
_STRIDE = 28
"""In real states, doubling the count takes about this many 256ths of doubling the threshold."""


class Scratch(NamedTuple):
    """Each candidate's column, its value, and the number of candidates below it."""

    column: Ints
    value: Floats
    place: Ints


def new_scratch() -> Scratch:
    return Scratch(np.empty(ROOM, np.int32), np.empty(ROOM, np.float32), np.empty(ROOM, np.int32))


@compiled
def select(row: Floats, values: Floats, order: Ints, guess: int, scratch: Scratch) -> int:
    """Fill `values` and `order` from `row`, ties in any order. Gives a guess for the next row."""
    wanted = len(values)
    bits = _threshold(row, wanted, guess)
    count = _gather(row, bits, wanted, scratch)
    _place(count, scratch)
    for place in range(wanted):
        order[place] = -1
    for slot in range(count):
        place = uint32(scratch.place[slot])
        while place < wanted and order[place] >= 0:
            place = uint32(place + 1)
        if place < wanted:
            values[place], order[place] = scratch.value[slot], scratch.column[slot]
    return bits


@inlined
def _gather(row: Floats, bits: int, wanted: int, scratch: Scratch) -> int:
    """Take the entries up to a threshold; if they are too few, the next value has enough ties."""
    count = 0
    limit = _as_float(bits) if bits >= 0 else float32(-1)
    for start in range(0, len(row), LANES):
        mask = mask_between(row, start, -np.inf, limit)
        while mask:
            slot, column = uint64(count), uint64(start + lowest_bit(mask))
            scratch.column[slot], scratch.value[slot] = column, row[column]
            count += 1
            mask &= mask - 1
    j = 0
    while count < wanted:
        scratch.column[count], scratch.value[count] = j, row[j]
        count += row[j] == _as_float(bits + 1)
        j += 1
    return count


@inlined
def _place(count: int, scratch: Scratch) -> None:
    """Sort without a branch: compare every candidate with every other, four at a time."""
    value, place = scratch.value, scratch.place
    for slot in range(count, ROOM):
        value[slot] = np.inf
    for slot in range(ROOM):
        place[slot] = 0
    for rival in range(0, count, 4):
        a, b, c, d = value[rival], value[rival + 1], value[rival + 2], value[rival + 3]
        for slot in range(ROOM):
            own = value[slot]
            place[slot] += (a < own) + (b < own) + (c < own) + (d < own)


@inlined
def _threshold(row: Floats, wanted: int, guess: int) -> int:
    """A value with `wanted` to ROOM entries up to it, or else the largest with too few."""
    low, high, stride = -1, _INFINITY, _STRIDE
    while high - low > 1:
        if not low < guess < high:
            guess = (low + high) // 2
        count = _count_up_to(row, _as_float(guess))
        if wanted <= count <= ROOM:
            return guess
        low, high = (guess, high) if count < wanted else (low, guess)
        guess += (_as_bits((wanted + ROOM) / 2) - _as_bits(count + 1.0)) * stride >> 8
        stride = min(stride + stride // 4, 1 << 24)
    return low


@inlined
def _count_up_to(row: Floats, limit: float) -> int:
    count = int32(0)
    for j in range(len(row)):
        count = int32(count + (row[j] <= limit))
    return int64(count)


@inlined
def _as_bits(value: float) -> int:
    return int64(np.float32(value).view(np.int32))


@inlined
def _as_float(bits: int) -> float:
    return float32(np.int32(bits).view(np.float32))

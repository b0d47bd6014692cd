"""Nearest words and their ranks, among words of another form.

With every word a form of its own, only the word itself is barred: that gives the ordinary ranks.
"""

import numpy as np
from numba import float32, int32, int64

from grammetry.geometry.cpu.cloud import Cloud, exact_distance, margin
from grammetry.geometry.cpu.compiled import compiled, entry, inlined
from grammetry.geometry.cpu.vectors import LANES, lowest_bit, mask_between
from grammetry.geometry.result import Floats, Ints


def nearest(cloud: Cloud, form: Ints) -> Ints:
    """Each word's nearest word of another form, the lowest index on a tie; -1 if there is none."""
    found = np.empty(len(form), np.int32)
    _nearest(cloud, form, np.full(len(cloud.norm), -1), found)
    return found


def ranks(cloud: Cloud, form: Ints, targets: Ints) -> Ints:
    """1 + the words of another form strictly closer to word i than targets[row, i] is."""
    found = np.empty_like(targets)
    rivals = np.bincount(cloud.point_of, minlength=len(cloud.matrix)).astype(np.int32)
    _ranks(cloud, form, np.argsort(form, kind="stable"), rivals, targets, found)
    return found


@entry
def _nearest(cloud: Cloud, form: Ints, second_word: Ints, found: Ints) -> None:
    for word in range(len(form) - 1, -1, -1):  # a point's first word of another form than its own
        point = cloud.point_of[word]
        if form[word] != form[cloud.first_word[point]]:
            second_word[point] = word

    places = cloud.rough.shape[1]
    for word in range(len(form)):
        point, best, reach = cloud.point_of[word], -1, np.inf
        for place in range(places):
            best = _word_at(cloud, int64(cloud.rough_order[point, place]), form, word, second_word)
            if best >= 0:
                rough = cloud.rough[point, place]
                reach = rough + 2 * margin(cloud, point, rough)
                break
        alone = best >= 0 and (
            place == 0 or (place + 1 < places and cloud.rough[point, place + 1] > reach)
        )
        found[word] = best if alone else _search(cloud, form, word, second_word, reach)


@compiled
def _search(cloud: Cloud, form: Ints, word: int, second_word: Ints, reach: float) -> int:
    """The nearest allowed word by exact distances, given that its rough one is within `reach`."""
    point, best, least = cloud.point_of[word], -1, np.inf
    for other in range(len(cloud.norm)):
        if cloud.matrix[point, other] > reach:
            continue
        rival = _word_at(cloud, other, form, word, second_word)
        if rival >= 0:
            distance = exact_distance(cloud, point, other)
            if distance < least or (distance == least and rival < best):
                best, least = rival, distance
                reach = distance + margin(cloud, point, distance)
    return best


@inlined
def _word_at(cloud: Cloud, point: int, form: Ints, word: int, second_word: Ints) -> int:
    """The first word on a point whose form is not that of `word`, or -1."""
    first = cloud.first_word[point]
    return first if form[first] != form[word] else second_word[point]


@entry
def _ranks(
    cloud: Cloud, form: Ints, by_form: Ints, rivals: Ints, targets: Ints, found: Ints
) -> None:
    """Take one form at a time out of `rivals`, the count of words on each point."""
    start = 0
    while start < len(form):
        stop = start
        while stop < len(form) and form[by_form[stop]] == form[by_form[start]]:
            rivals[cloud.point_of[by_form[stop]]] -= 1
            stop += 1
        for word in by_form[start:stop]:
            for row in range(len(targets)):
                target = targets[row, word]
                if target < 0:
                    found[row, word] = -1
                elif row and target == targets[row - 1, word]:
                    found[row, word] = found[row - 1, word]
                else:
                    point, other = cloud.point_of[word], cloud.point_of[target]
                    found[row, word] = 1 + _closer(cloud, rivals, point, other)
        for word in by_form[start:stop]:
            rivals[cloud.point_of[word]] += 1
        start = stop


@inlined
def _closer(cloud: Cloud, rivals: Ints, point: int, target: int) -> int:
    """The number of rivals strictly closer to `point` than `target` is."""
    if point == target:
        return 0
    row = cloud.matrix[point]
    reach = 2 * margin(cloud, point, row[target])
    low, high = float32(row[target] - reach), float32(row[target] + reach)
    closer, doubtful = _tally(row, rivals, low, high)
    if doubtful > rivals[target]:
        limit = exact_distance(cloud, point, target)
        for start in range(0, len(row), LANES):
            band = mask_between(row, start, low, high)
            while band:
                other = start + lowest_bit(band)
                if other != target and exact_distance(cloud, point, other) < limit:
                    closer += rivals[other]
                band &= band - 1
    return closer


@compiled
def _tally(row: Floats, rivals: Ints, low: float, high: float) -> tuple[int, int]:
    """The rivals below `low`, and those from `low` to `high`."""
    below = upto = int32(0)
    for other in range(len(row)):
        below = int32(below + rivals[other] * (row[other] < low))
        upto = int32(upto + rivals[other] * (row[other] <= high))
    return int64(below), upto - below

"""ABIDE's counts, beside local ID, from a cloud's lists. `plain` gives the formulas."""

from typing import Any

import numpy as np
from numba import float64, int64, uint64

from grammetry.geometry.cpu.cloud import Cloud, kth_distance, kth_neighbour, margin
from grammetry.geometry.cpu.compiled import entry, inlined
from grammetry.geometry.plain import (
    LOCAL_NEIGHBOURS,
    MIN_POINTS,
    ROUNDS,
    TAU_BASE,
    TAU_CAP,
    density_threshold,
)
from grammetry.geometry.result import Floats, Ints


def dimensions(cloud: Cloud, alpha: float) -> dict[str, Any]:
    """tau, and each word's kA, kB and local ID."""
    n = len(cloud.norm)
    tau, local_id = np.nan, np.full(n, np.nan)
    counts: Ints = np.full((2, n), -1, np.int32)
    if n >= MIN_POINTS:
        fill_local_id(cloud, LOCAL_NEIGHBOURS, local_id)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            tau, counts = _abide(cloud, _two_nn(cloud), alpha) or (tau, counts)
    k_a, k_b = counts[:, cloud.point_of]
    return {"tau": tau, "k_a": k_a, "k_b": k_b, "local_id": local_id[cloud.point_of]}


def _two_nn(cloud: Cloud) -> float:
    ratio = np.empty(len(cloud.norm))
    _first_ratios(cloud, ratio)
    x = np.sort(np.log(ratio) / 2)[: int(0.9 * len(ratio))]
    y = -np.log(1 - np.arange(1, len(x) + 1) / len(ratio))
    return np.sum(x * y) / np.sum(x * x)


def _abide(cloud: Cloud, d: float, alpha: float) -> tuple[float, Ints] | None:
    """The test T > threshold is solved for the ratio of squared radii, so no pair needs a log."""
    n, places = cloud.rough.shape
    log_ratio = 4 * np.arccosh(np.exp(density_threshold(alpha) / (4 * np.arange(places))))
    counts = np.empty((2, n), np.int32)
    for _ in range(ROUNDS):
        if not 0 < d < np.inf:
            return None
        tau = float(min(TAU_CAP, TAU_BASE ** (1 / d)))
        _count(cloud, np.exp(-log_ratio / d), tau * tau, counts)
        d = np.log(counts[0].mean() / counts[1].mean()) / np.log(tau)
    return (tau, counts) if 0 < d < np.inf else None


@entry
def _first_ratios(cloud: Cloud, ratio: Floats) -> None:
    for point in range(len(ratio)):
        ratio[point] = kth_distance(cloud, point, int64(2)) / kth_distance(cloud, point, int64(1))


@entry
def _count(cloud: Cloud, ratio: Floats, shrink: float, counts: Ints) -> None:
    """One round's kA and kB. Densities differ if one radius is under ratio[k] of the other."""
    largest = cloud.rough.shape[1] - 1
    for i in range(len(cloud.norm)):
        k_star = largest - 1
        for k in range(3, largest - 1):
            j = int64(kth_neighbour(cloud, i, k + 1))
            if _under(cloud, i, k, ratio[k], j, k) or _under(cloud, j, k, ratio[k], i, k):
                k_star = k
                break
        inside = int64(0)
        while _under(cloud, i, inside + 1, shrink, i, k_star):
            inside += 1
        counts[0, i], counts[1, i] = inside, k_star - 1


@inlined
def _under(cloud: Cloud, i: int, k: int, factor: float, j: int, m: int) -> bool:
    """Whether r(i, k)^2 < factor r(j, m)^2."""
    left, right = cloud.rough[uint64(i), uint64(k)], cloud.rough[uint64(j), uint64(m)]
    gap = factor * right - left
    if abs(gap) > margin(cloud, i, left) + factor * margin(cloud, j, right):
        return gap > 0
    return kth_distance(cloud, i, k) < factor * kth_distance(cloud, j, m)


CANCELLATION = 32
"""A rough distance D will do if 3n + D, the size that its rounding follows, is under this many D.

That leaves local ID within 1e-4 of float64's on real states.
"""


@entry
def fill_local_id(cloud: Cloud, k: int, local_id: Floats) -> None:
    """(k - 1) / sum_j ln(r_k / r_j). A small sum magnifies errors, and so gets less tolerance."""
    for point in range(len(local_id)):
        total = 1.0
        for _ in range(2):
            total = _sum_of_logs(cloud, point, k, CANCELLATION * cloud.rounding * total)
            if total >= 1:
                break
        local_id[point] = (k - 1) / total if total > 0 else np.nan


@inlined
def _sum_of_logs(cloud: Cloud, point: int, k: int, tolerance: float) -> float:
    """The ratios are multiplied for as long as is safe, which saves nearly every logarithm."""
    total, product, outer = 0.0, 1.0, 0.0
    for j in range(k, 0, -1):
        distance = float64(cloud.rough[point, j])
        if margin(cloud, point, cloud.rough[point, j]) >= tolerance * distance:
            distance = kth_distance(cloud, point, j)
        if j == k:
            outer = distance
        product *= outer / distance
        if product > 1e50:
            total, product = total + np.log(product), 1.0
    return (total + np.log(product)) / 2

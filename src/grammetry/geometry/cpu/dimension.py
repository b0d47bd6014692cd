"""ABIDE's counts and local ID from a cloud's lists. `plain` gives the formulas."""

from typing import Any

import numpy as np

from grammetry.geometry.constants import (
    LOCAL_NEIGHBOURS,
    MIN_POINTS,
    ROUNDS,
    TAU_BASE,
    TAU_CAP,
    density_threshold,
)
from grammetry.geometry.cpu.cloud import Cloud, margin
from grammetry.geometry.cpu.compiled import compiled
from grammetry.geometry.cpu.neighbours import kth_distance, kth_neighbour
from grammetry.geometry.result import Floats, Ints


def dimensions(cloud: Cloud, alpha: float) -> dict[str, Any]:
    """tau, and each word's kA, kB and local ID."""
    n = len(cloud.norm)
    tau, counts, local_id = np.nan, np.full((2, n), -1, np.int32), np.full(n, np.nan)
    if n >= MIN_POINTS:
        _settle_nearest(cloud, LOCAL_NEIGHBOURS)
        r = np.sqrt(cloud.exact[:, 1 : LOCAL_NEIGHBOURS + 1])
        total = np.log(r[:, -1:] / r).sum(axis=1)
        np.divide(LOCAL_NEIGHBOURS - 1, total, out=local_id, where=total > 0)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            tau, counts = _abide(cloud, _two_nn(r), alpha) or (tau, counts)
    k_a, k_b = counts[:, cloud.point_of]
    return {"tau": tau, "k_a": k_a, "k_b": k_b, "local_id": local_id[cloud.point_of]}


def _two_nn(r: Floats) -> float:
    x = np.sort(np.log(r[:, 1] / r[:, 0]))[: int(0.9 * len(r))]
    y = -np.log(1 - np.arange(1, len(x) + 1) / len(r))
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


@compiled
def _settle_nearest(cloud: Cloud, count: int) -> None:
    for point in range(len(cloud.norm)):
        for k in range(1, count + 1):
            kth_distance(cloud, point, k)


@compiled
def _count(cloud: Cloud, ratio: Floats, shrink: float, counts: Ints) -> None:
    """One round's kA and kB. Two densities differ if either radius is under ratio[k] of the other."""
    largest = cloud.rough.shape[1] - 1
    for i in range(len(cloud.norm)):
        k_star = largest - 1
        for k in range(3, largest - 1):
            j = np.int64(kth_neighbour(cloud, i, k + 1))
            if _under(cloud, i, k, ratio[k], j, k) or _under(cloud, j, k, ratio[k], i, k):
                k_star = k
                break
        inside = np.int64(0)
        while _under(cloud, i, inside + 1, shrink, i, k_star):
            inside += 1
        counts[0, i], counts[1, i] = inside, k_star - 1


@compiled
def _under(cloud: Cloud, i: int, k: int, factor: float, j: int, m: int) -> bool:
    """Whether r(i, k)^2 < factor r(j, m)^2."""
    left, right = cloud.rough[i, k], cloud.rough[j, m]
    gap = factor * right - left
    if abs(gap) > margin(cloud, i, left) + factor * margin(cloud, j, right):
        return gap > 0
    return kth_distance(cloud, i, k) < factor * kth_distance(cloud, j, m)

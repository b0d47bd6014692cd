"""The method in plain float64, by direct differences. Slow, and what the kernels are held to."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from scipy.spatial.distance import pdist, squareform
from scipy.special import chdtri

from grammetry.geometry.layer import MAX_NEIGHBOURS, NEARBY
from grammetry.geometry.result import Floats, Geometry, Ints

Metric = Literal["euclidean", "cosine"]

COPY_RADIUS = 1e-6
"""Vectors closer than this share of the layer's spread are copies of one point."""

MIN_POINTS = 22
"""A layer with fewer distinct points has no cID and no local ID."""

LOCAL_NEIGHBOURS = 20
"""The k of the Levina-Bickel estimate."""

ROUNDS = 5
TAU_BASE = 0.2032
TAU_CAP = 0.95


def metrics(metric: Metric | None, cii_metric: Metric | None) -> tuple[Metric, Metric]:
    """The distances for cID and for cII. The paper's are the default, and `metric` sets both."""
    return metric or "euclidean", cii_metric or metric or "cosine"


def density_threshold(alpha: float) -> float:
    """The chi-squared quantile, at one degree of freedom, past which two densities differ."""
    return float(chdtri(1, alpha))


def measure_plainly(
    states: Any,
    *,
    forms: Any = None,
    metric: Metric | None = None,
    cii_metric: Metric | None = None,
    alpha: float = 0.01,
    first_state: int = 0,
    layers: Sequence[int] | None = None,
) -> Geometry:
    """What `measure` returns, for input that it would accept."""
    layers = range(len(states)) if layers is None else layers
    metric, cii_metric = metrics(metric, cii_metric)
    _, first = word_distances(states[first_state], cii_metric)
    _, last = word_distances(states[-1], cii_metric)
    others = ~np.eye(len(first), dtype=bool)
    rows = []
    for layer in layers:
        point, distance = word_distances(states[layer], metric)
        row = dimensions(point, distance, alpha)
        if cii_metric != metric:
            _, distance = word_distances(states[layer], cii_metric)
        neighbour = nearest(distance, others)
        row |= {
            "norm": np.linalg.norm(np.asarray(states[layer], dtype=np.float64), axis=1),
            "point": point,
            "neighbour": neighbour,
            "rank_to_first": rank(first, neighbour, others),
            "rank_to_last": rank(last, neighbour, others),
            "rank_from_first": rank(distance, nearest(first, others), others),
            "rank_from_last": rank(distance, nearest(last, others), others),
        }
        rows.append(row if forms is None else row | barred(forms, distance, first, last))
    arrays: dict[str, Any] = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    return Geometry(layers=np.array(layers), **arrays)


def word_distances(state: Any, metric: Metric) -> tuple[Ints, Floats]:
    """Each word's point, and the distances between words once each sits on its point.

    The cosine metric is the Euclidean distance between unit vectors, sqrt(2 - 2 cos).
    """
    x = np.asarray(state, dtype=np.float64)
    if metric == "cosine":
        x = x / np.linalg.norm(x, axis=1, keepdims=True)
    distance = squareform(pdist(x))
    spread = np.median(np.linalg.norm(x - np.median(x, axis=0), axis=1))
    point = np.argmax((distance == 0) | (distance < COPY_RADIUS * spread), axis=1)
    while (point != point[point]).any():  # a copy of a copy
        point = point[point]
    return point, distance[np.ix_(point, point)]


def dimensions(point: Ints, distance: Floats, alpha: float) -> dict[str, Any]:
    """tau, kA, kB and local ID. Each point counts once, and its copies inherit its values."""
    points, row = np.unique(point, return_inverse=True)
    none = np.full(len(point), -1)
    found = {"tau": np.nan, "k_a": none, "k_b": none, "local_id": none * np.nan}
    if len(points) < MIN_POINTS:
        return found
    between = distance[np.ix_(points, points)]
    order = np.argsort(between, axis=1, kind="stable")[:, : MAX_NEIGHBOURS + 1]
    r = np.take_along_axis(between, order, axis=1)  # column k is the k-th neighbour, 0 the point
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        found["local_id"] = local_id(r)[row]
        if estimate := abide(r, order, alpha):
            tau, k_a, k_b = estimate
            found |= {"tau": tau, "k_a": k_a[row], "k_b": k_b[row]}
    return found


def two_nn(r: Floats) -> float:
    """The slope of -ln(1 - j/N) on the sorted ln(r2/r1), without the largest tenth."""
    kept = int(0.9 * len(r))
    x = np.sort(np.log(r[:, 2] / r[:, 1]))[:kept]
    y = -np.log(1 - np.arange(1, kept + 1) / len(r))
    return float(np.sum(x * y) / np.sum(x * x))


def abide(r: Floats, order: Ints, alpha: float) -> tuple[float, Ints, Ints] | None:
    """tau, kA and kB of the last round; None if any round's d is not finite and positive."""
    largest = r.shape[1] - 1
    k = np.arange(3, largest - 1)
    log_ratio = np.log(r[:, k] / r[order[:, k + 1], k])
    d = two_nn(r)
    for _ in range(ROUNDS):
        if not 0 < d < np.inf:
            return None
        differs = 4 * k * np.log(np.cosh(d / 2 * log_ratio)) > density_threshold(alpha)
        k_star = np.where(differs.any(axis=1), k[differs.argmax(axis=1)], largest - 1)
        tau = min(TAU_CAP, TAU_BASE ** (1 / d))
        k_a = np.sum(r[:, 1:] < tau * r[np.arange(len(r)), k_star, None], axis=1)
        k_b = k_star - 1
        d = np.log(k_a.mean() / k_b.mean()) / np.log(tau)
    return (tau, k_a, k_b) if 0 < d < np.inf else None


def local_id(r: Floats) -> Floats:
    """Levina-Bickel: (k - 1) / sum_j ln(r_k / r_j)."""
    k = LOCAL_NEIGHBOURS
    total = np.log(r[:, k, None] / r[:, 1 : k + 1]).sum(axis=1)
    return np.where(total > 0, (k - 1) / total, np.nan)


def nearest(distance: Floats, allowed: Any) -> Ints:
    """Each word's nearest allowed word, the lowest index on a tie; -1 if none is allowed."""
    return np.where(allowed.any(axis=1), np.where(allowed, distance, np.inf).argmin(axis=1), -1)


def rank(distance: Floats, target: Ints, allowed: Any) -> Ints:
    """1 + the number of allowed words strictly closer to each word than its target is."""
    closer = distance < distance[np.arange(len(distance)), target, None]
    return 1 + np.sum(closer & allowed, axis=1)


def barred(forms: Any, distance: Floats, first: Floats, last: Floats) -> dict[str, Any]:
    """The neighbour of another lower-cased form, and its ranks among such words and among all."""
    lowered = np.array([form.lower() for form in forms], dtype=object)
    allowed = lowered[:, None] != lowered
    half = np.where(allowed.any(axis=1), allowed.sum(axis=1) / 2, np.nan)
    neighbour, others = nearest(distance, allowed), ~np.eye(len(forms), dtype=bool)
    half_of_all = np.where(allowed.any(axis=1), len(forms) / 2, np.nan)
    return {
        "barred_neighbour": neighbour,
        "barred_to_first": rank(first, neighbour, allowed) / half,
        "barred_to_last": rank(last, neighbour, allowed) / half,
        "other_form_to_first": rank(first, neighbour, others) / half_of_all,
        "other_form_to_last": rank(last, neighbour, others) / half_of_all,
    }


def nearby(state: Any, metric: Metric, cii_metric: Metric) -> tuple[Ints, Floats, Floats]:
    """Each word's nearest other words, their distances, and those of all other points."""
    _, distance = word_distances(state, cii_metric)
    np.fill_diagonal(distance, -1)
    order = np.argsort(distance, axis=1, kind="stable")[:, 1 : NEARBY + 1]
    point, between = word_distances(state, metric)
    to_points = np.sort(between[:, np.unique(point)], axis=1)[:, 1:]
    return order, np.take_along_axis(distance, order, axis=1), to_points

"""ABIDE and local ID for a batch of layers. `plain` gives the formulas.

Layers differ in their number of points, so copies stay in the arrays and are masked.
"""

import torch
from torch import Tensor

from grammetry.geometry.gpu.distances import first_true
from grammetry.geometry.layer import MAX_NEIGHBOURS
from grammetry.geometry.plain import (
    LOCAL_NEIGHBOURS,
    MIN_POINTS,
    ROUNDS,
    TAU_BASE,
    TAU_CAP,
    density_threshold,
)


def dimensions(point: Tensor, distance: Tensor, alpha: float) -> dict[str, Tensor]:
    """tau, and each word's kA, kB and local ID."""
    layers, words = point.shape
    if words < MIN_POINTS:
        none = torch.full_like(point, -1)
        nan = distance.new_full((layers, words), torch.nan)
        return {"tau": nan[:, 0], "k_a": none, "k_b": none, "local_id": nan}
    counted = point == torch.arange(words, device=point.device)
    enough = counted.sum(dim=1) >= MIN_POINTS
    r, order = neighbours(distance, counted)
    total = (r[..., LOCAL_NEIGHBOURS, None] / r[..., 1 : LOCAL_NEIGHBOURS + 1]).log().sum(dim=2)
    tau, k_a, k_b = _abide(r, order, counted, alpha)
    found = enough & ~tau.isnan()
    return {
        "tau": tau.where(found, torch.nan),
        "k_a": k_a.where(found[:, None], -1),
        "k_b": k_b.where(found[:, None], -1),
        "local_id": ((LOCAL_NEIGHBOURS - 1) / total).where(
            enough[:, None] & (total > 0), torch.nan
        ),
    }


def neighbours(distance: Tensor, counted: Tensor) -> tuple[Tensor, Tensor]:
    """Each word's own point and the nearest others, ties by index."""
    among, places = distance.where(counted[:, None], torch.inf), MAX_NEIGHBOURS + 1
    order = among.topk(min(places + 1, among.shape[2]), largest=False, sorted=False).indices
    order = order.sort(dim=2).values
    values, by_value = among.gather(2, order).sort(dim=2, stable=True)
    order = order.gather(2, by_value)
    if values.shape[2] > places:  # topk chooses freely within a tie that runs past the list
        tied = (values[..., -1] == values[..., -2]) & values[..., -1].isfinite()
        for rows in tied.nonzero().split(4096):
            at = tuple(rows.T)
            order[at] = among[at].argsort(dim=1, stable=True)[:, : places + 1]
    return values[..., :places].sqrt(), order[..., :places]


def _two_nn(r: Tensor, counted: Tensor) -> Tensor:
    n = counted.sum(dim=1, keepdim=True).to(r.dtype)
    j = torch.arange(1, r.shape[1] + 1, device=r.device, dtype=r.dtype)
    kept = j <= 0.9 * n
    x = (r[..., 2] / r[..., 1]).log().where(counted, torch.inf).sort(dim=1).values.where(kept, 0)
    y = -(1 - j / n).log().where(kept, 0)
    return (x * y).sum(dim=1) / (x * x).sum(dim=1)


def _abide(
    r: Tensor, order: Tensor, counted: Tensor, alpha: float
) -> tuple[Tensor, Tensor, Tensor]:
    """tau, kA and kB of the last round; tau is NaN if any round's d is not finite and positive."""
    largest = (counted.sum(dim=1, keepdim=True) - 1).clamp(2, MAX_NEIGHBOURS)
    k = torch.arange(3, r.shape[2] - 2, device=r.device)
    own = r[..., 3:-2]
    log_ratio = (own / own.gather(1, order[..., 4:-1])).log()
    tested = (k < largest - 1)[:, None]
    d = _two_nn(r, counted)
    sound = (d > 0) & d.isfinite()
    for _ in range(ROUNDS):
        statistic = 4 * k * (d[:, None, None] / 2 * log_ratio).cosh().log()
        differs = (statistic > density_threshold(alpha)) & tested
        k_star = k[first_true(differs)].where(differs.any(dim=2), largest - 1)
        tau = (TAU_BASE ** (1 / d)).clamp(max=TAU_CAP)
        k_a = (r[..., 1:] < tau[:, None, None] * r.gather(2, k_star[..., None])).sum(dim=2)
        k_b = k_star - 1
        d = ((k_a * counted).sum(dim=1).to(r.dtype) / (k_b * counted).sum(dim=1)).log() / tau.log()
        sound &= (d > 0) & d.isfinite()
    return tau.where(sound, torch.nan), k_a, k_b

"""A document through the torch kernel: as many layers at a time as a fixed memory allows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from grammetry.errors import InputError
from grammetry.geometry.gpu.dimension import dimensions
from grammetry.geometry.gpu.distances import Distances, both_distances, word_distances
from grammetry.geometry.plain import Metric
from grammetry.geometry.request import SAFE_EXPONENT, Request, read_state
from grammetry.geometry.result import Geometry

MEMORY = 4_000_000_000
"""The bytes that a batch of more than one layer may take on the device, beside the two ends."""


@torch.no_grad()
def measure_with_torch(request: Request, device: str) -> Geometry:
    """Float64 throughout; the Gram matrix leaves some 12 digits to tell near-ties apart."""
    place = _usable(device)
    ranked_by, metrics = request.cii_metric, {request.metric, request.cii_metric}
    ends = {
        s: read_batch(request, [s], {ranked_by}, place).under[ranked_by][1] for s in request.ends
    }
    first, last = ends[request.first], ends[request.last]
    others = ~torch.eye(request.words, dtype=torch.bool, device=place)
    from_first, from_last = _nearest(first, others), _nearest(last, others)
    if request.form is not None:
        form = torch.as_tensor(request.form, device=place)
        allowed = form[:, None] != form
        half = torch.as_tensor(request.half, device=place)
        half_of_all = torch.as_tensor(request.half_of_all, device=place)

    per_word = len(metrics) * (32 * request.words + 48 * request.width) + 8_000
    size = max(1, MEMORY // (request.words * per_word))
    batches = []
    for start in range(0, len(request.layers), size):
        layers = request.layers[start : start + size]
        read = read_batch(request, layers, metrics, place)
        distance = read.under[ranked_by][1]
        neighbour = _nearest(distance, others)
        batch = dimensions(*read.under[request.metric], request.alpha) | {
            "norm": read.norm,
            "point": read.under[request.metric][0],
            "neighbour": neighbour,
            "rank_to_first": _rank(first, neighbour, others),
            "rank_to_last": _rank(last, neighbour, others),
            "rank_from_first": _rank(distance, from_first, others),
            "rank_from_last": _rank(distance, from_last, others),
        }
        if request.form is not None:
            batch["barred_neighbour"] = neighbour = _nearest(distance, allowed)
            batch["barred_to_first"] = _rank(first, neighbour, allowed) / half
            batch["barred_to_last"] = _rank(last, neighbour, allowed) / half
            batch["other_form_to_first"] = _rank(first, neighbour, others) / half_of_all
            batch["other_form_to_last"] = _rank(last, neighbour, others) / half_of_all
        batches.append(batch)
        del distance, read
    joined = {name: torch.cat([batch[name] for batch in batches]) for name in batches[0]}
    arrays = {
        name: (value if value.is_floating_point() else value.int()).cpu().numpy()
        for name, value in joined.items()
    }
    return Geometry(layers=np.array(request.layers), **arrays)


def _usable(device: str) -> torch.device:
    try:
        return torch.ones(1, dtype=torch.float64, device=device).device
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        raise InputError(
            f"Cannot compute in float64 on device {device!r}: {str(error).splitlines()[0]}. "
            "Name a GPU that torch can see, such as 'cuda' or 'cuda:1', or use 'cpu'."
        ) from error


class _Batch(NamedTuple):
    norm: Tensor
    under: dict[Metric, Distances]
    unit: dict[Metric, Sequence[float]]
    """The length of the distances' unit in each layer."""


def as_tensor(request: Request, layers: Sequence[int], place: torch.device) -> Tensor | None:
    """These states in float64 on the device, if they were given as tensors of floats."""
    if not isinstance(request.states, Tensor | list | tuple):
        return None
    given, shape = [request.states[layer] for layer in layers], (request.words, request.width)
    if all(isinstance(x, Tensor) and x.is_floating_point() and x.shape == shape for x in given):
        return torch.stack([x.detach().to(place) for x in given]).double().contiguous()
    return None


def read_batch(
    request: Request, layers: Sequence[int], metrics: set[Metric], place: torch.device
) -> _Batch:
    """A tensor makes no trip to the host, unless its values need the checks of `read_state`."""
    if (x := as_tensor(request, layers, place)) is not None:
        peak = x.abs().amax(dim=2 if "cosine" in metrics else (1, 2))
        if (peak.log2().abs() < SAFE_EXPONENT).all():  # false for NaN, infinity and zero too
            norm, unit = x.norm(dim=2), dict.fromkeys(metrics, (1.0,) * len(layers))
            if len(metrics) == 2:
                return _Batch(norm, both_distances(x), dict(unit))
            found = word_distances(x / norm[..., None] if "cosine" in metrics else x)
            return _Batch(norm, dict.fromkeys(metrics, found), dict(unit))
    states = [read_state(request, layer) for layer in layers]
    batch = _Batch(torch.tensor(np.array([state.norm for state in states])), {}, {})
    for metric in metrics:
        vectors, _, batch.unit[metric] = zip(*(s.under(metric) for s in states), strict=True)
        batch.under[metric] = word_distances(torch.tensor(np.array(vectors)).to(place).double())
    return batch._replace(norm=batch.norm.to(place).double())


def _nearest(distance: Tensor, allowed: Tensor) -> Tensor:
    """Each word's nearest allowed word, the lowest index on a tie; -1 if none is allowed."""
    return distance.where(allowed, torch.inf).argmin(dim=2).where(allowed.any(dim=1), -1)


def _rank(distance: Tensor, target: Tensor, allowed: Tensor) -> Tensor:
    """1 + the allowed words strictly closer than the target. Either batch may be of one layer."""
    limit = distance.take_along_dim(target.clamp(min=0)[..., None], dim=2)
    return 1 + (distance < limit).logical_and_(allowed).sum(dim=2, dtype=torch.int32)

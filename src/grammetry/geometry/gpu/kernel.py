"""A document through the torch kernel: as many layers at a time as a fixed memory allows."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from grammetry.errors import InputError
from grammetry.geometry.gpu.dimension import dimensions
from grammetry.geometry.gpu.distances import word_distances
from grammetry.geometry.request import SAFE_EXPONENT, Request, read_state
from grammetry.geometry.result import Geometry

MEMORY = 4_000_000_000
"""The bytes that a batch of more than one layer may take on the device, beside the two ends."""


@torch.no_grad()
def measure_with_torch(request: Request, device: str) -> Geometry:
    """Float64 throughout; the Gram matrix leaves some 12 digits to tell near-ties apart."""
    place = _usable(device)
    ends = {state: word_distances(_read(request, [state], place))[1] for state in request.ends}
    first, last = ends[request.first], ends[request.last]
    others = ~torch.eye(request.words, dtype=torch.bool, device=place)
    from_first, from_last = _nearest(first, others), _nearest(last, others)
    if request.form is not None:
        form = torch.as_tensor(request.form, device=place)
        allowed = form[:, None] != form
        half = torch.as_tensor(request.half, device=place)

    size = max(1, MEMORY // (request.words * (32 * request.words + 48 * request.width + 8_000)))
    batches = []
    for start in range(0, len(request.layers), size):
        point, distance = word_distances(
            _read(request, request.layers[start : start + size], place)
        )
        neighbour = _nearest(distance, others)
        batch = dimensions(point, distance, request.alpha) | {
            "point": point,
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
        batches.append(batch)
        del distance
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


def _read(request: Request, layers: Sequence[int], place: torch.device) -> Tensor:
    """A tensor makes no trip to the host, unless its values need the checks of `read_state`."""
    if isinstance(request.states, Tensor) and request.states.is_floating_point():
        x = torch.stack([request.states[layer] for layer in layers]).to(place).double().contiguous()
        cosine = request.metric == "cosine"
        peak = x.abs().amax(dim=2 if cosine else (1, 2))
        if (peak.log2().abs() < SAFE_EXPONENT).all():  # false for NaN, infinity and zero too
            return x / x.norm(dim=2, keepdim=True) if cosine else x
    states = [torch.tensor(read_state(request, layer)[0]).to(place).double() for layer in layers]
    return torch.stack(states)


def _nearest(distance: Tensor, allowed: Tensor) -> Tensor:
    """Each word's nearest allowed word, the lowest index on a tie; -1 if none is allowed."""
    return distance.where(allowed, torch.inf).argmin(dim=2).where(allowed.any(dim=1), -1)


def _rank(distance: Tensor, target: Tensor, allowed: Tensor) -> Tensor:
    """1 + the allowed words strictly closer than the target. Either batch may be of one layer."""
    limit = distance.take_along_dim(target.clamp(min=0)[..., None], dim=2)
    return 1 + (distance < limit).logical_and_(allowed).sum(dim=2, dtype=torch.int32)

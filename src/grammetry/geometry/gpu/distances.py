"""Squared distances between words, for a batch of layers, with every copy on its point."""

import torch
from torch import Tensor

from grammetry.geometry.plain import COPY_RADIUS, Metric

CLOSE = 1e-4
"""A pair closer than this share of its squared norms has lost four digits in the Gram matrix."""

_CENTRE_SAMPLE = 31

_CHUNK = 1 << 24
"""The most coordinates that are differenced at one time."""


Distances = tuple[Tensor, Tensor]
"""Each word's point, and the squared distances between words."""


def word_distances(x: Tensor) -> Distances:
    """From float64 (layers, words, width)."""
    distance, norm = _squared(x)
    return _on_points(x, distance, norm)


def both_distances(x: Tensor) -> dict[Metric, Distances]:
    """Under both metrics, from one Gram matrix.

    For lengths a and b, the unit vectors' squared distance is (|x - y|^2 - (a - b)^2) / ab.
    """
    distance, norm = _squared(x)
    length = x.norm(dim=2)
    a, b, unit = length[:, :, None], length[:, None, :], x / length[..., None]
    cosine = distance - (a - b).square()
    cancelled = (norm[:, :, None] + norm[:, None, :]).add_((a * a - b * b).abs_())
    close = cosine <= cancelled.mul_(CLOSE)
    del cancelled
    _recompute(unit, cosine.div_(a).div_(b), close)
    return {
        "euclidean": _on_points(x, distance, norm),
        "cosine": _on_points(unit, cosine, torch.ones_like(norm)),
    }


def _squared(x: Tensor) -> tuple[Tensor, Tensor]:
    """The distances between words, and those from a centre."""
    # A centre made of given coordinates keeps a lattice's arithmetic exact, and so its ties.
    centre = _middle(x[:, :: -(-x.shape[1] // _CENTRE_SAMPLE)])[0]
    distance, close, norm = _through_gram(x - centre[:, None])
    _recompute(x, distance, close)
    return distance, norm


def _on_points(x: Tensor, distance: Tensor, norm: Tensor) -> Distances:
    # The spread takes a sort of every coordinate, and matters only if a pair is within its
    # ceiling, which geometry/cpu/copies.py derives.
    copies = distance == 0
    ceiling = 9 * COPY_RADIUS**2 * norm.mean(dim=1)[:, None, None]
    if ((distance < ceiling) & ~copies).any():
        median = torch.add(*_middle(x)) / 2
        spread = torch.add(*_middle((x - median[:, None]).norm(dim=2))) / 2
        copies |= distance < (COPY_RADIUS * spread)[:, None, None] ** 2
    point = first_true(copies)
    while not torch.equal(point, further := point.gather(1, point)):  # a copy of a copy
        point = further
    distance = distance.gather(1, point[:, :, None].expand_as(distance))
    return point, distance.gather(2, point[:, None, :].expand_as(distance))


def first_true(mask: Tensor) -> Tensor:
    """The first true index along the last axis; 0 if there is none."""
    return mask.view(torch.uint8).argmax(dim=-1)


def _middle(x: Tensor) -> tuple[Tensor, Tensor]:
    """The two values, over words, whose mean is the median."""
    ordered, words = x.sort(dim=1).values, x.shape[1]
    return ordered[:, (words - 1) // 2].clone(), ordered[:, words // 2].clone()


def _through_gram(x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """|x|^2 + |y|^2 - 2 x.y, where too much of it has cancelled, and |x|^2."""
    norm = x.square().sum(dim=2)
    both = norm[:, :, None] + norm[:, None, :]
    distance = torch.baddbmm(both, x, x.mT, alpha=-2)
    return distance, distance <= both.mul_(CLOSE), norm


def _recompute(x: Tensor, distance: Tensor, close: Tensor) -> None:
    """Take direct differences for the close pairs, in chunks that bound the memory."""
    _, words, width = x.shape
    vectors, flat, wanted = x.view(-1, width), distance.view(-1), close.view(-1)
    for start in range(0, len(flat), _CHUNK):
        pairs = start + wanted[start : start + _CHUNK].nonzero()[:, 0]
        for chunk in pairs.split(max(1, _CHUNK // width)):
            i = chunk // words
            j = i - i % words + chunk % words
            flat[chunk] = vectors[i].sub_(vectors[j]).square_().sum(dim=1)

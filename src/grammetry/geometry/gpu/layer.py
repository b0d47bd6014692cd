"""What the torch kernel computes for a further measure, on the device."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from grammetry.geometry.gpu.dimension import neighbours
from grammetry.geometry.gpu.kernel import as_tensor, read_batch
from grammetry.geometry.layer import NEARBY, Layer
from grammetry.geometry.request import Request, read_state
from grammetry.geometry.result import Floats, Ints


@dataclass(frozen=True, repr=False, eq=False)
class TorchLayer(Layer):
    _request: Request
    _device: str

    def _read(self) -> Floats:
        return read_state(self._request, self.number).x

    @cached_property
    def _radii(self) -> Floats:
        """Column k is the distance to the k-th nearest point, and infinite if there is none."""
        metric = self._request.metric
        read = read_batch(self._request, [self.number], {metric}, torch.device(self._device))
        point, distance = read.under[metric]
        counted = point == torch.arange(point.shape[1], device=point.device)
        return neighbours(distance, counted)[0][0].cpu().numpy() * read.unit[metric][0]

    def _radius(self, k: int) -> Floats:
        r = self._radii
        return r[:, k].copy() if k < np.isfinite(r[0]).sum() else np.full(len(r), np.nan)

    def _eigenvalues(self) -> Floats:
        given = as_tensor(self._request, [self.number], torch.device(self._device))
        x = torch.tensor(self.vectors, device=self._device) if given is None else given[0]
        x = x - x[0]  # so that a cloud of copies comes out as exact zeros
        x -= x.mean(dim=0)
        found = torch.linalg.eigvalsh(x.T @ x if len(x) > x.shape[1] else x @ x.T) / (len(x) - 1)
        return np.asarray(found.cpu())


def nearest_with_torch(request: Request, device: str, state: int) -> tuple[Ints, Floats]:
    read = read_batch(request, [state], {request.cii_metric}, torch.device(device))
    point, distance = read.under[request.cii_metric]
    distance[0].fill_diagonal_(-1)  # a word comes before its copies
    found = neighbours(distance, torch.ones_like(point).bool())
    r, order = (each[0, :, 1 : NEARBY + 1].cpu().numpy() for each in found)
    return order, r * read.unit[request.cii_metric][0]

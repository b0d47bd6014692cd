"""A document through the CPU kernel: one matrix a layer, and layers side by side on threads."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from grammetry.geometry.cpu.cloud import Cloud
from grammetry.geometry.cpu.copies import distinct_cloud
from grammetry.geometry.cpu.dimension import dimensions
from grammetry.geometry.cpu.matrix import one_blas_thread
from grammetry.geometry.cpu.ranks import nearest, ranks
from grammetry.geometry.request import Request, read_state
from grammetry.geometry.result import Geometry, Ints

MEMORY = 1_600_000_000
"""The bytes that the clouds alive at one time may take. A long document gets fewer threads."""

StateValues = dict[str, Any]


@dataclass(frozen=True)
class _End:
    """The first or the last state. Its cloud is made again later if there is no room to keep it."""

    row: StateValues
    cloud: Cloud | None


def measure_on_cpu(request: Request, threads: int) -> Geometry:
    """Find the ends' neighbours; measure the other layers; rank all neighbours in the ends."""
    room = clouds_that_fit(request)
    keep = room >= 4
    pool = ThreadPoolExecutor(min(threads, room - 2 if keep else room))
    with one_blas_thread():
        try:
            ends = {state: pool.submit(_open_end, request, state, keep) for state in request.ends}
            inner = [state for state in dict.fromkeys(request.layers) if state not in ends]
            measured = pool.map(lambda state: _inner_row(request, state, ends), inner)
            rows = {state: dict(end.result().row) for state, end in ends.items()}
            rows |= dict(zip(inner, measured, strict=True))
            names = rows[request.first].keys() & {"neighbour", "barred_neighbour"}
            found = {name: _stack(request, rows, name) for name in names}
            closed = pool.map(lambda state: _close_end(request, state, ends, found), ends)
            outcome = dict(zip(ends, closed, strict=True))
        finally:
            pool.shutdown(cancel_futures=True)
    for state, (row, _) in outcome.items():
        rows[state] |= row
    arrays = {name: _stack(request, rows, name) for name in rows[request.layers[0]]}
    for side, state in (("first", request.first), ("last", request.last)):
        arrays |= {f"{name}_{side}": value for name, value in outcome[state][1].items()}
    return Geometry(layers=np.array(request.layers), **arrays)


def clouds_that_fit(request: Request) -> int:
    """A cloud takes room for its matrix, its lists, and its vectors in each of their forms."""
    return max(1, MEMORY // (request.words * (4 * request.words + 2_500 + 16 * request.width)))


def _open_end(request: Request, state: int, keep: bool) -> _End:
    row, cloud = _alone(request, state)
    return _End(row, cloud if keep else None)


def _inner_row(request: Request, state: int, ends: dict[int, Future[_End]]) -> StateValues:
    row, cloud = _alone(request, state)
    return row | _from_ends(request, cloud, ends)


def _close_end(
    request: Request, state: int, ends: dict[int, Future[_End]], found: dict[str, Ints]
) -> tuple[StateValues, StateValues]:
    """For the first or last state: its remaining values, and all neighbours' ranks in it."""
    cloud, every = ends[state].result().cloud, np.arange(request.words)
    cloud = cloud or distinct_cloud(*read_state(request, state).under(request.cii_metric)[:2])
    ranked: StateValues = {"rank_to": ranks(cloud, every, found["neighbour"])}
    if request.form is not None:
        other = found["barred_neighbour"]
        ranked["barred_to"] = ranks(cloud, request.form, other) / request.half
        ranked["other_form_to"] = ranks(cloud, every, other) / request.half_of_all
    return _from_ends(request, cloud, ends) if state in request.layers else {}, ranked


def _alone(request: Request, state: int) -> tuple[StateValues, Cloud]:
    """The values that need no other state, and the cloud in which neighbours are ranked.

    Two metrics take two matrices: in float32, cosines made from the Euclidean one would be too
    rough beside a few huge vectors.
    """
    given, asked = read_state(request, state), state in request.layers
    row: StateValues = {}
    if asked:
        cloud = distinct_cloud(*given.under(request.metric)[:2])
        point = cloud.first_word[cloud.point_of].astype(np.int32)
        row = dimensions(cloud, request.alpha) | {"point": point, "norm": given.norm}
        if request.metric != request.cii_metric:
            del cloud
    if not asked or request.metric != request.cii_metric:
        cloud = distinct_cloud(*given.under(request.cii_metric)[:2])
    row["neighbour"] = nearest(cloud, np.arange(request.words))
    if request.form is not None:
        row["barred_neighbour"] = nearest(cloud, request.form)
    return row, cloud


def _from_ends(request: Request, cloud: Cloud, ends: dict[int, Future[_End]]) -> StateValues:
    """The first and last states were queued first, so waiting for them cannot deadlock."""
    targets = [ends[end].result().row["neighbour"] for end in (request.first, request.last)]
    from_first, from_last = ranks(cloud, np.arange(request.words), np.stack(targets))
    return {"rank_from_first": from_first, "rank_from_last": from_last}


def _stack(request: Request, rows: dict[int, StateValues], name: str) -> Any:
    return np.array([rows[state][name] for state in request.layers])

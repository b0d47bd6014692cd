"""`measure`: from a document's states to its geometry."""

import os
from collections.abc import Iterable
from numbers import Integral
from typing import Any

from grammetry.errors import InputError
from grammetry.geometry.plain import Metric
from grammetry.geometry.request import make_request
from grammetry.geometry.result import Geometry


def measure(
    states: Any,
    *,
    forms: Any = None,
    metric: Metric = "euclidean",
    alpha: float = 0.01,
    first_state: int = 0,
    layers: Iterable[int] | None = None,
    threads: int | None = None,
    device: str = "cpu",
) -> Geometry:
    """Measure every word of one document, as float64 arithmetic would.

    Args:
        states: (states, words, width): a NumPy array, a torch tensor, nested lists, or a lazy array
            such as Zarr's, which is read one state at a time.
        forms: One string a word. Adds the neighbour and ranks with words of the same lower-cased
            form barred.
        metric: "cosine" is the Euclidean distance between unit vectors.
        alpha: The significance level at which ABIDE stops growing a neighbourhood.
        first_state: The state that counts as the first in cII.
        layers: The states to measure, which are the rows of the result; all by default. A row is
            the same whichever others are asked for.
        threads: The most CPU threads to use; all usable cores by default. Changes no result.
        device: "cpu", or a torch device such as "cuda:1".

    Raises:
        InputError: The shape or a setting is wrong, a value is not finite, or there are fewer than
            3 or more than 16,000 words.
    """
    request = make_request(
        states, forms=forms, metric=metric, alpha=alpha, first_state=first_state, layers=layers
    )
    if threads is not None and not (isinstance(threads, Integral) and threads >= 1):
        raise InputError(f"threads is {threads!r}. Give 1 or more, or None for all cores.")
    if str(device) != "cpu":  # each back end is imported only when it is used
        from grammetry.geometry.gpu.kernel import measure_with_torch

        return measure_with_torch(request, str(device))

    from grammetry.geometry.cpu.kernel import measure_on_cpu

    return measure_on_cpu(request, int(threads or _usable_cores()))


def _usable_cores() -> int:
    """The cores that this process may run on, which under Slurm is the job's share."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1

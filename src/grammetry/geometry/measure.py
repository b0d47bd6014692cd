"""`measure`: from a document's states to its geometry."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from grammetry.errors import InputError
from grammetry.geometry.measures import Layer, OfWords, word_functions
from grammetry.geometry.plain import Metric, Nearby
from grammetry.geometry.request import Request, make_request, read_state
from grammetry.geometry.result import Floats, Geometry


def measure(
    states: Any,
    *,
    forms: Any = None,
    metric: Metric | None = None,
    cii_metric: Metric | None = None,
    alpha: float = 0.01,
    first_state: int = 0,
    layers: Iterable[int] | None = None,
    measures: Iterable[str | OfWords] = (),
    threads: int | None = None,
    device: str = "cpu",
) -> Geometry:
    """Measure every word of one document, as float64 arithmetic would.

    Args:
        states: (states, words, width): a NumPy array, a torch tensor, nested lists, or a lazy array
            such as Zarr's, which is read one state at a time.
        forms: One string a word. Adds the neighbour of another lower-cased form, and its ranks.
        metric: "euclidean" or "cosine", for both cID and cII. By default cID is Euclidean and cII
            is by cosine, as in the paper. Cosine is the Euclidean distance between unit vectors.
        cii_metric: The distance for cII alone, that is, for neighbours and their ranks.
        alpha: The significance level at which ABIDE stops growing a neighbourhood.
        first_state: The state that counts as the first in cII.
        layers: The states to measure, which are the rows of the result; all by default. A row is
            the same whichever others are asked for.
        measures: Further measures: "two_nn", "overlap", "mean_cosine", or a function that gives a
            number for each word of a layer. The layer has `vectors`, `forms`, `number`, and each
            word's 30 `neighbours`, their `distances` and its `previous_neighbours`.
        threads: The most CPU threads to use; all usable cores by default. Changes no result.
        device: "cpu", or a torch device such as "cuda:1".

    Raises:
        InputError: The shape or a setting is wrong, a value is not finite, or there are fewer than
            3 or more than 16,000 words.
    """
    request = make_request(
        states,
        forms=forms,
        metric=metric,
        cii_metric=cii_metric,
        alpha=alpha,
        first_state=first_state,
        layers=layers,
    )
    if threads is not None and not (isinstance(threads, Integral) and threads >= 1):
        raise InputError(f"threads is {threads!r}. Give 1 or more, or None for all cores.")
    if not (functions := word_functions(measures)):
        return _kernel(request, threads, device)
    asked, nearby = request.layers, dict[int, Nearby]()
    before = sorted({layer - 1 for layer in asked if layer} - set(asked))
    geometry = _kernel(replace(request, layers=(*asked, *before), nearby=nearby), threads, device)
    arrays = {k: v[: len(asked)] for k, v in vars(geometry).items() if isinstance(v, np.ndarray)}
    return Geometry(**arrays, values=_further(functions, request, nearby, forms))


def _further(
    functions: Mapping[str, OfWords], request: Request, nearby: Mapping[int, Nearby], forms: Any
) -> dict[str, Floats]:
    lowered = None if forms is None else np.array([form.lower() for form in forms], dtype=object)
    for array in (lowered, *(each for lists in nearby.values() for each in lists)):
        if array is not None:
            array.flags.writeable = False  # all the functions share them

    def view(number: int) -> Layer:
        before = nearby[number - 1].neighbours if number else None
        return Layer(
            number, *nearby[number], before, lowered, _read=lambda: read_state(request, number).x
        )

    shape = len(request.layers), request.words
    values: dict[str, Floats] = {name: np.empty(shape) for name in functions}
    for row, layer in enumerate(map(view, request.layers)):
        for name, function in functions.items():
            found = np.asarray(function(layer))
            if found.shape != (request.words,) or found.dtype.kind not in "biuf":
                raise InputError(
                    f"The measure {name} gave {found.dtype} of shape {found.shape} at layer "
                    f"{layer.number}. It must give one number for each of the {request.words} "
                    "words, and NaN where there is none."
                )
            values[name][row] = found
    return values


def _kernel(request: Request, threads: int | None, device: str) -> Geometry:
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

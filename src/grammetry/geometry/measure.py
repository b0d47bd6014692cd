"""`measure`: from a document's states to its geometry."""

import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from grammetry.errors import InputError
from grammetry.geometry.further import FURTHER, OfWords
from grammetry.geometry.layer import Array, Layer, read_only
from grammetry.geometry.measures import word_functions
from grammetry.geometry.plain import Metric
from grammetry.geometry.request import Request, make_request, words_of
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
        states: What `embed` returns, or a model's `hidden_states` for one text. Or any array of
            (states, words, width): NumPy's, torch's, nested lists, or a lazy one such as Zarr's,
            which is read one state at a time.
        forms: One string a word, if `states` does not bring them. Adds the neighbour of another
            lower-cased form, and its ranks.
        metric: "euclidean" or "cosine", for both cID and cII. By default cID is Euclidean and cII
            is by cosine, as in the paper. Cosine is the Euclidean distance between unit vectors.
        cii_metric: The distance for cII alone, that is, for neighbours and their ranks.
        alpha: The significance level at which ABIDE stops growing a neighbourhood.
        first_state: The state that counts as the first in cII.
        layers: The states to measure, which are the rows of the result; all by default, and [-1]
            is the last. A row is the same whichever others are asked for.
        measures: Further measures: "two_nn", "gride", "overlap", "mean_cosine", "next_cosine",
            "effective_rank", "pca_90", or any callable that is given a layer and returns a number
            for each word, or one for the cloud. The layer has `number`, `vectors`, `variances`,
            `forms`, `tags`, `sentences`, `radius(k)`, and each word's 30 `neighbours`, their
            `distances` and its `previous_neighbours`.
        threads: The most CPU threads to use; all usable cores by default. Changes no result.
        device: "cpu", or a torch device such as "cuda:1".

    Raises:
        InputError: The shape or a setting is wrong, a value is not finite, or there are fewer than
            3 or more than 16,000 words.
    """
    words = words_of(states)
    if forms is None and words is not None:
        forms = words.get("form")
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
    functions, threads = word_functions(measures), int(threads or _usable_cores())
    geometry = _kernel(request, threads, str(device))
    about = {} if words is None else dict(words.filter(["upos", "sentence"]).items())
    if functions and forms is not None:
        about["form"] = pd.Series([form.lower() for form in forms])
    values = _further(functions, request, about, threads, str(device)) if functions else {}
    return replace(geometry, values=values, words=words)


def _kernel(request: Request, threads: int, device: str) -> Geometry:
    if device != "cpu":  # each back end is imported only when it is used
        from grammetry.geometry.gpu.kernel import measure_with_torch

        return measure_with_torch(request, device)

    from grammetry.geometry.cpu.kernel import measure_on_cpu

    return measure_on_cpu(request, threads)


def _further(
    functions: Mapping[str, OfWords],
    request: Request,
    about: Mapping[str, pd.Series],
    threads: int,
    device: str,
) -> dict[str, Floats]:
    """Ours take layers side by side. A user's are called in order, and in the caller's thread."""
    from grammetry.geometry.cpu.kernel import clouds_that_fit
    from grammetry.geometry.cpu.matrix import one_blas_thread

    view = _viewer(request, about, device)

    def row(number: int) -> list[Array]:
        layer = view(number)
        return [_checked(name, f(layer), number, request.words) for name, f in functions.items()]

    if device == "cpu" and functions.keys() <= FURTHER.keys():
        workers = min(threads, -(-clouds_that_fit(request) // 2))  # a layer can hold two clouds
        with one_blas_thread(), ThreadPoolExecutor(workers) as pool:
            rows = list(pool.map(row, request.layers))
    else:
        rows = list(map(row, request.layers))
    columns = dict(zip(functions, zip(*rows, strict=True), strict=True))
    for name, found in columns.items():
        if len({each.shape for each in found}) > 1:
            raise InputError(
                f"The measure {name} gave one number at some layers, and one a word at others. "
                "Where no word has a value, return np.full(len(layer.vectors), np.nan)."
            )
    return {name: np.array(found) for name, found in columns.items()}


def _viewer(request: Request, about: Mapping[str, pd.Series], device: str) -> Callable[..., Layer]:
    words = {name: read_only(np.array(column)) for name, column in about.items()}
    if device != "cpu":
        from grammetry.geometry.gpu.layer import TorchLayer, nearest_with_torch

        nearest = cache(partial(nearest_with_torch, request, device))
        return lambda number: TorchLayer(number, words, nearest, request, device)

    from grammetry.geometry.cpu.layer import CpuLayer, nearest_on_cpu

    nearest = cache(partial(nearest_on_cpu, request))
    return lambda number: CpuLayer(number, words, nearest, request)


def _checked(name: str, returned: Any, layer: int, n_words: int) -> Array:
    found = np.asarray(
        returned.detach().cpu().double() if hasattr(returned, "detach") else returned
    )
    if found.shape not in ((), (n_words,)) or found.dtype.kind not in "biuf":
        what = "None" if returned is None else f"{found.dtype} of shape {found.shape}"
        raise InputError(
            f"The measure {name} gave {what} at layer {layer}. It must return one number for each "
            f"of the {n_words} words, with NaN where there is none, or one for the whole cloud."
        )
    return found.astype(float)


def _usable_cores() -> int:
    """The cores that this process may run on, which under Slurm is the job's share."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1

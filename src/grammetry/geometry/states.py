"""One state at a time, from whatever array holds them, checked and ready for a kernel."""

from typing import Any

import numpy as np

from grammetry.errors import InputError
from grammetry.geometry.request import Request
from grammetry.geometry.result import Floats

SAFE_EXPONENT = 200
"""Coordinates beyond 2^200 or 2^-200 are rescaled, as float64 could not square them all."""


def read_state(request: Request, layer: int) -> tuple[Floats, float]:
    """A state's vectors (unit vectors for cosine), and a bound on their coordinates.

    The array is C-contiguous, float32 or float64, and keeps every digit that was given.
    """
    x = _as_floats(request.states[layer], request, layer)
    peak = max(x.max(), -x.min())
    if not np.isfinite(peak):
        word = int(np.argmin(np.isfinite(x).all(axis=1)))
        cause = "NaN" if np.isnan(x[word]).any() else "infinity"
        raise InputError(
            f"states hold {cause} at layer {layer}, word {word}. Every value must be finite; "
            "if the model ran in float16, run it in float32 or bfloat16."
        )
    if request.metric == "cosine":
        return _unit_vectors(x, layer), 1.0
    exponent = np.frexp(peak)[1]
    return (np.ldexp(x, -exponent), 1.0) if abs(exponent) > SAFE_EXPONENT else (x, float(peak))


def _as_floats(state: Any, request: Request, layer: int) -> Floats:
    if hasattr(state, "detach"):  # a torch tensor, perhaps of a type that NumPy lacks
        state = state.detach().cpu()
        narrow = state.is_floating_point() and state.element_size() < 4
        state = (state.float() if narrow else state).numpy()
    try:
        x = np.asarray(state)
    except ValueError as error:
        raise InputError(f"The words of layer {layer} do not all have the same width.") from error
    if x.shape != (request.words, request.width):
        raise InputError(
            f"Layer {layer} has shape {x.shape}, but layer 0 has {(request.words, request.width)}. "
            "Every state needs the same words and width."
        )
    if not np.can_cast(x.dtype, np.float64, "same_kind"):
        raise InputError(f"Layer {layer} holds values of type {x.dtype}. Give real numbers.")
    return np.require(
        x, np.float32 if np.can_cast(x.dtype, np.float32) else np.float64, ["C", "A", "E"]
    )


def _unit_vectors(x: Floats, layer: int) -> Floats:
    peak = np.abs(x).max(axis=1, keepdims=True)
    if not peak.all():
        raise InputError(
            f"The vector at layer {layer}, word {np.argmin(peak)} is zero, so it has no cosine "
            "with any other. Leave that word out, or use the Euclidean metric."
        )
    x = x * np.ldexp(1.0, -np.frexp(peak)[1].clip(min=-1000))  # exact, and safe to square
    x /= np.linalg.norm(x, axis=1, keepdims=True)
    return x

"""What `measure` was asked, and each state that it was given, checked once for both kernels."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, get_args

import numpy as np
import pandas as pd

from grammetry.config.limits import MAX_WORDS, MIN_WORDS
from grammetry.errors import InputError, suggest
from grammetry.geometry.plain import Metric, metrics
from grammetry.geometry.result import Floats, Ints, per_word


@dataclass(frozen=True)
class Request:
    states: Any
    """Anything that gives one (words, width) state by its index. No value has been read yet."""
    words: int
    width: int
    first: int
    last: int
    layers: tuple[int, ...]
    form: Ints | None
    """Each word's lower-cased form, as a number."""
    metric: Metric
    cii_metric: Metric
    alpha: float

    @property
    def ends(self) -> tuple[int, ...]:
        """The one or two states that every layer is compared with."""
        return tuple(dict.fromkeys((self.first, self.last)))

    @property
    def half(self) -> Floats:
        """For each word, half the number of words that are not barred; NaN if all are."""
        assert self.form is not None
        allowed = self.words - np.bincount(self.form)[self.form]
        return np.where(allowed > 0, allowed / 2, np.nan)

    @property
    def half_of_all(self) -> Floats:
        """N/2, or NaN if all words have one form."""
        return np.where(np.isnan(self.half), np.nan, self.words / 2)


def make_request(
    states: Any,
    *,
    forms: Any = None,
    metric: Metric | None = None,
    cii_metric: Metric | None = None,
    alpha: float = 0.01,
    first_state: int = 0,
    layers: Iterable[int] | None = None,
) -> Request:
    states = _layered(states)
    count, words, width = _shape(states)
    metric, cii_metric = metrics(metric, cii_metric)
    for name in (metric, cii_metric):
        if name not in get_args(Metric):
            raise InputError(f"Unknown metric {name!r}. {suggest(str(name), get_args(Metric))}")
    if not (isinstance(alpha, Real) and 0 < alpha < 1):
        raise InputError(f"alpha is {alpha!r}. Give a significance level between 0 and 1.")
    return Request(
        states=states,
        words=words,
        width=width,
        first=_state(first_state, count, "first_state"),
        last=count - 1,
        layers=tuple(range(count)) if layers is None else _layers(layers, count),
        form=None if forms is None else _form_codes(forms, words),
        metric=metric,
        cii_metric=cii_metric,
        alpha=float(alpha),
    )


def words_of(given: Any) -> pd.DataFrame | None:
    """The words that come with the states, as they do from `embed` and from a study."""
    words = getattr(given, "words", None)
    return words if isinstance(words, pd.DataFrame) and hasattr(given, "states") else None


def _layered(given: Any) -> Any:
    """The (states, words, width) in an array, a document, or a model's output for one text."""
    if words_of(given) is not None and (given := given.states) is None:
        raise InputError("This document's states were not kept. Its `geometry` has its measures.")
    if hasattr(given, "hidden_states") and (given := given.hidden_states) is None:
        raise InputError("The model returned no states. Call it with output_hidden_states=True.")
    shape = shape_of(given)
    if len(shape) == 4 and shape[1] == 1:
        return [state[0] for state in given]
    return given


_OTHER_SHAPES = {
    0: "For a text, give grammetry.embed(text); for a model, its output's hidden_states.",
    1: "For several texts, call grammetry.measure_texts(texts).",
    2: "For a single state, give states[None].",
    4: "If it is a batch, take one text without its padding: "
    "[state[i, attention_mask[i] == 1] for state in hidden_states].",
}


def _shape(states: Any) -> tuple[int, int, int]:
    shape = shape_of(states)
    if len(shape) != 3:
        cure = _OTHER_SHAPES.get(len(shape), "")
        raise InputError(
            f"states must be a 3-D array of (states, words, width), but this "
            f"{type(states).__name__} is {len(shape)}-D, of shape {shape}. {cure}".strip()
        )
    count, words, width = shape
    if words < MIN_WORDS:
        raise InputError(f"Geometry needs at least {MIN_WORDS} words, but states has {words}.")
    if words > MAX_WORDS:
        raise InputError(
            f"states has {words:,} words, over the limit of {MAX_WORDS:,} a document: time and "
            "memory grow as the square of the length. Split the document."
        )
    if not count or not width:
        raise InputError(f"states of shape {shape} are empty. Give (states, words, width).")
    return count, words, width


def shape_of(value: Any) -> tuple[int, ...]:
    """The shape of an array, or of nested lists by their first entries, without reading values."""
    if hasattr(value, "shape"):
        return tuple(value.shape)
    if isinstance(value, list | tuple):
        return (len(value), *shape_of(value[0])) if value else (0,)
    return ()


def _state(index: Any, count: int, name: str) -> int:
    if (
        isinstance(index, bool)
        or not isinstance(index, Integral)
        or not -count <= int(index) < count
    ):
        raise InputError(
            f"{name} names state {index}, but the states are 0 to {count - 1}, and -1 is the last."
        )
    return int(index) % count


def _layers(layers: Any, count: int) -> tuple[int, ...]:
    listed = list(layers) if np.iterable(layers) else []
    if not listed:
        raise InputError(
            f"layers is {layers!r}. Give a list of one or more states, as in [-1], or None for all."
        )
    return tuple(_state(layer, count, "layers") for layer in listed)


def _form_codes(forms: Any, words: int) -> Ints:
    values = per_word(forms, words, "form", "form")
    codes: dict[str, int] = {}
    for word, form in enumerate(values):
        if not isinstance(form, str):
            raise InputError(f"The form of word {word} is {form!r}. Every form must be a string.")
    return np.array([codes.setdefault(form.lower(), len(codes)) for form in values])


SAFE_EXPONENT = 200
"""Coordinates beyond 2^200 or 2^-200 are rescaled, as float64 could not square them all."""


@dataclass(frozen=True)
class State:
    layer: int
    x: Floats
    """C-contiguous, float32 or float64, with every digit that was given."""
    peak: float
    """No coordinate is larger in size."""

    @property
    def norm(self) -> Floats:
        if 1e-9 < self.peak < 1e9:  # so that float32 can square them
            return np.sqrt(np.einsum("ij,ij->i", self.x, self.x))
        return np.hypot.reduce(np.abs(self.x), axis=1, dtype=np.float64)

    def under(self, metric: Metric) -> tuple[Floats, float, float]:
        """The vectors to measure, a bound on their coordinates, and the length of their unit."""
        if metric == "cosine":
            return _unit_vectors(self.x, self.layer), 1.0, 1.0
        if abs(exponent := int(np.frexp(self.peak)[1])) > SAFE_EXPONENT:
            return np.ldexp(self.x, 1 - exponent), 2.0, 2.0 ** (exponent - 1)
        return self.x, self.peak, 1.0


def read_state(request: Request, layer: int) -> State:
    x = _as_floats(request.states[layer], request, layer)
    peak = max(x.max(), -x.min())
    if not np.isfinite(peak):
        word = int(np.argmin(np.isfinite(x).all(axis=1)))
        cause = "NaN" if np.isnan(x[word]).any() else "infinity"
        raise InputError(
            f"states hold {cause} at layer {layer}, word {word}. Every value must be finite; "
            "if the model ran in float16, run it in float32 or bfloat16."
        )
    return State(layer, x, float(peak))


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
    peak = np.maximum(x.max(axis=1, keepdims=True), -x.min(axis=1, keepdims=True))
    if not peak.all():
        raise InputError(
            f"The vector at layer {layer}, word {np.argmin(peak)} is zero, so it has no cosine "
            "with any other. Leave that word out, or set `metric` to euclidean."
        )
    x = x * np.ldexp(1.0, -np.frexp(peak)[1].clip(min=-1000))  # exact, and safe to square
    x /= np.sqrt(np.einsum("ij,ij->i", x, x))[:, None]
    return x

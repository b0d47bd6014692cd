"""What `measure` was asked, checked once for every back end."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, get_args

import numpy as np

from grammetry.config.limits import MAX_WORDS, MIN_WORDS
from grammetry.errors import InputError, suggest
from grammetry.geometry.constants import Metric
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


def make_request(
    states: Any,
    *,
    forms: Any = None,
    metric: Metric = "euclidean",
    alpha: float = 0.01,
    first_state: int = 0,
    layers: Iterable[int] | None = None,
) -> Request:
    count, words, width = _shape(states)
    if metric not in get_args(Metric):
        raise InputError(f"Unknown metric {metric!r}. {suggest(str(metric), get_args(Metric))}")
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
        alpha=float(alpha),
    )


def _shape(states: Any) -> tuple[int, int, int]:
    shape = shape_of(states)
    if len(shape) != 3:
        cure = "For a single state, give states[None]." if len(shape) == 2 else ""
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
    if isinstance(index, bool) or not isinstance(index, Integral) or not 0 <= int(index) < count:
        raise InputError(f"{name} names state {index}, but the states are 0 to {count - 1}.")
    return int(index)


def _layers(layers: Any, count: int) -> tuple[int, ...]:
    listed = list(layers) if np.iterable(layers) else []
    if not listed:
        raise InputError(
            f"layers is {layers!r}. Give a list of one or more states, or None for all."
        )
    return tuple(_state(layer, count, "layers") for layer in listed)


def _form_codes(forms: Any, words: int) -> Ints:
    values = per_word(forms, words, "form", "form")
    codes: dict[str, int] = {}
    for word, form in enumerate(values):
        if not isinstance(form, str):
            raise InputError(f"The form of word {word} is {form!r}. Every form must be a string.")
    return np.array([codes.setdefault(form.lower(), len(codes)) for form in values])

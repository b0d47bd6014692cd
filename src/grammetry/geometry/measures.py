"""The measures that a study takes of each group of words, in each document and layer.

`MEASURES` are always taken, and `FURTHER` ones when they are named. A further measure is a function
from a `Layer` to a value for each word, as a user's own is. Each flows to the per-document table,
the curves, comparisons and the report.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grammetry.errors import InputError, suggest
from grammetry.geometry.result import (
    Floats,
    Geometry,
    GroupValues,
    Ints,
    group_cid,
    group_means,
    group_two_nn,
)


@dataclass(frozen=True, repr=False)
class Layer:
    """One state of one document, as a further measure sees it. Row i is word i."""

    number: int
    neighbours: Ints
    """The 30 nearest other words by `cii_metric`, nearest first and ties by index."""
    distances: Floats
    """The distances to them."""
    point_distances: Floats
    """By `metric`, the distances to the 30 nearest other points: copies count once."""
    previous_neighbours: Ints | None
    """The `neighbours` of the state before; None at state 0."""
    forms: NDArray[np.object_] | None
    """Lower-cased."""
    _read: Callable[[], Floats] = field(kw_only=True)

    @cached_property
    def vectors(self) -> Floats:
        """(words, width), in float64."""
        vectors = self._read().astype(np.float64)
        vectors.flags.writeable = False
        return vectors


OfWords = Callable[[Layer], Any]
OfGroups = Callable[[Geometry, Ints, int], GroupValues]
"""Is given each word's group as a number (-1 for none), and the number of groups."""


@dataclass(frozen=True)
class Measure:
    title: str
    of_groups: OfGroups
    first_layer: int = 0
    """State 0, the embedding output, is left out of a measure that starts at 1."""


def mean_over_words(values: Callable[[Geometry], Floats]) -> OfGroups:
    """A group's mean of the (layers, words) values that the function gives."""
    return lambda geometry, group, n_groups: group_means(values(geometry), group, n_groups)


def _mean_of(name: str) -> OfGroups:
    return mean_over_words(lambda geometry: geometry.values[name])


def _cii(direction: str) -> OfGroups:
    return mean_over_words(lambda geometry: geometry.imbalance(direction))


def two_nn(layer: Layer) -> Floats:
    """r2 / r1: how much further the second nearest point is than the nearest."""
    r = layer.point_distances
    return r[:, 1] / r[:, 0] if r.shape[1] > 1 else np.full(len(r), np.nan)


def overlap(layer: Layer) -> Floats:
    """The share of a word's neighbours that it also had at the state before."""
    if layer.previous_neighbours is None:
        return np.full(len(layer.neighbours), np.nan)
    kept = layer.neighbours[:, :, None] == layer.previous_neighbours[:, None, :]
    return np.asarray(kept.any(axis=2).mean(axis=1))


def mean_cosine(layer: Layer) -> Floats:
    """A word's mean cosine to the words of other forms."""
    if layer.forms is None:
        raise InputError("mean_cosine needs the words' forms. Pass forms=doc.words.form.")
    _, form, counts = np.unique(layer.forms, return_inverse=True, return_counts=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        unit = layer.vectors / np.linalg.norm(layer.vectors, axis=1, keepdims=True)
        sums = np.add.reduceat(unit[np.argsort(form)], counts.cumsum() - counts)
        others = (sums.sum(axis=0) - sums)[form]
        return np.asarray(np.einsum("ij,ij->i", unit, others) / (len(form) - counts[form]))


MEASURES = {
    "cid": Measure("cID", group_cid, first_layer=1),
    "to_first": Measure("cII, layer to first", _cii("to_first")),
    "to_last": Measure("cII, layer to last", _cii("to_last")),
    "from_first": Measure("cII, first to layer", _cii("from_first")),
    "from_last": Measure("cII, last to layer", _cii("from_last")),
}

FURTHER: dict[str, tuple[OfWords, Measure]] = {
    "two_nn": (two_nn, Measure("TwoNN dimension", group_two_nn, first_layer=1)),
    "overlap": (overlap, Measure("Overlap with the layer before", _mean_of("overlap"), 1)),
    "mean_cosine": (mean_cosine, Measure("Mean cosine to other forms", _mean_of("mean_cosine"))),
}


def measure_named(name: str) -> Measure:
    """A user's own is named after its function, and a group has the mean of its words' values."""
    if name in FURTHER:
        return FURTHER[name][1]
    return MEASURES.get(name) or Measure(name.replace("_", " "), _mean_of(name))


def measures_with(further: Iterable[str]) -> dict[str, Measure]:
    return {name: measure_named(name) for name in (*MEASURES, *further)}


def word_functions(measures: Any) -> Mapping[str, OfWords]:
    """By name, the functions of a caller's list of names and functions."""
    if isinstance(measures, str) or not np.iterable(measures):
        raise InputError(f"measures is {measures!r}. Give a list, such as ['overlap'].")
    functions: dict[str, OfWords] = {}
    for each in measures:
        if isinstance(each, str) and each not in FURTHER:
            raise InputError(f"There is no further measure {each!r}. {suggest(each, FURTHER)}")
        name = each if isinstance(each, str) else getattr(each, "__name__", "")
        if not name.isidentifier():
            raise InputError(f"The measure {each!r} has no name. Define it with `def`.")
        if name in functions or (callable(each) and name in (*MEASURES, *FURTHER)):
            raise InputError(f"Two measures are called {name!r}. Leave one out, or rename yours.")
        functions[name] = each if callable(each) else FURTHER[name][0]
    return functions

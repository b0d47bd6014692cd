"""One state of one document, as a further measure sees it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grammetry.errors import InputError

NEARBY = 30
"""The neighbours that overlap compares, and that a further measure is given."""

MAX_NEIGHBOURS = 100
"""K, the largest neighbourhood that ABIDE considers, and that a further measure can ask for."""

Array = NDArray[Any]


@dataclass(frozen=True, repr=False, eq=False)
class Layer(ABC):
    """Row i of every array is word i. Nothing is computed until a measure asks for it.

    All measures of a layer share its arrays, so none can be written to.
    """

    number: int
    _words: Mapping[str, Array]
    _nearest_in: Callable[[int], tuple[Array, Array]]
    """Gives any state's `neighbours` and `distances`, so that two layers can share them."""

    @cached_property
    def vectors(self) -> Array:
        """(words, width), in float64."""
        return read_only(self._read().astype(np.float64))

    @cached_property
    def variances(self) -> Array:
        """The variance along each of the cloud's principal axes, largest first."""
        return read_only(np.sort(self._eigenvalues())[::-1].clip(min=0))

    @property
    def neighbours(self) -> Array:
        """The 30 nearest other words by `cii_metric`, nearest first and ties by index."""
        return read_only(self._nearest_in(self.number)[0])

    @property
    def distances(self) -> Array:
        """The distances to them."""
        return read_only(self._nearest_in(self.number)[1])

    @property
    def previous_neighbours(self) -> Array | None:
        """The `neighbours` of the state before; None at state 0."""
        return read_only(self._nearest_in(self.number - 1)[0]) if self.number else None

    @cached_property
    def point_distances(self) -> Array:
        """By `metric`, the distances to the 30 nearest other points: copies count once."""
        r = np.column_stack([self.radius(k) for k in range(1, NEARBY + 1)])
        return read_only(r[:, ~np.isnan(r[0])])

    def radius(self, k: int) -> Array:
        """By `metric`, the distance to the k-th nearest other point; NaN if there are too few."""
        if not (isinstance(k, Integral) and 1 <= k <= MAX_NEIGHBOURS):
            raise InputError(f"radius takes a whole number from 1 to {MAX_NEIGHBOURS}, not {k!r}.")
        return self._radius(int(k))

    @property
    def forms(self) -> Array | None:
        """Lower-cased. Like `tags` and `sentences`, None if `measure` was not told them."""
        return self._words.get("form")

    @property
    def tags(self) -> Array | None:
        return self._words.get("upos")

    @property
    def sentences(self) -> Array | None:
        """The number of each word's sentence."""
        return self._words.get("sentence")

    # Each kernel supplies the rest.

    @abstractmethod
    def _read(self) -> Array: ...

    @abstractmethod
    def _radius(self, k: int) -> Array: ...

    @abstractmethod
    def _eigenvalues(self) -> Array:
        """Those of the covariance, as many as the lesser of words and width."""


def read_only(array: Array) -> Array:
    array.flags.writeable = False
    return array

"""An interaction: whether a difference or slope itself changes with another column, as with visit.

It is the slope on the product of the two columns, adjusted for each of them. So it is estimated,
resampled and corrected as any other contrast is.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np

from grammetry.analyses.compare.inference import Design, numbered
from grammetry.geometry.result import Floats, Ints


@dataclass(frozen=True, kw_only=True)
class Product(Design):
    """A design whose `by` is the product of two columns."""

    pair: Ints
    """Which values of the two columns a document has."""
    cells: np.ndarray
    """Whether it is in each compared pair of groups, the two references first."""
    numbers: Floats
    """Those of the two columns that are numbers."""
    least: int
    """The fewest units in a cell."""

    def of(self, documents: np.ndarray) -> Self:
        own = {name: getattr(self, name)[documents] for name in ("pair", "cells", "numbers")}
        return replace(super().of(documents), **own)

    @property
    def condition(self) -> Ints:
        return self.pair

    @property
    def amounts(self) -> Floats:
        return self.numbers

    @property
    def fewest(self) -> int:
        return self.least

    @property
    def stratum(self) -> Floats:
        return np.where(self.cells.any(axis=1), self.cells.argmax(axis=1), -1)

    def sides(self, contrast: int) -> np.ndarray:
        return self.cells


def products(first: Design, second: Design) -> Iterator[Product]:
    """A design for each contrast of the first with each of the second, the second's running faster.

    Both are of the same documents, and the covariates are the first's.
    """
    a, b = first.contrasts, second.contrasts
    every = (a[:, :, None] * b[:, None, :]).reshape(len(a), -1)
    for number, (i, j) in enumerate(product(range(a.shape[1]), range(b.shape[1]))):
        terms = np.column_stack([a, b, np.delete(every, number, axis=1)])
        terms /= np.maximum(np.abs(terms).max(axis=0), np.finfo(float).tiny)
        cells = first.sides(i)[:, :, None] & second.sides(j)[:, None, :]
        yield Product(
            first.unit,
            every[:, number],
            0,
            np.column_stack([first.covariates, terms]),
            pair=numbered(first.condition * len(a) + second.condition),
            cells=cells.reshape(len(a), -1),
            numbers=np.column_stack([first.amounts, second.amounts]),
            least=max(first.fewest, second.fewest),
        )

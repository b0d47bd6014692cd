"""Means and errors of the neighbours' shares across documents, in constant memory."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from grammetry.analyses.controls.neighbour_shares import Share
from grammetry.geometry.result import Floats, Ints

VALUES = ("mean", "se", "n_documents", "chance", "excess", "excess_se")


class Sums:
    """For each key and layer, running sums of 1, share, share^2, chance and (share - chance)^2."""

    def __init__(self) -> None:
        self._sums: dict[tuple[str, ...], Floats] = {}

    def add(self, key: tuple[str, ...], value: Share) -> None:
        share, chance = value
        terms = np.broadcast_arrays(1, share, share**2, chance, (share - chance) ** 2)
        self._sums[key] = self._sums.get(key, 0) + np.array(terms)

    def count(self, key: tuple[str, ...]) -> int:
        return int(self._sums[key][0, 0]) if key in self._sums else 0

    def pad(self, key: tuple[str, ...], count: int, layers: Ints) -> None:
        """Add zeros until the key has `count` documents."""
        self._sums.setdefault(key, np.zeros((5, len(layers))))[0] = count

    def table(self, keys: dict[str, Any], layers: Ints) -> pd.DataFrame:
        """A row for every combination of the keys and layers."""
        index = pd.MultiIndex.from_product([*keys.values(), layers], names=[*keys, "layer"])
        sums = [self._sums.get(key, np.zeros((5, len(layers)))) for key in product(*keys.values())]
        n, *totals = np.hstack([np.empty((5, 0)), *sums])
        mean, square, chance, excess_square = totals / np.where(n > 0, n, np.nan)
        excess, freedom = mean - chance, np.where(n > 1, n - 1, np.nan)
        se = np.sqrt(np.maximum(square - mean**2, 0) / freedom)
        excess_se = np.sqrt(np.maximum(excess_square - excess**2, 0) / freedom)
        values = mean, se, n.astype(int), chance, excess, excess_se
        return pd.DataFrame(dict(zip(VALUES, values, strict=True)), index).reset_index()

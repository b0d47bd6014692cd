"""Mean curves over many resamples of the documents at once."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from grammetry.analyses.controls.rates import ratio
from grammetry.analyses.curves.resampling import document_weights
from grammetry.geometry.result import Floats

RESAMPLES = 1000
MIN_DOCUMENTS = 10


class Lacking(Exception):
    """A statistic needs something that the study did not produce. The message says what."""


@dataclass(frozen=True, eq=False)
class Curves:
    """One measure's curves: for each group, a (draws, states) array over states 0 to L.

    Draw 0 is the corpus as observed, and the others are resamples or permutations of it.
    """

    groups: Mapping[str, Floats] = field(default_factory=dict)
    n_documents: int = 0
    fewest: Mapping[str, int] = field(default_factory=dict)
    """For each group, the fewest documents that have a value at any one layer."""

    @property
    def depth(self) -> int:
        return int(next(iter(self.groups.values())).shape[1]) - 1

    def states(self, group: str) -> Floats:
        """A group's curve over states 0 to L."""
        if group not in self.groups:
            raise Lacking(f"too few documents have {group}")
        return self.groups[group]

    def layers(self, group: str) -> Floats:
        """A group's curve over layers 1 to L."""
        return self.states(group)[:, 1:]

    def present(self, tags: Sequence[str]) -> list[str]:
        """Those of the tags that have a curve; at least one must."""
        if found := [tag for tag in tags if tag in self.groups]:
            return found
        raise Lacking(f"too few documents have any of {', '.join(tags)}")

    def stack(self, tags: Sequence[str]) -> Floats:
        """A (tags, draws, layers) array of the tags that are present."""
        return np.stack([self.layers(tag) for tag in self.present(tags)])

    def only(self, groups: Collection[str]) -> Self:
        return replace(self, groups={g: curve for g, curve in self.groups.items() if g in groups})

    def without_last(self) -> Self:
        return replace(self, groups={g: curve[:, :-1] for g, curve in self.groups.items()})


@dataclass(frozen=True, eq=False)
class Resamples:
    """How often each draw takes each document. Tables that share one are resampled in pairs."""

    documents: pd.Index
    weights: Floats

    @classmethod
    def of(cls, tables: Sequence[pd.DataFrame | None], seed: Sequence[int]) -> Self:
        """`RESAMPLES` draws, with replacement, of the documents that any of the tables has."""
        names = {name for table in tables if table is not None for name in table.document.unique()}
        weights = document_weights(len(names), RESAMPLES, np.random.default_rng(seed))
        return cls(pd.Index(sorted(names)), weights)

    def curves(self, table: pd.DataFrame | None, column: str) -> Curves:
        """Each group's mean of a column, from a table with document, layer and group."""
        if table is None or table.empty or not len(self.documents):
            return Curves()
        group, names = pd.factorize(table.group, sort=True)
        layer = table.layer.to_numpy(np.int64)
        values = np.full((len(names), len(self.documents), layer.max() + 1), np.nan)
        document = self.documents.get_indexer(table.document)
        known = document >= 0
        values[group[known], document[known], layer[known]] = table[column].to_numpy(float)[known]
        n_documents = int(np.isfinite(values).any(axis=(0, 2)).sum())
        fewest = dict(zip(names, np.isfinite(values).sum(axis=1)[:, 1:].min(axis=1), strict=True))
        groups = {
            name: self._means(each)
            for name, each in zip(names, values, strict=True)
            if is_covered(fewest[name], n_documents)
        }
        return Curves(groups, n_documents, fewest)

    def _means(self, values: Floats) -> Floats:
        """The rare draw that has no value at some layer takes the observed mean there."""
        means = ratio(self.weights @ np.nan_to_num(values), self.weights @ np.isfinite(values))
        return np.where(np.isnan(means), means[0], means)


def is_covered(fewest: int, n_documents: int) -> bool:
    """Whether a group has enough documents at every layer."""
    return bool(fewest >= max(min(MIN_DOCUMENTS, n_documents / 2), 1))


def from_permutations(permuted: pd.DataFrame, measure: str) -> Curves:
    """One measure of a table of `permuted_curves`, with the permutations as the draws."""
    rows = permuted[permuted.measure == measure]
    if rows.empty:
        return Curves()
    states, n_documents = range(rows.layer.max() + 1), int(rows.n_documents.max())
    groups, fewest = {}, {}
    for group, cells in rows.groupby("group"):
        counts = cells.groupby("layer").n_documents.min().reindex(states, fill_value=0)
        fewest[str(group)] = int(counts.iloc[1:].min())
        if is_covered(fewest[str(group)], n_documents):
            means = cells.pivot(index="permutation", columns="layer", values="mean")
            groups[str(group)] = means.reindex(columns=states).to_numpy()
    return Curves(groups, n_documents, fewest)

"""The curves that repetition alone gives: tags permuted among the word types of a band."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csc_array, csr_array

from grammetry.analyses.controls.repetition import CONTROLLED, bands, estimates, terms
from grammetry.analyses.statistics import form_numbers, ratio, tag_numbers
from grammetry.config.study import Classes
from grammetry.geometry.result import Floats, Ints, Measured

PERMUTED_COLUMNS = ["measure", "layer", "permutation", "group", "mean", "n_documents"]
BAND_COLUMNS = ["measure", "layer", "group", "observed", "low", "high"]


class Permutations:
    """Running sums over documents of every permutation's estimates.

    Permutation 0 leaves the tags as they are. A document's permutations depend on the seed and on
    its own number alone, so they are the same for every model that measures the same words.
    """

    def __init__(self, classes: Classes, seed: int, permutations: int = 500) -> None:
        self._tags, self._seed, self._permutations = classes.tags, seed, permutations
        self._layers: Ints = np.empty(0, int)
        self._total: Any = np.zeros(0)
        self._count: Any = np.zeros(0, int)

    def add(self, document: Measured) -> None:
        random = np.random.default_rng([self._seed, document.document])
        values = _permuted_values(document, self._tags, self._permutations, random).ravel()
        if not len(self._layers):
            self._total, self._count, self._layers = 0, 0, document.geometry.layers
        known = np.isfinite(values)
        self._total += np.where(known, values, 0)
        self._count += known.astype(int)

    def curves(self) -> pd.DataFrame:
        """The mean curves, with `PERMUTED_COLUMNS`; the first four are the key."""
        axes = [CONTROLLED, self._layers, range(self._permutations + 1), self._tags]
        keys = pd.MultiIndex.from_product(axes, names=PERMUTED_COLUMNS[:4]).to_frame(index=False)
        table = keys.assign(mean=ratio(self._total, self._count), n_documents=self._count)
        return table[(table.measure != "cid") | (table.layer > 0)].reset_index(drop=True)


def null_band(permuted: pd.DataFrame) -> pd.DataFrame:
    """Each observed curve beside the central 95% of its permutations, with `BAND_COLUMNS`."""
    keys = BAND_COLUMNS[:3]
    observed = permuted[permuted.permutation == 0].set_index(keys)["mean"]
    null = permuted[permuted.permutation > 0].groupby(keys)["mean"]
    band = observed.to_frame("observed").assign(low=null.quantile(0.025), high=null.quantile(0.975))
    return band.reset_index()


def permute_tags(tags: Ints, band: Ints, permutations: int, random: np.random.Generator) -> Ints:
    """A (1 + permutations, types) array: the types' own tags, then shuffles within each band."""
    permuted = np.tile(tags, (permutations + 1, 1))
    for members in (band == each for each in np.unique(band)):
        permuted[1:, members] = random.permuted(permuted[1:, members], axis=1)
    return permuted


def _permuted_values(
    document: Measured, names: Sequence[str], permutations: int, random: np.random.Generator
) -> Floats:
    """A (measures, layers, permutations x tags) array of one document's estimates."""
    words, n_tags = document.words, len(names)
    tag, form = tag_numbers(words, names), form_numbers(words)
    kept = np.flatnonzero(tag >= 0)
    _, first, kind = np.unique((form * n_tags + tag)[kept], return_index=True, return_inverse=True)
    in_type = csr_array((np.ones(len(kept)), (kind, kept)), shape=(len(first), len(words)))

    tags = permute_tags(tag[kept][first], bands(form)[kept][first], permutations, random)
    group = (tags.T + n_tags * np.arange(len(tags))).ravel()
    columns = np.ones(len(group)), group, np.arange(len(first) + 1) * len(tags)
    in_group = csc_array(columns, shape=(len(tags) * n_tags, len(first))).tocsr()

    term = terms(document.geometry)
    stacked = np.stack([term.numerator, term.denominator, term.size])
    sums = in_group @ (in_type @ stacked.reshape(-1, len(words)).T)
    numerator, denominator, size = sums.T.reshape(*stacked.shape[:3], -1)
    return estimates(ratio(numerator, denominator), denominator, size, document.geometry.tau)

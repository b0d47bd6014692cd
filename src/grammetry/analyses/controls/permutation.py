"""The curves that repetition alone gives: tags permuted among the word types of a band."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from grammetry.analyses.controls.repetition import CONTROLLED, bands, estimates, long_table, terms
from grammetry.analyses.statistics import ratio
from grammetry.config.study import Classes
from grammetry.geometry.result import Floats, Ints, Measured

PERMUTED_COLUMNS = ["measure", "layer", "permutation", "group", "mean", "n_documents"]
BAND_COLUMNS = ["measure", "layer", "group", "observed", "low", "high"]


def permuted_curves(
    documents: Iterable[Measured], *, classes: Classes, seed: int, permutations: int = 500
) -> pd.DataFrame:
    """Every permutation's mean curves, with `PERMUTED_COLUMNS`; the first four are the key.

    Permutation 0 leaves the tags as they are. A document's permutations depend on the seed and on
    its own number alone, so they are the same for every model that measures the same words.
    """
    total: Any = 0
    count: Any = 0
    layers = None
    for document in documents:
        random = np.random.default_rng([seed, document.document])
        values = _permuted_values(document, classes, permutations, random)
        total, count = total + np.nan_to_num(values), count + np.isfinite(values)
        layers = document.geometry.layers
    if layers is None:
        return pd.DataFrame(columns=PERMUTED_COLUMNS)
    axes = [CONTROLLED, layers, range(permutations + 1), classes.tags]
    keys = dict(zip(PERMUTED_COLUMNS, axes, strict=False))
    return long_table(keys, mean=ratio(total, count), n_documents=count)


def null_band(permuted: pd.DataFrame) -> pd.DataFrame:
    """Each observed curve beside the central 95% of its permutations, with `BAND_COLUMNS`."""
    if permuted.empty:
        return pd.DataFrame(columns=BAND_COLUMNS)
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
    document: Measured, classes: Classes, permutations: int, random: np.random.Generator
) -> Floats:
    """A (measures, layers, permutations x tags) array of one document's estimates."""
    words, n_tags = document.words, len(classes.tags)
    tag = pd.Index(classes.tags).get_indexer(words.upos)
    kept = np.flatnonzero(tag >= 0)
    form, _ = pd.factorize(words.form.str.lower())
    _, first, kind = np.unique((form * n_tags + tag)[kept], return_index=True, return_inverse=True)
    in_type = csr_array((np.ones(len(kept)), (kind, kept)), shape=(len(first), len(words)))

    tags = permute_tags(tag[kept][first], bands(words)[kept][first], permutations, random)
    group = (tags + n_tags * np.arange(len(tags))[:, None]).ravel()
    types = np.tile(np.arange(len(first)), len(tags))
    shape = (len(tags) * n_tags, len(first))
    in_group = csr_array((np.ones(len(group)), (group, types)), shape=shape)

    term = terms(document.geometry)
    stacked = np.stack([term.numerator, term.denominator, term.size])
    sums = in_group @ (in_type @ stacked.reshape(-1, len(words)).T)
    numerator, denominator, size = sums.T.reshape(*stacked.shape[:3], -1)
    return estimates(ratio(numerator, denominator), size, document.geometry.tau)

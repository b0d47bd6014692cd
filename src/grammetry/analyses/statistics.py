"""What the analyses' statistics share: numbering words, resampling documents, and correlation."""

from collections.abc import Sequence
from math import prod
from typing import Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import pearsonr, rankdata, spearmanr
from statsmodels.stats.multitest import multipletests

from grammetry.geometry.result import Floats, Ints

CorrelationMethod = Literal["pearson", "spearman"]
METHODS: tuple[CorrelationMethod, ...] = get_args(CorrelationMethod)
CORRELATION = ("method", "r", "p", "n_layers")

_DRAWS_AT_ONCE = 100


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """The quotient, or NaN where the denominator is not positive."""
    return numerator / np.where(denominator > 0, denominator, np.nan)


def form_numbers(words: pd.DataFrame) -> Ints:
    """Each word's lower-cased form as a number, in the order of first occurrence."""
    seen: dict[str, int] = {}
    forms = words["form"].tolist()
    return np.array([seen.setdefault(form.lower(), len(seen)) for form in forms], int)


def tag_numbers(words: pd.DataFrame, tags: Sequence[str]) -> Ints:
    """The place of each word's tag among `tags`, or -1."""
    place = {tag: number for number, tag in enumerate(tags)}
    return np.array([place.get(tag, -1) for tag in words["upos"].tolist()], int)


def document_weights(n_documents: int, resamples: int, rng: np.random.Generator) -> Floats:
    """How often each document is drawn: (1 + resamples, documents).

    Row 0 is the corpus as observed. Each further row draws `n_documents` with replacement.
    """
    weights = np.ones((1 + resamples, n_documents))
    if n_documents:
        weights[1:] = rng.multinomial(n_documents, np.full(n_documents, 1 / n_documents), resamples)
    return weights


def resampled_means(values: Floats, resamples: int, seed: int | Sequence[int]) -> Floats:
    """The mean over the first axis, documents, in each draw of `document_weights`.

    Missing values are passed over. The same seed and number of documents give the same draws, so
    that several tables can be resampled in pairs.
    """
    rng, columns = np.random.default_rng(seed), values.reshape(len(values), prod(values.shape[1:]))
    known = np.isfinite(columns).astype(float)
    columns, means = np.nan_to_num(columns), []
    for done in range(0, max(resamples, 1), _DRAWS_AT_ONCE):
        weights = document_weights(len(values), min(_DRAWS_AT_ONCE, resamples - done), rng)
        weights = weights[1:] if done else weights  # the observed corpus comes once
        means.append(ratio(weights @ columns, weights @ known))
    return np.concatenate(means).reshape(1 + resamples, *values.shape[1:])


def by_document(rows: pd.DataFrame, documents: pd.Index, depth: int) -> Floats:
    """The `value` of one group and measure as a (documents, states 0 to depth) array."""
    values = np.full((len(documents), depth + 1), np.nan)
    row, layer = documents.get_indexer(rows["document"]), rows["layer"].to_numpy(int)
    values[row[row >= 0], layer[row >= 0]] = rows["value"].to_numpy()[row >= 0]
    return values


def holm(p: ArrayLike) -> Floats:
    """Holm's correction, among the p-values that are not missing."""
    corrected = np.array(p, float)
    if (known := np.isfinite(corrected)).any():
        corrected[known] = multipletests(corrected[known], method="holm")[1]
    return corrected


def correlate(curves: pd.DataFrame) -> list[tuple[CorrelationMethod, float, float, int]]:
    """A row of `CORRELATION` for each method, from two columns with a row a layer.

    A layer that either curve lacks is left out. `r` is missing with under three layers or a flat
    curve. `p` takes layers as independent samples.
    """
    x, y = curves.dropna().to_numpy(float).T
    if len(x) < 3 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return [(method, np.nan, np.nan, len(x)) for method in METHODS]
    results = zip(METHODS, (pearsonr(x, y), spearmanr(x, y)), strict=True)
    return [(method, r, p, len(x)) for method, (r, p) in results]


def correlation(x: Floats, y: Floats, method: CorrelationMethod = "pearson") -> Floats:
    """The `r` of `correlate` for many pairs of curves at once, with the layers on the last axis."""
    known = np.isfinite(x + y)
    n = known.sum(axis=-1, keepdims=True)
    curves = np.where(known, [x, y], np.inf)
    if method == "spearman":
        curves = rankdata(curves, axis=-1)
    curves = np.where(known, curves, 0)
    u, v = centred = known * (curves - curves.sum(axis=-1, keepdims=True) / np.maximum(n, 1))
    lengths = np.linalg.norm(centred, axis=-1)
    varies = (lengths > 1e-12 * np.linalg.norm(curves, axis=-1)).all(axis=0)
    scale = np.where(varies & (n[..., 0] >= 3), lengths.prod(axis=0), np.nan)
    return np.clip((u * v).sum(axis=-1) / scale, -1, 1)

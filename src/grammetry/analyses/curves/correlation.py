"""The correlation of two curves over layers, as the paper takes it."""

from typing import Literal, get_args

import numpy as np
import pandas as pd
from scipy.stats import pearsonr, rankdata, spearmanr

from grammetry.geometry.result import Floats

CorrelationMethod = Literal["pearson", "spearman"]
METHODS: tuple[CorrelationMethod, ...] = get_args(CorrelationMethod)

CORRELATION = ("method", "r", "p", "n_layers")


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

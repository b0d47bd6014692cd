"""The correlation of two curves over layers, as the paper takes it."""

from typing import Literal, get_args

import numpy as np
import pandas as pd
from scipy.stats import pearsonr, spearmanr

Method = Literal["pearson", "spearman"]
METHODS: tuple[Method, ...] = get_args(Method)

CORRELATION = ("method", "r", "p", "n_layers")


def correlate(curves: pd.DataFrame) -> list[tuple[Method, float, float, int]]:
    """A row of `CORRELATION` for each method, from two columns with a row a layer.

    A layer that either curve lacks is left out. `r` is missing with under three layers or a flat
    curve. `p` takes layers as independent samples.
    """
    x, y = curves.dropna().to_numpy(float).T
    if len(x) < 3 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return [(method, np.nan, np.nan, len(x)) for method in METHODS]
    results = zip(METHODS, (pearsonr(x, y), spearmanr(x, y)), strict=True)
    return [(method, r, p, len(x)) for method, (r, p) in results]

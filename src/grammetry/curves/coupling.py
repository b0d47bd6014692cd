"""The correlation, over layers, of a group's mean cID with its mean cII."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import stats

from grammetry.curves.across import CURVE

DIRECTION_OF = {"encoder": "to_last", "decoder": "to_first"}
"""The cII that the paper sets against cID in each family of models."""

_METHODS = {"pearson": stats.pearsonr, "spearman": stats.spearmanr}


def correlations(cid: pd.DataFrame, cii: pd.DataFrame, families: Mapping[str, str]) -> pd.DataFrame:
    """Pearson's and Spearman's r over layers 1..L. The paper's p takes layers as independent."""
    chosen = cii[cii["direction"] == cii["model"].map(families).map(DIRECTION_OF)]
    pairs = cid.merge(chosen, on=[*CURVE, "layer"], suffixes=("_cid", "_cii"))
    rows = []
    for key, curve in pairs.groupby([*CURVE, "direction"]):
        x, y = curve[["mean_cid", "mean_cii"]].dropna().to_numpy().T
        usable = len(x) >= 3 and np.ptp(x) > 0 and np.ptp(y) > 0
        for method, correlate in _METHODS.items():
            r, p = correlate(x, y) if usable else (np.nan, np.nan)
            rows.append((*key, method, r, p, len(x)))
    return pd.DataFrame(rows, columns=[*CURVE, "direction", "method", "r", "p", "n_layers"])

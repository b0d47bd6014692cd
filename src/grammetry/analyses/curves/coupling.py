"""The correlation, over layers, of a group's mean cID with its mean cII."""

from collections.abc import Mapping

import pandas as pd

from grammetry.analyses.curves.across import CURVE
from grammetry.analyses.curves.correlation import CORRELATION, correlate

DIRECTION_OF = {"encoder": "to_last", "decoder": "to_first"}
"""The cII that the paper sets against cID in each family of models."""


def correlations(cid: pd.DataFrame, cii: pd.DataFrame, families: Mapping[str, str]) -> pd.DataFrame:
    """Pearson's and Spearman's r over layers 1..L. The paper's p takes layers as independent."""
    chosen = cii[cii["direction"] == cii["model"].map(families).map(DIRECTION_OF)]
    pairs = cid.merge(chosen, on=[*CURVE, "layer"], suffixes=("_cid", "_cii"))
    rows = [
        (*key, *row)
        for key, curves in pairs.groupby([*CURVE, "direction"])
        for row in correlate(curves[["mean_cid", "mean_cii"]])
    ]
    return pd.DataFrame(rows, columns=[*CURVE, "direction", *CORRELATION])

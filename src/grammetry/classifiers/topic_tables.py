"""Two small tables beside the topic probe: its labels, and its correlation with cID."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import pearsonr, spearmanr


def count_labels(labels: Sequence[str | None]) -> pd.DataFrame:
    """Table 2: label, n_documents, with the largest first."""
    sizes = pd.Series(labels, dtype="str").value_counts().sort_index()
    ordered = sizes.sort_values(ascending=False, kind="stable")
    return ordered.rename_axis("label").reset_index(name="n_documents")


def correlate_with_cid(summary: pd.DataFrame, cid: pd.DataFrame) -> pd.DataFrame:
    """Probe accuracy against mean cID over layers 1..L: group, method, r, p, n_layers.

    Both tables are of one model, with layer, group and mean; the groups in both get rows. `r` is
    missing with under three layers or a flat curve. `p` takes layers as independent samples.
    """
    accuracy = summary[(summary.metric == "accuracy") & (summary.layer > 0)]
    keys = ["layer", "group"]
    both = accuracy[[*keys, "mean"]].merge(cid[[*keys, "mean"]], on=keys, validate="one_to_one")
    rows = []
    for group, curves in both.groupby("group"):
        x, y = curves[["mean_x", "mean_y"]].dropna().to_numpy(float).T
        defined = len(x) >= 3 and np.ptp(x) > 0 and np.ptp(y) > 0
        for method, correlate in (("pearson", pearsonr), ("spearman", spearmanr)):
            r, p = correlate(x, y) if defined else (np.nan, np.nan)
            rows.append((group, method, r, p, len(x)))
    return pd.DataFrame(rows, columns=["group", "method", "r", "p", "n_layers"])

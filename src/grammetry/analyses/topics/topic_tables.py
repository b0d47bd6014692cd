"""Two small tables beside the topic probe: its labels, and its correlation with cID."""

from collections.abc import Sequence

import pandas as pd

from grammetry.analyses.curves.correlation import CORRELATION, correlate


def count_labels(labels: Sequence[str | None]) -> pd.DataFrame:
    """Table 2: label, n_documents, with the largest first."""
    sizes = pd.Series(labels, dtype="str").value_counts().sort_index()
    ordered = sizes.sort_values(ascending=False, kind="stable")
    return ordered.rename_axis("label").reset_index(name="n_documents")


def correlate_with_cid(summary: pd.DataFrame, cid: pd.DataFrame) -> pd.DataFrame:
    """Probe accuracy against mean cID over layers 1..L: group, method, r, p, n_layers.

    Both tables are of one model, with layer, group and mean; the groups in both get rows.
    """
    accuracy = summary[(summary.metric == "accuracy") & (summary.layer > 0)]
    keys = ["layer", "group"]
    both = accuracy[[*keys, "mean"]].merge(cid[[*keys, "mean"]], on=keys, validate="one_to_one")
    rows = [
        (group, *row)
        for group, curves in both.groupby("group")
        for row in correlate(curves[["mean_x", "mean_y"]])
    ]
    return pd.DataFrame(rows, columns=["group", *CORRELATION])

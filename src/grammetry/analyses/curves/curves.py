"""Curves: each group's mean over documents, layer by layer, and what is read off them."""

from collections.abc import Iterable, Mapping

import pandas as pd

from grammetry.analyses.statistics import CORRELATION, correlate
from grammetry.analyses.values import mean_over_documents
from grammetry.geometry.result import DIRECTIONS
from grammetry.tables import concat

CURVE = ["corpus", "grouping", "model", "group"]
"""What names one curve of a measure."""

DIRECTION_OF = {"encoder": "to_last", "decoder": "to_first"}
"""The cII that the paper sets against cID in each family of models."""

_CELL = ["corpus", "grouping", "model", "layer", "group"]


def mean_curves(batches: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Every measure's curves, from the per-document table."""
    return mean_over_documents(batches, [*_CELL, "measure"])


def cid_curves(means: pd.DataFrame) -> pd.DataFrame:
    """Mean cID, with its normalised form beside it."""
    curves = _of_measure(means, "cid")
    low = (curves["mean"] - curves["se"].fillna(0)).groupby(_by_curve(curves)).transform("min")
    high = (curves["mean"] + curves["se"].fillna(0)).groupby(_by_curve(curves)).transform("max")
    # Each group's band of one standard error then just fills 0..1 (the paper's appendix B.2).
    span = (high - low).where(high > low)
    return curves.assign(
        normalised_mean=(curves["mean"] - low) / span, normalised_se=curves["se"] / span
    )


def cii_curves(means: pd.DataFrame) -> pd.DataFrame:
    """Mean cII in the four directions, with each group's crossover layer beside it."""
    curves = {direction: _of_measure(means, direction) for direction in DIRECTIONS}
    first, last = curves["to_first"], curves["to_last"]
    # The crossover is the first layer at which to-first is at or above to-last.
    crossed = first["layer"].where(first["mean"] >= last["mean"])
    crossover = crossed.groupby(_by_curve(first)).transform("min").astype("Int64")
    table = concat(c.assign(direction=name, crossover=crossover) for name, c in curves.items())
    return table[[*_CELL, "direction", "mean", "se", "n_documents", "crossover"]]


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


def _of_measure(means: pd.DataFrame, measure: str) -> pd.DataFrame:
    return means[means["measure"] == measure].drop(columns="measure").reset_index(drop=True)


def _by_curve(curves: pd.DataFrame) -> list[pd.Series]:
    return [curves[name] for name in CURVE]

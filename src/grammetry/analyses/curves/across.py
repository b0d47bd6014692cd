"""Curves: the mean of the per-document values, and what is read off them."""

import pandas as pd

from grammetry.geometry.result import DIRECTIONS
from grammetry.tables import concat

CURVE = ["corpus", "grouping", "model", "group"]
"""What names one curve."""

_CELL = ["corpus", "grouping", "model", "layer", "group"]


def cid_curves(documents: pd.DataFrame) -> pd.DataFrame:
    """Mean cID, with its normalised form beside it."""
    curves = _average(documents, "cid")
    low = (curves["mean"] - curves["se"].fillna(0)).groupby(_by_curve(curves)).transform("min")
    high = (curves["mean"] + curves["se"].fillna(0)).groupby(_by_curve(curves)).transform("max")
    # Each group's band of one standard error then just fills 0..1 (the paper's appendix B.2).
    span = (high - low).where(high > low)
    return curves.assign(
        normalised_mean=(curves["mean"] - low) / span, normalised_se=curves["se"] / span
    )


def cii_curves(documents: pd.DataFrame) -> pd.DataFrame:
    """Mean cII in the four directions, with each group's crossover layer beside it."""
    curves = {direction: _average(documents, direction) for direction in DIRECTIONS}
    first, last = curves["to_first"], curves["to_last"]
    # The crossover is the first layer at which to-first is at or above to-last.
    crossed = first["layer"].where(first["mean"] >= last["mean"])
    crossover = crossed.groupby(_by_curve(first)).transform("min").astype("Int64")
    table = concat(c.assign(direction=name, crossover=crossover) for name, c in curves.items())
    return table[[*_CELL, "direction", "mean", "se", "n_documents", "crossover"]]


def _average(documents: pd.DataFrame, value: str) -> pd.DataFrame:
    """The unweighted mean of the values that are not missing, and its error across documents."""
    cells = documents.astype({value: float}).groupby(_CELL)[value]
    return cells.agg(mean="mean", se="sem", n_documents="count").reset_index()


def _by_curve(curves: pd.DataFrame) -> list[pd.Series]:
    return [curves[name] for name in CURVE]

"""Each unit's values, for the report's plots: compact, and with nobody named."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from grammetry.analyses.compare import CELL, MEAN
from grammetry.analyses.compare.answer import Case
from grammetry.analyses.compare.design import Comparison
from grammetry.corpus.excerpts import FEATURES
from grammetry.tables import concat, keyed

MOST_VALUES = 1_000_000
"""More would make the report's page too large, so only the means over layers are then kept."""


def points(comparison: Comparison) -> pd.DataFrame:
    """The table comparison_points.csv: each tested unit in each of its conditions."""
    design = comparison.design
    rows = _tested(comparison).assign(by=lambda rows: np.nan if design.n_groups else rows["by"])
    rows = rows.drop_duplicates("point").sort_values("point")
    return keyed(rows[["point", "unit", "level", "by", "interaction"]], corpus=comparison.name)


def point_values(cases: Sequence[Case], table: pd.DataFrame) -> pd.DataFrame:
    """The table comparison_values.csv, for the cells that `table` has a test of."""
    parts = []
    for case in cases:
        point = _tested(case.comparison)["point"]
        means = case.cells.iloc[point.index].groupby(point.to_numpy()).mean().T
        rows = means.index.to_frame(index=False).assign(values=list(means.to_numpy()))
        parts.append(keyed(rows, corpus=case.comparison.name, model=case.model))
    rows = concat(parts).merge(
        table.dropna(subset="p")[["corpus", "model", *CELL]].drop_duplicates()
    )
    if rows["values"].map(len).sum() > MOST_VALUES:
        rows = rows[rows["layer"] == MEAN]
    written = [";".join(map("{:.4g}".format, each)).replace("nan", "") for each in rows["values"]]
    return rows.assign(values=written)


def _tested(comparison: Comparison) -> pd.DataFrame:
    """The tested documents, by their place among the measured.

    Units are numbered by their cheap features, since the order of their ids would name them.
    """
    design, rows = comparison.design, comparison.measured.reset_index(drop=True)
    own = rows[list(FEATURES)].astype(float).sum(axis=1).groupby(design.unit).mean()
    unit = own.rank(method="first").to_numpy(int)[design.unit] - 1
    rows = rows.assign(unit=unit, by=design.by)[rows["reason"] == "tested"]
    return rows.assign(point=rows.groupby(["unit", "by", "interaction"]).ngroup())

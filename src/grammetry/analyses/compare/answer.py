"""A comparison's statistics, from its design and its documents' values. All is in memory."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from grammetry.analyses.compare import CELL, MEAN
from grammetry.analyses.compare.design import Comparison
from grammetry.analyses.compare.inference import estimate
from grammetry.analyses.resampling import Resampled, corrected
from grammetry.tables import concat, keyed


class Case(NamedTuple):
    """One model's values in one comparison, as `by_cell` gives them."""

    comparison: Comparison
    model: str
    cells: pd.DataFrame


def by_cell(batches: Iterable[pd.DataFrame], n_documents: int) -> pd.DataFrame:
    """A row for each document, and a column for each `CELL` and each mean over layers.

    A mean takes the layers from 1 up, and only a document that has a value at all of them.
    """
    parts = [batch.pivot(index="document", columns=CELL, values="value") for batch in batches]
    cells = pd.concat(parts).reindex(range(n_documents)).sort_index(axis=1).T
    layers = cells[cells.index.get_level_values("layer") > 0].dropna(how="all")
    means = layers.groupby(CELL[:-1]).mean(skipna=False).assign(layer=MEAN)
    return pd.concat([means.set_index("layer", append=True), cells]).T


def differences(cases: Sequence[Case], seed: int) -> pd.DataFrame:
    """The table comparison.csv. The tests of all cases and contrasts are corrected together."""
    plain, at_same_ttr = (_tests(cases, seed, same_ttr) for same_ttr in (False, True))
    columns = at_same_ttr[["estimate", "low", "high", "p", "p_corrected"]]
    return plain.join(columns.add_suffix("_at_same_ttr"))


def _tests(cases: Sequence[Case], seed: int, same_ttr: bool) -> pd.DataFrame:
    tables, resampled = [], []
    names = list(dict.fromkeys(case.comparison.name for case in cases))
    for comparison, model, cells in cases:
        design, values, keys = comparison.design, cells.to_numpy(float), cells.columns.to_frame()
        if same_ttr:
            ttr = comparison.measured["ttr"].to_numpy(float)
            design = design.adjusted_for(np.nan_to_num(ttr))
            values = np.where(np.isnan(ttr)[:, None], np.nan, values)
        for number, contrast in enumerate(comparison.contrasts):
            # Every model gets the same resamples, since it has read the same documents.
            rng = np.random.default_rng([seed, names.index(comparison.name), number])
            columns, observed, by_chance = estimate(design, values, number, rng)
            resampled.append(Resampled(observed, by_chance, keys["layer"].to_numpy() == MEAN))
            rows = keys.assign(contrast=contrast, **columns, paired=design.within)
            tables.append(keyed(rows, corpus=comparison.name, model=model))
    table = concat(tables)
    p = np.maximum(table["p"], np.concatenate(corrected(resampled)))
    table.insert(list(table).index("n_units"), "p_corrected", p)
    return table


def group_curves(case: Case) -> pd.DataFrame:
    """Each group's mean over its units, with its standard error. Nothing is adjusted for."""
    comparison, model, cells = case
    level, unit = comparison.measured["level"].to_numpy(), comparison.design.unit
    curves = []
    for name in comparison.levels:
        units = cells[level == name].groupby(unit[level == name]).mean()
        columns = {"level": name, "mean": units.mean(), "se": units.sem(), "n_units": units.count()}
        curves.append(pd.DataFrame(columns).reset_index())
    return keyed(concat(curves), corpus=comparison.name, model=model)

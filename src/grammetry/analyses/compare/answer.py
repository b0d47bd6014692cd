"""A comparison's statistics, from its design and its excerpts' values. All is in memory.

`answered` is the one function that both a study and `grammetry.compare` call.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from grammetry.analyses.compare import CELL, MEAN, WORDS, control
from grammetry.analyses.compare.design import Comparison
from grammetry.analyses.compare.effects import base_and_scale
from grammetry.analyses.compare.flow import flow
from grammetry.analyses.compare.inference import estimate
from grammetry.analyses.compare.prediction import prediction
from grammetry.analyses.compare.reliability import reliability
from grammetry.analyses.documents.table import over_excerpts
from grammetry.analyses.resampling import Resampled, corrected
from grammetry.config.study import Outcome
from grammetry.errors import InputError
from grammetry.tables import concat, keyed


@dataclass(frozen=True)
class Case:
    """One model's values in one comparison."""

    comparison: Comparison
    model: str
    cells: pd.DataFrame
    """Of the measured documents, as `by_cell` gives them."""
    excerpts: pd.DataFrame
    """Their excerpts' means over layers, in order."""
    like: str | None = None
    """For a null model, the model that it is a control of."""

    @classmethod
    def of(
        cls, comparison: Comparison, model: str, batches: Iterable[pd.DataFrame], like: str | None
    ) -> Self:
        """From the long table, whose `document` counts through the comparison's excerpts."""
        counts, means = comparison.measured["excerpts"].reset_index(drop=True), []

        def noted() -> Iterator[pd.DataFrame]:
            for batch in batches:
                means.append(over_layers(batch))
                yield batch

        cells = by_cell(over_excerpts(noted(), counts), len(counts))
        excerpts = concat(means).pivot(index="document", columns=CELL[:-1], values="value")
        return cls(comparison, model, cells, excerpts.reindex(range(counts.sum())), like)


class Answer(NamedTuple):
    """The tables, by the names under which `grammetry.compare` gives them."""

    table: pd.DataFrame
    curves: pd.DataFrame
    reliability: pd.DataFrame
    prediction: pd.DataFrame
    flow: pd.DataFrame


def answered(cases: Sequence[Case], primary: Outcome | None, seed: int) -> Answer:
    """Null models are corrected apart, and so cost the others nothing."""
    real = {(case.comparison.name, case.model): case for case in cases if case.like is None}
    table = differences([*real.values()] or cases, primary, seed)
    if real and (nulls := [case for case in cases if case.like is not None]):
        gaps = [
            replace(case, cells=(of.cells - case.cells).reindex(columns=case.cells.columns))
            for case in nulls
            for of in [real.get((case.comparison.name, case.like or ""))]
            if of
        ]
        rows = differences(nulls, primary, seed)
        rows["like"] = rows["model"].map({case.model: case.like for case in nulls})
        rows = control.controlled(rows, _tests(gaps, primary, seed), table) if gaps else rows
        table = concat([table, rows])

    def of_each(statistic: Callable[[Case], pd.DataFrame]) -> pd.DataFrame:
        return concat(keyed(statistic(c), corpus=c.comparison.name, model=c.model) for c in cases)

    return Answer(
        table.reindex(columns=list(dict.fromkeys([*table, *control.COLUMNS]))),
        of_each(group_curves),
        of_each(_reliability),
        of_each(lambda case: _prediction(case, seed)),
        concat(map(flow, {case.comparison.name: case.comparison for case in cases}.values())),
    )


def over_layers(rows: pd.DataFrame) -> pd.DataFrame:
    """The long table's means over layers, as in `by_cell`. `n` is the largest of the layers'."""
    curves = rows[rows["layer"] > 0].groupby(["document", *CELL[:-1]], sort=False)
    means = curves["value"].mean(skipna=False).to_frame().assign(n=curves["n"].max())
    return means.reset_index().assign(layer=MEAN)


def by_cell(batches: Iterable[pd.DataFrame], n_documents: int) -> pd.DataFrame:
    """A row for each document, and a column for each `CELL` and each mean over layers.

    A mean takes the layers from 1 up, and only a document that has a value at all of them.
    """
    parts = [batch.pivot(index="document", columns=CELL, values="value") for batch in batches]
    cells = pd.concat(parts).reindex(range(n_documents)).sort_index(axis=1).T
    layers = cells[cells.index.get_level_values("layer") > 0].dropna(how="all")
    means = layers.groupby(CELL[:-1]).mean(skipna=False).assign(layer=MEAN)
    return pd.concat([means.set_index("layer", append=True), cells]).T


def differences(cases: Sequence[Case], primary: Outcome | None, seed: int) -> pd.DataFrame:
    """The tests of comparison.csv. Those of all cases and contrasts are corrected together."""
    plain, at_same_ttr = (_tests(cases, primary, seed, same_ttr) for same_ttr in (False, True))
    columns = at_same_ttr[["estimate", "low", "high", "p", "p_corrected"]]
    return plain.join(columns.add_suffix("_at_same_ttr"))


def _tests(
    cases: Sequence[Case], primary: Outcome | None, seed: int, same_ttr: bool = False
) -> pd.DataFrame:
    tables, resampled = [], []
    names = list(dict.fromkeys(case.comparison.name for case in cases))
    for case in cases:
        comparison, keys = case.comparison, case.cells.columns.to_frame(index=False)
        values, ttr = case.cells.to_numpy(float), comparison.measured["ttr"].to_numpy(float)
        if same_ttr:
            values = np.where(np.isnan(ttr)[:, None], np.nan, values)
        of_mean = keys["layer"].to_numpy() == MEAN
        for place, (about, design, number) in enumerate(comparison.tests):
            design = design.adjusted_for(np.nan_to_num(ttr)) if same_ttr else design
            # Every model gets the same resamples, since it has read the same documents.
            rng = np.random.default_rng([seed, names.index(comparison.name), place])
            columns, observed, by_chance = estimate(design, values, number, rng)
            resampled.append(Resampled(observed, by_chance, of_mean))
            base, scale = base_and_scale(design, values, number)
            rows = keys.assign(
                **{key: text or None for key, text in about.items()},
                **columns,
                paired=design.within,
                base=base,
            ).assign(
                standardised=scale * columns["estimate"],
                standardised_low=scale * columns["low"],
                standardised_high=scale * columns["high"],
                primary=of_mean & _is_of(keys, primary),
            )
            tables.append(keyed(rows, corpus=comparison.name, model=case.model))
    table = concat(tables)
    table.insert(list(table).index("n_units"), "p_corrected", np.nan)
    for family, rows in table.groupby("primary"):
        parts = [
            part._replace(observed=np.where(each["primary"] == family, part.observed, np.nan))
            for part, each in zip(resampled, tables, strict=True)
        ]
        p = np.concatenate(corrected(parts))[rows.index]
        table.loc[rows.index, "p_corrected"] = np.maximum(rows["p"], p)
    return table


def _is_of(keys: pd.DataFrame, outcome: Outcome | None) -> np.ndarray:
    if outcome is None:
        return np.zeros(len(keys), bool)
    found = (keys["measure"] == outcome.measure) & (keys["group"] == outcome.group)
    if not found.any():
        groups = keys.loc[keys["measure"] == outcome.measure, "group"].unique()
        raise InputError(
            f"primary: there are no values of the measure '{outcome.measure}' for the group "
            f"'{outcome.group}'. Choose among: {', '.join([*groups] or keys['measure'].unique())}."
        )
    return found.to_numpy()


def group_curves(case: Case) -> pd.DataFrame:
    """Each group's mean over its units, with its standard error. Nothing is adjusted for."""
    measured, unit, curves = case.comparison.measured, case.comparison.design.unit, []
    for name in case.comparison.levels:
        rows = ((measured["level"] == name) & (measured["reason"] == "tested")).to_numpy()
        units = case.cells[rows].groupby(unit[rows]).mean()
        columns = {"level": name, "mean": units.mean(), "se": units.sem(), "n_units": units.count()}
        curves.append(pd.DataFrame(columns).reset_index())
    return concat(curves)


def _reliability(case: Case) -> pd.DataFrame:
    """A repeat is another excerpt of the same unit, in the same group and at the same visit."""
    design, measured = case.comparison.design, case.comparison.measured
    target = measured.groupby([design.unit, design.by, "interaction"]).ngroup().to_numpy()
    document = np.arange(len(measured)).repeat(measured["excerpts"])
    tested = (measured["reason"] == "tested").to_numpy()[document]
    labels = (each[document[tested]] for each in (target, design.unit))
    return reliability(case.excerpts[tested], next(labels), next(labels), case.comparison.words)


def _prediction(case: Case, seed: int) -> pd.DataFrame:
    """The features are fixed beforehand, and few, since a study may have few units."""
    keys, measured = case.cells.columns.to_frame(), case.comparison.measured
    means = (keys["layer"] == MEAN).to_numpy()
    of_class = means & keys["group"].isin(list(WORDS)).to_numpy()
    geometry = case.cells.to_numpy(float)[:, of_class if of_class.any() else means]
    surface = measured[["ttr", "mattr", "word_length"]].assign(length=np.log(measured["words"]))
    known = measured["mattr"].notna().any() and means.any()
    if not known:  # without the cheap features, a gain would overstate what geometry adds
        return pd.DataFrame(columns=["features", "metric", "value", "low", "high", "n_units"])
    return prediction(case.comparison.design, surface.to_numpy(float), geometry, seed)

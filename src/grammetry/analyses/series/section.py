"""The series of models in the report."""

from collections.abc import Iterator

import pandas as pd

from grammetry.analyses.compare import MEAN
from grammetry.analyses.compare.methods import correction
from grammetry.analyses.compare.shown import ALPHA, like
from grammetry.analyses.compare.wording import estimate, with_p
from grammetry.analyses.reporting import (
    Results,
    counted,
    decimals,
    laid_out,
    listed,
    number,
    p_value,
    strong,
)
from grammetry.analyses.resampling import MIN_UNITS
from grammetry.analyses.series import SHOWN_MEASURES, SHOWN_WORDS
from grammetry.geometry.measures import MEASURES
from grammetry.typeset import ShownTable


def answer(results: Results) -> Iterator[str]:
    """The last model against the first, on one fixed measure, in each corpus."""
    if not (models := results.study.series.ordered):
        return
    first, last = results.titles[models[0]], results.titles[models[-1]]
    yield f"How does the geometry of words change from {first} to {last}?"
    cid = _means(results).query("measure == 'cid' and model == @models[-1] and estimate.notna()")
    for corpus, rows in cid.groupby("corpus", sort=False):
        changes = " ".join(_change(results, row) for _, row in rows.iterrows())
        yield f"On {corpus}, with cID averaged over layers: {changes}"
    table = results.tables["series"]
    if tested := int(table["p_corrected"].count()):
        yield (
            f"Over all models, measures, groups of words and layers, "
            f"{(table['p_corrected'] < ALPHA).sum():,} of {counted(tested, 'test')} have a "
            f"corrected p under {ALPHA}."
        )
    yield from _twins(results)


def _change(results: Results, row: pd.Series) -> str:
    """One class of words, against the first model's mean over the layers that are compared."""
    outcome = ["corpus", "measure", "grouping", "group"]
    own = like(results.tables["series"], row, [*outcome, "model"])
    layers = {int(layer) for layer in own["reference_layer"] if layer != MEAN} - {0}
    first = results.study.series.ordered[0]
    curve = like(results.tables["curves"], row, outcome)
    curve = curve[(curve["model"] == first) & curve["layer"].isin(layers)]
    does = "rises" if row["estimate"] > 0 else "falls"
    does = does if row["p_corrected"] < ALPHA else "is not shown to change"
    return (
        strong(f"In {row['group']} words it {does}.") + f" The difference is {with_p(row)}, from "
        f"{number(curve['mean'].mean(), decimals(row['low'], row['high']))} in "
        f"{results.titles[first]}, over {counted(row['n_documents'], 'document')}."
    )


def _twins(results: Results) -> Iterator[str]:
    """Copies of one checkpoint would pass for a model that stopped changing."""
    first, *later = results.study.series.ordered
    table = results.tables["series"]
    earliest: dict[tuple[float, ...], str] = {}
    for model in later:
        estimates = table.loc[table["model"] == model, "estimate"].dropna()
        twin = earliest.setdefault(tuple(estimates), model) if estimates.any() else first
        if len(estimates) and twin != model:
            yield (
                strong(f"{results.titles[model]} has exactly the values of {results.titles[twin]}.")
                + " If it should not, check its entry's id and revision, and that training changed "
                "its layers."
            )


def _means(results: Results) -> pd.DataFrame:
    """Each class of words' differences, as means over layers."""
    table = results.tables["series"]
    return table[(table["grouping"] == "class") & (table["layer"] == MEAN)]


def order(results: Results) -> str:
    """As in "Early (step 1,000) and Late (step 143,000)"."""
    series = results.study.series
    return listed(
        f"{results.titles[model]} ({series.name} {series.models[model]:,.15g})"
        for model in series.ordered
    )


def notes(results: Results) -> Iterator[str]:
    """What makes a difference mean less than it seems to."""
    first, *later = results.study.series.ordered
    table, records, titles = results.tables["series"], results.provenance["models"], results.titles
    if unequal := [titles[m] for m in later if records[m]["layers"] != records[first]["layers"]]:
        yield (
            f"Of another depth than the first: {listed(unequal)}. Only layers at the same share of "
            "both models' depth are compared, and the mean over layers is of those alone."
        )
    if table["p"].notna().any() and table["p_corrected"].isna().all():
        yield f"There are no corrected p-values, because they need at least {MIN_UNITS} documents."


def mean_tables(results: Results) -> Iterator[ShownTable]:
    """One for each corpus."""
    table = _means(results)
    first = results.titles[results.study.series.ordered[0]]
    header = ["Model", "Measure", "Words", "Difference (95% interval)", "Corrected p", "Documents"]
    for corpus, part in table[table["measure"].isin(SHOWN_MEASURES)].groupby("corpus", sort=False):
        rows = [
            (
                *(results.titles[row["model"]], MEASURES[row["measure"]].title),
                *(SHOWN_WORDS[row["group"]], estimate(row), p_value(row["p_corrected"])),
                row["n_documents"],
            )
            for _, row in part.iterrows()
        ]
        caption = f"Each model minus {first}, as a mean over layers. Corpus: {corpus}."
        yield laid_out(part, header, rows, caption)


def methods(results: Results) -> Iterator[str]:
    if results.study.series.models:
        yield (
            f"The models were ordered by {results.study.series.name}, and each was compared with "
            f"the first by paired t-tests over documents. {correction(results, 'documents')}"
        )

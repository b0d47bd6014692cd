"""The series of models in the report."""

from collections.abc import Iterator

import pandas as pd

from grammetry.analyses.compare import MEAN
from grammetry.analyses.compare.section import correction
from grammetry.analyses.reporting import Results, interval, laid_out, listed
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
        changes = listed(
            f"{interval(row.estimate, row.low, row.high, '.2f')} for {row.group} words"
            for row in rows.itertuples()
        )
        yield (
            f"**On {corpus}, cID changes by {changes}.** These are means over layers, with 95% "
            "intervals that are not corrected."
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
    for model in later:
        estimates = table.loc[table["model"] == model, "estimate"].dropna()
        if len(estimates) and not estimates.any():
            yield (
                f"{titles[model]} has exactly the values of {titles[first]}. If it should not, "
                "check its entry's id and revision, and that training changed its layers."
            )


def mean_tables(results: Results) -> Iterator[ShownTable]:
    """One for each corpus."""
    table = _means(results)
    first = results.titles[results.study.series.ordered[0]]
    header = ["Model", "Measure", "Words", "Difference (95% interval)", "Corrected p", "Documents"]
    for corpus, part in table[table["measure"].isin(SHOWN_MEASURES)].groupby("corpus", sort=False):
        rows = [
            (
                *(results.titles[row.model], MEASURES[row.measure].title, SHOWN_WORDS[row.group]),
                interval(row.estimate, row.low, row.high, ".2f" if row.measure == "cid" else ".4f"),
                "" if pd.isna(row.p_corrected) else f"{row.p_corrected:.2g}",
                row.n_documents,
            )
            for row in part.itertuples()
        ]
        caption = f"Each model minus {first}, as a mean over layers. Corpus: {corpus}."
        yield laid_out(part, header, rows, caption)


def methods(results: Results) -> Iterator[str]:
    if results.study.series.models:
        yield (
            f"The models were ordered by {results.study.series.name}, and each was compared with "
            f"the first by paired t-tests over documents. {correction(results, 'documents')}"
        )

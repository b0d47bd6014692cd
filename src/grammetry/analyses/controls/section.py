"""The controls in the report."""

from collections.abc import Iterator

import pandas as pd

from grammetry.analyses.controls.wording import CONTROLS
from grammetry.analyses.reporting import Results, interval, laid_out, listed, number
from grammetry.geometry.measures import MEASURES
from grammetry.typeset import ShownTable


def absent(results: Results) -> dict[str, str]:
    lacking = {}
    if results.treeless:
        lacking["trees"] = (
            f"There are no syntactic trees in {listed(results.treeless)}, so no head is marked "
            "or compared with the nearest neighbour there."
        )
    if not results.study.controls:
        lacking["controls"] = (
            "The controls were switched off, so a claim that holds may still be an effect of how "
            "often words repeat."
        )
    if results.trained == results.titles:
        lacking["nulls"] = (
            "The study has no null model (random weights, or shuffled words), so those controls "
            "were not run."
        )
    return lacking


def curves(results: Results) -> Iterator[pd.DataFrame]:
    """Those under each control."""
    if not results.study.controls:
        return
    when = {name: CONTROLS[name].when for name in ("once_each", "without_outliers")}
    when["as_many"] = "with as many words as there are forms, taken at random"
    when["other_form"] = "with a neighbour of another form"
    table = results.tables["controls/curves"]
    for (control, measure), rows in table.groupby(["control", "measure"], sort=False):
        if control in when:
            title = f"{MEASURES[measure].title} ({when[control]})"
            yield rows.assign(grouping="upos", measure=f"{measure}.{control}", title=title)


def correlation_table(results: Results) -> ShownTable:
    found = results.tables["controls/correlations"].query("method == 'pearson' and layers == 'all'")
    rows = [
        [
            *(results.titles[row.model], row.corpus, row.group, row.direction.replace("_", " ")),
            interval(row.r, row.low, row.high, ".2f"),
            *(number(p, ".2g") for p in (row.p, row.p_ordered, row.p_corrected)),
        ]
        for row in found.itertuples()
    ]
    header = ["Model", "Corpus", "Tag", "cII", "r (95% interval)", "p", "Ordered p", "Corrected p"]
    caption = (
        "Pearson's correlation of cID with cII over layers. The usual p takes layers for "
        "independent samples; the ordered p respects their order, and is then corrected by "
        "Holm's method across tags and models."
    )
    return laid_out(found, header, rows, caption)

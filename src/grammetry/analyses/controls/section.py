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
    """Those under each control, with a warning on a group that cannot be matched on its count."""
    if not results.study.controls:
        return
    thin = results.tables["controls/band_shares"].query("testable == False")
    notes = [
        f"{row.group} is not testable here: only {row.share:.0%} of its words repeat about as "
        "often as some word of the other class. Its curve is faint, and no verdict uses it."
        for row in thin.itertuples()
    ]
    doubts = thin[["corpus", "model", "group"]].assign(control="count_matched", note=notes)
    table = results.tables["controls/curves"].merge(doubts, how="left")
    when = {name: control.when for name, control in CONTROLS.items()}
    when["other_form"] = "with a neighbour of another form"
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

"""Outliers in the report, and the warning of them."""

from collections.abc import Iterator, Mapping

import pandas as pd

from grammetry.analyses.reporting import Results, laid_out, layers_title, number
from grammetry.geometry.result import OUTLIER
from grammetry.typeset import ShownTable

_RUN = ["corpus", "selection", "model"]


def warnings(table: pd.DataFrame, titles: Mapping[str, str]) -> Iterator[str]:
    for _, rows in table.groupby(_RUN, sort=False):
        if (total := _overall(rows, "all").iloc[0])["n_outliers"]:
            yield (
                f"In {titles[total['model']]}, {100 * total['share']:.2g}% of the words of "
                f"{total['corpus']} are outliers, at {_layers(rows)}: their vectors are over "
                f"{OUTLIER} times as long as the median. A few such words can shape a curve."
            )


def in_brief(results: Results) -> Iterator[str]:
    if "outliers" in results.tables and results.tables["outliers"]["n_outliers"].any():
        yield (
            f"Some words are outliers, with vectors over {OUTLIER} times as long as the median. "
            "A few such words can shape a curve, and the report counts them."
        )


def absent(results: Results) -> dict[str, str]:
    if "outliers" not in results.tables:
        return {"outliers": "The tables have no count of outliers. Run the study again to get one."}
    if not results.tables["outliers"]["n_outliers"].any():
        return {"outliers": f"No word's vector is over {OUTLIER} times as long as the median."}
    return {}


def outlier_table(results: Results) -> ShownTable:
    table, cells = results.tables["outliers"], []
    for _, rows in table.groupby(_RUN, sort=False):
        total, tags, forms = (_overall(rows, each) for each in ("all", "upos", "form"))
        total = total.iloc[0]
        cells.append(
            [
                *(results.titles[total["model"]], total["corpus"], _layers(rows)),
                f"{total['n_outliers']:,} ({total['share']:.2%})",
                ", ".join(f"{t.group} ({t.share:.1%})" for t in tags.head(3).itertuples()),
                " ".join(f"“{form}”" for form in forms["group"].head(5)),
                number(total["largest"]),
            ]
        )
    header = ["Model", "Corpus", "Where", "Outliers", "Most are (share of the tag)", "Forms"]
    caption = "Each model's outliers. The file has them by layer, tag and form."
    return laid_out(table, [*header, "Longest, in medians"], cells, caption)


def _overall(rows: pd.DataFrame, grouping: str) -> pd.DataFrame:
    return rows[(rows["layer"] == "any") & (rows["grouping"] == grouping)]


def _layers(rows: pd.DataFrame) -> str:
    return layers_title(map(int, set(rows["layer"]) - {"any"}))

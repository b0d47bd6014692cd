"""The data of the interactive curves."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from grammetry.analyses.style import colours, line_style
from grammetry.config.classes import Classes
from grammetry.report.packing import pack_json, rounded
from grammetry.report.results import Results
from grammetry.tables import concat

_MOST_GROUPS = (16, 8, 4, 2, 0)
"""Of a grouping other than `upos`: the first of these that fits."""

_DASHES = {"-": "solid", "--": "dash", ":": "dot"}
_MEASURES = {
    "cid": "cID",
    "to_first": "cII, layer to first",
    "to_last": "cII, layer to last",
    "from_first": "cII, first to layer",
    "from_last": "cII, last to layer",
}
_CONTROLS = {"count_matched": "matched on count", "barred": "same form barred"}


def packed_curves(results: Results, *, room: int) -> str:
    """Every corpus, model, grouping and measure, with as many groups as `room` bytes hold."""
    table = _long_table(results)
    for most in _MOST_GROUPS:
        packed = pack_json(_content(table, results, most))
        if len(packed) <= room:
            break
    return packed


def _long_table(results: Results) -> pd.DataFrame:
    """The tags come first, since the page opens with the first grouping."""
    cid, cii = results.tables["cid"], results.tables["cii"]
    parts = [cid.assign(measure=_MEASURES["cid"])]
    parts += [cii[cii["direction"] == key].assign(measure=name) for key, name in _MEASURES.items()]
    if (controlled := results.tables.get("controls/curves")) is not None:
        rows = controlled[controlled["control"].isin(_CONTROLS)]
        names = zip(rows["measure"].map(_MEASURES), rows["control"].map(_CONTROLS), strict=True)
        parts.append(rows.assign(grouping="upos", measure=[f"{a} ({b})" for a, b in names]))
    table = concat(parts).dropna(subset="mean")
    return table.sort_values("grouping", key=lambda names: names != "upos", kind="stable")


def _content(table: pd.DataFrame, results: Results, most: int) -> dict[str, Any]:
    classes = results.study.classes
    groupings, panels = {}, []
    for grouping, rows in table.groupby("grouping", sort=False):
        documents = rows.groupby("group")["n_documents"].sum()
        groups = classes.tags if grouping == "upos" else sorted(documents.nlargest(most).index)
        groupings[grouping] = {"found": len(documents), "groups": _looks(groups, classes)}
        shown = rows[rows["group"].isin(groups)]
        for key, panel in shown.groupby(["corpus", "model", "measure"], sort=False):
            names = dict(zip(("corpus", "model", "measure"), key, strict=True))
            curves = [_curve(*item) for item in panel.sort_values("layer").groupby("group")]
            panels.append(names | {"grouping": grouping, "curves": curves})
    records = results.provenance["models"]
    return {
        "corpora": results.study.curves.corpora,
        "models": [
            {"key": key, "title": title, "depth": records[key]["layers"]}
            for key, title in results.titles.items()
        ],
        "tags": _looks(classes.tags, classes),
        "groupings": groupings,
        "panels": panels,
    }


def _looks(groups: Sequence[str], classes: Classes) -> list[dict[str, str]]:
    return [
        {"name": group, "colour": colour, "dash": _DASHES[line_style(group, classes)]}
        for group, colour in colours(groups).items()
    ]


def _curve(group: Any, rows: pd.DataFrame) -> dict[str, Any]:
    return {
        "group": group,
        "layer": rows["layer"].tolist(),
        "mean": rounded(rows["mean"], 4),
        "se": rounded(rows["se"], 2),
        "n": rows["n_documents"].tolist(),
    }

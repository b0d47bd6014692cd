"""The curves in the report: the data of the interactive chart, and of the words behind it."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from grammetry.analyses.reporting import Example, Results, pack
from grammetry.analyses.style import colours, line_style
from grammetry.config.study import Classes
from grammetry.corpus.excerpts import unequal_lengths
from grammetry.geometry.measures import MEASURES
from grammetry.tables import concat

CURVES_ROOM, EXAMPLES_ROOM = 900_000, 3_200_000
"""Their shares of the report's 10 MB, in bytes."""

_MOST_GROUPS = (16, 8, 4, 2, 0)
"""Of a grouping other than `upos`: the first of these that fits."""

_DASHES = {"-": "solid", "--": "dash", ":": "dot"}
_CONTROLS = {
    "count_matched": "among words that repeat equally often",
    "barred": "repeats set aside",
}


def methods(results: Results) -> Iterator[str]:
    method = results.study.method
    metric = "Euclidean" if method.metric == "euclidean" else method.metric
    first = "the first layer's output" if method.first_state else "the embedding output"
    yield (
        f"Within each document and layer, by {metric} distance and with punctuation "
        f"{'kept among' if method.punctuation else 'taken out of'} the neighbours, we estimated "
        f"each tag's conditional intrinsic dimension (cID; ABIDE at level {method.alpha:g}) and "
        f"its conditional information imbalance (cII) to {first} and to the last layer."
    )
    yield "Curves are unweighted means over documents, with standard errors across documents."


def length_warning(results: Results) -> str:
    counts = results.tables["counts"].query("quantity == 'words_per_document'")
    return unequal_lengths(dict(zip(counts["corpus"], counts["value"], strict=True)))


def packed_curves(results: Results, *, room: int = CURVES_ROOM) -> str:
    """Every corpus, model, grouping and measure, with as many groups as `room` bytes hold."""
    table = _titled_curves(results)
    for most in _MOST_GROUPS:
        packed = pack_json(_chart(table, results, most))
        if len(packed) <= room:
            break
    return packed


def _titled_curves(results: Results) -> pd.DataFrame:
    """Each measure by its title. The page opens with the first rows: cID of the tags."""
    titles = {name: measure.title for name, measure in MEASURES.items()}
    curves = results.tables["curves"]
    parts = [curves[curves["measure"] == name].assign(measure=titles[name]) for name in titles]
    if (controlled := results.tables.get("controls/curves")) is not None:
        rows = controlled[controlled["control"].isin(_CONTROLS)]
        names = zip(rows["measure"].map(titles), rows["control"].map(_CONTROLS), strict=True)
        parts.append(rows.assign(grouping="upos", measure=[f"{a} ({b})" for a, b in names]))
    table = concat(parts).dropna(subset="mean")
    return table.sort_values("grouping", key=lambda names: names != "upos", kind="stable")


def _chart(table: pd.DataFrame, results: Results, most: int) -> dict[str, Any]:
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


def packed_examples(
    examples: Sequence[Example], *, room: int = EXAMPLES_ROOM
) -> dict[tuple[str, str], str]:
    """By corpus and model, each example that still fits into `room` bytes."""
    packed = {}
    for example in examples:
        content = pack_json(_words(example))
        if len(content) <= room:
            packed[example.corpus, example.model] = content
            room -= len(content)
    return packed


def _words(example: Example) -> dict[str, Any]:
    """Lists by word; a measure has a list by layer for each. Heads and neighbours are rows."""
    words, geometry = example.measured.words, example.measured.geometry
    before = zip([0, *words["end"]], words["start"], strict=False)
    measures = ("neighbour", "barred_neighbour", "rank_to_first", "rank_to_last")
    return {
        "id": example.id,
        "before": [example.text[end:start] for end, start in before],
        "after": example.text[words["end"].max() :],
        **{name: words[name].tolist() for name in ("word", "form", "upos", "head", "deprel")},
        **{name: getattr(geometry, name).T.tolist() for name in measures},
        "local_id": [rounded(layers, 3) for layers in geometry.local_id.T],
    }


def pack_json(value: Any) -> str:
    return pack(json.dumps(value, separators=(",", ":"), allow_nan=False))


def rounded(values: Any, digits: int) -> list[float | None]:
    """Numbers to so many significant digits, with None for a missing one."""
    return [float(f"{x:.{digits}g}") if np.isfinite(x) else None for x in np.asarray(values, float)]

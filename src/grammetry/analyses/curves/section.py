"""The curves in the report: the data of the interactive chart, and of the words behind it."""

import json
from collections.abc import Iterator, Sequence
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd

from grammetry.analyses.reporting import (
    Example,
    Results,
    from_sections,
    grouping_title,
    listed,
    pack,
)
from grammetry.analyses.statistics import form_numbers
from grammetry.analyses.style import colours, line_style
from grammetry.config.study import Classes
from grammetry.corpus.excerpts import unequal_lengths
from grammetry.geometry.measures import measure_named, measures_with
from grammetry.geometry.result import Measured, huge
from grammetry.tables import concat

_MOST_GROUPS = (16, 8, 4, 2, 0)
"""Of a grouping other than `upos`: the first of these that fits."""

_METRICS = {"euclidean": "Euclidean", "cosine": "cosine"}
_DASHES = {"-": "solid", "--": "dash", ":": "dot"}
_PANEL = ["corpus", "model", "grouping", "measure", "title", "spread"]


def methods(results: Results) -> Iterator[str]:
    method = results.study.method
    metric, of_cii = (_METRICS[each or method.metric] for each in (None, method.cii_metric))
    other = f", by {of_cii} distance" if of_cii != metric else ""
    first = "the first layer's output" if method.first_state else "the embedding output"
    tags = method.estimator(results.study.classes, results.study.seed).tags
    kept = method.punctuation and (not tags or "PUNCT" in tags)
    marks = f" and with punctuation {'kept among' if kept else 'taken out of'} the neighbours"
    marks, whose = ("", "the cloud's") if method.points == "sentences" else (marks, "each tag's")
    yield (
        f"Within each document and layer, by {metric} distance{marks}, we estimated "
        f"{whose} conditional intrinsic dimension (cID) with ABIDE at level {method.alpha:g} "
        "(Di Noia et al. 2024), and "
        f"its conditional information imbalance (cII; Glielmo et al. 2022) to {first} and to "
        f"the last layer{other}."
    )
    if names := results.study.measure_names:
        titles = (f"“{measure_named(name).title}”" for name in names)
        yield f"We also took the measures {listed(titles)}."
    yield "Curves are unweighted means over documents, with standard errors across documents."


def length_warning(results: Results) -> str:
    counts = results.tables["counts"].query("quantity == 'words_per_document'")
    return unequal_lengths(dict(zip(counts["corpus"], counts["value"], strict=True)))


def curves(results: Results) -> Iterator[pd.DataFrame]:
    """Tables like groups/curves.csv, with each measure's `title`. Any section may give some.

    Where `se` holds a standard deviation, `spread` is "sd". Where it is "interval", the table has
    `low` and `high` in place of `se`.
    """
    table = results.tables["curves"]
    for name, measure in measures_with(results.study.measure_names).items():
        yield table[table["measure"] == name].assign(title=measure.title, spread="se")


def packed_curves(results: Results, *, room: int) -> str:
    """Every corpus, model, grouping and measure, with as many groups as `room` bytes hold."""
    table = concat(each for part in from_sections("curves", results) for each in part)
    table = table.dropna(subset="mean").fillna({"spread": "se"})
    # The page opens with the first rows: cID of the tags.
    table = table.sort_values("grouping", key=lambda names: names != "upos", kind="stable")
    for most in _MOST_GROUPS:
        packed = pack_json(_chart(table, results, most))
        if len(packed) <= room:
            break
    return packed


def _chart(table: pd.DataFrame, results: Results, most: int) -> dict[str, Any]:
    classes = results.study.classes
    groupings, panels = {}, []
    for grouping, rows in table.groupby("grouping", sort=False):
        documents = rows.groupby("group")["n_documents"].sum()
        groups = classes.tags if grouping == "upos" else sorted(documents.nlargest(most).index)
        about = {"title": grouping_title(str(grouping)), "found": len(documents)}
        groupings[grouping] = about | {"groups": _looks(groups, classes)}
        panels += _panels(rows[rows["group"].isin(groups)])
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


def _panels(table: pd.DataFrame) -> list[dict[str, Any]]:
    """The values are the tables' own, so that the page rounds them once."""
    panels: dict[tuple[str, ...], dict[str, list[Any]]] = {}
    columns = [*_PANEL, "group", "layer", "mean", "se", "n_documents", "low", "high"]
    for *key, group, layer, mean, se, n, low, high in table.reindex(columns=columns).to_numpy():
        rest = [se, int(n), *([low, high] if key[-1] == "interval" else [])]
        point = [int(layer), mean, *(None if pd.isna(each) else each for each in rest)]
        panels.setdefault(tuple(key), {}).setdefault(group, []).append(point)
    return [
        dict(zip(_PANEL, key, strict=True)) | {"curves": list(own.items())}
        for key, own in panels.items()
    ]


def _looks(groups: Sequence[str], classes: Classes) -> list[dict[str, str]]:
    return [
        {"name": group, "colour": colour, "dash": _DASHES[line_style(group, classes)]}
        for group, colour in colours(groups).items()
    ]


def packed_examples(examples: Sequence[Example], *, room: int) -> dict[tuple[str, str], str]:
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
    nearest = geometry.neighbour, geometry.rank_to_first, geometry.rank_to_last
    return {
        "id": example.id,
        "before": [example.text[end:start] for end, start in before],
        "after": example.text[words["end"].max() :],
        **{name: words[name].tolist() for name in ("word", "form", "upos", "head", "deprel")},
        "any": _nearest(*nearest),
        "other_form": _nearest(*_other_form(example.measured)),
        "outlier": [] if geometry.norm is None else _layers_where(huge(geometry.norm)),
        "local_id": [list(map(_as_shown, layers)) for layers in geometry.local_id.T.tolist()],
    }


def _layers_where(marked: np.ndarray) -> list[list[int]]:
    return [np.flatnonzero(word).tolist() for word in marked.T]


def _nearest(row: Any, first: Any, last: Any) -> dict[str, list[list[int]]]:
    return {"row": row.T.tolist(), "first": first.T.tolist(), "last": last.T.tolist()}


def _other_form(measured: Measured) -> tuple[Any, ...]:
    """The barred neighbour, and its ranks, which are stored over half the words of other forms."""
    geometry, form = measured.geometry, form_numbers(measured.words)
    half = (len(form) - np.bincount(form)[form]) / 2
    shares = np.array([geometry.barred_to_first, geometry.barred_to_last], dtype=float)
    return geometry.barred_neighbour, *np.nan_to_num(np.rint(shares * half), nan=-1).astype(int)


def _as_shown(value: float) -> float | None:
    """Rounded as `shown` of page.js would round it, which saves room."""
    if not isfinite(value):
        return None
    return round(value) if value >= 100 else float(f"{value:.3g}")


def pack_json(value: Any) -> str:
    return pack(json.dumps(value, separators=(",", ":"), allow_nan=False))

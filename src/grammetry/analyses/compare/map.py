"""The data of the map of findings: each test, each group's curve and each unit's value."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import pandas as pd

from grammetry.analyses.compare import CELL, MEAN, WORDS
from grammetry.analyses.compare.shown import COLOURS, SAME_TTR, group_title, in_order
from grammetry.analyses.compare.wording import Answer, leading, outcome
from grammetry.analyses.curves.section import pack_json
from grammetry.analyses.reporting import measure_title

_ESTIMATE = ["estimate", "low", "high", "p_corrected"]
_TEST = ["layer", *_ESTIMATE, *(name + SAME_TTR for name in _ESTIMATE), "n_units", "primary"]
_TEST += ["base", "standardised", "standardised_low", "standardised_high"]


def packed_maps(
    parts: Sequence[tuple[Answer, pd.DataFrame | None, pd.DataFrame | None]], *, room: int
) -> list[str]:
    """Each part has an answer, its points and their values.

    Where `room` bytes do not hold all values, a map keeps those of the means over layers, or none.
    """
    packed = []
    for done, (answer, points, values) in enumerate(parts):
        content, share = _map(answer), room // (len(parts) - done)
        one = pack_json(content)
        if points is not None and values is not None and len(values):
            choices = (rows for rows in (values, values[values["layer"] == MEAN]) if len(rows))
            fuller = (pack_json(content | _units(points, rows)) for rows in choices)
            one = next((each for each in fuller if len(each) <= share), one)
        if len(one) <= room:
            packed.append(one)
            room -= len(one)
    return packed


def _map(answer: Answer) -> dict[str, Any]:
    tests = answer.tests[answer.tests.groupby(CELL[:-1])["p"].transform("count") > 0]
    outcomes = in_order(tests.drop_duplicates(CELL[:-1]))
    first = pd.concat([leading(tests), tests]).iloc[0]
    return {
        "title": answer.title,
        "by": answer.by,
        "isSlope": answer.is_slope,
        "depth": max((int(layer) for layer in answer.tests["layer"] if layer != MEAN), default=0),
        "levels": [
            {"key": key, "name": group_title(key, answer.by), "colour": colour}
            for key, colour in zip(answer.levels, cycle(COLOURS))
        ],
        "measures": [[name, measure_title(name)] for name in outcomes["measure"].unique()],
        "outcomes": [
            {"key": _key(row[CELL[:-1]]), "measure": row["measure"], "title": outcome(row)}
            | {"label": WORDS[row["group"]].split()[0] if _is_class(row) else row["group"]}
            for _, row in outcomes.iterrows()
        ],
        "first": {
            "outcome": _key(first[CELL[:-1]]),
            "at": first["layer"],
            "contrast": first["contrast"],
        },
        "testColumns": _TEST,
        "contrasts": [
            {"key": key, "title": answer.contrast(rows.iloc[0]), "tests": _by_outcome(rows, _TEST)}
            | {"level": rows["level"].iloc[0], "isInteraction": bool(rows["interaction"].iloc[0])}
            for key, rows in tests.groupby("contrast", sort=False)
        ],
        "points": [],
        "values": {},
        "curves": _by_outcome(answer.curves, ["level", "layer", "mean", "se", "n_units"]),
    }


def _is_class(row: pd.Series) -> bool:
    return row["grouping"] in ("all", "class") and row["group"] in WORDS


def _key(names: Any) -> str:
    return "/".join(map(str, names))


def _by_outcome(table: pd.DataFrame, columns: list[str]) -> dict[str, list[list[Any]]]:
    cells = table[columns].astype(object).where(table[columns].notna(), None)
    groups = cells.groupby([table[name] for name in CELL[:-1]], sort=False)
    return {_key(key): rows.to_numpy().tolist() for key, rows in groups}


def _units(points: pd.DataFrame, values: pd.DataFrame) -> dict[str, Any]:
    """The points are put in the order of their values, so that a place does not tell who it is."""
    own = list(zip(*(str(text).split(";") for text in values["values"]), strict=True))
    order = sorted(range(len(own)), key=own.__getitem__)
    rows = points.sort_values("point").iloc[order]
    rows = rows.assign(unit=pd.factorize(rows["unit"])[0])[["unit", "level", "by", "interaction"]]
    cells = zip(values[CELL].to_numpy(), zip(*(own[n] for n in order), strict=True), strict=True)
    return {
        "points": rows.astype(object).where(rows.notna(), None).to_dict("records"),
        "values": {_key(cell): ";".join(texts) for cell, texts in cells},
    }

"""Figures 1 and 4: cII and cID over layers, a column for each corpus and model."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from grammetry.analyses.style import Layout, colours, draw_curves

_MOST_GROUPS = 8
_STARS = {0.001: "***", 0.01: "**", 0.05: "*"}
_NOTE = (
    "Bands: ±1 SE across documents.\n"
    "* p < 0.05, ** 0.01, *** 0.001, with layers taken as independent."
)


def figure1(
    cid: pd.DataFrame, cii: pd.DataFrame, correlations: pd.DataFrame, layout: Layout
) -> Figure:
    """cII to the first and the last state, cID, and the correlation of cID with cII."""
    groups, columns = _groups(cid, layout), _columns(layout)
    figure, grid = _grid(4, len(columns), height=2.05)
    rows = {
        "(a) cII to first": cii[cii["direction"] == "to_first"],
        "(b) cII to last": cii[cii["direction"] == "to_last"],
        "(c) cID": cid,
    }
    for column, (title, key) in zip(grid.T, columns.items(), strict=True):
        for axes, curves in zip(column, rows.values(), strict=False):
            _panel(axes, _rows(curves, key), groups, layout)
        for axes in column[:2]:  # or a cII that stays at its floor looks like a course
            axes.set_ylim(-0.03 * (top := axes.get_ylim()[1]), top)
        _bars(column[3], _rows(correlations, key), groups)
        column[0].set_title(_title(title, _rows(cid, key), groups))
    for axes, label in zip(grid[:, 0], [*rows, "(d) correlation with cID"], strict=True):
        axes.set_ylabel(label)
    _legend(figure, grid[0, 0])
    bars = [
        Patch(facecolor="0.35", label="Pearson"),
        Patch(facecolor="white", edgecolor="0.35", hatch="////", label="Spearman"),
    ]
    figure.legend(handles=bars, loc="outside lower center", ncols=2, title=_NOTE, title_fontsize=8)
    return figure


def figure4(cid: pd.DataFrame, layout: Layout) -> Figure:
    """Each group's cID scaled to 0..1, so that the shapes of the curves can be compared."""
    scaled = cid.assign(mean=cid["normalised_mean"], se=cid["normalised_se"])
    groups = _groups(cid, layout)
    figure, grid = _grid(1, len(_columns(layout)), height=2.6)
    for axes, (title, key) in zip(grid[0], _columns(layout).items(), strict=True):
        _panel(axes, _rows(scaled, key), groups, layout)
        axes.set(title=_title(title, _rows(cid, key), groups), ylim=(-0.02, 1.02))
    grid[0, 0].set_ylabel("normalised cID")
    _legend(figure, grid[0, 0])
    return figure


def _grid(rows: int, columns: int, *, height: float) -> tuple[Figure, np.ndarray]:
    figure = Figure(figsize=(max(3.7 * columns, 4.8), height * rows + 0.7), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False)


def _rows(table: pd.DataFrame, key: Mapping[str, str]) -> pd.DataFrame:
    return table[table[list(key)].eq(pd.Series(key)).all(axis=1)]


def _title(title: str, curves: pd.DataFrame, groups: Sequence[str]) -> str:
    """With the fewest and the most documents behind a point that is drawn."""
    counts = curves.loc[curves["group"].isin(groups) & (curves["n_documents"] > 0), "n_documents"]
    span = " to ".join(map(str, sorted({min(counts, default=0), max(counts, default=0)})))
    return f"{title}\n{span} document{'' if span == '1' else 's'}"


def _panel(axes: Axes, curves: pd.DataFrame, groups: Sequence[str], layout: Layout) -> None:
    last = max(curves["layer"], default=1)
    if layout.depth == "relative":
        draw_curves(
            axes, curves.assign(depth=curves["layer"] / last), groups, layout.classes, "depth"
        )
        axes.set(xlabel="relative depth", xlim=(0, 1))
    else:
        draw_curves(axes, curves, groups, layout.classes)
        axes.set(xlabel="layer", xlim=(0, last))


def _bars(axes: Axes, table: pd.DataFrame, groups: Sequence[str]) -> None:
    colour = colours(groups)
    for row in table[table["group"].isin(groups)].dropna(subset="r").itertuples():
        solid = row.method == "pearson"
        bar = axes.bar(
            groups.index(row.group) + (-0.2 if solid else 0.2),
            row.r,
            width=0.36,
            facecolor=colour[row.group] if solid else "white",
            edgecolor=colour[row.group],
            hatch=None if solid else "////",
        )
        stars = next((stars for level, stars in _STARS.items() if row.p < level), "")
        axes.bar_label(bar, ["\n".join(stars)], fontsize=7, linespacing=0.45, padding=1.5)
    axes.axhline(0, color="0.2", linewidth=0.6)
    axes.set_xticks(
        range(len(groups)),
        groups,
        fontsize=7,
        rotation=45 if max(map(len, groups), default=0) > 5 else 0,
    )
    axes.set(xlim=(-0.6, len(groups) - 0.4), ylim=(-1.35, 1.35), yticks=[-1, -0.5, 0, 0.5, 1])
    if len(table):
        axes.set_xlabel(f"cID against cII {table['direction'].iloc[0].replace('_', ' ')}")


def _legend(figure: Figure, axes: Axes) -> None:
    handles, labels = axes.get_legend_handles_labels()
    columns = len(labels) if figure.get_figwidth() > 7 else 4
    if handles:
        figure.legend(handles, labels, loc="outside upper center", ncols=columns, columnspacing=1.2)


def _columns(layout: Layout) -> dict[str, dict[str, str]]:
    """Each column's title, and the key of its rows."""
    return {
        title if len(layout.corpora) == 1 else f"{title}, {corpus}": {
            "corpus": corpus,
            "model": model,
            "grouping": layout.subject or "upos",
        }
        for corpus in layout.corpora
        for model, title in layout.titles.items()
    }


def _groups(cid: pd.DataFrame, layout: Layout) -> list[str]:
    """The reported tags or, of another grouping, the groups that most documents have."""
    if layout.subject in ("", "upos"):
        return list(layout.classes.tags)
    counts = cid[cid["grouping"] == layout.subject].groupby("group")["n_documents"].sum()
    return sorted(counts[counts > 0].nlargest(_MOST_GROUPS).index)

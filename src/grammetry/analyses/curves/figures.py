"""Figures 1 and 4: cII and cID over layers, a column for each corpus and trained model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from grammetry.analyses.curves.curves import CURVE
from grammetry.analyses.curves.layer_order import ordered_p, with_corrected_p
from grammetry.analyses.style import Layout, colours, draw_curves, grid, legend, same_scale, wrapped

_MOST_GROUPS = 8
_STARS = {0.001: "***", 0.01: "**", 0.05: "*"}
_NOTE = (
    "Bands: ±1 SE across documents.\n"
    "* p < 0.05, ** 0.01, *** 0.001, as the paper tests: with layers taken as independent.\n"
    "Circles: the test that respects the order of layers (p < 0.05 after Holm's correction)."
)


def figure1(
    cid: pd.DataFrame, cii: pd.DataFrame, correlations: pd.DataFrame, layout: Layout
) -> Figure:
    """cII to the first and the last state, cID, and the correlation of cID with cII."""
    layout = _with_subject(cid, layout)
    groups, columns = _groups(cid, layout), _columns(layout)
    figure, blocks = grid(len(columns), (3.5, 8.4), (4, 1))
    rows = {
        "(a) cII to first": cii[cii["direction"] == "to_first"],
        "(b) cII to last": cii[cii["direction"] == "to_last"],
        "(c) cID": cid,
    }
    tests = _both_tests(correlations, cid, cii, groups, layout)
    for column, (title, key) in zip(blocks, columns.items(), strict=True):
        for axes, curves in zip(column, rows.values(), strict=False):
            _panel(axes, _rows(curves, key), groups, layout)
        _bars(column[3], _rows(tests, key), groups)
        column[0].set_title(counted_title(title, _rows(cid, key), groups), fontweight="bold")
    # One model's cII can be five times another's, so only a model's corpora share a scale.
    models = np.array([key["model"] for key in columns.values()])
    for place, label in enumerate([*rows, "(d) correlation with cID"]):
        _label_rows(blocks[:, place], label)
        for model in set(models):
            # cII starts at zero, or one that stays at its floor would look like a course.
            same_scale(blocks[models == model, place], from_zero=place < 2)
    legend(figure, blocks[0, 0].lines, "outside upper center")
    marks = [
        Patch(facecolor="0.35", label="Pearson"),
        Patch(facecolor="white", edgecolor="0.35", hatch="////", label="Spearman"),
        Line2D([], [], color="black", ls="", marker="o", label="significant"),
        Line2D([], [], color="black", ls="", marker="o", mfc="white", label="not significant"),
    ]
    look = {"title_fontsize": 7.5, "handlelength": 1.4, "columnspacing": 1, "handletextpad": 0.5}
    figure.legend(handles=marks, loc="outside lower center", ncols=4, title=_NOTE, **look)
    return figure


def figure4(cid: pd.DataFrame, layout: Layout) -> Figure:
    """Each group's cID scaled to 0..1, so that the shapes of the curves can be compared."""
    scaled = cid.assign(mean=cid["normalised_mean"], se=cid["normalised_se"])
    layout = _with_subject(cid, layout)
    groups, columns = _groups(cid, layout), _columns(layout)
    figure, blocks = grid(len(columns), (3.5, 2.8))
    for (axes,), (title, key) in zip(blocks, columns.items(), strict=True):
        _panel(axes, _rows(scaled, key), groups, layout)
        axes.set_title(counted_title(title, _rows(cid, key), groups), fontweight="bold")
        axes.set_ylim(-0.02, 1.02)
    _label_rows(blocks[:, 0], "normalised cID")
    legend(figure, blocks[0, 0].lines, "outside upper center")
    return figure


def _with_subject(cid: pd.DataFrame, layout: Layout) -> Layout:
    """Sentences have no tags, so the one curve of them all is drawn."""
    return replace(layout, subject="all") if set(cid["grouping"]) == {"all"} else layout


def _both_tests(
    correlations: pd.DataFrame,
    cid: pd.DataFrame,
    cii: pd.DataFrame,
    groups: Sequence[str],
    layout: Layout,
) -> pd.DataFrame:
    """The correlations that are drawn, with `p_corrected` as the controls reach it."""
    drawn = correlations[correlations["grouping"] == (layout.subject or "upos")]
    drawn = drawn[drawn["group"].isin(groups) & drawn["model"].isin(_models(layout))]
    drawn = drawn.dropna(subset="r")
    pairs = cid.merge(cii, on=[*CURVE, "layer"]).sort_values("layer")
    key = [*CURVE, "direction"]
    tests = drawn.merge(pairs, on=key).groupby([*key, "method"])
    p = {name: ordered_p(own["mean_x"], own["mean_y"], method=name[-1]) for name, own in tests}
    names = drawn[[*key, "method"]].itertuples(index=False, name=None)
    drawn = drawn.assign(p_ordered=np.array([p.get(name, np.nan) for name in names]))
    return with_corrected_p(drawn)


def _models(layout: Layout) -> Mapping[str, str]:
    """Null models have their figure among the controls, unless the study has no other."""
    return layout.trained or layout.titles


def _label_rows(panels: Sequence[Axes] | np.ndarray, label: str) -> None:
    for axes in panels:
        if (place := axes.get_subplotspec()) and place.is_first_col():
            axes.set_ylabel(label)


def _rows(table: pd.DataFrame, key: Mapping[str, str]) -> pd.DataFrame:
    return table[table[list(key)].eq(pd.Series(key)).all(axis=1)]


def counted_title(title: str, curves: pd.DataFrame, groups: Sequence[str]) -> str:
    """With the fewest and the most documents behind a point that is drawn."""
    counts = curves.loc[curves["group"].isin(groups) & (curves["n_documents"] > 0), "n_documents"]
    span = " to ".join(map(str, sorted({min(counts, default=0), max(counts, default=0)})))
    return f"{wrapped(title, 32)}\n{span} document{'' if span == '1' else 's'}"


def _panel(axes: Axes, curves: pd.DataFrame, groups: Sequence[str], layout: Layout) -> None:
    last = max(curves["layer"], default=1)
    if layout.depth == "relative":
        curves = curves.assign(depth=curves["layer"] / last)
        draw_curves(axes, curves, groups, layout.classes, "depth")
        axes.set(xlabel="relative depth", xlim=(0, 1))
    else:
        draw_curves(axes, curves, groups, layout.classes)
        axes.set(xlabel="layer", xlim=(0, last))


def _bars(axes: Axes, table: pd.DataFrame, groups: Sequence[str]) -> None:
    colour, solid = colours(groups), (table["method"] == "pearson").to_numpy()
    x = pd.Index(groups).get_indexer(table["group"]) + np.where(solid, -0.2, 0.2)
    edges = [colour[group] for group in table["group"]]
    if len(table):
        bars = axes.bar(x, table["r"], 0.36, color=np.where(solid, edges, "white"), edgecolor=edges)
        for bar in np.array(bars)[~solid]:
            bar.set_hatch("////")
        stars = [next((s for level, s in _STARS.items() if p < level), "") for p in table["p"]]
        look: dict[str, Any] = {"fontsize": 7, "linespacing": 0.45, "padding": 1.5, "color": "0.4"}
        axes.bar_label(bars, ["\n".join(each) for each in stars], in_layout=False, **look)
        p = table["p_corrected"].to_numpy()
        for chosen, face in ((p < 0.05, "black"), (p >= 0.05, "white")):
            axes.plot(x[chosen], np.full(chosen.sum(), 1.5), "ok", ms=3.5, mew=0.7, mfc=face)
        axes.set_xlabel(f"cID against cII {table['direction'].iloc[0].replace('_', ' ')}")
    axes.axhline(0, color="0.2", linewidth=0.6)
    names = [name if len(name) <= 12 else f"{name[:11]}…" for name in groups]
    long = any(len(name) > 5 for name in names)
    slant: dict[str, Any] = {"rotation": 40, "ha": "right"} if long else {}
    axes.set_xticks(range(len(groups)), names, fontsize=7, **slant)
    axes.set(xlim=(-0.6, len(groups) - 0.4), ylim=(-1.35, 1.62), yticks=[-1, -0.5, 0, 0.5, 1])


def _columns(layout: Layout) -> dict[str, dict[str, str]]:
    """Each column's title, and the key of its rows."""
    return {
        title if len(layout.corpora) == 1 else f"{title}, {corpus}": {
            "corpus": corpus,
            "model": model,
            "grouping": layout.subject or "upos",
        }
        for corpus in layout.corpora
        for model, title in _models(layout).items()
    }


def _groups(cid: pd.DataFrame, layout: Layout) -> list[str]:
    """The reported tags or, of another grouping, the groups that most documents have."""
    if layout.subject in ("", "upos"):
        return list(layout.classes.tags)
    counts = cid[cid["grouping"] == layout.subject].groupby("group")["n_documents"].sum()
    return sorted(counts[counts > 0].nlargest(_MOST_GROUPS).index)

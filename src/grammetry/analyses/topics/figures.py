"""Figures 2 and 3: what each group of words says of its document's topic."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from grammetry.analyses.style import colours, draw_curves, line_style
from grammetry.config.classes import Classes

_GROUPS = ("all", "content", "function")
_GAP = "#777777"


def figure2(probe: pd.DataFrame, classes: Classes, *, titles: Mapping[str, str]) -> Figure:
    """Accuracy and F1 by layer, in a band of one sd over folds. A row for each of `titles`.

    `probe` holds model, layer, group, metric, mean and sd, for one corpus.
    """
    figure, grid = _grid(titles, columns=2, width=6.3)
    for (model, title), row in zip(titles.items(), grid, strict=True):
        curves = probe[probe.model == model].assign(se=pd.col("sd"))
        for axes, (metric, name) in zip(row, (("accuracy", "Accuracy"), ("f1", "F1")), strict=True):
            draw_curves(axes, curves[curves.metric == metric], _GROUPS, classes)
            axes.set(xlabel="Layer", ylabel=name)
            _mark_if_empty(axes, curves["mean"])
        row[1].sharey(row[0])
        row[0].autoscale()
        row[0].set_title(title, loc="left", fontweight="bold")
    handles = [_handle(group, _GROUPS, classes, f"{group} words") for group in _GROUPS]
    figure.legend(handles=handles, loc="outside lower center", ncols=3)
    return figure


def figure3(
    probe: pd.DataFrame,
    cii: pd.DataFrame,
    correlations: pd.DataFrame,
    classes: Classes,
    *,
    titles: Mapping[str, str],
) -> Figure:
    """The accuracy gap beside function words' cII, and each tag's accuracy against its cID.

    A row for each of `titles`. `cii` is of one corpus, grouped by tag, and `correlations` holds
    `correlate_with_cid` with a model column.
    """
    figure, grid = _grid(titles, columns=3, width=9.0)
    for (model, title), row in zip(titles.items(), grid, strict=True):
        accuracy = probe[(probe.model == model) & (probe.metric == "accuracy")]
        means = accuracy.pivot(index="layer", columns="group", values="mean")
        gap = means.reindex(columns=["content", "function"]).eval("content - function")
        for axes, end in zip(row[:2], ("first", "last"), strict=True):
            curves = cii[(cii.model == model) & (cii.direction == f"to_{end}")]
            draw_curves(axes, curves, classes.function, classes)
            axes.set(xlabel="Layer", ylabel=f"cII, layer to {end}")
            _mark_if_empty(axes, curves["mean"])
            _draw_gap(axes.twinx(), gap)
        _draw_correlations(row[2], correlations[correlations.model == model], classes)
        row[0].set_title(title, loc="left", fontweight="bold")
    handles = [
        *(_handle(tag, classes.function, classes, tag) for tag in classes.function),
        Line2D([], [], color=_GAP, linewidth=2, label="accuracy, content minus function"),
        Line2D([], [], color="black", marker="o", ls="", label="Pearson"),
        Line2D([], [], color="black", marker="D", ls="", mfc="none", label="Spearman"),
    ]
    figure.legend(handles=handles, loc="outside lower center", ncols=min(len(handles), 7))
    return figure


def _draw_gap(axes: Axes, gap: pd.Series) -> None:
    axes.plot(gap.index, gap, color=_GAP, linewidth=2)
    axes.set_ylabel("Accuracy gap", color=_GAP)
    axes.tick_params(axis="y", colors=_GAP)
    axes.spines["right"].set(visible=True, color=_GAP)


def _draw_correlations(axes: Axes, correlations: pd.DataFrame, classes: Classes) -> None:
    r = correlations.pivot(index="group", columns="method", values="r")
    r = r.reindex(index=classes.tags, columns=["pearson", "spearman"]).astype(float)
    places, colour = range(len(r)), list(colours(classes.tags).values())
    axes.axvline(0, color="#BBBBBB", linewidth=0.8, zorder=0)
    axes.hlines(places, 0, r.pearson.fillna(0), colour)
    axes.scatter(r.pearson, places, color=colour)
    axes.scatter(r.spearman, places, marker="D", facecolors="none", edgecolors=colour)
    axes.set_yticks(places, classes.tags)
    axes.set(xlim=(-1.08, 1.08), ylim=(len(r) - 0.5, -0.5), xlabel="Correlation, accuracy with cID")
    _mark_if_empty(axes, r.pearson)


def _grid(titles: Mapping[str, str], columns: int, width: float) -> tuple[Figure, list[list[Axes]]]:
    figure = Figure(figsize=(width, 0.4 + 2.3 * max(len(titles), 1)), layout="constrained")
    if not titles:
        figure.text(0.5, 0.5, "The study has no encoder", ha="center")
        return figure, []
    return figure, figure.subplots(len(titles), columns, squeeze=False).tolist()


def _handle(group: str, groups: tuple[str, ...], classes: Classes, label: str) -> Line2D:
    return Line2D([], [], color=colours(groups)[group], ls=line_style(group, classes), label=label)


def _mark_if_empty(axes: Axes, values: pd.Series) -> None:
    if values.isna().all():
        axes.text(0.5, 0.5, "No estimate", ha="center", transform=axes.transAxes)

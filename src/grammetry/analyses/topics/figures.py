"""Figures 2 and 3: what each group of words says of its document's topic."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from grammetry.analyses.style import Layout, colours, draw_curves, line_style, panels
from grammetry.config.study import Classes

_GROUPS = ("all", "content", "function")
_GAP = "#777777"


def figure2(probe: pd.DataFrame, layout: Layout) -> Figure:
    """Accuracy and F1 by layer, in a band of one sd over folds. A row for each corpus and model."""
    classes, probes = layout.classes, panels(probe, layout.trained)
    figure, grid = _grid(len(probes), columns=2, width=6.3)
    for (title, scores), row in zip(probes, grid, strict=True):
        curves = scores.assign(se=scores.sd)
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
    probe: pd.DataFrame, cii: pd.DataFrame, correlations: pd.DataFrame, layout: Layout
) -> Figure:
    """The accuracy gap beside function words' cII, and each tag's accuracy against its cID."""
    classes, probes = layout.classes, panels(probe, layout.trained)
    cii = cii[(cii.corpus == layout.corpora[0]) & (cii.grouping == "upos")]
    figure, grid = _grid(len(probes), columns=3, width=9.0)
    for (title, scores), row in zip(probes, grid, strict=True):
        corpus, model = scores.corpus.iloc[0], scores.model.iloc[0]
        accuracy = scores[scores.metric == "accuracy"]
        means = accuracy.pivot(index="layer", columns="group", values="mean")
        gap = means.reindex(columns=["content", "function"]).eval("content - function")
        for axes, end in zip(row[:2], ("first", "last"), strict=True):
            curves = cii[(cii.model == model) & (cii.direction == f"to_{end}")]
            draw_curves(axes, curves, classes.function, classes)
            axes.set(xlabel="Layer", ylabel=f"cII, layer to {end}")
            _mark_if_empty(axes, curves["mean"])
            _draw_gap(axes.twinx(), gap)
        own = (correlations.corpus == corpus) & (correlations.model == model)
        _draw_correlations(row[2], correlations[own], classes)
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


def _grid(rows: int, columns: int, width: float) -> tuple[Figure, list[list[Axes]]]:
    figure = Figure(figsize=(width, 0.4 + 2.3 * max(rows, 1)), layout="constrained")
    if not rows:
        figure.text(0.5, 0.5, "The study has no encoder", ha="center")
        return figure, []
    return figure, figure.subplots(rows, columns, squeeze=False).tolist()


def _handle(group: str, groups: tuple[str, ...], classes: Classes, label: str) -> Line2D:
    return Line2D([], [], color=colours(groups)[group], ls=line_style(group, classes), label=label)


def _mark_if_empty(axes: Axes, values: pd.Series) -> None:
    if values.isna().all():
        axes.text(0.5, 0.5, "No estimate", ha="center", transform=axes.transAxes)

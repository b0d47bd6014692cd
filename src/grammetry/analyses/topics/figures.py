"""Figures 2 and 3: what each group of words says of its document's topic."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from grammetry.analyses.style import (
    Layout,
    colours,
    draw_curves,
    grid,
    legend,
    line_style,
    panels,
    same_scale,
    wrapped,
)
from grammetry.analyses.topics.probe import FOLDS
from grammetry.config.study import Classes

_GROUPS = ("all", "content", "function")
_GAP = "#777777"


def figure2(probe: pd.DataFrame, labels: pd.DataFrame, layout: Layout) -> Figure:
    """Accuracy and F1 by layer, in a band of one sd over folds. A row for each corpus and model."""
    classes, probes = layout.classes, panels(probe, layout.trained)
    figure, rows = _grid(len(probes), columns=2, width=7.2)
    for (title, scores), row in zip(probes, rows, strict=True):
        curves = scores.assign(se=scores.sd)
        chance = _chance(labels.loc[labels.corpus == scores.corpus.iloc[0], "n_documents"])
        for axes, (metric, name) in zip(row, (("accuracy", "Accuracy"), ("f1", "F1")), strict=True):
            draw_curves(axes, curves[curves.metric == metric], _GROUPS, classes)
            axes.axhline(chance[metric], color=_GAP, linestyle=":")
            axes.autoscale()  # or the line may lie on the frame
            axes.set(xlabel="Layer", ylabel=name)
            _mark_if_empty(axes, curves["mean"])
        row[0].set_title(wrapped(title, 36), loc="left", fontweight="bold")
    same_scale(rows.flat)
    handles = [_handle(group, _GROUPS, classes, f"{group} words") for group in _GROUPS]
    legend(figure, [*handles, Line2D([], [], color=_GAP, linestyle=":", label="chance")])
    return figure


def _chance(sizes: pd.Series) -> dict[str, float]:
    """The accuracy of always naming the commonest label, and the F1 of guessing in proportion."""
    probed = sizes[sizes >= FOLDS]
    shares = probed / probed.sum()
    return {"accuracy": shares.max(), "f1": (shares**2).sum(min_count=1)}


def figure3(
    probe: pd.DataFrame, cii: pd.DataFrame, correlations: pd.DataFrame, layout: Layout
) -> Figure:
    """The accuracy gap beside function words' cII, and each tag's accuracy against its cID."""
    classes, probes = layout.classes, panels(probe, layout.trained)
    cii = cii[(cii.corpus == layout.corpora[0]) & (cii.grouping == "upos")]
    figure, rows = _grid(len(probes), columns=3, width=9.0)
    gaps = []
    for (title, scores), row in zip(probes, rows, strict=True):
        corpus, model = scores.corpus.iloc[0], scores.model.iloc[0]
        accuracy = scores[scores.metric == "accuracy"]
        means = accuracy.pivot(index="layer", columns="group", values="mean")
        gap = means.reindex(columns=["content", "function"]).eval("content - function")
        for axes, end in zip(row[:2], ("first", "last"), strict=True):
            curves = cii[(cii.model == model) & (cii.direction == f"to_{end}")]
            draw_curves(axes, curves, classes.function, classes)
            axes.set(xlabel="Layer", ylabel=f"cII, layer to {end}")
            _mark_if_empty(axes, curves["mean"])
            gaps.append(axes.twinx())
            _draw_gap(gaps[-1], gap)
        own = (correlations.corpus == corpus) & (correlations.model == model)
        _draw_correlations(row[2], correlations[own], classes)
        row[0].set_title(wrapped(title, 36), loc="left", fontweight="bold")
    same_scale(rows[:, :2].flat, from_zero=True)
    same_scale(gaps)
    handles = [
        *(_handle(tag, classes.function, classes, tag) for tag in classes.function),
        Line2D([], [], color=_GAP, linewidth=2, label="accuracy gap"),
        Line2D([], [], color="black", marker="o", ls="", label="Pearson"),
        Line2D([], [], color="black", marker="D", ls="", mfc="none", label="Spearman"),
    ]
    legend(figure, handles)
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


def _grid(count: int, columns: int, width: float) -> tuple[Figure, np.ndarray]:
    figure, rows = grid(count, (width, 2.3), (1, columns))
    if not count:
        figure.text(0.5, 0.5, "The study has no encoder", ha="center")
    return figure, rows


def _handle(group: str, groups: tuple[str, ...], classes: Classes, label: str) -> Line2D:
    return Line2D([], [], color=colours(groups)[group], ls=line_style(group, classes), label=label)


def _mark_if_empty(axes: Axes, values: pd.Series) -> None:
    if values.isna().all():
        axes.text(0.5, 0.5, "No estimate", ha="center", transform=axes.transAxes)

"""Figures 2 and 3: what each group of words says of its document's topic."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from grammetry.analyses.statistics import METHODS
from grammetry.analyses.style import (
    Layout,
    colours,
    draw_curves,
    grid,
    legend,
    panels,
    same_scale,
    say_in_panel,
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
            axes.axhline(chance[metric], color=_GAP, linestyle=":", label="chance")
            axes.autoscale()  # or the line may lie on the frame
            axes.set(xlabel="Layer", ylabel=name)
            _mark_if_empty(axes, curves["mean"])
        row[0].set_title(wrapped(title, 36), loc="left", fontweight="bold")
    same_scale(rows.flat)
    if probes:
        for line in rows[0, 0].lines[: len(_GROUPS)]:
            line.set_label(f"{line.get_label()} words")
        legend(figure, rows[0, 0].lines)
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
    marks = [
        Line2D([], [], color="black", marker="o", ls="", label="Pearson"),
        Line2D([], [], color="black", marker="D", ls="", mfc="none", label="Spearman"),
    ]
    if probes:
        legend(figure, [*rows[0, 0].lines, *gaps[0].lines, *marks])
    return figure


def _draw_gap(axes: Axes, gap: pd.Series) -> None:
    axes.plot(gap.index, gap, color=_GAP, linewidth=2, label="accuracy gap")
    axes.set_ylabel("Accuracy gap", color=_GAP)
    axes.tick_params(axis="y", colors=_GAP)
    axes.spines["right"].set(visible=True, color=_GAP)


def _draw_correlations(axes: Axes, correlations: pd.DataFrame, classes: Classes) -> None:
    look: dict[str, Any] = {"x": "r", "y": "group", "order": classes.tags, "errorbar": None}
    look |= {"hue": "group", "palette": colours(classes.tags), "legend": False}
    pearson, spearman = (correlations[correlations.method == method] for method in METHODS)
    sns.barplot(pearson, ax=axes, width=0.1, saturation=1, **look)
    sns.pointplot(pearson, ax=axes, markersize=4, **look)
    sns.pointplot(spearman, ax=axes, markersize=4, marker="D", fillstyle="none", lw=1, **look)
    axes.axvline(0, color="#BBBBBB", linewidth=0.8, zorder=0)
    axes.set(xlim=(-1.08, 1.08), xlabel="Correlation, accuracy with cID", ylabel="")
    _mark_if_empty(axes, pearson.r)


def _grid(count: int, columns: int, width: float) -> tuple[Figure, np.ndarray]:
    figure, rows = grid(count, (width, 2.3), (1, columns))
    if not count:
        figure.text(0.5, 0.5, "The study has no encoder", ha="center")
    return figure, rows


def _mark_if_empty(axes: Axes, values: pd.Series) -> None:
    if values.isna().all():
        say_in_panel(axes, "No estimate")

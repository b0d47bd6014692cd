"""A series of models: their curves overlaid or, for many, a map of layer by model."""

from itertools import product

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from grammetry.analyses.compare import MEAN
from grammetry.analyses.series import MOST_CURVES, SHOWN_MEASURES, SHOWN_WORDS
from grammetry.analyses.style import Layout, legend, same_scale
from grammetry.geometry.measures import MEASURES


def series(differences: pd.DataFrame, curves: pd.DataFrame, layout: Layout) -> Figure:
    """Models of unequal depth are drawn against the share of their depth."""
    if differences.empty:
        figure = Figure(figsize=(5, 1))
        figure.text(0.5, 0.5, "No document was measured by two models.", ha="center")
        return figure
    head = differences.iloc[0]
    positions = {head["contrast"].partition(" - ")[2]: head["reference_position"]}
    positions |= dict(zip(differences["model"], differences["position"], strict=True))
    depths = curves[curves["model"].isin(positions)].groupby("model")["layer"].max()
    relative = depths.nunique() > 1 or layout.depth == "relative"
    steps = 1 / depths if relative else depths * 0 + 1

    def shown(table: pd.DataFrame) -> pd.DataFrame:
        rows = table[(table["corpus"] == layout.subject) & (table["grouping"] == "class")]
        rows = rows[rows["layer"] != MEAN]
        step = rows["model"].map(steps)
        return rows.assign(x=rows["layer"].astype(int) * step, step=step).sort_values("x")

    draw = _overlaid if len(positions) <= MOST_CURVES else _map
    labels = {model: f"{position:,.15g}" for model, position in positions.items()}
    figure, panels = draw(shown(differences), shown(curves), labels, str(head["series"]), layout)
    for axes in panels.flat:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=not relative, steps=[1, 2, 5, 10]))
    for axes in panels[-1]:
        axes.set_xlabel("Share of the model's depth" if relative else "Layer")
    for axes, measure in zip(panels[0], SHOWN_MEASURES, strict=True):
        axes.set_title(MEASURES[measure].title)
    return figure


def _overlaid(
    differences: pd.DataFrame,
    curves: pd.DataFrame,
    labels: dict[str, str],
    name: str,
    layout: Layout,
) -> tuple[Figure, np.ndarray]:
    figure = Figure(figsize=(10, 8), layout="constrained")
    panels = figure.subplots(4, len(SHOWN_MEASURES), sharex=True, height_ratios=[3, 2, 3, 2])
    colours = ["#222222", *colormaps["plasma"](np.linspace(0.7, 0.2, len(labels) - 1))[::-1]]
    for (row, group), (column, measure) in product(
        enumerate(SHOWN_WORDS), enumerate(SHOWN_MEASURES)
    ):
        above, below = panels[2 * row : 2 * row + 2, column]
        below.axhline(0, color=colours[0], linewidth=0.6)
        for model, colour in zip(labels, colours, strict=True):
            curve, change = (_of(t, group, measure, model) for t in (curves, differences))
            mean, se = curve["mean"], curve["se"]
            above.plot(curve["x"], mean, color=colour)
            above.fill_between(curve["x"], mean - se, mean + se, color=colour, alpha=0.18, lw=0)
            clear = change[change["p_corrected"] < 0.05]
            below.plot(clear["x"], clear["estimate"], "o", color=colour, markersize=3.5)
            if len(change) == len(curve):
                below.plot(change["x"], change["estimate"], color=colour)
                band = (change[end].fillna(change["estimate"]) for end in ("low", "high"))
                below.fill_between(change["x"], *band, color=colour, alpha=0.18, lw=0)
            else:  # nothing is known between the layers that both models have
                below.vlines(change["x"], change["low"], change["high"], color=colour)
                below.plot(change["x"], change["estimate"], "_", color=colour)
        panels[2 * row, 0].set_ylabel(SHOWN_WORDS[group])
        panels[2 * row + 1, 0].set_ylabel("Difference")
    for kind, column in np.ndindex(2, len(SHOWN_MEASURES)):
        same_scale(panels[kind::2, column])
    handles = [
        Line2D([], [], color=colour, label=f"{layout.titles[model]} ({name} {label})")
        for (model, label), colour in zip(labels.items(), colours, strict=True)
    ]
    legend(figure, handles)
    return figure, panels


def _map(
    differences: pd.DataFrame, _: pd.DataFrame, labels: dict[str, str], name: str, layout: Layout
) -> tuple[Figure, np.ndarray]:
    """A row for each model after the first, and a cell for each layer that is compared."""
    first, *later = labels
    figure = Figure(figsize=(10, 2.6 + min(0.4 * len(later), 8)), layout="constrained")
    panels = figure.subplots(len(SHOWN_WORDS), len(SHOWN_MEASURES), sharex=True, sharey=True)
    for column, measure in enumerate(SHOWN_MEASURES):
        cells = differences[differences["measure"] == measure].dropna(subset="estimate")
        reach = max([*cells["estimate"].abs(), 1e-9])
        scale = ScalarMappable(CenteredNorm(halfrange=reach), "RdBu_r")
        for axes, group in zip(panels[:, column], SHOWN_WORDS, strict=True):
            _draw_cells(axes, cells[cells["group"] == group], later, scale)
        title = f"Difference from {name} {labels[first]}"
        figure.colorbar(scale, ax=panels[:, column], location="bottom", label=title, pad=0.02)
    every = -(-len(later) // 20)
    for axes, words in zip(panels[:, 0], SHOWN_WORDS.values(), strict=True):
        axes.set_yticks(range(len(later))[::every], [labels[model] for model in later[::every]])
        axes.set(ylabel=f"{words}\n{name}", ylim=(-0.5, len(later) - 0.5))
    return figure, panels


def _draw_cells(axes: Axes, cells: pd.DataFrame, models: list[str], scale: ScalarMappable) -> None:
    """Grey is left where nothing is compared, since white means no difference."""
    y, clear = pd.Index(models).get_indexer(cells["model"]), cells["p_corrected"] < 0.05
    colours = scale.to_rgba(cells["estimate"].to_numpy(float))
    axes.bar(cells["x"], 1, width=cells["step"], bottom=y - 0.5, color=colours)
    axes.plot(cells["x"][clear], y[clear], "o", color="black", mec="white", mew=0.4, markersize=3)
    axes.set(facecolor="#BBBBBB", xmargin=0)


def _of(table: pd.DataFrame, group: str, measure: str, model: str) -> pd.DataFrame:
    wanted = (table["group"] == group) & (table["measure"] == measure)
    return table[wanted & (table["model"] == model)]

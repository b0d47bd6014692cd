"""Which tags the classifier takes for one another."""

from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grammetry.analyses.style import Layout, panels


def confusion(counts: pd.DataFrame, layout: Layout) -> Figure:
    """A matrix for each corpus and model, in which each row sums to 100%."""
    chosen = counts.query("task == 'pos' and propn == 'no' and split == 'random'")
    matrices = panels(chosen, layout.trained | {"all": "All models"})
    tags = list(chosen.actual.unique())
    rows = max(ceil(len(matrices) / 3), 1)
    columns = max(ceil(len(matrices) / rows), 1)
    side = max(2.4, 1 + 0.3 * len(tags))
    figure = Figure(figsize=(side * columns + 0.8, side * rows + 0.1), layout="constrained")
    if not matrices:
        figure.text(0.5, 0.5, "No predictions", ha="center")
        return figure
    for place, (title, cells) in enumerate(matrices, start=1):
        axes = figure.add_subplot(rows, columns, place)
        matrix = cells.pivot(index="actual", columns="predicted", values="n")
        _draw_matrix(axes, matrix.loc[tags, tags])
        axes.set_title(title, fontweight="bold")
    scale = figure.axes[0].images[0]
    figure.colorbar(scale, ax=figure.axes, label="% of the row's words", shrink=0.7, aspect=25)
    return figure


def _draw_matrix(axes: Axes, counts: pd.DataFrame) -> None:
    shares = 100 * counts.div(counts.sum(axis=1), axis=0).to_numpy(float)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=100)
    for row, column in np.argwhere(np.isfinite(shares)):
        share = shares[row, column]
        colour = "white" if share > 55 else "black"
        axes.text(column, row, f"{share:.0f}", ha="center", va="center", color=colour, size="small")
    axes.set_xticks(range(len(counts)), counts.columns, rotation=90)
    axes.set_yticks(range(len(counts)), counts.index)
    axes.set(xlabel="Predicted", ylabel="Actual")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)

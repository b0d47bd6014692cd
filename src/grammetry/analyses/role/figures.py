"""Which tags the classifier takes for one another."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grammetry.analyses.style import Layout, grid, panels, wrapped


def confusion(counts: pd.DataFrame, layout: Layout) -> Figure:
    """A matrix for each corpus and model, in which each row sums to 100%."""
    chosen = counts.query("task == 'pos' and propn == 'no' and split == 'random'")
    matrices = panels(chosen, layout.trained | {"all": "All models"})
    tags = list(chosen.actual.unique())
    side = max(2.4, 1 + 0.3 * len(tags))
    figure, blocks = grid(len(matrices), (side + 0.2, side - 0.2))
    if not matrices:
        figure.text(0.5, 0.5, "No predictions", ha="center")
        return figure
    for (axes,), (title, cells) in zip(blocks, matrices, strict=True):
        matrix = cells.pivot(index="actual", columns="predicted", values="n")
        _draw_matrix(axes, matrix.loc[tags, tags])
        axes.set_title(wrapped(title, 28), fontweight="bold")
    scale, shrink = figure.axes[0].images[0], side / figure.get_figheight() * 0.7
    figure.colorbar(scale, ax=figure.axes, label="% of the row's words", shrink=shrink, aspect=25)
    return figure


def _draw_matrix(axes: Axes, counts: pd.DataFrame) -> None:
    shares = 100 * counts.div(counts.sum(axis=1), axis=0).to_numpy(float)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=100)
    for row, column in np.argwhere(np.isfinite(shares)):
        share = shares[row, column]
        colour = "white" if share > 55 else "black"
        text = axes.text(column, row, f"{share:.0f}", ha="center", va="center", size="small")
        text.set(color=colour, in_layout=False)
    axes.set_xticks(range(len(counts)), counts.columns, rotation=90)
    axes.set_yticks(range(len(counts)), counts.index)
    axes.set(xlabel="Predicted", ylabel="Actual")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)

"""Which tags the classifier takes for one another."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from grammetry.analyses.style import Layout, grid, panels, wrapped

_LOOK = {"cmap": "Blues", "vmin": 0, "vmax": 100, "cbar": False, "square": True, "fmt": ".0f"}
_LOOK |= {"annot": True, "annot_kws": {"size": "small"}, "xticklabels": True, "yticklabels": True}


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
        matrix = cells.pivot(index="actual", columns="predicted", values="n").loc[tags, tags]
        shares = 100 * matrix.div(matrix.sum(axis=1), axis=0).astype(float)
        sns.heatmap(shares, ax=axes, **_LOOK)
        axes.set_title(wrapped(title, 28), fontweight="bold")
        axes.set(xlabel="Predicted", ylabel="Actual")
        axes.tick_params(length=0, labelrotation=0)
        axes.tick_params(axis="x", labelrotation=90)
    scale, shrink = figure.axes[0].collections[0], side / figure.get_figheight() * 0.7
    figure.colorbar(scale, ax=figure.axes, label="% of the row's words", shrink=shrink, aspect=25)
    return figure

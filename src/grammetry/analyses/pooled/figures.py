"""The two classes' curves, with their intervals."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from grammetry.analyses.style import COLOURS, Layout, grid, legend, line_style, wrapped

MEASURE_LABELS = {"cid": "cID", "to_first": "cII to first"}


def pooled(curves: pd.DataFrame, layout: Layout) -> Figure:
    """A column for each model, null models too."""
    curves = curves[curves["corpus"] == layout.subject]
    figure, blocks = grid(len(layout.titles), (2.3, 4.2), (len(MEASURE_LABELS), 1))
    for block, (model, title) in zip(blocks, layout.titles.items(), strict=True):
        for axes, (measure, label) in zip(block, MEASURE_LABELS.items(), strict=True):
            rows = curves[(curves["model"] == model) & (curves["measure"] == measure)]
            draw_classes(axes, rows, layout)
            axes.set_ylabel(label)
        block[0].set_title(wrapped(title, 22))
        block[-1].set_xlabel("Layer")
    legend(figure, blocks[0, 0].lines)
    return figure


def draw_classes(axes: Axes, curves: pd.DataFrame, layout: Layout) -> None:
    """Draw each class's `mean` by layer, in a band from `low` to `high`."""
    for group in ("function", "content"):
        own, colour = curves[curves["group"] == group].sort_values("layer"), COLOURS[group]
        layer, mean, low, high = own[["layer", "mean", "low", "high"]].to_numpy(float).T
        style = line_style(group, layout.classes)
        axes.plot(layer, mean, style, color=colour, label=f"{group.capitalize()} words")
        axes.fill_between(layer, low, high, color=colour, alpha=0.18, linewidth=0)
    axes.xaxis.set_major_locator(MaxNLocator(nbins=5, integer=True, steps=[1, 2, 5, 10]))

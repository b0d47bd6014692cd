"""The two classes' curves with repetition, and in each design that removes it."""

import pandas as pd
from matplotlib.figure import Figure

from grammetry.analyses.pooled.figures import MEASURE_LABELS, draw_classes
from grammetry.analyses.repetition.differences import CLOUDS
from grammetry.analyses.style import Layout, grid, legend, same_scale, say_in_panel, wrapped


def repetition(curves: pd.DataFrame, layout: Layout) -> Figure:
    """For each trained model, a row for each measure and a column for each kind of cloud."""
    curves = curves[curves["corpus"] == layout.subject]
    clouds = [name for name in CLOUDS if name != "pooled" or name in set(curves["cloud"])]
    shape = len(MEASURE_LABELS), len(clouds)
    figure, blocks = grid(len(layout.trained), (2.1 * len(clouds), 4.2), shape)
    for block, (model, title) in zip(blocks, layout.trained.items(), strict=True):
        panels, own = block.reshape(shape), curves[curves["model"] == model]
        for row, (measure, label) in zip(panels, MEASURE_LABELS.items(), strict=True):
            for axes, cloud in zip(row, clouds, strict=True):
                rows = own[(own["measure"] == measure) & (own["cloud"] == cloud)]
                draw_classes(axes, rows, layout)
                if rows.empty:
                    say_in_panel(axes, "Too few words")
            row[0].set_ylabel(label)
        same_scale(panels[-1], from_zero=True)
        for top, bottom, cloud in zip(panels[0], panels[-1], clouds, strict=True):
            top.set_title(f"{wrapped(title, 24)}\n{CLOUDS[cloud]}")
            bottom.set_xlabel("Layer")
    legend(figure, blocks[0, 0].lines)
    return figure

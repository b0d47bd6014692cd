"""Where words find their nearest neighbours."""

import pandas as pd
from matplotlib.figure import Figure

from grammetry.analyses.controls.figures import neighbours_figure
from grammetry.analyses.controls.neighbours import NeighbourTables
from grammetry.analyses.style import Layout

_LAYER = 16
"""Where the paper sees ModernBERT's determiners change their neighbours."""


def neighbours(
    relations: pd.DataFrame, tags: pd.DataFrame, heads: pd.DataFrame, layout: Layout
) -> Figure:
    found = NeighbourTables(*(t[t["corpus"] == layout.subject] for t in (relations, tags, heads)))
    classes = layout.classes
    return neighbours_figure(
        found, titles=layout.trained, classes=classes, group=classes.function[0], layer=_LAYER
    )

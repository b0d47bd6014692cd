"""The compared groups overlaid, with their difference and its interval below."""

from collections.abc import Mapping
from itertools import cycle, product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from grammetry.analyses.compare import MEAN, WORDS
from grammetry.analyses.style import Layout, grid, legend, panels, same_scale, wrapped
from grammetry.geometry.measures import MEASURES

_COLUMNS = list(product(["cid", "to_first"], ["function", "content"]))
# From Paul Tol's colour-blind-safe sets, and unlike the tags' colours. The reference is grey.
_COLOURS = ("#555555", "#AA3377", "#228833", "#332288", "#999933", "#44AA99", "#CC6677")


def comparison(tests: pd.DataFrame, curves: pd.DataFrame, layout: Layout) -> Figure:
    """Two rows of panels for each corpus and model."""
    found = list(zip(panels(tests, layout.titles), panels(curves, layout.titles), strict=True))
    colours = dict(zip(curves["level"].unique(), cycle(_COLOURS)))
    figure, blocks = grid(len(found), (11, 4.6), (2, len(_COLUMNS)))
    for block, ((title, differences), (_, means)) in zip(blocks, found, strict=True):
        _draw(block.reshape(2, -1), differences, means, colours)
        block[0].set_title(f"{wrapped(title, 28)}\n{block[0].get_title()}")
    for first in range(0, blocks.shape[1], 2):  # both classes of words, in every model
        same_scale(blocks[:, first : first + 2].flat)
    keys = [Line2D([], [], color=colour, label=level) for level, colour in colours.items()]
    keys.append(Line2D([], [], color="0.2", marker="o", ls="", label="corrected p < 0.05"))
    keys.append(Line2D([], [], color="0.2", ls="--", label="at the same type-token ratio"))
    legend(figure, keys)
    return figure


def _draw(
    axes: np.ndarray, differences: pd.DataFrame, means: pd.DataFrame, colours: Mapping[str, str]
) -> None:
    levels, contrasts = means["level"].unique(), differences["contrast"].unique()
    for (above, below), (measure, group) in zip(axes.T, _COLUMNS, strict=True):
        for level in levels:
            rows = _curve(means[means["level"] == level], measure, group)
            mean, se = rows["mean"], rows["se"]
            _band(above, mean, mean - se, mean + se, colours[level])
        below.axhline(0, color="0.2", linewidth=0.6)
        for contrast, level in zip(contrasts, levels[1:], strict=True):
            rows = _curve(differences[differences["contrast"] == contrast], measure, group)
            colour = colours[level]
            _band(below, rows["estimate"], rows["low"], rows["high"], colour)
            below.plot(rows["estimate_at_same_ttr"], "--", color=colour, linewidth=0.9)
            below.plot(rows.loc[rows["p_corrected"] < 0.05, "estimate"], "o", color=colour, ms=4)
        above.set(title=WORDS[group], ylabel=MEASURES[measure].title)
        below.set(xlabel="layer", xlim=above.get_xlim())
    label = contrasts[0] if len(contrasts) == 1 else f"group - {levels[0]}"
    for below in axes[1, ::2]:
        below.set_ylabel(wrapped(label.replace(" - ", " − "), 24))


def _curve(table: pd.DataFrame, measure: str, group: str) -> pd.DataFrame:
    rows = table[(table["measure"] == measure) & (table["group"] == group)]
    return rows[rows["layer"] != MEAN].astype({"layer": int}).set_index("layer").sort_index()


def _band(axes: Axes, middle: pd.Series, low: pd.Series, high: pd.Series, colour: str) -> None:
    axes.plot(middle, color=colour)
    axes.fill_between(middle.index, low, high, color=colour, alpha=0.2, linewidth=0)
    axes.xaxis.set_major_locator(MaxNLocator(nbins=6, integer=True, steps=[1, 2, 5, 10]))

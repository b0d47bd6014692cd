"""The compared groups overlaid, with their difference and its interval beside them."""

from collections.abc import Mapping
from itertools import cycle

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from grammetry.analyses.compare import CELL, MEAN
from grammetry.analyses.compare.shown import (
    ALPHA,
    COLOURS,
    SAME_TTR,
    completed,
    findings,
    group_title,
    like,
)
from grammetry.analyses.reporting import measure_title, words_title
from grammetry.analyses.style import Layout, grid, legend, panels, same_scale, wrapped

_ROWS = 4
_FIXED = "measure in ['cid', 'to_first'] and grouping != 'upos'"


def comparison(tests: pd.DataFrame, curves: pd.DataFrame, layout: Layout) -> Figure:
    """A row for each outcome, in a block for each corpus and model. One block fits a phone."""
    tests = completed(tests, curves).query("interaction == ''")
    outcomes = _outcomes(tests[~tests["model"].isin(layout.nulls)])
    means = dict(panels(curves, layout.titles))
    found = panels(tests, layout.titles)
    colours = dict(zip(curves["level"].unique(), cycle(COLOURS)))
    names = {level: group_title(level, layout.by) for level in colours}
    is_slope, reference = (tests["level"] == "").all(), next(iter(names.values()))
    effect = f"Slope on {layout.by}" if is_slope else f"Difference from {reference}"
    figure, blocks = grid(len(found), (4.8, 1.6 * len(outcomes) + 0.3), (len(outcomes), 2))
    for block, (title, differences) in zip(blocks, found, strict=True):
        rows = block.reshape(-1, 2)
        for (left, right), (_, outcome) in zip(rows, outcomes.iterrows(), strict=True):
            _draw_means(left, like(means[title], outcome, CELL[:-1]), colours)
            _draw_estimates(right, like(differences, outcome, CELL[:-1]), colours)
            words = words_title(outcome["grouping"], outcome["group"])
            left.set_ylabel(wrapped(measure_title(outcome["measure"]), 22))
            left.set_title(wrapped(words.capitalize() + " (primary)" * outcome["primary"], 28))
            right.set(xlim=left.get_xlim(), ylabel=wrapped(effect, 18))
        rows[0, 0].set_title(f"{wrapped(title, 28)}\n{rows[0, 0].get_title()}".strip())
        for axes in rows[-1]:
            axes.set_xlabel("Layer")
    for same_place in blocks.T:
        same_scale(same_place)
    keys = [Line2D([], [], color=colour, label=names[level]) for level, colour in colours.items()]
    keys.append(Line2D([], [], color="0.2", marker="o", ls="", label=f"corrected p < {ALPHA}"))
    keys.append(Line2D([], [], color="0.2", ls="--", label="at the same type-token ratio"))
    legend(figure, keys)
    return figure


def _outcomes(tests: pd.DataFrame) -> pd.DataFrame:
    """The primary outcome or the strongest finding, and then cID and cII of the classes of words.

    A group of another grouping may be named after a word of the corpus, and the figure is shared.
    """
    safe = tests[tests["grouping"].isin(["all", "class", "upos"])]
    first = tests[tests["primary"]] if tests["primary"].any() else findings(safe).head(1)
    every = pd.concat([first, safe.query(_FIXED), safe])
    return every.drop_duplicates(CELL[:-1]).head(_ROWS)


def _draw_means(axes: Axes, means: pd.DataFrame, colours: Mapping[str, str]) -> None:
    for level, own in means.groupby("level", sort=False):
        mean, se = _curve(own)["mean"], _curve(own)["se"]
        _band(axes, mean, mean - se, mean + se, colours[str(level)])


def _draw_estimates(axes: Axes, tests: pd.DataFrame, colours: Mapping[str, str]) -> None:
    axes.axhline(0, color="0.2", linewidth=0.6)
    for level, own in tests.groupby("level", sort=False):
        rows, colour = _curve(own), colours.get(str(level), COLOURS[1])
        _band(axes, rows["estimate"], rows["low"], rows["high"], colour)
        axes.plot(rows["estimate" + SAME_TTR], "--", color=colour, linewidth=0.9)
        axes.plot(rows.loc[rows["p_corrected"] < ALPHA, "estimate"], "o", color=colour, ms=3.5)


def _curve(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["layer"] != MEAN].astype({"layer": int}).set_index("layer").sort_index()


def _band(axes: Axes, middle: pd.Series, low: pd.Series, high: pd.Series, colour: str) -> None:
    axes.plot(middle, color=colour)
    axes.fill_between(middle.index, low, high, color=colour, alpha=0.2, linewidth=0)
    axes.xaxis.set_major_locator(MaxNLocator(nbins=6, integer=True, steps=[1, 2, 5, 10]))

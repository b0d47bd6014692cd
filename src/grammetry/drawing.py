"""One document's geometry through the layers, drawn in the report's style."""

from collections.abc import Iterable
from io import BytesIO
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from grammetry.analyses import style
from grammetry.config.study import UPOS, Classes
from grammetry.errors import InputError
from grammetry.geometry.further import FURTHER, with_scales
from grammetry.geometry.measures import measure_named
from grammetry.geometry.result import MIN_GROUP, Geometry, is_of_cloud

MOST_GROUPS = 8


class ShownFigure(Figure):
    """A notebook shows a plain figure only once pyplot has been used, and then shows it twice."""

    def _repr_png_(self) -> bytes:
        with style.paper_style(), BytesIO() as image:
            self.savefig(image, format="png")
            return image.getvalue()


def draw_geometry(geometry: Geometry, labels: Any, measures: Iterable[str] | None) -> Figure:
    """A panel for each measure. One with scales has a line for each scale, over all the words."""
    if measures is None:
        further = (FURTHER[name].file if name in FURTHER else name for name in geometry.values)
        measures = dict.fromkeys(["to_first", "to_last", "cid", *further])
    names = [measures] if isinstance(measures, str) else list(measures)
    if not names:
        raise InputError("There is nothing to draw. Give a list such as measures=['cid'].")
    groups = _shown_groups(geometry.cii(labels))
    with style.paper_style():
        figure, panels = _panels(len(names))
        for name, axes in zip(names, panels, strict=True):
            axes.set_xlabel("Layer")
            if with_scales([name]) != [name]:
                _draw_scales(axes, geometry, name)
            else:
                _draw_groups(axes, geometry, name, labels, groups)
        lines = {
            line.get_label(): line
            for axes in panels
            if not axes.get_legend()
            for line in axes.lines
        }
        if lines:
            style.legend(figure, list(lines.values()))
    return figure


def _panels(count: int) -> tuple[Figure, list[Axes]]:
    across = min(count, 3)
    down = -(-count // across)
    figure = ShownFigure(figsize=(max(3.4 * across, 4.8), 2.6 * down + 0.5), layout="constrained")
    return figure, [figure.add_subplot(down, across, place + 1) for place in range(count)]


def _shown_groups(table: pd.DataFrame) -> list[str]:
    """The largest groups that have an estimate. Of tags, only those that the report shows."""
    sizes = table.groupby(table["group"].astype(str))["n"].max()
    groups = sizes[sizes >= MIN_GROUP].sort_values(ascending=False, kind="stable").index
    if groups.empty:
        raise InputError(f"No group has {MIN_GROUP} words. Give more words, or call plot('all').")
    tags = [tag for tag in Classes().tags if tag in groups]
    return tags if tags and groups.isin(UPOS).all() else list(groups[:MOST_GROUPS])


def _draw_groups(axes: Axes, geometry: Geometry, name: str, labels: Any, groups: list[str]) -> None:
    measure, table = measure_named(name), geometry.by_group(name, labels).astype({"group": str})
    table = table[table["layer"] >= measure.first_layer].rename(columns={"value": "mean"})
    style.draw_curves(axes, table, ["all"] if is_of_cloud(name, geometry) else groups, Classes())
    for line in axes.lines:  # or a single layer would not show
        line.set(marker="o", markersize=2)
    axes.set_title(style.wrapped(measure.title, 45))


def _draw_scales(axes: Axes, geometry: Geometry, name: str) -> None:
    measure, table = measure_named(name), geometry.by_group(name, "all")
    table = table[table["layer"] >= measure.first_layer].astype({"scale": str})
    look = {"palette": "crest", "marker": "o", "markersize": 2, "markeredgewidth": 0}
    sns.lineplot(table, x="layer", y="value", hue="scale", ax=axes, **look)
    axes.xaxis.set_major_locator(MaxNLocator(nbins=6, integer=True, steps=[1, 2, 5, 10]))
    axes.legend(title="Scale", loc="center left", bbox_to_anchor=(1, 0.5), handlelength=1)
    axes.set(title=f"{measure.title}, over all words", ylabel="")

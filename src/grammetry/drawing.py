"""One document's geometry through the layers, drawn in the report's style."""

from collections.abc import Iterable
from io import BytesIO
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from grammetry.analyses import style
from grammetry.config.study import Classes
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
    classes = Classes()
    palette = style.colours(_shown_groups(geometry.cii(labels), classes))
    with style.paper_style():
        figure, panels = _panels(len(names))
        for name, axes in zip(names, panels, strict=True):
            _draw_measure(axes, geometry, name, labels, palette, classes)
        lines = [
            Line2D([], [], color=colour, linestyle=style.line_style(group, classes), label=group)
            for group, colour in palette.items()
        ]
        style.legend(figure, lines)
    return figure


def _panels(count: int) -> tuple[Figure, list[Axes]]:
    across = min(count, 3)
    down = -(-count // across)
    figure = ShownFigure(figsize=(max(3.4 * across, 4.8), 2.6 * down + 0.5), layout="constrained")
    return figure, [figure.add_subplot(down, across, place + 1) for place in range(count)]


def _shown_groups(table: pd.DataFrame, classes: Classes) -> list[str]:
    """The largest groups that have an estimate. Among tags, the paper's come first."""
    sizes = table.groupby(table["group"].astype(str))["n"].max()
    groups = sizes[sizes >= MIN_GROUP].sort_values(ascending=False, kind="stable").index
    if groups.empty:
        raise InputError(
            f"No group has {MIN_GROUP} words. Give a longer text, or call plot('all')."
        )
    known = [tag for tag in classes.tags if tag in groups]
    return [*known, *groups.drop(known)][:MOST_GROUPS]


def _draw_measure(
    axes: Axes,
    geometry: Geometry,
    name: str,
    labels: Any,
    palette: dict[str, str],
    classes: Classes,
) -> None:
    first = with_scales([name])[0]
    measure, scaled = measure_named(first), first != name
    table = geometry.by_group(name, "all" if scaled else labels)
    table = table[table["layer"] >= measure.first_layer].rename(columns={"value": "mean"})
    title = measure.title
    if scaled:
        table["group"], title = table["scale"], title.partition(" at scale")[0]
        scales = table["scale"].unique().astype(str)
        palette = dict(zip(scales, sns.color_palette("crest", len(scales)).as_hex(), strict=True))
    elif is_of_cloud(name, geometry):
        palette = style.colours(["all"])
    style.draw_curves(axes, table.astype({"group": str}), palette, classes)
    for line in axes.lines:  # or a single layer would not show
        line.set(marker="o", markersize=2)
    if scaled:
        axes.legend(title="Scale", ncols=2, fontsize="small")
    of_all = scaled or is_of_cloud(name, geometry)
    axes.set(xlabel="Layer", title=style.wrapped(title + (", all words" if of_all else ""), 45))

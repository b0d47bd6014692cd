"""The curves under the controls, and where one tag's nearest neighbours lie."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from grammetry.analyses.style import Layout, colours, draw_curves, grid, legend, same_scale, wrapped
from grammetry.config.study import Classes
from grammetry.tables import concat

RELATIONS = {
    "same_form": ("same form", "#222222", "o"),
    "adjacent": ("adjacent", "#44AA99", "s"),
    "head": ("head", "#332288", "^"),
    "dependent": ("dependent", "#999933", "v"),
}
"""Each relation's label, colour and marker."""

GREY = "#BBBBBB"


_ROWS = {"cid": "cID", "to_first": "cII to first", "to_last": "cII to last"}
_COLUMNS = {
    "none": "All words",
    "count_matched": "Matched on count",
    "barred": "Repeats set aside",
    "without_outliers": "Without outliers",
}


def controlled(
    cid: pd.DataFrame, cii: pd.DataFrame, curves: pd.DataFrame, shares: pd.DataFrame, layout: Layout
) -> Figure:
    """For each model, a row for each measure and a column for each control."""
    plain = concat([cid.assign(measure="cid"), cii.rename(columns={"direction": "measure"})])
    curves = curves.merge(shares).query("control != 'count_matched' or testable == True")
    table = concat([plain.query("grouping == 'upos'").assign(control="none"), curves])
    table, tags = table[table["corpus"] == layout.subject], layout.classes.tags
    figure, blocks = grid(len(layout.trained), (11, 6), (len(_ROWS), len(_COLUMNS)))
    for block, (model, title) in zip(blocks, layout.trained.items(), strict=True):
        own = table[table["model"] == model]
        for row, (measure, label) in zip(block.reshape(len(_ROWS), -1), _ROWS.items(), strict=True):
            for axes, control in zip(row, _COLUMNS, strict=True):
                rows = own[(own["measure"] == measure) & (own["control"] == control)]
                draw_curves(axes, rows, tags, layout.classes)
                axes.set_xlim(row[0].get_xlim())
                if rows.empty:
                    why = "cID is unchanged" if axes is block[2] else "Not measured"
                    axes.text(0.5, 0.5, why, ha="center", transform=axes.transAxes)
            row[0].set_ylabel(label)
            same_scale(row, from_zero=measure != "cid")
        for top, bottom, name in zip(block, block[-4:], _COLUMNS.values(), strict=False):
            top.set_title(f"{wrapped(title, 28)}\n{name}")
            bottom.set_xlabel("Layer")
        block[2].set_axis_off()
    legend(figure, blocks[0, 0].lines, "outside upper center")
    return figure


def neighbours(
    relations: pd.DataFrame,
    tags: pd.DataFrame,
    heads: pd.DataFrame,
    layout: Layout,
    layer: int = 16,
) -> Figure:
    """A row of panels for each model, on the corpus that is the layout's subject.

    They follow the first function tag through the layers, and set it beside the other tags at
    `layer`, or at the last layer of a shallower model. Layer 16 is where the paper sees
    ModernBERT's determiners change their neighbours.
    """
    classes, titles, tables = layout.classes, layout.trained, (relations, tags, heads)
    group = classes.function[0]
    groups = classes.tags
    figure, rows = grid(len(titles), (11.5, 2.7), (1, 4))
    for row, (model, title) in zip(rows, titles.items(), strict=True):
        relations, tags, heads = (
            t[(t.model == model) & (t.corpus == layout.subject)] for t in tables
        )
        shown = min(layer, max(relations.layer, default=layer))
        _draw_course(row[0], relations[relations.group == group])
        _draw_relations(row[1], relations[relations.layer == shown], groups)
        _draw_tags(row[2], tags[tags.layer == shown], groups, group)
        _draw_advantage(row[3], heads, groups, group, classes)
        for axes in filter(Axes.has_data, [row[0], row[3]]):
            axes.axvline(shown, color=GREY, linewidth=0.8, zorder=0)
            axes.xaxis.set_major_locator(MaxNLocator(nbins=6, integer=True, steps=[1, 2, 5, 10]))
        row[0].set(title=f"The neighbour of {group}", xlabel="Layer\ndotted: chance")
        row[0].set_ylabel(f"{wrapped(title, 26)}\nShare of words")
        row[1].set_title(f"Neighbour's relation at layer {shown}")
        row[1].set_xlabel("dash: chance, ring: no repeats")
        row[2].set_title(f"Neighbour's tag at layer {shown}")
        row[3].set_title("How much more often the\nneighbour is the head")
        row[3].set_xlabel(f"Layer\ncross: {group}, tag matched")
    same_scale(rows[:, 3])
    rows[0, 0].legend(loc="center left", fontsize=8, labelspacing=0.2)
    palette = colours(groups) | {"other tags": GREY}
    legend(figure, [Patch(color=colour, label=tag) for tag, colour in palette.items()])
    return figure


def _draw_course(axes: Axes, table: pd.DataFrame) -> None:
    """Each relation's share by layer, for the plain neighbour, over its chance level."""
    for relation, (label, colour, marker) in RELATIONS.items():
        curve = table[(table.neighbour == "plain") & (table.relation == relation)]
        curve = curve.sort_values("layer")
        mean, se = curve["mean"], curve.se
        axes.plot(curve.layer, mean, color=colour, marker=marker, markersize=2.5, label=label)
        axes.fill_between(curve.layer, mean - se, mean + se, color=colour, alpha=0.18, linewidth=0)
        axes.plot(curve.layer, curve.chance, ":", color=colour, linewidth=0.9)
    _share_axis(axes)


def _draw_relations(axes: Axes, table: pd.DataFrame, groups: Sequence[str]) -> None:
    """For each relation a bar a tag, with a ring for the barred neighbour and a dash for chance."""
    cells = table.set_index(["neighbour", "relation", "group"])
    width = 0.84 / len(groups)
    for place, relation in enumerate(RELATIONS):
        x = place + width * (np.arange(len(groups)) - (len(groups) - 1) / 2)
        plain, barred = (
            cells.reindex([(neighbour, relation, group) for group in groups])
            for neighbour in ("plain", "barred")
        )
        axes.bar(x, plain["mean"], width, color=list(colours(groups).values()), linewidth=0.3)
        axes.plot(x, plain.chance, "_", color="black", markersize=4, markeredgewidth=1)
        if relation != "same_form":
            axes.plot(x, barred["mean"], "ok", markersize=2.8, mfc="white", markeredgewidth=0.6)
    axes.set_xticks(
        range(len(RELATIONS)),
        [label.replace(" ", "\n") for label, *_ in RELATIONS.values()],
        size=7.5,
    )
    axes.set_xlim(-0.5, len(RELATIONS) - 0.5)
    _share_axis(axes)


def _draw_tags(axes: Axes, table: pd.DataFrame, groups: Sequence[str], group: str) -> None:
    """Stacked shares of the neighbour's tag: each group, then `group` barred, then its chance."""
    bars = {name: ("plain", name, "mean") for name in groups}
    bars[f"{group}, no repeats"] = "barred", group, "mean"
    bars[f"{group}, chance"] = "plain", group, "chance"
    places = [*range(len(groups)), len(groups) + 0.5, len(groups) + 1.5]
    palette = [*colours(groups).values(), GREY]
    for place, (neighbour, name, column) in zip(places, bars.values(), strict=True):
        shares = table[(table.neighbour == neighbour) & (table.group == name)].set_index("tag")
        named = shares[column].reindex(groups).fillna(0)
        widths = np.array([*named, shares[column].sum() - named.sum()])
        axes.barh(place, widths, left=widths.cumsum() - widths, color=palette, linewidth=0.3)
    axes.set_yticks(places, list(bars))
    axes.get_yticklabels()[groups.index(group)].set_fontweight("bold")
    axes.set(xlim=(0, 1), ylim=(places[-1] + 0.6, -0.6), xlabel="Share of words")
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def _draw_advantage(
    axes: Axes, table: pd.DataFrame, groups: Sequence[str], group: str, classes: Classes
) -> None:
    """How much more often a head is the neighbour than a non-head at the same offset."""
    barred = table[table.neighbour == "barred"].sort_values("layer")
    if barred.excess.isna().all():
        axes.text(0.5, 0.5, "No heads to compare", ha="center", transform=axes.transAxes)
        axes.set_axis_off()
        return
    curves = barred.assign(mean=barred.excess, se=barred.excess_se)
    draw_curves(axes, curves[curves.matched == "offset"], groups, classes)
    strict = curves[(curves.matched == "offset+tag") & (curves.group == group)]
    colour = colours(groups)[group]
    axes.plot(strict.layer, strict["mean"], "x", color=colour, markersize=3.5, markeredgewidth=0.8)
    axes.axhline(0, color="black", linewidth=0.6, zorder=0)
    axes.set_ylabel("Percentage points,\nrepeats set aside")
    axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}")


def _share_axis(axes: Axes) -> None:
    axes.set_ylim(-0.02, 1.02)
    axes.yaxis.set_major_formatter(PercentFormatter(1))

"""The curves under the controls, and where one tag's nearest neighbours lie."""

from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from grammetry.analyses.style import (
    Layout,
    colours,
    draw_curves,
    grid,
    legend,
    same_scale,
    say_in_panel,
    wrapped,
)
from grammetry.config.study import Classes
from grammetry.tables import concat

_RELATIONS = ("same form", "adjacent", "head", "dependent")
_GREY = "#BBBBBB"

_ROWS = {"cid": "cID", "to_first": "cII to first", "to_last": "cII to last"}
_COLUMNS = {
    "none": "All words",
    "without_outliers": "Without outliers",
    "once_each": "Each word once",
    "as_many": "As many words at random",
}


def controlled(
    cid: pd.DataFrame, cii: pd.DataFrame, curves: pd.DataFrame, layout: Layout
) -> Figure:
    """For each model, a row for each measure and a column for each control."""
    plain = concat([cid.assign(measure="cid"), cii.rename(columns={"direction": "measure"})])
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
                    say_in_panel(axes, "Not measured")
            row[0].set_ylabel(label)
            for pair in (row[:2], row[2:]):
                same_scale(pair, from_zero=measure != "cid")
        for top, bottom, name in zip(block, block[-4:], _COLUMNS.values(), strict=False):
            top.set_title(f"{wrapped(title, 28)}\n{name}")
            bottom.set_xlabel("Layer")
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
    classes, titles, group = layout.classes, layout.trained, layout.classes.function[0]
    tables = relations.assign(relation=relations.relation.str.replace("_", " ")), tags, heads
    palette = colours(classes.tags) | {"other tags": _GREY}
    figure, rows = grid(len(titles), (11.5, 2.7), (1, 4))
    for row, (model, title) in zip(rows, titles.items(), strict=True):
        relations, tags, heads = (
            t[(t.model == model) & (t.corpus == layout.subject)] for t in tables
        )
        shown = min(layer, max(relations.layer, default=layer))
        _draw_course(row[0], relations[relations.group == group], classes)
        _draw_relations(row[1], relations[relations.layer == shown], classes)
        _draw_tags(row[2], tags[tags.layer == shown], palette, group)
        _draw_advantage(row[3], heads, group, classes)
        for axes in filter(Axes.has_data, [row[0], row[3]]):
            axes.axvline(shown, color=_GREY, linewidth=0.8, zorder=0)
        row[0].set(title=f"The neighbour of {group}", xlabel="Layer\ndotted: chance")
        row[0].set_ylabel(f"{wrapped(title, 26)}\nShare of words")
        row[1].set_title(f"Neighbour's relation at layer {shown}")
        row[1].set(xlabel="dash: chance, ring: no repeats", ylabel="")
        row[2].set_title(f"Neighbour's tag at layer {shown}")
        row[3].set_title("How much more often the\nneighbour is the head")
        row[3].set_xlabel(f"Layer\ncross: {group}, tag matched")
    same_scale(rows[:, 3])
    rows[0, 0].legend(loc="center left", fontsize=8, labelspacing=0.2)
    legend(figure, [Patch(color=colour, label=tag) for tag, colour in palette.items()])
    return figure


def _draw_course(axes: Axes, table: pd.DataFrame, classes: Classes) -> None:
    """Each relation's share by layer, for the plain neighbour, over its chance level."""
    plain = table[table.neighbour == "plain"]
    draw_curves(axes, plain.assign(group=plain.relation), _RELATIONS, classes)
    for line, marker in zip(axes.lines, "os^v", strict=True):
        line.set(marker=marker, markersize=2.5)
    if plain.chance.notna().any():
        look = {"palette": colours(_RELATIONS), "estimator": None, "legend": False, "ls": ":"}
        sns.lineplot(plain, x="layer", y="chance", hue="relation", ax=axes, **look)
    _share_axis(axes)


def _draw_relations(axes: Axes, table: pd.DataFrame, classes: Classes) -> None:
    """For each relation a bar a tag, with a ring for the barred neighbour and a dash for chance."""
    plain = table[table.neighbour == "plain"]
    barred = table[(table.neighbour == "barred") & (table.relation != "same form")]
    look: dict[str, Any] = {"x": "relation", "order": _RELATIONS, "legend": False, "ax": axes}
    look |= {"hue": "group", "hue_order": classes.tags, "dodge": True}
    sns.barplot(plain, y="mean", palette=colours(classes.tags), saturation=1, errorbar=None, **look)
    white, black = (dict.fromkeys(classes.tags, colour) for colour in ("white", "black"))
    look |= {"jitter": False, "linewidth": 0.7}
    sns.stripplot(barred, y="mean", palette=white, edgecolor="black", size=2.8, **look)
    sns.stripplot(plain, y="chance", palette=black, marker="_", size=4, **look)
    axes.set_xticks(range(4), [name.replace(" ", "\n") for name in _RELATIONS], size=7.5)
    _share_axis(axes)


def _draw_tags(axes: Axes, table: pd.DataFrame, palette: dict[str, str], group: str) -> None:
    """Stacked shares of the neighbour's tag: each group, then `group` barred, then its chance."""
    plain, own = table[table.neighbour == "plain"], table[table.group == group]
    barred = own[own.neighbour == "barred"].assign(group=f"{group}, no repeats")
    chance = own[own.neighbour == "plain"].assign(group=f"{group}, chance", mean=own.chance)
    bars = concat([plain, barred, chance]).fillna({"mean": 0})
    bars["tag"] = bars.tag.where(bars.tag.isin(palette), "other tags")
    if bars["mean"].any():
        look = {"palette": palette, "hue_order": [*palette][::-1], "legend": False, "alpha": 1}
        look |= {"multiple": "stack", "shrink": 0.8, "linewidth": 0, "ax": axes}
        sns.histplot(bars, y="group", weights="mean", hue="tag", **look)
    axes.set(xlim=(0, 1), xlabel="Share of words", ylabel="")
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def _draw_advantage(axes: Axes, table: pd.DataFrame, group: str, classes: Classes) -> None:
    """How much more often a head is the neighbour than a non-head at the same offset."""
    barred = table[table.neighbour == "barred"].sort_values("layer")
    if barred.excess.isna().all():
        say_in_panel(axes, "No heads to compare")
        axes.set_axis_off()
        return
    curves, palette = barred.assign(mean=barred.excess, se=barred.excess_se), colours(classes.tags)
    draw_curves(axes, curves[curves.matched == "offset"], classes.tags, classes)
    strict = curves[(curves.matched == "offset+tag") & (curves.group == group)]
    axes.plot(strict.layer, strict["mean"], "x", color=palette[group], markersize=3.5, mew=0.8)
    axes.axhline(0, color="black", linewidth=0.6, zorder=0)
    axes.set_ylabel("Percentage points,\nrepeats set aside")
    axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}")


def _share_axis(axes: Axes) -> None:
    axes.set_ylim(-0.02, 1.02)
    axes.yaxis.set_major_formatter(PercentFormatter(1))

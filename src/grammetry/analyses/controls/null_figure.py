"""The curves of each model beside those of its null models."""

import pandas as pd
from matplotlib.figure import Figure

from grammetry.analyses.curves.figures import counted_title
from grammetry.analyses.style import Layout, draw_curves, grid, legend, same_scale
from grammetry.tables import concat

_ROWS = {"to_first": "cII to first", "to_last": "cII to last", "cid": "cID"}


def null_models(cid: pd.DataFrame, cii: pd.DataFrame, layout: Layout) -> Figure:
    """A block for each model that has null models, with a row for each measure."""
    table = concat([cid.assign(measure="cid"), cii.rename(columns={"direction": "measure"})])
    grouping = "all" if set(cid["grouping"]) == {"all"} else "upos"  # sentences have no tags
    groups = ["all"] if grouping == "all" else layout.classes.tags
    table = table[(table["corpus"] == layout.subject) & (table["grouping"] == grouping)]
    families = _families(layout)
    width = max(map(len, families))
    figure, blocks = grid(len(families), (3.2 * width, 5.6), (len(_ROWS), width))
    for block, models in zip(blocks, families, strict=True):
        for row, (measure, label) in zip(block.reshape(-1, width), _ROWS.items(), strict=True):
            for axes, model in zip(row, models, strict=False):
                rows = table[(table["model"] == model) & (table["measure"] == measure)]
                draw_curves(axes, rows, groups, layout.classes)
                axes.set_xlim(0, max(rows["layer"], default=1))
            for axes in row[len(models) :]:
                axes.set_axis_off()
            row[0].set_ylabel(label)
            if measure != "cid":  # an untrained model's cID can be four times a trained one's
                same_scale(row, from_zero=True)
        for top, bottom, model in zip(block, block[-width:], models, strict=False):
            own = table[(table["model"] == model) & (table["measure"] == "cid")]
            top.set_title(counted_title(layout.titles[model], own, groups), fontweight="bold")
            bottom.set_xlabel("layer")
    legend(figure, blocks[0, 0].lines, "outside upper center")
    return figure


def _families(layout: Layout) -> list[list[str]]:
    """Each model that has null models, if the study has that model itself, and then those."""
    families: dict[str, list[str]] = {}
    for null, model in layout.nulls.items():
        families.setdefault(model, [model] if model in layout.titles else []).append(null)
    return list(families.values())

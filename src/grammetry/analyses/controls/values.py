"""cID and cII of each tag under the controls that change a document's cloud or its neighbours.

- `once_each`: the cloud holds one occurrence of each form;
- `as_many`: it holds as many words, drawn at random, which is what `once_each` is set beside;
- `without_outliers`: it lacks the words with huge vectors;
- `other_form`: a word's neighbour must have another form, while its repeats still count as rivals.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from grammetry.analyses.statistics import tag_numbers
from grammetry.analyses.values import COLUMNS, PAPER_MEASURES, mean_over_documents
from grammetry.config.study import Classes
from grammetry.geometry.measures import MEASURES
from grammetry.geometry.result import Floats, Measured, group_means
from grammetry.tables import concat

VALUE_COLUMNS = {"control": "string"} | {
    name: COLUMNS[name] for name in ("document", "group", "layer", "measure", "value")
}


def controlled_values(document: Measured, classes: Classes) -> pd.DataFrame:
    """One document's values of `other_form` and `without_outliers`, with `VALUE_COLUMNS`."""
    geometry, tags = document.geometry, classes.tags
    found: dict[tuple[str, str], Floats] = {}
    for name in PAPER_MEASURES[1:]:
        if (ranks := getattr(geometry, f"other_form_{name}")) is not None:
            tag = tag_numbers(document.words, tags)
            found["other_form", name] = group_means(ranks, tag, len(tags)).value
    if rest := document.without_outliers:
        of_rest = rest.geometry, tag_numbers(rest.words, tags), len(tags)
        for name in PAPER_MEASURES:
            found["without_outliers", name] = MEASURES[name].of_groups(*of_rest).value
    layer, group = geometry.layers.repeat(len(tags)), np.tile(tags, len(geometry.layers))
    cells = {"document": document.document, "group": group, "layer": layer}
    tables = (
        pd.DataFrame(
            {"control": control, **cells, "measure": name, "value": values.ravel()},
        )[layer >= MEASURES[name].first_layer]
        for (control, name), values in found.items()
    )
    return concat([pd.DataFrame(columns=list(VALUE_COLUMNS)), *tables])


def of_cloud(values: pd.DataFrame, control: str, classes: Classes) -> pd.DataFrame:
    """The same columns, from the per-document table of a control that has a cloud of its own."""
    rows = values[values["group"].isin(classes.tags) & values["measure"].isin(PAPER_MEASURES)]
    return rows.assign(control=control)[list(VALUE_COLUMNS)]


def controlled_curves(batches: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """The means over documents: control, measure, layer, group, mean, se and n_documents."""
    curves = mean_over_documents(batches, ["control", "measure", "layer", "group"])
    return curves.dropna(subset="mean")

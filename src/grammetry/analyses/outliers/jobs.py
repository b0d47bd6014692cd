"""The job that counts each model's outliers."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from grammetry.geometry.result import Measured, huge
from grammetry.store.geometry import MeasuredSample
from grammetry.tables import concat, keyed, write_csv

MOST_FORMS = 10
"""The forms that are listed at a layer: those with most outliers."""

_COLUMNS = ["layer", "grouping", "group", "n_outliers", "n_words", "largest"]


@dataclass(frozen=True)
class ModelGeometry:
    """One model's geometry of one sample."""

    keys: dict[str, str]
    words: Path
    geometry: list[Path]


def count(table: Path, parts: list[ModelGeometry]) -> None:
    found = concat(keyed(outliers(MeasuredSample(p.words, p.geometry)), **p.keys) for p in parts)
    write_csv(found, table)


def outliers(documents: Iterable[Measured]) -> pd.DataFrame:
    """A row for each layer, or `any`, and each group that has an outlier there.

    The groups are all words, the tags and the lower-cased forms. `largest` is the greatest norm, as
    a multiple of its median. The row of all words at any layer is always there.
    """
    words: Counter[tuple[str, str]] = Counter()
    marked: Counter[tuple[str, str, str]] = Counter({("any", "all", "all"): 0})
    largest: dict[tuple[str, str, str], float] = {}
    for document in documents:
        forms, norm = [form.lower() for form in document.words["form"]], document.geometry.norm
        assert norm is not None
        labels = {"all": ["all"] * len(forms), "upos": list(document.words["upos"]), "form": forms}
        words.update((grouping, group) for grouping in labels for group in labels[grouping])
        with np.errstate(divide="ignore", invalid="ignore"):
            times = np.where(huge(norm), norm / np.median(norm, axis=1, keepdims=True), 0)
        times, layers = np.vstack([times.max(axis=0), times]), ["any", *range(len(norm))]
        for row, word in np.argwhere(times):
            for grouping, groups in labels.items():
                cell = str(layers[row]), grouping, groups[word]
                marked[cell] += 1
                largest[cell] = max(largest.get(cell, 0), times[row, word])
    rows = [(*cell, n, words[cell[1:]], largest.get(cell, np.nan)) for cell, n in marked.items()]
    table = pd.DataFrame(rows, columns=_COLUMNS).eval("share = n_outliers / n_words")
    table["place"] = table["layer"].replace("any", "-1").astype(int)
    table = table.sort_values(
        ["place", "grouping", "n_outliers", "group"], ascending=[True, True, False, True]
    )
    rare = (table["grouping"] == "form") & (table.groupby(_COLUMNS[:2]).cumcount() >= MOST_FORMS)
    return table[~rare].drop(columns="place")

"""The feature sets: the paper's four, and the controls."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from grammetry.errors import InputError
from grammetry.geometry.result import Floats

FeatureSet = Literal[
    "id", "ii", "id+ii", "shuffled", "majority", "count", "surface", "surface+id+ii", "log(id+ii)"
]


@dataclass(frozen=True)
class Features:
    """Arrays of (words, features), with the columns of several models side by side."""

    local_id: Floats
    ranks: Floats
    surface: Floats
    """ln(count in the document), position in the document, and pieces under each model."""

    def select(self, name: FeatureSet, rng: np.random.Generator) -> Floats:
        """`shuffled` permutes each word's own values. `majority` has no features."""
        geometry = [self.local_id, self.ranks]
        parts = {
            "id": [self.local_id],
            "ii": [self.ranks],
            "majority": [self.surface[:, :0]],
            "count": [self.surface[:, :1]],
            "surface": [self.surface],
            "surface+id+ii": [self.surface, *geometry],
        }
        values = np.hstack(parts.get(name, geometry))
        if name == "shuffled":
            return rng.permuted(values, axis=1)
        return np.log(values) if name == "log(id+ii)" else values


def look_up(gathered: Sequence[pd.DataFrame], words: pd.DataFrame) -> Features:
    """The features of `words`, in their order, from each model's `gather_features` table."""
    tables = [_rows(table, words) for table in gathered]

    def columns(pattern: str) -> Floats:
        return np.hstack([table.filter(regex=pattern).to_numpy(np.float32) for table in tables])

    surface = np.column_stack([np.log(tables[0]["count"]), words.word, columns("^pieces$")])
    return Features(columns("^id_"), columns("^to_"), surface.astype(np.float32))


def _rows(table: pd.DataFrame, words: pd.DataFrame) -> pd.DataFrame:
    keys = ["document", "word"]
    rows = pd.MultiIndex.from_frame(table[keys]).get_indexer(pd.MultiIndex.from_frame(words[keys]))
    if (rows < 0).any():
        document, word = words[keys].to_numpy()[rows.argmin()]
        raise InputError(
            f"Word {word} of document {document} was drawn, but a model has no features for it. "
            "Draw from the words that every model measured, then gather the features again."
        )
    return table.iloc[rows]

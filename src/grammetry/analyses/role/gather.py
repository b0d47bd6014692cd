"""One model's features of the drawn words, picked from a stream of documents."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from grammetry.geometry.measured import Measured


def gather_features(documents: Iterable[Measured], drawn: pd.DataFrame) -> pd.DataFrame:
    """One row for each distinct drawn word.

    The columns are document, word, count (of its lower-cased form in the document), pieces, and
    for each layer l from 1: `id_l` (local ID), `to_first_l` and `to_last_l` (its ranks over N/2).
    """
    wanted = {document: words.unique() for document, words in drawn.groupby("document").word}
    tables = [
        _features(each, wanted[each.document]) for each in documents if each.document in wanted
    ]
    if not tables:
        return pd.DataFrame(columns=["document", "word", "count", "pieces"], dtype=int)
    return pd.concat(tables).sort_values(["document", "word"], ignore_index=True)


def _features(measured: Measured, wanted: np.ndarray) -> pd.DataFrame:
    words, geometry = measured.words, measured.geometry
    rows = np.flatnonzero(words.word.isin(wanted))
    types = words.form.str.lower()
    columns = {
        "document": np.full(len(rows), measured.document),
        "word": words.word.to_numpy()[rows],
        "count": types.map(types.value_counts()).to_numpy()[rows],
        "pieces": words.pieces.to_numpy()[rows],
    }
    measures = {
        "id": geometry.local_id,
        "to_first": geometry.imbalance("to_first"),
        "to_last": geometry.imbalance("to_last"),
    }
    for name, values in measures.items():
        kept = values[:, rows].astype(np.float32)
        kept[kept <= 0] = np.nan  # a missing rank is -1
        columns |= {f"{name}_{n}": row for n, row in zip(geometry.layers, kept, strict=True) if n}
    return pd.DataFrame(columns)

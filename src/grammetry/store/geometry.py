"""The per-word geometry table: a row for each document, layer and word, in Parquet."""

import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grammetry.corpus.document import new_rows
from grammetry.geometry.result import Geometry
from grammetry.store.formats import write_documents

_MEASURES = {
    "point": "int32",
    "k_a": "int16",
    "k_b": "int16",
    "local_id": "float32",
    "neighbour": "int32",
    "rank_to_first": "int32",
    "rank_to_last": "int32",
    "rank_from_first": "int32",
    "rank_from_last": "int32",
    "barred_neighbour": "int32",
    "barred_to_first": "float32",
    "barred_to_last": "float32",
}
_KEYS = {"layer": "int16", "word": "int32", "pieces": "int32", "shared": "bool", "tau": "float64"}
COLUMNS = _KEYS | _MEASURES
_POINTERS = ("point", "neighbour", "barred_neighbour")
"""Stored as values of `word`, so that they join to the words table."""


def to_rows(geometry: Geometry, kept: pd.DataFrame) -> pd.DataFrame:
    """One document's rows. `kept` gives `word`, `pieces` and `shared` for each measured word."""
    columns = {name: getattr(geometry, name).ravel() for name in _MEASURES}
    word = np.append(kept["word"].to_numpy(), -1)
    columns |= {name: word[columns[name]] for name in _POINTERS}
    columns |= {name: np.tile(kept[name], len(geometry.layers)) for name in kept.columns}
    per_layer = {"layer": geometry.layers, "tau": geometry.tau}
    columns |= {name: np.repeat(values, len(kept)) for name, values in per_layer.items()}
    return pd.DataFrame(columns).astype(COLUMNS)


def from_rows(rows: pd.DataFrame) -> tuple[Geometry, pd.DataFrame]:
    """The inverse of `to_rows`, for rows in the order of layer and word."""
    shape = (rows["layer"].nunique(), -1)
    arrays = {name: rows[name].to_numpy().reshape(shape) for name in (*_MEASURES, "layer", "tau")}
    kept = rows[["word", "pieces", "shared"]].head(arrays["point"].shape[1])
    row_of = new_rows(kept["word"].to_numpy(), int(kept["word"].max()) + 1)
    arrays |= {name: row_of[arrays[name]] for name in _POINTERS}
    layers, tau = arrays.pop("layer")[:, 0].astype(int), arrays.pop("tau")[:, 0]
    return Geometry(layers=layers, tau=tau, **arrays), kept


def words_crc(words: pd.DataFrame) -> int:
    """Kept in a document's notes, to tie its geometry to the words that were measured."""
    return zlib.crc32("\0".join(words["form"]).encode())


def write_geometry(
    path: Path,
    documents: Iterable[tuple[int, pd.DataFrame, dict[str, Any]]],
    provenance: dict[str, Any],
) -> None:
    """Write each document's rows, and keep its notes, even if it has no rows, in the metadata."""
    with write_documents(path, "geometry", COLUMNS) as file:
        notes: dict[int, dict[str, Any]] = {}
        for document, rows, note in documents:
            file.write(document, rows)
            notes[document] = note
        made: dict = next((note["made"] for note in notes.values() if "made" in note), {})
        file.notes = {"notes": notes, "provenance": {"device": None} | provenance | made}

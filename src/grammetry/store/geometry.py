"""The per-word geometry table: a row for each document, layer and word, in Parquet.

It is read back a document at a time, beside its words and with no gap.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from grammetry.corpus.document import keep_words, new_rows
from grammetry.errors import InputError
from grammetry.geometry.result import Geometry, Measured
from grammetry.store.formats import DocumentReader, write_documents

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
_KEPT = ("word", "pieces", "shared")
_POINTERS = ("point", "neighbour", "barred_neighbour")
"""Stored as values of `word`, so that they join to the words table."""


def to_rows(geometry: Geometry, kept: pd.DataFrame) -> pa.Table:
    """One document's rows. `kept` gives `word`, `pieces` and `shared` for each measured word."""
    columns = {name: getattr(geometry, name).ravel() for name in _MEASURES}
    word = np.append(kept["word"].to_numpy(), -1)
    columns |= {name: word[columns[name]] for name in _POINTERS}
    columns |= {name: np.tile(kept[name].to_numpy(), len(geometry.layers)) for name in _KEPT}
    per_layer = {"layer": geometry.layers, "tau": geometry.tau}
    columns |= {name: np.repeat(values, len(kept)) for name, values in per_layer.items()}
    return pa.table(
        {n: pa.array(columns[n].astype(kind), from_pandas=True) for n, kind in COLUMNS.items()}
    )


def from_rows(rows: pa.Table) -> tuple[Geometry, dict[str, np.ndarray]]:
    """The inverse of `to_rows`, for rows in the order of layer and word."""
    shape = (len(rows["layer"].unique()), -1)
    arrays = {name: rows[name].to_numpy().reshape(shape) for name in COLUMNS}
    kept = {name: arrays.pop(name)[0] for name in _KEPT}
    row_of = new_rows(kept["word"], int(kept["word"].max()) + 1)
    arrays |= {name: row_of[arrays[name]] for name in _POINTERS}
    layers, tau = arrays.pop("layer")[:, 0].astype(int), arrays.pop("tau")[:, 0]
    return Geometry(layers=layers, tau=tau, **arrays), kept


def words_crc(forms: list[str]) -> int:
    """Kept in a document's notes, to tie its geometry to the words that were measured."""
    return zlib.crc32("\0".join(forms).encode())


def write_geometry(
    path: Path,
    documents: Iterable[tuple[int, pa.Table, dict[str, Any]]],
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


class MeasuredSample:
    """Joins the words table to the geometry files that cover it."""

    def __init__(self, words: Path, geometry: Sequence[Path]) -> None:
        self._words = DocumentReader(words, "words")
        self._paths: dict[int, list[Path]] = defaultdict(list)
        self.notes: dict[int, dict[str, Any]] = {}
        """For each document, how the model read it and which words were left out."""
        self._open: list[DocumentReader] = []
        first = None
        for path in geometry:
            file = DocumentReader(path, "geometry")
            first, metadata = first or file, file.notes
            _check_alike(file, first)
            self.notes |= {int(document): note for document, note in metadata["notes"].items()}
            for document in metadata["documents"]:
                self._paths[document].append(path)
        if absent := sorted(set(self._words.documents) - set(self.notes)):
            raise _gap(geometry[0].parent, f"document {absent[0]}")

    def __len__(self) -> int:
        return len(self._paths)

    def __iter__(self) -> Iterator[Measured]:
        return (self[document] for document in sorted(self._paths))

    def __getitem__(self, document: int) -> Measured:
        paths = self._paths[document]
        if [file.path for file in self._open] != paths:
            self._open = [DocumentReader(path, "geometry") for path in paths]
        return _read(document, self._words, self._open)


def read_measured(document: int, words: DocumentReader, geometry: Sequence[Path]) -> Measured:
    """One document, from the files that hold its layers."""
    return _read(document, words, [DocumentReader(path, "geometry") for path in geometry])


def _read(document: int, words: DocumentReader, files: Sequence[DocumentReader]) -> Measured:
    tagged, provenance = words.table(document), files[0].notes["provenance"]
    for file in files:
        note = file.notes["notes"][str(document)]
        texts = words.notes.get("text_keys", [])  # format 1 has only the checksum of the forms
        other_text = "text_key" in note and texts[document : document + 1] != [note["text_key"]]
        if other_text or note["words_crc"] != words_crc(tagged["form"].to_pylist()):
            raise InputError(
                f"{file.path} was measured on other words than document {document} now has. "
                "Run the study again with this model, or delete the file."
            )
        _check_alike(file, files[0])
    parts = [file.table(document) for file in files]
    rows = pa.concat_tables(sorted(parts, key=lambda part: part["layer"][0].as_py()))
    if rows["layer"].unique().to_pylist() != list(range(provenance["layers"] + 1)):
        raise _gap(files[0].path.parent, f"a layer of document {document}")
    measured, kept = from_rows(rows)
    return Measured(document, keep_words(tagged, kept), measured)


def made_alike(provenance: dict[str, Any], other: dict[str, Any]) -> bool:
    """Whether `other` has all of a provenance's settings. Versions and hardware may differ."""
    settings = provenance.keys() - {"versions", "device"}
    return all(other.get(key) == provenance[key] for key in settings)


def _check_alike(file: DocumentReader, other: DocumentReader) -> None:
    if not made_alike(file.notes["provenance"], other.notes["provenance"]):
        raise InputError(
            f"{file.path} and {other.path} were made with different settings or weights. "
            "Run the study to its end."
        )


def _gap(folder: Path, what: str) -> InputError:
    return InputError(
        f"The geometry in {folder} lacks {what}, and an average over a gap would mislead. "
        "Delete the file that should hold it and run the same command again."
    )

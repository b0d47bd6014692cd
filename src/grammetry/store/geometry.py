"""The per-word geometry table: a row for each document, layer and word, in Parquet.

It is read back a document at a time, beside its words and with no gap.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from grammetry.config.study import Estimator
from grammetry.corpus.document import new_rows
from grammetry.errors import InputError
from grammetry.geometry.further import with_scales
from grammetry.geometry.result import Geometry, Measured
from grammetry.models.points import OWN_COLUMNS, with_tags
from grammetry.store.formats import DocumentReader, write_documents

_MEASURES = {
    "tau": "float64",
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
    "other_form_to_first": "float32",
    "other_form_to_last": "float32",
    "norm": "float32",
}
_KEPT = {"word": "int32", "pieces": "int32", "shared": "bool"}
_POINTERS = ("point", "neighbour", "barred_neighbour")
"""Stored as values of `word`, so that they join to the words table; among pieces, of `piece`."""
_OF_POINTS = (*_KEPT, *OWN_COLUMNS["pieces"])

_FURTHER, _REST = "measure_", "without_outliers_"
_OF_REST = ("tau", "point", "k_a", "k_b", "rank_to_first", "rank_to_last")


def columns(estimator: Estimator) -> dict[str, str]:
    further = {_FURTHER + name: "float32" for name in with_scales(sorted(estimator.measures))}
    rest = {_REST + name: _MEASURES[name] for name in _OF_REST if estimator.without_outliers}
    return {"layer": "int16"} | _KEPT | OWN_COLUMNS[estimator.points] | _MEASURES | further | rest


def to_rows(
    geometry: Geometry,
    kept: pd.DataFrame,
    types: dict[str, str],
    rest: tuple[np.ndarray, Geometry] | None = None,
) -> pa.Table:
    """One document's rows. `kept` is the table of its measured points.

    `rest` has the rows of `kept` that are no outliers, and their own geometry. Its columns are
    missing for an outlier, and throughout a document that has none.
    """
    arrays = {name: kept[name].to_numpy() for name in _OF_POINTS if name in kept}
    arrays["layer"], number = geometry.layers[:, None], _numbers(arrays)
    arrays |= _pointing_at(number, geometry, _MEASURES)
    arrays |= {_FURTHER + name: values for name, values in geometry.values.items()}
    shape = geometry.point.shape
    if rest:
        for name, values in _pointing_at(number[rest[0]], rest[1], _OF_REST).items():
            arrays[_REST + name] = np.full(shape, np.nan)
            arrays[_REST + name][:, rest[0]] = values

    def column(name: str, kind: str) -> pa.Array:
        if name not in arrays:
            return pa.nulls(geometry.point.size, pa.type_for_alias(kind))
        if name.startswith(_FURTHER) and arrays[name].ndim == 1:
            return _cloud_column(arrays[name], shape).cast(kind)
        values = np.broadcast_to(arrays[name], shape).ravel()
        return pa.array(values, from_pandas=True).cast(kind)

    return pa.table({name: column(name, kind) for name, kind in types.items()})


def _cloud_column(values: np.ndarray, shape: tuple[int, ...]) -> pa.Array:
    """A cloud's number lies in its layer's first row, and the other rows hold NaN.

    That tells it from a measure of words, whose missing values are null and never NaN.
    """
    cells = np.full(shape, np.nan)
    cells[:, 0] = values
    return pa.array(cells.ravel())


def _numbers(kept: dict[str, Any]) -> Any:
    """What tells one point from another. A word can have several pieces."""
    return kept["piece" if "piece" in kept else "word"]


def _pointing_at(word: np.ndarray, geometry: Geometry, names: Iterable[str]) -> dict[str, Any]:
    arrays, word = {name: getattr(geometry, name) for name in names}, np.append(word, -1)
    pointers = {name: word[arrays[name]] for name in _POINTERS if name in arrays}
    return arrays | pointers | {"tau": geometry.tau[:, None]}


def from_rows(rows: pa.Table) -> tuple[Geometry, dict[str, np.ndarray]]:
    """The inverse of `to_rows`, for rows in the order of layer and word."""
    shape = (len(rows["layer"].unique()), -1)
    names = [name for name in rows.column_names if not name.startswith(_REST)]
    arrays: dict[str, Any] = {name: rows[name].to_numpy().reshape(shape) for name in names}
    kept = {name: arrays.pop(name)[0] for name in _OF_POINTS if name in arrays}
    values = {}
    for name in (name for name in names if name.startswith(_FURTHER)):
        cells = arrays.pop(name)
        of_cloud = not rows[name].null_count and np.isnan(cells).any()
        values[name.removeprefix(_FURTHER)] = cells[:, 0] if of_cloud else cells
    row_of = new_rows(_numbers(kept), int(_numbers(kept).max()) + 1)
    arrays |= {name: row_of[arrays[name]] for name in _POINTERS if name in arrays}
    layers, tau = arrays.pop("layer")[:, 0].astype(int), arrays.pop("tau")[:, 0]
    absent: dict[str, Any] = dict.fromkeys(_MEASURES.keys() - {"tau"})
    return Geometry(layers=layers, tau=tau, values=values, **absent | arrays), kept


def rest_from_rows(rows: pa.Table) -> tuple[Geometry, dict[str, np.ndarray]]:
    """The same for the words that were measured again without the outliers."""
    names = {name: name for name in ("layer", *_OF_POINTS) if name in rows.column_names}
    names |= {_REST + name: name for name in _OF_REST}
    rest = rows.select(list(names)).rename_columns(names)
    return from_rows(rest.filter(rest["point"].is_valid()))


def words_crc(forms: list[str]) -> int:
    """Kept in a document's notes, to tie its geometry to the words that were measured."""
    return zlib.crc32("\0".join(forms).encode())


def write_geometry(
    path: Path,
    documents: Iterable[tuple[int, tuple[pa.Table, dict[str, Any]]]],
    provenance: dict[str, Any],
    types: dict[str, str],
) -> None:
    """Write each document's rows, and keep its notes, even if it has no rows, in the metadata."""
    with write_documents(path, "geometry", types) as file:
        notes: dict[int, dict[str, Any]] = {}
        for document, (rows, note) in documents:
            file.write(document, rows)
            notes[document] = note
        made: dict = next((note["made"] for note in notes.values() if "made" in note), {})
        file.notes = {"notes": notes, "provenance": {"device": None} | provenance | made}


class MeasuredSample:
    """Joins the words table to the geometry files that cover it."""

    def __init__(self, words: Path, geometry: Sequence[Path], *, outliers: bool = False) -> None:
        """With `outliers`, each document also comes as it was measured without its own."""
        self._outliers = outliers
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
        limit = first.notes["provenance"].get("max_documents") if first else None
        wanted = self._words.documents[:limit]
        self.n_over_limit = len(self._words.documents) - len(wanted)
        """The documents that come after a null model's `max_documents`."""
        if absent := sorted(set(wanted) - set(self.notes)):
            raise _gap(geometry[0].parent, f"document {absent[0]}")

    def __len__(self) -> int:
        return len(self._paths)

    def __iter__(self) -> Iterator[Measured]:
        return (self[document] for document in sorted(self._paths))

    def __getitem__(self, document: int) -> Measured:
        paths = self._paths[document]
        if [file.path for file in self._open] != paths:
            self._open = [DocumentReader(path, "geometry") for path in paths]
        return read_measured(document, self._words, self._open, self._outliers)


def read_measured(
    document: int, words: DocumentReader, files: Sequence[DocumentReader], outliers: bool = False
) -> Measured:
    """One document, from the files that hold its layers."""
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
    geometry, kept = from_rows(rows)
    kept_words = with_tags(kept, tagged)
    measured = Measured(document, kept_words, replace(geometry, words=kept_words))
    if not outliers:
        return measured
    if not note["outliers"]:
        return replace(measured, without_outliers=measured)
    if rows[_REST + "point"].null_count == len(rows):  # too few words were left
        return measured
    geometry, kept = rest_from_rows(rows)
    rest = Measured(document, with_tags(kept, tagged), geometry)
    return replace(measured, without_outliers=rest)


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

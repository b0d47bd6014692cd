"""Finished documents, kept by key beside the files that are put together from them.

Snakemake deletes a job's outputs before it reruns the job. What is kept here is no job's output,
so it outlives that, and a kill too.
"""

import uuid
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import pandas as pd

from grammetry.config.plan import span
from grammetry.store.formats import DocumentReader, write_documents

PACK_DOCUMENTS = 16
"""The most documents in one file, and so the most that a kill can lose."""

_PACK_ROWS = 2_000_000

Entry = tuple[pd.DataFrame, dict[str, Any]]
"""A document's rows, and notes on them."""


class Kept:
    """The documents that one method has finished: a folder of Parquet files called packs.

    `layers` is the range of the column `layer` that is wanted, for work that jobs share by layer.
    """

    def __init__(self, folder: Path, columns: dict[str, str], layers: range = range(1)) -> None:
        self._folder, self._columns, self._layers = folder, columns, layers
        self._fresh: dict[str, Entry] = {}
        self._open = lru_cache(maxsize=4)(_open)
        self._places: dict[str, list[tuple[Path, int]]] = defaultdict(list)
        for path in packs(folder):
            if set(_layers_of(path)) & set(layers):
                for number, key in enumerate(self._open(path).notes["keys"]):
                    self._places[key].append((path, number))

    def __contains__(self, key: str) -> bool:
        held = {layer for path, _ in self._places.get(key, ()) for layer in _layers_of(path)}
        return key in self._fresh or held.issuperset(self._layers)

    def get(self, key: str, make: Callable[..., Entry], *arguments: Any) -> Entry:
        """The document with this key. Only if there is none is it made, by `make(*arguments)`."""
        if key not in self:
            entry = self._fresh[key] = make(*arguments)
            n_rows = sum(len(rows) for rows, _ in self._fresh.values())
            if len(self._fresh) == PACK_DOCUMENTS or n_rows > _PACK_ROWS:
                self._flush()
            return entry
        if key in self._fresh:
            return self._fresh[key]
        parts = {
            _layers_of(path): _entry(self._open(path), number) for path, number in self._places[key]
        }
        if self._layers in parts:
            return parts[self._layers]
        rows, notes = pd.concat(rows for rows, _ in parts.values()), next(iter(parts.values()))[1]
        if len(rows):
            rows = rows[rows["layer"].isin(self._layers)].drop_duplicates(["layer", "word"])
            rows = rows.sort_values(["layer", "word"], ignore_index=True)
        return rows, notes

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, *_: object) -> None:
        """What was finished is kept even if the job fails, unless the disk is what failed."""
        with suppress(*([OSError] if kind else [])):
            self._flush()

    def _flush(self) -> None:
        if self._fresh:
            name = f"{self._layers[0]}-{self._layers[-1]}.{uuid.uuid4().hex[:16]}.parquet"
            _write(self._folder / name, self._columns, self._fresh)
            for number, key in enumerate(self._fresh):
                self._places[key].append((self._folder / name, number))
            self._fresh = {}


def packs(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.parquet"))


def keys_in(pack: Path) -> list[str]:
    return list(_open(pack).notes["keys"])


def thin(pack: Path, wanted: Collection[str]) -> None:
    """Write a pack again with only the wanted documents."""
    reader = _open(pack)
    _write(pack, reader.columns, dict(_entries(reader, wanted)))


def _entries(reader: DocumentReader, wanted: Collection[str]) -> Iterator[tuple[str, Entry]]:
    for number, key in enumerate(reader.notes["keys"]):
        if key in wanted:
            yield key, _entry(reader, number)


def _entry(reader: DocumentReader, number: int) -> Entry:
    rows = reader.read(number) if number in reader else pd.DataFrame()
    return rows, reader.notes["notes"][number]


def _write(path: Path, columns: dict[str, str], entries: dict[str, Entry]) -> None:
    with write_documents(path, "kept", columns) as file:
        for number, (rows, _) in enumerate(entries.values()):
            file.write(number, rows)
        file.notes = {"keys": list(entries), "notes": [notes for _, notes in entries.values()]}


def _open(pack: Path) -> DocumentReader:
    return DocumentReader(pack, "kept")


def _layers_of(pack: Path) -> range:
    return span(pack.name.partition(".")[0])

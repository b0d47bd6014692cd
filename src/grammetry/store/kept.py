"""Finished documents, kept by key beside the files that are put together from them.

Snakemake deletes a job's outputs before it reruns the job. What is kept here is no job's output,
so it outlives that, and a kill too.
"""

import uuid
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from grammetry.config.plan import span
from grammetry.store.formats import DocumentReader, write_documents

PACK_DOCUMENTS = 8
"""The most documents in one file. A kill loses no more, but for the two that are under way."""

_PACK_ROWS = 2_000_000
_START = 6

Entry = tuple[pa.Table, dict[str, Any]]
"""A document's rows, and notes on them."""


class Kept:
    """The documents that one method has finished: a folder of Parquet files called packs.

    A pack's name has the start of each of its keys, so that a job opens only those that it needs.
    `layers` is the range of the column `layer` that is wanted, for work that jobs share by layer.
    """

    def __init__(self, folder: Path, columns: dict[str, str], layers: range = range(1)) -> None:
        self._folder, self._columns, self._layers = folder, columns, layers
        self._fresh: dict[str, Entry] = {}
        self._open = lru_cache(maxsize=4)(_open)
        self._packs: dict[str, list[Path]] = defaultdict(list)
        for path in packs(folder):
            self._list(path)

    def __contains__(self, key: str) -> bool:
        held = {layer for layers in self._places(key) for layer in layers}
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
        places = self._places(key)
        if self._layers in places:
            return _entry(*places[self._layers])
        parts = [_entry(*place) for place in places.values()]
        rows = pa.concat_tables(rows for rows, _ in parts)
        if len(rows):
            at = rows.select(["layer", "word"]).to_pandas()
            at = at[at["layer"].isin(self._layers)].drop_duplicates()
            rows = rows.take(at.sort_values(["layer", "word"]).index.to_numpy())
        return rows, parts[0][1]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, *_: object) -> None:
        """What was finished is kept even if the job fails, unless the disk is what failed."""
        with suppress(*([OSError] if kind else [])):
            self._flush()

    def _flush(self) -> None:
        if self._fresh:
            starts = "-".join(key[:_START] for key in self._fresh)
            name = f"{self._layers[0]}-{self._layers[-1]}.{starts}.{uuid.uuid4().hex[:8]}.parquet"
            _write(self._folder / name, self._columns, self._fresh)
            self._list(self._folder / name)
            self._fresh = {}

    def _list(self, pack: Path) -> None:
        for start in pack.name.split(".")[1].split("-"):
            self._packs[start].append(pack)

    def _places(self, key: str) -> dict[range, tuple[DocumentReader, int]]:
        """By their layers, the packs that hold some of what is wanted, and its number in each."""
        named = self._packs.get(key[:_START], ())
        readers = (self._open(p) for p in named if set(_layers_of(p)) & set(self._layers))
        return {
            _layers_of(reader.path): (reader, reader.notes["keys"].index(key))
            for reader in readers
            if key in reader.notes["keys"]
        }


def packs(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.parquet"))


def keys_in(pack: Path) -> list[str]:
    return list(_open(pack).notes["keys"])


def thin(pack: Path, wanted: Collection[str]) -> None:
    """Write a pack again with only the wanted documents."""
    reader = _open(pack)
    keys = enumerate(reader.notes["keys"])
    _write(pack, reader.columns, {key: _entry(reader, n) for n, key in keys if key in wanted})


def _entry(reader: DocumentReader, number: int) -> Entry:
    rows = reader.table(number) if number in reader else pa.table({})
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

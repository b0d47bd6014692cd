"""The cache's Parquet files. Each is a pack of finished documents, which are found by their keys.

A job writes a small pack after every few documents, so that a kill loses little. A finished block
of geometry is a pack too: the cache links to it, and drops the packs that it makes needless.
"""

import uuid
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from grammetry.atomic import atomic, link
from grammetry.config.plan import span
from grammetry.errors import InputError
from grammetry.store.formats import DocumentReader, write_documents

PACK_DOCUMENTS = 8
"""With the two documents that are under way, a kill loses at most ten."""

_PACK_ROWS = 2_000_000

Entry = tuple[pa.Table, dict[str, Any]]
"""A document's rows, and notes on them."""


class Pack:
    """One file. Its name starts with the range of layers that it holds, as in `0-22.`."""

    def __init__(self, path: Path) -> None:
        self.path, self.layers = path, span(path.name.partition(".")[0])
        self._is_block = path.name.endswith(".block.parquet")
        self._file = DocumentReader(path, "geometry" if self._is_block else "kept")
        notes = self._file.notes
        if self._is_block:
            self.notes = {note["key"]: (int(n), note) for n, note in notes["notes"].items()}
        else:
            self.notes = dict(zip(notes["keys"], enumerate(notes["notes"]), strict=True))

    def __getitem__(self, key: str) -> Entry:
        number, note = self.notes[key]
        return self._file.table(number) if number in self._file else pa.table({}), note

    def keep_only(self, keys: Collection[str]) -> None:
        """Replace this pack by one that holds only these of its documents."""
        if wanted := {key: self[key] for key in self.notes if key in keys}:
            _write(self.path.parent, self.layers, self._file.columns, wanted)
        self.path.unlink()


class Packs:
    """The documents that one method has finished. `layers` is the range that the caller wants."""

    def __init__(self, folder: Path, columns: dict[str, str], layers: range = range(1)) -> None:
        self._folder, self._columns, self._layers = folder, columns, layers
        self._unwritten: dict[str, Entry] = {}
        self._open = lru_cache(maxsize=4)(Pack)
        self._list()

    def __contains__(self, key: str) -> bool:
        return key in self._unwritten or _covered(self._layers, self._held[key].values())

    def get(self, key: str, make: Callable[..., Entry], *arguments: Any) -> Entry:
        """The document with this key. Only if there is none is it made, by `make(*arguments)`."""
        if not all(path.exists() for path in self._held[key]):  # another job has replaced a pack
            self._list()
        if key in self._unwritten:
            return self._unwritten[key]
        if key in self:
            return self._read(key)
        entry = self._unwritten[key] = make(*arguments)
        n_rows = sum(len(rows) for rows, _ in self._unwritten.values())
        if len(self._unwritten) == PACK_DOCUMENTS or n_rows > _PACK_ROWS:
            self._flush()
        return entry

    def adopt(self, block: Path) -> None:
        """Link to a finished block of geometry, and delete the packs that blocks now repeat."""
        with atomic(_new_name(self._folder, self._layers, "block.parquet")) as path:
            link(block, path)
        self._unwritten = {}
        self._list()
        repeated = dict.fromkeys((path for places in self._held.values() for path in places), True)
        of_blocks = set(filter(is_linked, repeated))
        for places in self._held.values():
            in_blocks = [layers for path, layers in places.items() if path in of_blocks]
            for path, layers in places.items():
                repeated[path] &= path not in of_blocks and _covered(layers, in_blocks)
        for path in filter(repeated.get, repeated):
            path.unlink(missing_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, *_: object) -> None:
        """What was finished is written even if the job fails, unless the disk is what failed."""
        with suppress(*([OSError] if kind else [])):
            self._flush()

    def _read(self, key: str) -> Entry:
        by_layers = {layers: path for path, layers in self._held[key].items()}
        if self._layers in by_layers:
            return self._open(by_layers[self._layers])[key]
        parts = [self._open(path)[key] for path in by_layers.values()]
        rows = pa.concat_tables(rows for rows, _ in parts)
        if len(rows):
            cell = ["layer", "piece" if "piece" in rows.column_names else "word"]
            at = rows.select(cell).to_pandas()
            at = at[at["layer"].isin(self._layers)].drop_duplicates()
            rows = rows.take(at.sort_values(cell).index.to_numpy())
        return rows, parts[0][1]

    def _flush(self) -> None:
        if self._unwritten:
            path = _write(self._folder, self._layers, self._columns, self._unwritten)
            for key in self._unwritten:
                self._held[key][path] = self._layers
            self._unwritten = {}

    def _list(self) -> None:
        """Note, for each key, the packs that hold it and their layers."""
        self._held: dict[str, dict[Path, range]] = defaultdict(dict)
        for path in self._folder.glob("[!.]*.parquet"):
            if set(span(path.name.partition(".")[0])).isdisjoint(self._layers):
                continue
            with suppress(InputError):  # the documents of a damaged pack are made again
                for key in (pack := Pack(path)).notes:
                    self._held[key][path] = pack.layers
            if not path.exists():  # another job has just put a block in its place
                return self._list()
        return None


def is_linked(pack: Path) -> bool:
    """Whether the pack is also a block of the study, and so takes no room of its own."""
    with suppress(FileNotFoundError):
        return pack.stat().st_nlink > 1
    return False


def _covered(layers: range, by: Collection[range]) -> bool:
    return {layer for each in by for layer in each}.issuperset(layers)


def _new_name(folder: Path, layers: range, ending: str) -> Path:
    return folder / f"{layers[0]}-{layers[-1]}.{uuid.uuid4().hex}.{ending}"


def _write(folder: Path, layers: range, columns: dict[str, str], entries: dict[str, Entry]) -> Path:
    with write_documents(path := _new_name(folder, layers, "parquet"), "kept", columns) as file:
        for number, (rows, _) in enumerate(entries.values()):
            file.write(number, rows)
        file.notes = {"keys": list(entries), "notes": [notes for _, notes in entries.values()]}
    return path

"""Word vectors in Zarr: an array for each document, in which each state reads alone.

A finished document goes on a shelf under its key. A block's store holds the same files under the
documents' numbers, as hard links, so that they take their room once.
"""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import zarr
from numpy.typing import NDArray
from zarr.codecs import Crc32cCodec

from grammetry.atomic import link, partial, remove, writing
from grammetry.errors import InputError
from grammetry.models.vectors import Vectors
from grammetry.store.stamps import check_stamp, damaged, stamp

STORE = "states.zarr"
"""Inside the job's folder, which leaves Snakemake's own marker file outside the store."""

_READ_WHOLE = 8_000_000
"""Numbers. Each read costs Zarr a millisecond or two, however little it reads."""


class Shelf:
    """Finished documents' states, each in a folder named by its key."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __contains__(self, key: str) -> bool:
        return (self.folder / key).is_dir()

    def __getitem__(self, key: str) -> Vectors:
        return _read(self.folder / key, self.folder / key, key)

    def add(self, key: str, vectors: Vectors, scratch: Path) -> None:
        remove(scratch)
        _write(scratch, key, vectors)
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            scratch.rename(self.folder / key)
        except OSError:
            if key not in self:  # else another job has just finished the same text
                raise

    def drop_if_damaged(self, key: str) -> None:
        try:
            np.asarray(self[key].states)
        except InputError:
            remove(self.folder / key)


@contextmanager
def write_store(
    folder: Path, provenance: dict[str, Any], cache: Shelf, keep: bool
) -> Iterator[Callable[..., None]]:
    """Yield `add(number, key, make, *arguments)`, and then store the documents that were added.

    `make` is called only for states that are not on disk yet. Unless they are to be kept in the
    cache, they go on a shelf of the block's own, which outlives only a job that fails.
    """
    work, keys = partial(folder), dict[int, str]()
    scratch, own = work / "document", Shelf(work / "finished")

    def add(number: int, key: str, make: Callable[..., Vectors], *arguments: Any) -> None:
        if key not in cache and key not in own:
            (cache if keep else own).add(key, make(*arguments), scratch)
        keys[number] = key

    work.mkdir(parents=True, exist_ok=True)
    remove(work / STORE)  # what a killed job left
    try:
        with writing(folder):
            yield add
            notes = {"documents": list(keys), "keys": keys, "provenance": provenance}
            zarr.create_group(work / STORE, attributes=stamp("activations") | notes)
            for number, key in keys.items():
                source = (cache if key in cache else own).folder / key
                shutil.copytree(source, work / STORE / str(number), copy_function=link)
        for path in (scratch, own.folder, folder):
            remove(path)
        work.rename(folder)
    finally:
        remove(work if keep else scratch)


class Store:
    """Reads a block's states, and refuses a damaged store."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with reading(folder):
            self.attributes: dict[str, Any] = dict(zarr.open_group(folder / STORE, mode="r").attrs)
        check_stamp(folder, self.attributes, "activations")
        self.numbers = {key: int(n) for n, key in self.attributes.get("keys", {}).items()}
        """Each document's number, by its key. Format 1 has no keys."""

    def read(self, number: int | None, key: str | None = None) -> Vectors:
        """One document, which must have been made under `key`, if that is given."""
        if number not in self.attributes["documents"]:
            raise damaged(self._folder, "it lacks a document")
        return _read(self._folder / STORE / str(number), self._folder, key)

    def find(self, key: str) -> Vectors:
        """The document with this key. A small one is read at once, which is quicker."""
        vectors = self.read(self.numbers.get(key), key)
        small = np.prod(vectors.states.shape) < _READ_WHOLE
        return replace(vectors, states=vectors.array) if small else vectors


def _write(path: Path, key: str, vectors: Vectors) -> None:
    states = vectors.array
    _, n_words, width = states.shape
    words = vectors.words.astype(object).where(vectors.words.notna(), None)  # JSON has no NaN
    # Activations hardly compress; the checksum and the NaN fill make damage show.
    array = zarr.create_array(
        path,
        shape=states.shape,
        dtype="float32",
        chunks=(1, max(n_words, 1), width),
        shards=(len(states), max(n_words, 1), width),
        compressors=Crc32cCodec(),
        fill_value=np.nan,
        dimension_names=("state", "word", "width"),
        chunk_key_encoding={"name": "default", "separator": "."},  # three folders fewer
        attributes={"key": key, "words": words.to_dict("list"), "notes": vectors.notes},
        config={"write_empty_chunks": True},
    )
    array[:] = states


def _read(path: Path, named: Path, key: str | None) -> Vectors:
    with reading(named):
        array: Any = zarr.open_array(path, mode="r", zarr_format=3)
        words, notes = pd.DataFrame(array.attrs["words"]), array.attrs["notes"]
    if key not in (None, array.attrs.get("key")):
        raise damaged(named, f"document {path.name} is of another text or model")
    return Vectors(_CheckedStates(named, path.name, array), words, notes)


class _CheckedStates:
    def __init__(self, folder: Path, document: str, array: Any) -> None:
        self._folder, self._document, self._array = folder, document, array
        self.shape, self.dtype = array.shape, array.dtype

    def __getitem__(self, state: int | slice) -> NDArray[np.float32]:
        with reading(self._folder):
            rows = self._array[state]
        if rows.size and (gone := np.isnan(rows[..., 0, 0])).any():
            first = np.arange(self.shape[0])[state][gone].flat[0]
            raise damaged(self._folder, f"state {first} of document {self._document} is gone")
        return rows

    def __array__(self, *_: Any, **__: Any) -> NDArray[np.float32]:
        return self[:]


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever Zarr raises on a damaged store into an error that names it."""
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, RuntimeError) as error:
        raise damaged(path, f"Zarr reports {type(error).__name__}") from None

"""Word vectors in Zarr: an array for each document, in which each state reads alone.

A finished document goes on a shelf under its key. A block's store holds the same files under the
documents' numbers, as hard links, so that they take their room once.
"""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import zarr
from numpy.typing import NDArray
from zarr.codecs import Crc32cCodec

from grammetry.atomic import partial, remove, writing
from grammetry.errors import InputError
from grammetry.models.vectors import Vectors
from grammetry.store.formats import check_stamp, damaged, stamp

STORE = "states.zarr"
"""Inside the job's folder, which leaves Snakemake's own marker file outside the store."""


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
    folder: Path, keys: Mapping[int, str], attributes: dict[str, Any], shelf: Shelf | None
) -> Iterator[tuple[Shelf, Path]]:
    """Yield a shelf and a scratch path, and then make the store of those `keys` that it holds.

    Without a lasting `shelf` the block has one of its own, which only outlives a job that fails.
    """
    work = partial(folder)
    scratch, own = work / "document", Shelf(work / "finished")
    work.mkdir(parents=True, exist_ok=True)
    unwanted = set(own.folder.glob("*")) - {own.folder / key for key in keys.values()}
    for path in (work / STORE, *unwanted):  # what a killed job left, of other texts or weights
        remove(path)
    try:
        with writing(folder):
            yield shelf or own, scratch
            held = {number: key for number, key in keys.items() if key in (shelf or own)}
            notes = {"documents": list(held), "keys": dict(keys)} | attributes
            zarr.create_group(work / STORE, attributes=stamp("activations") | notes)
            for number, key in held.items():
                if shelf:
                    shutil.copytree(
                        shelf.folder / key, work / STORE / str(number), copy_function=_link
                    )
                else:
                    (own.folder / key).rename(work / STORE / str(number))
        for path in (scratch, own.folder, folder):
            remove(path)
        work.rename(folder)
    finally:
        remove(work if shelf else scratch)


class Store:
    """Reads a block's states, and refuses a damaged store."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with reading(folder):
            self.attributes: dict[str, Any] = dict(zarr.open_group(folder / STORE, mode="r").attrs)
        check_stamp(folder, self.attributes, "activations")

    def read(self, number: int, key: str | None = None) -> Vectors:
        """One document, which must have been made under `key`, if that is given."""
        if number not in self.attributes["documents"]:
            raise damaged(self._folder, f"it lacks document {number}")
        return _read(self._folder / STORE / str(number), self._folder, key)


def _write(path: Path, key: str, vectors: Vectors) -> None:
    states = vectors.array
    _, n_words, width = states.shape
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
        attributes={"key": key, "words": vectors.words.to_dict("list"), "notes": vectors.notes},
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


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # some shared and removable disks have no hard links
        shutil.copy2(source, target)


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

"""Word vectors in Zarr: an array and one data file a document, in which each state reads alone."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import zarr
from numpy.typing import NDArray
from zarr.codecs import Crc32cCodec

from grammetry.atomic import atomic
from grammetry.errors import InputError
from grammetry.models.vectors import Vectors
from grammetry.store.formats import check_stamp, damaged, stamp

STORE = "states.zarr"
"""Inside the job's folder, which leaves Snakemake's own marker file outside the store."""


def write_store(
    folder: Path, documents: Iterable[tuple[int, Vectors]], provenance: dict[str, Any]
) -> None:
    with atomic(folder) as scratch:
        root, written = zarr.create_group(scratch / STORE), []
        for document, vectors in documents:
            states = vectors.states.cpu().numpy()
            _, n_words, width = states.shape
            # Activations hardly compress; the checksum and the NaN fill make damage show.
            array = root.create_array(
                str(document),
                shape=states.shape,
                dtype="float32",
                chunks=(1, max(n_words, 1), width),
                shards=(len(states), max(n_words, 1), width),
                compressors=Crc32cCodec(),
                fill_value=np.nan,
                dimension_names=("state", "word", "width"),
                attributes={"words": vectors.words.to_dict("list"), "notes": vectors.notes},
                config={"write_empty_chunks": True},
            )
            array[:] = states
            written.append(document)
        root.attrs.update(stamp("activations") | {"documents": written, "provenance": provenance})


class Store:
    """Reads what `write_store` wrote, and refuses a damaged store."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with reading(folder):
            self._root = zarr.open_group(folder / STORE, mode="r")
        self.attributes: dict[str, Any] = dict(self._root.attrs)
        check_stamp(folder, self.attributes, "activations")

    def __iter__(self) -> Iterator[tuple[int, Vectors]]:
        for document in self.attributes["documents"]:
            with reading(self._folder):
                array: Any = self._root[str(document)]
                words, notes = pd.DataFrame(array.attrs["words"]), array.attrs["notes"]
            yield document, Vectors(_CheckedStates(self._folder, array), words, notes)


class _CheckedStates:
    def __init__(self, folder: Path, array: Any) -> None:
        self._folder, self._array = folder, array
        self.shape, self.dtype = array.shape, array.dtype

    def __getitem__(self, state: int) -> NDArray[np.float32]:
        with reading(self._folder):
            rows = self._array[state]
        if rows.size and np.isnan(rows.flat[0]):
            raise damaged(self._folder, f"state {state} of document {self._array.basename} is gone")
        return rows


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever Zarr raises on a damaged store into an error that names it."""
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, RuntimeError) as error:
        raise damaged(path, f"Zarr reports {type(error).__name__}") from None

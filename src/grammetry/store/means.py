"""A document's mean vector for each group of words: all that the topic probe keeps."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numpy.typing import NDArray
from zarr.codecs import Crc32cCodec

from grammetry.atomic import atomic
from grammetry.config.study import Classes
from grammetry.store.stamps import check_stamp, damaged, stamp
from grammetry.store.states import reading

STORE = "means.zarr"


def mean_groups(classes: Classes) -> list[str]:
    return ["all", "content", "function", *classes.tags]


def group_means(states: NDArray[np.float32], upos: Sequence[str], classes: Classes) -> NDArray:
    """(states, groups, width), in the order of `mean_groups`; NaN for a group with no word."""
    members = [upos, classes.content, classes.function, *([tag] for tag in classes.tags)]
    masks = np.array([np.isin(upos, tags) for tags in members], dtype=np.float64)
    with np.errstate(invalid="ignore"):
        sums = np.stack([masks @ state for state in states])
        return (sums / masks.sum(axis=1, keepdims=True)).astype(np.float32)


def write_means(
    folder: Path,
    documents: Iterable[tuple[int, NDArray]],
    groups: list[str],
    provenance: dict,
    keys: Sequence[str] = (),
) -> None:
    """Write one block's means as an array (documents, states, groups, width)."""
    means = dict(documents)
    block = np.stack(list(means.values())) if means else np.empty((0, 1, 1, 1), np.float32)
    whole = (max(len(block), 1), *block.shape[1:])
    notes: dict[str, Any] = {"documents": list(means), "groups": groups, "provenance": provenance}
    notes["keys"] = list(keys)
    with atomic(folder) as scratch:
        zarr.create_array(
            scratch / STORE,
            data=block,
            chunks=(whole[0], 1, *whole[2:]),
            shards=whole,
            compressors=Crc32cCodec(),
            fill_value=np.inf,
            dimension_names=("document", "state", "group", "width"),
            attributes=stamp("means") | notes,
        )


class Means:
    """The blocks of one corpus and model as one lazy array, read as `means[:, state]`."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._blocks: dict[Path, Any] = {}
        for folder in folders:
            with reading(folder):
                block = zarr.open_array(folder / STORE, mode="r")
            check_stamp(folder, dict(block.attrs), "means")
            if block.shape[0]:
                self._blocks[folder] = block
        blocks = list(self._blocks.values())
        self.documents = [number for block in blocks for number in block.attrs["documents"]]
        self.groups = blocks[0].attrs["groups"] if blocks else []
        self.shape = (len(self.documents), *(blocks[0].shape[1:] if blocks else (0, 0, 0)))

    def __getitem__(self, index: tuple[slice, int]) -> NDArray[np.float32]:
        parts = []
        for folder, block in self._blocks.items():
            with reading(folder):
                parts.append(block[:, index[1]])
            if np.isinf(parts[-1]).any():
                raise damaged(folder, f"state {index[1]} is gone")
        return np.concatenate(parts)[index[0]]

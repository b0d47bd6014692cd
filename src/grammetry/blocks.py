"""Finding one document among the blocks that a study stored.

A study that is cut into other jobs, or given more documents, leaves its earlier blocks behind.
Where blocks overlap, the newest counts, provided that they were all made in the same way.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grammetry.config.plan import span
from grammetry.errors import InputError
from grammetry.geometry.table import check_words
from grammetry.stored import DocumentReader

_INCIDENTAL = ("versions", "device")


def read_rows(
    folder: Path, document: int, words: pd.DataFrame
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The document's rows of the geometry table at every layer, and their provenance."""
    paths = _covering(folder.glob("[0-9]*.parquet"), document)
    files = [file for path in paths if document in (file := DocumentReader(path, "geometry"))]
    if not files:
        raise InputError(
            f"{folder} lacks document {document}: it has too few words, or the study is unfinished."
        )
    provenance = files[0].notes["provenance"]
    check_words(files[0].path, document, files[0].notes["notes"][str(document)], words)
    layers: dict[int, pd.DataFrame] = {}
    for file in reversed(files):
        if not _agree(file.notes["provenance"], provenance):
            raise InputError(
                f"{file.path} and {files[0].path} both hold document {document}, but were made "
                "with different settings. Delete the one that the config no longer asks for."
            )
        layers |= dict(list(file.read(document).groupby("layer")))
    if absent := sorted(set(range(provenance["layers"] + 1)) - set(layers)):
        raise InputError(
            f"{folder} lacks layer {absent[0]} of document {document}. Finish the study first."
        )
    return pd.concat(layers[layer] for layer in sorted(layers)), provenance


def read_states(
    folder: Path, document: int, words: pd.Series, provenance: dict[str, Any]
) -> NDArray[np.float32]:
    """The states of some of a document's words, from the activations that have this provenance."""
    from grammetry.activations.store import Store  # only states need Zarr

    for path in _covering(folder.glob("[0-9]*/"), document):
        store = Store(path)
        if _agree(store.attributes["provenance"], provenance) and (
            vectors := next((v for number, v in store if number == document), None)
        ):
            rows = pd.Index(vectors.words["word"]).get_indexer(words)
            if rows.min() >= 0:
                return np.stack([vectors.states[i][rows] for i in range(vectors.states.shape[0])])
    raise InputError(
        f"{folder} does not hold the states from which document {document} was measured. Only a "
        "study run with `activations: {mode: keep}` keeps them; grammetry.embed makes them anew."
    )


def _covering(blocks: Iterable[Path], document: int) -> list[Path]:
    """The blocks whose name takes in the document, newest first."""
    found = [path for path in blocks if document in span(path.name.partition(".")[0])]
    return sorted(found, key=lambda path: path.stat().st_mtime_ns, reverse=True)


def _agree(some: dict[str, Any], other: dict[str, Any]) -> bool:
    return all(other.get(key) == value for key, value in some.items() if key not in _INCIDENTAL)

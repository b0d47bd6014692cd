"""From states to the per-word geometry table: one document, and the job that does a block."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from grammetry.config.limits import MIN_WORDS
from grammetry.config.plan import span
from grammetry.config.study import Estimator
from grammetry.geometry.measure import measure
from grammetry.geometry.request import make_request, read_state
from grammetry.geometry.result import huge
from grammetry.models.vectors import Vectors
from grammetry.pipeline.own_measures import load_measures
from grammetry.progress import progress
from grammetry.store import keys
from grammetry.store.formats import DocumentReader
from grammetry.store.geometry import columns, to_rows, words_crc, write_geometry
from grammetry.store.kept import Entry, Kept
from grammetry.store.paths import kept_folder
from grammetry.store.states import Store

_READ_WHOLE = 8_000_000
"""Numbers. Each read costs Zarr a millisecond or two, so a small document takes just one."""


@dataclass(frozen=True)
class StatesSource:
    """Where a block's states come from: a store, or a model."""

    documents: list[int]
    provenance: dict[str, Any]
    read: Callable[[int, str, pd.DataFrame], tuple[Callable[[], Vectors], str]]
    """From a document's number, `states_key` and words: what gives its states, and their device."""
    limit: int | None = None
    """How many of the sample's documents the model reads, if not all."""


def block(
    geometry: Path,
    folder: Path,
    words: Path,
    layers: str,
    estimator: Estimator,
    study: Path,
    threads: int,
    limit: int | None = None,
) -> None:
    """The job that measures stored states."""
    store = Store(folder)
    numbers, provenance = list(map(int, store.attributes["keys"])), store.attributes["provenance"]

    def read(number: int, key: str, _: pd.DataFrame) -> tuple[Callable[[], Vectors], str]:
        vectors = store.read(number, key)
        if np.prod(vectors.states.shape) < _READ_WHOLE:
            vectors = replace(vectors, states=vectors.array)
        return lambda: vectors, "cpu"

    source = StatesSource(numbers, provenance, read, limit)
    measure_block(geometry, source, words, layers, estimator, study, threads)


def kept_geometry(study: Path, states_method: str, estimator: Estimator, layers: range) -> Kept:
    method = keys.geometry_method(states_method, estimator)
    return Kept(kept_folder(study, "geometry", method), columns(estimator), layers)


def measure_block(
    geometry: Path,
    source: StatesSource,
    words: Path,
    layers: str,
    estimator: Estimator,
    study: Path,
    threads: int,
) -> None:
    """Write a block's geometry, measuring only the documents that were not measured before.

    While a second thread runs the model on one document and measures it, this one stores the
    document before it and prepares the next. So a GPU need not wait for the CPU.
    """
    tagged, method = DocumentReader(words, "words"), source.provenance["method"]
    chosen = range(source.provenance["layers"] + 1) if layers == "all" else span(layers)

    def measure_one(vectors: Callable[[], Vectors], device: str, rows: pd.DataFrame) -> Entry:
        return measure_document(
            vectors(), rows, estimator, layers=chosen, threads=threads, device=device
        )

    def begin(number: int) -> tuple[int, dict[str, str], Any]:
        rows, text = tagged.read(number), tagged.notes["text_keys"][number]
        states = keys.states_key(method, text)
        key, work = keys.geometry_key(states, rows, estimator), None
        if key not in kept:
            work = second.submit(measure_one, *source.read(number, states, rows), rows).result
        return number, {"key": key, "states_key": states, "text_key": text}, work

    def documents() -> Iterator[tuple[int, pa.Table, dict[str, Any]]]:
        begun = map(begin, progress(source.documents, len(source.documents)))
        ahead: Iterator[Any] = chain(begun, [None])
        for (number, named, work), _ in pairwise(ahead):
            measured, notes = kept.get(named["key"], work)
            yield number, measured, notes | named

    with kept_geometry(study, method, estimator, chosen) as kept, ThreadPoolExecutor(1) as second:
        provenance = source.provenance | estimator.deciding | {"max_documents": source.limit}
        write_geometry(geometry, documents(), provenance, columns(estimator))


def measure_document(
    vectors: Vectors,
    words: pd.DataFrame,
    estimator: Estimator,
    *,
    layers: Sequence[int] | None = None,
    threads: int = 1,
    device: str = "cpu",
) -> Entry:
    """The document's rows, none if it has too few words, and notes on what was left out."""
    states, kept = vectors.states, vectors.words
    notes = vectors.notes | {"no_piece": len(words) - len(kept), "punctuation": 0}
    forms = words["form"].tolist()
    notes["words_crc"] = words_crc(forms)
    if not estimator.punctuation:
        rows = np.flatnonzero(words["upos"].iloc[kept["word"]] != "PUNCT")
        notes["punctuation"] = len(kept) - len(rows)
        states, kept = _subset(states, rows), kept.iloc[rows]
    if len(kept) < MIN_WORDS:
        return pa.table({}), notes | {"too_few_words": len(kept)}
    settings = estimator.model_dump(include={"metric", "cii_metric", "alpha", "first_state"})
    settings |= {"layers": layers, "threads": threads, "device": device}
    kept_forms = [forms[word] for word in kept["word"]]
    geometry = measure(states, forms=kept_forms, measures=load_measures(estimator), **settings)
    rest = None
    if estimator.without_outliers:
        whole = len(geometry.layers) == states.shape[0]
        norm = geometry.norm if whole and geometry.norm is not None else _norms(states)
        rows = np.flatnonzero(~huge(norm).any(axis=0))
        notes["outliers"] = len(kept) - len(rows)
        if MIN_WORDS <= len(rows) < len(kept):
            rest = rows, measure(_subset(states, rows), **settings)
    return to_rows(geometry, kept, columns(estimator), rest), notes


def _norms(states: Any) -> np.ndarray:
    request = make_request(states)
    return np.array([read_state(request, layer).norm for layer in request.layers])


def _subset(states: Any, rows: np.ndarray) -> Any:
    """A tensor stays on its device."""
    return states[:, rows] if hasattr(states, "detach") else _Subset(states, rows)


class _Subset:
    """Some of the words of an array of states, still read one state at a time."""

    def __init__(self, states: Any, rows: np.ndarray) -> None:
        self._states, self._rows = states, rows
        self.shape, self.dtype = (states.shape[0], len(rows), states.shape[2]), states.dtype

    def __getitem__(self, state: int) -> Any:
        return self._states[state][self._rows]

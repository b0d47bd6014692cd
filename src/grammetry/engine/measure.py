"""The engine: from tagged documents to the geometry of their words."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa

from grammetry.config.limits import MIN_WORDS
from grammetry.config.study import SURPRISAL, Estimator
from grammetry.corpus.excerpts import Tagged
from grammetry.engine.cloud import why_left_out
from grammetry.errors import InputError
from grammetry.geometry.measure import measure
from grammetry.geometry.measures import OfWords, word_functions
from grammetry.geometry.request import make_request, read_state
from grammetry.geometry.result import huge
from grammetry.models.points import with_tags
from grammetry.models.vectors import Vectors
from grammetry.store.cache import GeometryCache
from grammetry.store.geometry import columns, to_rows, words_crc
from grammetry.store.packs import Entry


class Model(Protocol):
    """What gives a document's states: an `Extractor`, or a study's store of what one gave."""

    @property
    def device(self) -> str:
        """Where the states lie, and so where they are measured."""

    def prepare(self, text: str, words: pd.DataFrame) -> Callable[[], Vectors]:
        """Do the quick part now, and return the slow part, which another thread may do."""


def measure_names(measures: Any) -> list[str]:
    """The names of a caller's measures, which are checked before any model runs."""
    asked = isinstance(measures, list) and SURPRISAL in measures
    names = list(word_functions([m for m in measures if m != SURPRISAL] if asked else measures))
    if SURPRISAL in names:
        raise InputError(f"A built-in measure is called {SURPRISAL!r}. Rename yours.")
    return [*names, SURPRISAL] if asked else names


def measure_documents(
    documents: Iterable[Tagged],
    model: Model,
    estimator: Estimator,
    measures: Sequence[str | OfWords] = (),
    *,
    cache: GeometryCache | None = None,
    threads: int | None = None,
) -> Iterator[Entry]:
    """For each document in turn, its rows of the per-word table, and notes on what was left out.

    A document that the cache holds is neither read nor measured again. While a second thread runs
    the model on one document and measures it, the caller deals with the one before, and the next
    is prepared. So a GPU need not wait for the CPU, and only one document's states are in memory.
    """
    layers = cache.layers if cache else None

    def run(forward: Callable[[], Vectors], words: pd.DataFrame, device: str) -> Entry:
        return measure_words(
            forward(), words, estimator, measures, layers=layers, threads=threads, device=device
        )

    def begin(text: str, words: pd.DataFrame) -> tuple[dict[str, str], Any]:
        keys = cache.keys(text, words) if cache else {}
        if cache and keys["key"] in cache.packs:
            return keys, None
        return keys, second.submit(run, model.prepare(text, words), words, model.device).result

    with ThreadPoolExecutor(1) as second:
        begun = (begin(document.text, words) for document, words in documents)
        end: tuple[dict[str, str], Any] = {}, None
        for (keys, finish), _ in pairwise(chain(begun, [end])):  # one document ahead
            rows, notes = cache.packs.get(keys["key"], finish) if cache else finish()
            yield rows, notes | keys


def measure_words(
    vectors: Vectors,
    words: pd.DataFrame,
    estimator: Estimator,
    measures: Sequence[str | OfWords] = (),
    **how: Any,
) -> Entry:
    """Measure those of one document's points that form its cloud.

    `how` gives `measure` its layers, threads and device. With too few points there are no rows.
    """
    kept, notes = vectors.words, dict(vectors.notes)
    points = words.iloc[kept["word"]] if estimator.points == "words" else with_tags(kept, words)
    notes["no_piece"] = len(vectors.without_piece(len(words)))
    notes["words_crc"] = words_crc(words["form"].tolist())
    reasons = why_left_out(points, estimator)
    notes |= {"punctuation": 0} | Counter(reasons[reasons != ""].tolist())
    chosen = np.flatnonzero(reasons == "")
    if len(chosen) < MIN_WORDS:
        return pa.table({}), notes | {"too_few_words": len(chosen)}
    states, kept = _some_words(vectors.states, chosen), kept.iloc[chosen]
    how |= estimator.model_dump(include={"metric", "cii_metric", "alpha", "first_state"})
    of_layers = [each for each in measures if each != SURPRISAL]
    geometry = measure(Vectors(states, points.iloc[chosen], {}), measures=of_layers, **how)
    if SURPRISAL in estimator.measures:
        is_last = geometry.layers[:, None] == states.shape[0] - 1
        values = {SURPRISAL: np.where(is_last, kept[SURPRISAL].to_numpy(float), np.nan)}
        geometry = replace(geometry, values={**geometry.values, **values})
    rest = None
    if estimator.without_outliers:
        whole = len(geometry.layers) == states.shape[0]
        norm = geometry.norm if whole and geometry.norm is not None else _norms(states)
        ordinary = np.flatnonzero(~huge(norm).any(axis=0))
        notes["outliers"] = len(kept) - len(ordinary)
        if MIN_WORDS <= len(ordinary) < len(kept):
            rest = ordinary, measure(_some_words(states, ordinary), **how)
    return to_rows(geometry, kept, columns(estimator), rest), notes


def _norms(states: Any) -> np.ndarray:
    request = make_request(states)
    return np.array([read_state(request, layer).norm for layer in request.layers])


def _some_words(states: Any, rows: np.ndarray) -> Any:
    """A tensor stays on its device, and a stored array is still read one state at a time."""
    if len(rows) == states.shape[1]:
        return states
    return states[:, rows] if hasattr(states, "detach") else _SomeWords(states, rows)


@dataclass(frozen=True)
class _SomeWords:
    states: Any
    rows: np.ndarray

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.states.shape[0], len(self.rows), self.states.shape[2]

    def __getitem__(self, state: int) -> Any:
        return self.states[state][self.rows]

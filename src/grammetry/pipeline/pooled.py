"""The few vectors that a study keeps of each document, from which its pooled clouds are drawn."""

import json
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from grammetry.config.plan import Plan, Run
from grammetry.corpus.excerpts import Tagged
from grammetry.digests import key
from grammetry.models.vectors import Vectors
from grammetry.pipeline.model import StudyModel
from grammetry.store.cache import vector_cache
from grammetry.store.packs import Entry
from grammetry.store.paths import Paths
from grammetry.store.stamps import damaged


class PooledVectors:
    """One run's part of the cache. It is written when the `model` is closed."""

    def __init__(self, model: StudyModel, plan: Plan, run: Run) -> None:
        self._model = model
        chosen = pd.read_parquet(Paths(plan).pooled_words(run.sample))
        self._words = chosen[chosen.pop("model") == run.model]
        self.packs = model.enter_context(vector_cache(model.study, "pooled", model.method))

    def wanted(
        self, documents: Mapping[int, Tagged]
    ) -> Iterator[tuple[int, str, Callable[[Vectors], Entry]]]:
        """Each document that has chosen words, their key, and what takes them from its states."""
        for number, chosen in self._words.groupby("document")["word"].agg(list).items():
            if number in documents:
                document, words = documents[number]
                own = key("pooled", self._model.key(document.text, words), chosen)
                yield int(number), own, partial(_take, chosen)

    def read(self, keys_files: list[Path]) -> tuple[pd.DataFrame, NDArray[np.float32]]:
        """The chosen words and their states, without any for which the model has no piece."""
        found, states, record = [], [], self._model.record
        for path in keys_files:
            for own, number in json.loads(path.read_bytes()).items():
                rows, notes = self.packs.get(own, self._lost)
                if notes["words"]:
                    found += [(number, word) for word in notes["words"]]
                    values = rows["value"].to_numpy()
                    states.append(values.reshape(record.layers + 1, -1, record.width))
        words = pd.DataFrame(found, columns=["document", "word"]).merge(self._words)
        return words, np.concatenate(states, axis=1)

    def _lost(self) -> Entry:
        raise damaged(self._model.study / "pooled", "it lacks a document's vectors")


def _take(chosen: list[int], vectors: Vectors) -> Entry:
    rows = np.flatnonzero(vectors.words["word"].isin(chosen))
    words = vectors.words["word"].iloc[rows].tolist()
    states = vectors.array if hasattr(vectors.states, "cpu") else vectors.states  # else lazy
    values = np.ravel([states[state][rows] for state in range(states.shape[0])])
    return pa.table({"value": values}), {"words": words}

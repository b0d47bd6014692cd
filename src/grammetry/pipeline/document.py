"""A document's word vectors as rows of the per-word geometry table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from grammetry.config.limits import MIN_WORDS
from grammetry.config.study import Estimator
from grammetry.geometry.measure import measure
from grammetry.models.vectors import Vectors
from grammetry.store.geometry import to_rows, words_crc


def measure_document(
    vectors: Vectors,
    words: pd.DataFrame,
    estimator: Estimator,
    *,
    layers: Sequence[int] | None = None,
    threads: int = 1,
    device: str = "cpu",
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The document's rows, none if it has too few words, and notes on what was left out."""
    states, kept = vectors.states, vectors.words
    notes = vectors.notes | {"no_piece": len(words) - len(kept), "punctuation": 0}
    notes["words_crc"] = words_crc(words)
    if not estimator.punctuation:
        rows = np.flatnonzero(words["upos"].iloc[kept["word"]] != "PUNCT")
        notes["punctuation"] = len(kept) - len(rows)
        states, kept = _Subset(states, rows), kept.iloc[rows]
    if len(kept) < MIN_WORDS:
        return pd.DataFrame(), notes | {"too_few_words": len(kept)}
    geometry = measure(
        states,
        forms=words["form"].iloc[kept["word"]],
        metric=estimator.metric,
        alpha=estimator.alpha,
        first_state=estimator.first_state,
        layers=layers,
        threads=threads,
        device=device,
    )
    return to_rows(geometry, kept), notes


class _Subset:
    """Some of the words of an array of states, still read one state at a time."""

    def __init__(self, states: Any, rows: np.ndarray) -> None:
        self._states, self._rows = states, rows
        self.shape, self.dtype = (states.shape[0], len(rows), states.shape[2]), states.dtype

    def __getitem__(self, state: int) -> Any:
        return self._states[state][self._rows]

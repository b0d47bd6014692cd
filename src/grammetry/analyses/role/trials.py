"""The record of one task's fits: a trial is one feature set on one split of one draw."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grammetry.analyses.role.designs import fitted_for
from grammetry.analyses.role.features import FeatureSet
from grammetry.analyses.role.logistic import Prediction, predict
from grammetry.analyses.role.metrics import METRICS, score
from grammetry.analyses.role.splits import Split
from grammetry.analyses.role.summary import summarise
from grammetry.geometry.result import Floats, Ints


@dataclass(frozen=True)
class _Trial:
    scores: Floats
    confusion: Ints
    converged: bool


@dataclass(frozen=True, kw_only=True)
class Trials:
    names: tuple[str, ...]
    """The classes, in the order of their numbers."""
    documents: Ints
    weights: Floats
    """`document_weights` transposed, with a row for each of the sorted `documents`."""
    binary: bool
    balanced: bool
    _done: dict[tuple[Split, FeatureSet], list[_Trial]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def run(
        self,
        split: Split,
        name: FeatureSet,
        values: Floats,
        target: Ints,
        document: Ints,
        test: NDArray[np.bool_],
    ) -> None:
        """Fit and score, unless there is nothing to test on or one class to train on."""
        n_classes = len(self.names)
        sizes = np.bincount(target[~test], minlength=n_classes)
        if not test.any() or np.count_nonzero(sizes) < 2:
            return
        if name == "majority":
            found = Prediction(np.tile(sizes / sizes.sum(), (test.sum(), 1)), converged=True)
        else:
            found = predict(
                values[~test],
                target[~test],
                values[test],
                n_classes=n_classes,
                balanced=self.balanced,
            )
        rows = np.searchsorted(self.documents, document[test])
        scores = score(target[test], found.probabilities, rows, self.weights, binary=self.binary)
        cells = target[test] * n_classes + found.probabilities.argmax(axis=1)
        confusion = np.bincount(cells, minlength=n_classes**2)
        self._done[split, name].append(_Trial(scores, confusion, found.converged))

    def scores(self, rows: Mapping[Split, Sequence[str]]) -> pd.DataFrame:
        tables = [self._row(split, row) for split in rows for row in rows[split]]
        return pd.concat(tables, ignore_index=True)

    def confusion(self, splits: Sequence[Split]) -> pd.DataFrame:
        nothing = np.zeros(len(self.names) ** 2, int)
        sums = [sum((t.confusion for t in self._done[split, "id+ii"]), nothing) for split in splits]
        cells = pd.MultiIndex.from_product([splits, self.names, self.names])
        table = cells.to_frame(index=False, name=["split", "actual", "predicted"])
        return table.assign(n=np.concatenate(sums))

    def _row(self, split: Split, row: str) -> pd.DataFrame:
        sides = [self._done[split, name] for name in fitted_for(row)]
        shape = (-1, len(METRICS), self.weights.shape[1])
        first, *second = (np.reshape([trial.scores for trial in side], shape) for side in sides)
        table = summarise(first - second[0] if second else first)
        if len(self.documents) < 2:
            table[["low", "high"]] = np.nan
        table.insert(0, "split", split)
        table.insert(0, "features", row)
        unconverged = sum(not trial.converged for side in sides for trial in side)
        return table.assign(repetitions=len(first), n_unconverged=unconverged)

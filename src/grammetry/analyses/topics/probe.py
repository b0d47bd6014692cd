"""The topic probe (appendix B.1): a document's label from the mean vector of a group's words."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from grammetry.analyses.statistics import CORRELATION, correlate
from grammetry.geometry.result import Floats, Ints
from grammetry.progress import log, progress

Kind = Literal["default", "standardised"]
"""The paper's classifier, which is scikit-learn's default, or the control that converges."""

FOLDS = 5

_SUMMARY = ["layer", "group", "metric", "mean", "sd", "n_documents", "n_left_out", "n_unconverged"]
_PREDICTIONS = {"probe": str, "layer": int, "group": str, "document": int, "correct": bool}


@dataclass(frozen=True)
class Probed:
    summary: pd.DataFrame
    """Accuracy and F1 (weighted by label size) by layer and group, with their sd over folds."""
    predictions: pd.DataFrame
    """Whether each document's label was found while it was held out, by layer and group."""


def probe(means: Any, labels: pd.Series, groups: Sequence[str], *, kind: Kind, seed: int) -> Probed:
    """Cross-validate a logistic regression for every state and group.

    `means` is (documents, states, groups, width), and is read one state at a time. `labels` has
    the same documents in the same order, with their numbers as its index. A group leaves out the
    documents with no label or no word of it (NaN), and then every label with under five documents.
    """
    _warn_of_small_labels(labels)
    order = labels.index.argsort()  # the folds follow the documents' numbers, however they came
    documents, codes = labels.index[order], pd.factorize(labels, sort=True)[0][order]
    summary, predictions = [], []
    with threadpool_limits(1):  # an unconverged fit would otherwise vary with the number of cores
        for layer in progress(range(means.shape[1]), means.shape[1], "layers"):
            state = np.asarray(means[:, layer])[order]
            for group, vectors in zip(groups, state.swapaxes(0, 1), strict=True):
                rows = _usable(vectors, codes)
                scores, correct, stopped = _cross_validate(vectors[rows], codes[rows], kind, seed)
                counts = len(rows), len(codes) - len(rows), stopped
                for metric, folds in zip(("accuracy", "f1"), scores, strict=True):
                    summary.append((layer, group, metric, folds.mean(), folds.std(ddof=1), *counts))
                cells = kind, layer, group, documents[rows], correct
                predictions.append(pd.DataFrame(dict(zip(_PREDICTIONS, cells, strict=True))))
    table = pd.concat(predictions or [pd.DataFrame(columns=[*_PREDICTIONS])], ignore_index=True)
    return Probed(pd.DataFrame(summary, columns=_SUMMARY), table.astype(_PREDICTIONS))


def _usable(vectors: Floats, codes: Ints) -> Ints:
    """The rows to use; none, unless two labels remain."""
    rows = np.flatnonzero(np.isfinite(vectors).all(axis=1) & (codes >= 0))
    large = np.bincount(codes[rows]) >= FOLDS
    return rows[large[codes[rows]]] if large.sum() >= 2 else rows[:0]


def _cross_validate(
    vectors: Floats, target: Ints, kind: Kind, seed: int
) -> tuple[Floats, np.ndarray, int]:
    """Each fold's accuracy and F1, whether each row's label was found, and the unconverged fits."""
    model = LogisticRegression()
    if kind == "standardised":
        model = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cg", tol=1e-5))
    scores, correct, unconverged = np.full((2, FOLDS), np.nan), np.zeros(len(target), bool), 0
    splitter = StratifiedKFold(FOLDS, shuffle=True, random_state=seed)
    for fold, (train, test) in enumerate(splitter.split(vectors, target) if len(target) else ()):
        with warnings.catch_warnings(record=True, action="always") as caught:
            model.fit(vectors[train], target[train])
        # newton-cg reports a failed line search with a plain warning, not a ConvergenceWarning.
        said = " ".join(str(each.message).lower() for each in caught)
        unconverged += "converge" in said or "line search" in said
        predicted = model.predict(vectors[test])
        correct[test] = predicted == target[test]
        f1 = f1_score(target[test], predicted, average="weighted")
        scores[:, fold] = correct[test].mean(), f1
    return scores, correct, unconverged


def _warn_of_small_labels(labels: pd.Series) -> None:
    sizes = labels.value_counts()
    small, n_large = sizes[sizes < FOLDS], (sizes >= FOLDS).sum()
    if len(labels) and (len(small) or n_large < 2):
        listed = ", ".join(f"{label!r} has {size}" for label, size in small.head(10).items())
        log.warning(
            f"Warning: the topic probe needs two labels of at least {FOLDS} documents, and has "
            f"{n_large}. It leaves out {len(small)} smaller ones{': ' if listed else ''}{listed}. "
            "Label more documents, or widen topics.min_words to topics.max_words."
        )


def correlate_with_cid(summary: pd.DataFrame, cid: pd.DataFrame) -> pd.DataFrame:
    """The probe's accuracy against mean cID over layers 1..L, for each corpus, model and group.

    `cid` is of one corpus, with model, group, layer and mean. The groups in both get rows.
    """
    accuracy = summary[(summary.metric == "accuracy") & (summary.layer > 0)]
    keys = ["model", "group", "layer"]
    both = accuracy.merge(cid[[*keys, "mean"]], on=keys, validate="many_to_one")
    rows = [
        (*key, *row)
        for key, curves in both.groupby(["corpus", "model", "group"])
        for row in correlate(curves[["mean_x", "mean_y"]])
    ]
    return pd.DataFrame(rows, columns=["corpus", "model", "group", *CORRELATION])

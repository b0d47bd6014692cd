"""The topic probe (appendix B.1): a document's label from the mean vector of a group's words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits

from grammetry.analyses.statistics import CORRELATION, correlate
from grammetry.analyses.topics.logistic import Kind, predict
from grammetry.errors import InputError
from grammetry.geometry.result import Floats, Ints
from grammetry.progress import log, progress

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
    if (means.shape[0], means.shape[2]) != (len(labels), len(groups)):
        raise InputError(
            f"The means have shape {means.shape}, for {len(labels)} labels and {len(groups)} "
            "groups. Give (documents, states, groups, width), and one label a document."
        )
    _warn_of_small_labels(labels)
    order = labels.index.argsort()  # the folds follow the documents' numbers, however they came
    documents, codes = labels.index[order], pd.factorize(labels, sort=True)[0][order]
    fold, predicted = np.full((2, means.shape[1], len(groups), len(codes)), -1, np.int32)
    target, unconverged = fold.copy(), np.zeros(fold.shape[:2], int)

    def cases() -> Iterator[tuple[tuple[int, int], Floats, Ints, Ints]]:
        splits: dict[bytes, Ints] = {}  # most states and groups have the same documents
        for layer in progress(range(means.shape[1]), means.shape[1], "layers"):
            state = np.asarray(means[:, layer])
            for column in range(len(groups)):
                vectors = state[order, column]
                if not len(rows := _usable(vectors, codes)):
                    continue
                classes = np.unique(codes[rows], return_inverse=True)[1]
                if (key := rows.tobytes()) not in splits:
                    splits[key] = _folds(classes, seed)
                fold[layer, column, rows], target[layer, column, rows] = splits[key], classes
                yield (layer, column), vectors[rows], classes, splits[key]

    with threadpool_limits(1):  # an unconverged fit would otherwise vary with the number of cores
        for (layer, column, n), classes, converged in predict(cases(), kind):
            predicted[layer, column, fold[layer, column] == n] = classes
            unconverged[layer, column] += not converged

    summary, used = [], fold >= 0
    for at in np.ndindex(unconverged.shape):
        scores = _scores(*(each[at][used[at]] for each in (fold, target, predicted)))
        counts = used[at].sum(), (~used[at]).sum(), unconverged[at]
        for metric, each in zip(("accuracy", "f1"), scores, strict=True):
            summary.append((at[0], groups[at[1]], metric, each.mean(), each.std(ddof=1), *counts))
    layers, columns, places = np.nonzero(used)
    cells = kind, layers, pd.Index(groups)[columns], documents[places], (target == predicted)[used]
    return Probed(
        pd.DataFrame(summary, columns=_SUMMARY),
        pd.DataFrame(dict(zip(_PREDICTIONS, cells, strict=True))).astype(_PREDICTIONS),
    )


def _usable(vectors: Floats, codes: Ints) -> Ints:
    """The rows to use; none, unless two labels remain."""
    rows = np.flatnonzero(np.isfinite(vectors).all(axis=1) & (codes >= 0))
    large = np.bincount(codes[rows]) >= FOLDS
    return rows[large[codes[rows]]] if large.sum() >= 2 else rows[:0]


def _folds(target: Ints, seed: int) -> Ints:
    """The fold in which each row is held out."""
    fold, splitter = np.empty_like(target), StratifiedKFold(FOLDS, shuffle=True, random_state=seed)
    for n, (_, test) in enumerate(splitter.split(target, target)):
        fold[test] = n
    return fold


def _scores(fold: Ints, target: Ints, predicted: Ints) -> Floats:
    """Each fold's accuracy, and its F1 weighted by label size. Every fold has every label."""
    if not len(fold):
        return np.full((2, FOLDS), np.nan)
    counts = np.zeros((FOLDS, target.max() + 1, target.max() + 1))
    np.add.at(counts, (fold, target, predicted), 1)
    hits, actual, claimed = counts.diagonal(0, 1, 2), counts.sum(axis=2), counts.sum(axis=1)
    return np.sum([hits, actual * 2 * hits / (actual + claimed)], axis=2) / actual.sum(axis=1)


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

"""The topic probe (appendix B.1): a document's label from the mean vector of a group's words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from grammetry.analyses.topics.folds import Probe, cross_validate
from grammetry.errors import InputError
from grammetry.geometry.result import Floats, Ints
from grammetry.progress import log

SUMMARY = ["layer", "group", "metric", "mean", "sd", "n_documents", "n_left_out", "n_unconverged"]


@dataclass(frozen=True)
class Probed:
    summary: pd.DataFrame
    """`SUMMARY`: accuracy and F1 (weighted by label size), with their sd over folds."""
    predictions: pd.DataFrame
    """probe, layer, group, document, correct (out of fold)."""


def probe(
    means: Any,
    labels: Sequence[str | None],
    groups: Sequence[str],
    *,
    probe: Probe,
    seed: int,
    folds: int = 5,
    documents: Sequence[int] | None = None,
) -> Probed:
    """Cross-validate a logistic regression for every state and group.

    `means` is (documents, states, groups, width), and is read one state at a time. A group leaves
    out the documents with no label or no word of it (NaN), and then every label with fewer
    documents than `folds`. `documents` names the rows, which otherwise count from 0.
    """
    numbers = np.arange(len(labels)) if documents is None else np.asarray(documents, int)
    _check(means.shape, len(labels), len(numbers), len(groups))
    codes = pd.factorize(np.asarray(labels, object), sort=True)[0]
    if len(labels):
        _warn_of_small_labels(labels, folds)
    summary, predictions = [], []
    with threadpool_limits(1):  # an unconverged fit would otherwise vary with the number of cores
        for layer in range(means.shape[1]):
            state = np.asarray(means[:, layer])
            for column, group in enumerate(groups):
                rows = _usable(state[:, column], codes, folds)
                scores, correct, unconverged = cross_validate(
                    state[rows, column], codes[rows], probe, folds, seed
                )
                counts = (len(rows), len(codes) - len(rows), unconverged)
                for metric, each in zip(("accuracy", "f1"), scores.T, strict=True):
                    summary.append((layer, group, metric, each.mean(), each.std(ddof=1), *counts))
                predictions += [
                    (probe, layer, group, *pair)
                    for pair in zip(numbers[rows], correct, strict=True)
                ]
    table = pd.DataFrame(predictions, columns=["probe", "layer", "group", "document", "correct"])
    types = {"probe": str, "layer": int, "group": str, "document": int, "correct": bool}
    return Probed(pd.DataFrame(summary, columns=SUMMARY), table.astype(types))


def _usable(vectors: Floats, codes: Ints, folds: int) -> Ints:
    """The rows to use; none, unless two labels remain."""
    rows = np.flatnonzero(np.isfinite(vectors).all(axis=1) & (codes >= 0))
    large = np.bincount(codes[rows]) >= folds
    return rows[large[codes[rows]]] if large.sum() >= 2 else rows[:0]


def _check(shape: tuple[int, ...], n_labels: int, n_documents: int, n_groups: int) -> None:
    if len(shape) != 4 or (shape[0], shape[0], shape[2]) != (n_labels, n_documents, n_groups):
        raise InputError(
            f"The means have shape {shape}, for {n_documents} documents, {n_labels} labels and "
            f"{n_groups} groups. Give (documents, states, groups, width), and one label a document."
        )


def _warn_of_small_labels(labels: Sequence[str | None], folds: int) -> None:
    sizes = pd.Series(labels, dtype=object).value_counts()
    small, n_large = sizes[sizes < folds], (sizes >= folds).sum()
    if len(small) or n_large < 2:
        listed = ", ".join(f"{label!r} has {size}" for label, size in small.head(10).items())
        log.warning(
            f"Warning: the topic probe needs two labels of at least {folds} documents, and has "
            f"{n_large}. It leaves out {len(small)} smaller ones{': ' if listed else ''}{listed}. "
            "Label more documents, or widen topics.min_words to topics.max_words."
        )

"""Grammatical role from geometry (section 3.1 of the paper), and its controls."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from zlib import crc32

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from grammetry.analyses.curves.resampling import document_weights
from grammetry.analyses.role.designs import ROWS, Design, fitted_for
from grammetry.analyses.role.features import look_up
from grammetry.analyses.role.splits import hold_out
from grammetry.analyses.role.trials import Trials
from grammetry.config.classes import Classes
from grammetry.progress import log

Task = Literal["binary", "pos"]
Propn = Literal["no", "yes"]


@dataclass(frozen=True)
class Classified:
    scores: pd.DataFrame
    """task, propn, features, split, metric, mean, sd, low, high, repetitions (that could be
    scored), n_unconverged, n_words (in one draw), n_documents (in any)."""
    confusion: pd.DataFrame
    """task, propn, split, actual, predicted, n: the held-out words of `id+ii`, in all draws."""


def classify(
    gathered: Sequence[pd.DataFrame],
    drawn: pd.DataFrame,
    classes: Classes,
    *,
    task: Task,
    propn: Propn,
    design: Design,
    seed: int,
    resamples: int = 1000,
) -> Classified:
    """Fit and score a design's feature sets on every draw, for one model or several together.

    `drawn` comes from `draw_words`, and `gathered` holds each model's `gather_features`.
    Classes are balanced in the `pos` task alone.
    """
    labels = _labels(classes, task, propn)
    drawn = drawn[drawn.propn == propn]
    documents = np.unique(drawn.document)
    weights = document_weights(len(documents), resamples, _rng(seed, "resample"))
    trials = Trials(
        names=("content", "function") if task == "binary" else tuple(labels),
        documents=documents,
        weights=np.ascontiguousarray(weights.T, np.float32),
        binary=task == "binary",
        balanced=task == "pos",
    )
    with threadpool_limits(1):  # the same sums on any number of cores
        for repetition, words in drawn.groupby("repetition"):
            features, target = look_up(gathered, words), words.upos.map(labels).to_numpy(int)
            for split, rows in ROWS[design].items():
                test = hold_out(words, target, split, _rng(seed, f"{split} {repetition}"))
                for name in dict.fromkeys(name for row in rows for name in fitted_for(row)):
                    values = features.select(name, _rng(seed, f"shuffle {repetition}"))
                    trials.run(split, name, values, target, words.document.to_numpy(), test)

    n_words = len(drawn) // max(drawn.repetition.nunique(), 1)
    scores = trials.scores(ROWS[design]).assign(n_words=n_words, n_documents=len(documents))
    for split in scores.split[scores.repetitions == 0].unique():
        log.warning(
            f"Warning: the {task} task has no {split} split: {n_words:,} words of "
            f"{len(documents):,} documents leave nothing to test on, or one class to train on. "
            "Select more documents."
        )
    confusion = trials.confusion([split for split, rows in ROWS[design].items() if "id+ii" in rows])
    for table in (scores, confusion):
        table.insert(0, "propn", propn)
        table.insert(0, "task", task)
    return Classified(scores, confusion)


def _labels(classes: Classes, task: Task, propn: Propn) -> dict[str, int]:
    """Each tag's class, as a number. In the binary task `classes.other` count as content."""
    tags = [tag for tag in classes.tags if propn == "yes" or tag not in classes.other]
    if task == "binary":
        return {tag: int(tag in classes.function) for tag in tags}
    return {tag: code for code, tag in enumerate(tags)}


def _rng(seed: int, purpose: str) -> np.random.Generator:
    """A stream of its own for each purpose, so that no row depends on which others are asked."""
    return np.random.default_rng([seed, crc32(purpose.encode())])

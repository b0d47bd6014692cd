"""Grammatical role from geometry (section 3.1 of the paper), and its controls."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from zlib import crc32

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from grammetry.analyses.role.logistic import Prediction, predict
from grammetry.analyses.role.scores import METRICS, score, summarise
from grammetry.analyses.role.words import look_up
from grammetry.analyses.statistics import document_weights
from grammetry.config.study import Classes
from grammetry.geometry.result import Floats, Ints
from grammetry.progress import log
from grammetry.tables import keyed

Task = Literal["binary", "pos"]
Propn = Literal["no", "yes"]
Split = Literal["random", "document", "word_type"]
ClassifierDesign = Literal["paper", "controls"]

TEST_SHARE = 0.2

GAINS = {
    "gain": ("surface+id+ii", "surface"),
    "gain_over_shuffled": ("id+ii", "shuffled"),
    "gain_over_majority": ("id+ii", "majority"),
    "gain_over_count": ("count+ii_other_form", "count"),
}
"""Rows that hold one feature set's score minus another's, on the same held-out words."""

_SCORES = [
    "features",
    "split",
    "metric",
    "mean",
    "sd",
    "low",
    "high",
    "repetitions",
    "n_unconverged",
]
_WITHOUT_GEOMETRY = ("majority", "count", "surface")
_BEYOND_COUNT = ("count+ii_other_form", "gain_over_count")
_ON_UNSEEN = ("id+ii", *_WITHOUT_GEOMETRY, "surface+id+ii", "gain", "gain_over_majority")

ROWS: dict[ClassifierDesign, dict[Split, tuple[str, ...]]] = {
    "paper": {
        "random": (
            *("id+ii", "ii", "id", "shuffled", "gain_over_shuffled", "gain_over_majority"),
            *("id+ii_other_form", "ii_other_form", "shuffled_other_form"),
        )
    },
    "controls": {
        "random": (*_WITHOUT_GEOMETRY, "surface+id+ii", "log(id+ii)", "gain", *_BEYOND_COUNT),
        "document": _ON_UNSEEN,
        "word_type": _ON_UNSEEN,
    },
}
"""The feature sets and gains that each design reports, for each way of holding words out."""


@dataclass(frozen=True)
class Classified:
    scores: pd.DataFrame
    """task, propn, features, split, metric, mean, sd, low, high, repetitions (that could be
    scored), n_unconverged, n_words (in one draw), n_documents (in any)."""
    confusion: pd.DataFrame
    """task, propn, split, actual, predicted, n: the held-out words of `id+ii`, in all draws."""


@dataclass(frozen=True)
class _Fit:
    """One feature set on one split of one draw."""

    scores: Floats
    actual: Ints
    predicted: Ints
    converged: bool


def classify(
    gathered: Sequence[pd.DataFrame],
    drawn: pd.DataFrame,
    classes: Classes,
    *,
    task: Task,
    propn: Propn,
    design: ClassifierDesign,
    seed: int,
    resamples: int = 1000,
) -> Classified:
    """Fit and score a design's feature sets on every draw, for one model or several together.

    `drawn` comes from `draw_words`, and `gathered` holds each model's `gather_features`.
    """
    names, number_of_tag = _numbered(classes, task, propn)
    drawn = drawn[drawn.propn == propn]
    documents = np.unique(drawn.document)
    weights = document_weights(len(documents), resamples, _rng(seed, "resample"))
    weights = np.ascontiguousarray(weights.T, np.float32)

    fits: dict[tuple[Split, str], list[_Fit]] = defaultdict(list)
    with threadpool_limits(1):  # the same sums on any number of cores
        for repetition, words in drawn.groupby("repetition"):
            features, target = look_up(gathered, words), words.upos.map(number_of_tag).to_numpy(int)
            document = np.searchsorted(documents, words.document)
            for split, rows in ROWS[design].items():
                test = hold_out(words, target, split, _rng(seed, f"{split} {repetition}"))
                if not test.any() or len(np.unique(target[~test])) < 2:
                    continue
                for name in {name for row in rows for name in GAINS.get(row, [row])}:
                    values = features.select(name, _rng(seed, f"shuffle {repetition}"))
                    fits[split, name].append(
                        _fit(values, target, test, document, weights, task, len(names))
                    )

    scores = pd.DataFrame(
        [
            (row, split, *cells)
            for split, rows in ROWS[design].items()
            for row in rows
            for cells in _summary([fits[split, name] for name in GAINS.get(row, [row])])
        ],
        columns=_SCORES,
    )
    n_words = len(drawn) // max(drawn.repetition.nunique(), 1)
    scores = scores.assign(n_words=n_words, n_documents=len(documents))
    if len(documents) < 2:
        scores[["low", "high"]] = np.nan
    for split in scores.split[scores.repetitions == 0].unique():
        log.warning(
            f"Warning: the classifiers have no {split.replace('_', ' ')} split: {n_words:,} words "
            f"of {len(documents):,} documents leave nothing to test on, or one class to train on. "
            "Select more documents."
        )
    confusion = pd.concat(
        keyed(_confusion(fits[split, "id+ii"], names), split=split)
        for split, rows in ROWS[design].items()
        if "id+ii" in rows
    )
    return Classified(*(keyed(table, task=task, propn=propn) for table in (scores, confusion)))


def hold_out(
    words: pd.DataFrame, target: Ints, split: Split, rng: np.random.Generator
) -> NDArray[np.bool_]:
    """Mark the test words: those of a fifth of the units, so that no unit is on both sides.

    A unit is a word, a document or a lower-cased form. Words and forms are stratified by their
    commonest class. A stratum of one unit stays in training; a larger one gives at least one.
    """
    if split == "random":
        unit = np.arange(len(words))
    else:
        unit = pd.factorize(words.document if split == "document" else words.form.str.lower())[0]
    votes = np.zeros((unit.max() + 1, target.max() + 1), int)
    np.add.at(votes, (unit, target), 1)
    stratum = np.zeros(len(votes), int) if split == "document" else votes.argmax(axis=1)

    held = np.zeros(len(stratum), bool)
    for each in np.unique(stratum):
        members = np.flatnonzero(stratum == each)
        if len(members) > 1:
            size = max(1, round(TEST_SHARE * len(members)))
            held[rng.choice(members, size, replace=False)] = True
    return held[unit]


def _numbered(classes: Classes, task: Task, propn: Propn) -> tuple[list[str], dict[str, int]]:
    """The classes to predict, and each tag's class as a number."""
    if task == "binary":  # `classes.other` count as content
        return ["content", "function"], {tag: int(tag in classes.function) for tag in classes.tags}
    # The numbers decide which words are held out, so they must not follow the config's order.
    place = {tag: n for n, tag in enumerate(Classes().tags)}
    tags = [
        tag
        for listed in (classes.content, classes.other if propn == "yes" else (), classes.function)
        for tag in sorted(listed, key=lambda tag: (place.get(tag, len(place)), tag))
    ]
    return tags, {tag: number for number, tag in enumerate(tags)}


def _fit(
    values: Floats,
    target: Ints,
    test: NDArray[np.bool_],
    document: Ints,
    weights: Floats,
    task: Task,
    n_classes: int,
) -> _Fit:
    """Train on the other words and score the test words. Classes are balanced for `pos` alone."""
    if values.shape[1]:
        found = predict(
            values[~test], target[~test], values[test], n_classes=n_classes, balanced=task == "pos"
        )
    else:  # with no features, guess by how common each class is
        shares = np.bincount(target[~test], minlength=n_classes) / np.count_nonzero(~test)
        found = Prediction(np.tile(shares, (test.sum(), 1)), converged=True)
    actual, probabilities = target[test], found.probabilities
    scores = score(actual, probabilities, document[test], weights, binary=task == "binary")
    return _Fit(scores, actual, probabilities.argmax(axis=1), found.converged)


def _summary(sets: Sequence[Sequence[_Fit]]) -> list[tuple[object, ...]]:
    """A row for each metric, from the fits of one feature set or the two of a gain."""
    first, *baseline = (np.array([fit.scores for fit in fits]) for fits in sets)
    scores = first - baseline[0] if baseline else first
    table = summarise(scores if len(scores) else np.empty((0, len(METRICS), 2)))
    unconverged = sum(not fit.converged for fits in sets for fit in fits)
    return [(m, *row, len(scores), unconverged) for m, row in zip(METRICS, table, strict=True)]


def _confusion(fits: Sequence[_Fit], names: Sequence[str]) -> pd.DataFrame:
    counts = np.zeros((len(names), len(names)), int)
    for fit in fits:
        np.add.at(counts, (fit.actual, fit.predicted), 1)
    cells = pd.MultiIndex.from_product([names, names], names=["actual", "predicted"])
    return cells.to_frame(index=False).assign(n=counts.ravel())


def _rng(seed: int, purpose: str) -> np.random.Generator:
    """A stream of its own for each purpose, so that no row depends on which others are asked."""
    return np.random.default_rng([seed, crc32(purpose.encode())])

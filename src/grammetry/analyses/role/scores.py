"""Scores of held-out predictions, with intervals from resampling the documents.

The scores are scikit-learn's, but for all resamples at once. For one fit with 600 test words and
1,000 resamples that took under 0.01 s of CPU, where calling scikit-learn for each takes 14 to 23 s.
"""

import warnings

import numpy as np

from grammetry.analyses.statistics import ratio
from grammetry.geometry.result import Floats, Ints

METRICS = ("accuracy", "precision", "recall", "f1", "macro_f1", "roc_auc")


def score(
    target: Ints, probabilities: Floats, document: Ints, weights: Floats, *, binary: bool
) -> Floats:
    """`METRICS` by column of `weights`, which says how many times each document counts.

    Binary scores are those of class 1. Otherwise precision, recall and F1 are weighted by class
    size, and ROC-AUC is the plain mean of one-against-the-rest, for the first weighting alone.
    """
    n_classes = probabilities.shape[1]
    predicted = probabilities.argmax(axis=1)

    def count(words: Ints | slice, classes: Ints) -> Floats:
        cells = classes[words] * len(weights) + document[words]
        by_document = np.bincount(cells, minlength=n_classes * len(weights))
        return (by_document.reshape(n_classes, -1).astype(weights.dtype) @ weights).astype(float)

    hits = count(np.flatnonzero(predicted == target), target)
    actual, claimed = count(slice(None), target), count(slice(None), predicted)
    by_class = np.nan_to_num(
        [ratio(hits, claimed), ratio(hits, actual), ratio(2 * hits, actual + claimed)]
    )
    total = actual.sum(axis=0)
    macro_f1 = ratio(by_class[2].sum(axis=0), (actual + claimed > 0).sum(axis=0))
    if binary:
        averaged = np.where(total > 0, by_class[:, 1], np.nan)
        auc = _roc_auc(target == 1, probabilities[:, 1], document, weights)
    else:
        averaged = ratio((by_class * actual).sum(axis=1), total)
        areas = [
            _roc_auc(target == each, probabilities[:, each], document, weights[:, :1])[0]
            for each in np.unique(target)
        ]
        auc = np.append(np.mean(areas), np.full(len(total) - 1, np.nan))
    return np.vstack([ratio(hits.sum(axis=0), total), averaged, macro_f1, auc])


def summarise(scores: Floats) -> Floats:
    """For each metric its mean, sd, low and high, from (repetitions, metrics, weightings).

    `sd` is over repetitions. A resample of documents weighs every repetition alike, so `low` and
    `high` are the 2.5th and 97.5th percentiles of the mean over repetitions.
    """
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # all-missing scores
        means = np.nanmean(scores, axis=0)
        sd = np.nanstd(scores[:, :, 0], axis=0, ddof=1)
        low, high = np.nanpercentile(means[:, 1:], [2.5, 97.5], axis=1)
    return np.column_stack([means[:, 0], sd, low, high])


def _roc_auc(positive: np.ndarray, scores: Floats, document: Ints, weights: Floats) -> Floats:
    """P(a positive word outscores a negative one) + P(they tie) / 2, for each weighting."""
    order = np.flatnonzero(~positive)[np.argsort(scores[~positive], kind="stable")]
    below = np.zeros((len(order) + 1, weights.shape[1]), weights.dtype)
    np.cumsum(weights[document[order]], axis=0, out=below[1:])
    beaten = below[np.searchsorted(scores[order], scores[positive], "left")]
    beaten += below[np.searchsorted(scores[order], scores[positive], "right")]
    own = weights[document[positive]]
    pairs = own.sum(axis=0, dtype=float) * below[-1]
    return ratio((own * beaten).sum(axis=0, dtype=float), 2 * pairs)

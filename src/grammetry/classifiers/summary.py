"""From the scores of every repetition to a mean, its spread and its interval."""

import warnings

import numpy as np
import pandas as pd

from grammetry.classifiers.metrics import METRICS
from grammetry.geometry.result import Floats


def document_weights(n_documents: int, resamples: int, rng: np.random.Generator) -> Floats:
    """(documents, 1 + resamples): a column of ones, then how often each resample draws each."""
    weights = np.ones((n_documents, 1 + resamples), np.float32)
    if n_documents:
        chances = np.full(n_documents, 1 / n_documents)
        weights[:, 1:] = rng.multinomial(n_documents, chances, resamples).T
    return weights


def summarise(scores: Floats) -> pd.DataFrame:
    """Metric, mean, sd, low and high, from (repetitions, metrics, weightings).

    `sd` is over repetitions. A resample of documents weighs every repetition alike, so `low` and
    `high` are the 2.5th and 97.5th percentiles of the mean over repetitions.
    """
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # all-missing scores
        means = np.nanmean(scores, axis=0)
        sd = np.nanstd(scores[:, :, 0], axis=0, ddof=1)
        low, high = (np.nanpercentile(means[:, 1:], q, axis=1) for q in (2.5, 97.5))
    return pd.DataFrame(
        {"metric": METRICS, "mean": means[:, 0], "sd": sd, "low": low, "high": high}
    )

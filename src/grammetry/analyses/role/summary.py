"""From the scores of every repetition to a mean, its spread and its interval."""

import warnings

import numpy as np
import pandas as pd

from grammetry.analyses.role.metrics import METRICS
from grammetry.geometry.result import Floats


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

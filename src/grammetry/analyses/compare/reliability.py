"""How well one excerpt's value agrees with another of the same unit: the one-way ICC."""

import numpy as np
import pandas as pd
from scipy.stats import f

from grammetry.analyses.compare.inference import TINY
from grammetry.analyses.resampling import MIN_UNITS
from grammetry.geometry.result import Ints

WANTED = 0.8


def reliability(excerpts: pd.DataFrame, target: Ints, unit: Ints, words: int) -> pd.DataFrame:
    """A row for each column of `excerpts`, whose rows with the same `target` are repeats.

    This is Shrout and Fleiss's ICC(1,1) with its interval from F. Where targets have unequal
    numbers of excerpts, the analysis of variance's weighted number stands for them all.
    """
    repeats = excerpts.groupby(target)
    counts = repeats.count()
    total, targets = counts.sum(), (counts > 0).sum().where((counts > 1).sum() >= MIN_UNITS)
    between = (counts * (repeats.mean() - excerpts.mean()) ** 2).sum() / (targets - 1)
    within = (counts * repeats.var(ddof=0)).sum() / (total - targets)
    each = (total - (counts**2).sum() / total) / (targets - 1)
    ratio = between / within.where(within > (TINY * excerpts.abs().max()) ** 2)
    icc, low, high = (
        1 - each / (ratio / bound + each - 1)
        for bound in (1, *f.ppf([[0.975], [0.025]], targets - 1, total - targets))
    )
    positive = icc.where(icc > 0)
    columns = {
        "icc": icc,
        "low": low,
        "high": high,
        "n_units": excerpts.notna().groupby(unit).any().sum(),
        "words": words,
        "words_for_80": np.ceil(words * WANTED / (1 - WANTED) * (1 - positive) / positive),
        "excerpts": each,
        "icc_as_tested": each * positive / (1 + (each - 1) * positive),
    }
    return pd.DataFrame(columns).reset_index()

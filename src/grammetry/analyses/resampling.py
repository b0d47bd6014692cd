"""Corrected p-values by resampling whole units: Westfall and Young's step-down max-T.

All of a study's tests are resampled together, so tests that are alike, such as those of
neighbouring layers, cost little more than one. SciPy and statsmodels have no such routine.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grammetry.geometry.result import Floats

RESAMPLES = 1999

MIN_UNITS = 6
"""With fewer units on a side, so few resamples differ that no result could be as rare as 5%."""


class Resampled(NamedTuple):
    """Some tests' `strength`, as it was observed and as chance made it."""

    observed: Floats
    """One for each test, or NaN for one that was not made."""
    by_chance: Floats
    """(ways of resampling, resamples, tests)."""
    of_mean: np.ndarray
    """Whether each test is of a mean over layers."""


def strength(t_squared: Floats, df: float | Floats) -> Floats:
    """About the square of the normal deviate that is as rare as t.

    Without this, the largest t of a resample would mostly be that of a tag that few units have.
    """
    df = np.asarray(df, t_squared.dtype)
    return (df - 0.5) * np.log1p(t_squared / df)


def signs(rng: np.random.Generator, units: int, resamples: int = RESAMPLES) -> Floats:
    """A random 1 or -1 for each resample and unit."""
    return np.where(rng.random((units, resamples), np.float32) < 0.5, 1, -1).T.astype(np.float32)


def corrected(parts: Sequence[Resampled]) -> list[Floats]:
    """Each part's p-values, such that the chance of any false finding among them all is 5%.

    A finding must hold under every way of resampling. The few tests of a mean over layers get
    about as much of the chance as the many of one layer: a normal deviate is n times as rare when
    its square is larger by 2 ln n.
    """
    observed, by_chance, of_mean = (np.concatenate(each, -1) for each in zip(*parts, strict=True))
    p, tests = np.full(len(observed), np.nan), np.flatnonzero(np.isfinite(observed))
    kind = of_mean[tests].astype(int)
    handicap = 2 * np.log(np.bincount(kind)[kind])
    order = np.argsort(observed[tests] - handicap)
    tests, handicap = tests[order], handicap[order]
    # Each test is set against the largest, in each resample, of itself and the weaker tests.
    largest = by_chance[..., tests]
    largest -= handicap.astype(largest.dtype)
    np.maximum.accumulate(largest, axis=-1, out=largest)
    bar = observed[tests] * (1 - 1e-3) - handicap  # a tie counts, however it was rounded
    share = ((largest >= bar).sum(axis=1).max(axis=0) + 1) / (by_chance.shape[1] + 1)
    p[tests] = np.maximum.accumulate(share[::-1])[::-1]
    return np.split(p, np.cumsum([len(part.observed) for part in parts])[:-1])

"""cID and cII as ratios of sums over words, so that a matrix product gives any group's value."""

from dataclasses import dataclass

import numpy as np

from grammetry.geometry.result import MIN_GROUP, Floats, Geometry

MEASURES = ("cid", "to_first", "to_last")


@dataclass(frozen=True)
class Terms:
    """Each word's terms, as (measures, layers, words) arrays in the order of `MEASURES`.

    A group's rate is sum(numerator) / sum(denominator): sum kA / sum kB for cID, and the mean rank
    over N/2 for cII. In cID a point counts once, in the group of its first word.
    """

    numerator: Floats
    denominator: Floats
    size: Floats
    """1 if the word counts towards its group's size, else 0."""


def terms(geometry: Geometry) -> Terms:
    first = (geometry.point == np.arange(geometry.n_words)).astype(np.float64)
    every = np.ones_like(first)
    to_first, to_last = geometry.imbalance("to_first"), geometry.imbalance("to_last")
    return Terms(
        numerator=np.stack([first * geometry.k_a, to_first, to_last]),
        denominator=np.stack([first * geometry.k_b, every, every]),
        size=np.stack([first, every, every]),
    )


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """The quotient, or NaN where the denominator is not positive."""
    return numerator / np.where(denominator > 0, denominator, np.nan)


def estimates(rate: Floats, size: Floats, tau: Floats) -> Floats:
    """From (measures, layers, groups) rates: cID = ln rate / ln tau, and cII is the rate itself.

    A value is NaN where the plain estimator's would be missing.
    """
    values = np.where(size >= MIN_GROUP, rate, np.nan)
    share = np.where((values[0] > 0) & (values[0] < 1), values[0], np.nan)
    values[0] = np.log(share) / np.log(tau)[:, None]
    return values

"""The decision rule: from a statistic's interval and a threshold to a verdict."""

import operator
from dataclasses import dataclass
from math import isnan, nan
from typing import Literal, Self

import numpy as np

from grammetry.geometry.result import Floats

Verdict = Literal["holds", "does not hold", "inconclusive", "not run"]
Relation = Literal["at least", "at most", "below"]

MAX_UNDEFINED = 0.05
"""A statistic that is undefined in a larger share of the draws has no interval."""

_TESTS = {"at least": operator.ge, "at most": operator.le, "below": operator.lt}
_OPPOSITES = {"at least": "below", "at most": "above", "below": "at least"}


@dataclass(frozen=True)
class Estimate:
    """A statistic and its 95% interval."""

    statistic: float = nan
    low: float = nan
    high: float = nan

    @classmethod
    def of(cls, draws: Floats) -> Self:
        """Draw 0, and the central 95% of the others. Both bounds are values that occurred."""
        draws = np.round(draws, 12)  # so that a tie with a threshold is not decided by rounding
        others = draws[1:][np.isfinite(draws[1:])]
        if not len(others) or len(others) < (1 - MAX_UNDEFINED) * (len(draws) - 1):
            return cls(float(draws[0]))
        low, high = (
            np.quantile(others, 0.025, method="lower"),
            np.quantile(others, 0.975, method="higher"),
        )
        return cls(float(draws[0]), float(low), float(high))

    def __str__(self) -> str:
        if isnan(self.statistic):
            return "undefined"
        bare = isnan(self.low) or self.low == self.high == self.statistic
        interval = "" if bare else f" ({self.low:.3g} to {self.high:.3g})"
        return f"{self.statistic:.3g}{interval}"


@dataclass(frozen=True)
class Threshold:
    """The values of a statistic that bear a claim out."""

    relation: Relation
    value: float
    ratio: bool = False
    """Whether the statistic is a ratio, for which no effect is 1."""

    def __str__(self) -> str:
        return f"{self.relation} {self.value:.3g}"

    @property
    def opposite(self) -> str:
        return f"{_OPPOSITES[self.relation]} {self.value:.3g}"

    def verdict(self, estimate: Estimate) -> Verdict:
        """Holds if the whole interval meets the threshold, and does not if none of it does."""
        if isnan(estimate.low) or isnan(estimate.high):
            return "inconclusive"
        met = [_TESTS[self.relation](end, self.value) for end in (estimate.low, estimate.high)]
        if all(met):
            return "holds"
        return "inconclusive" if any(met) else "does not hold"

    def against_null(self, estimate: Estimate) -> Verdict:
        """The verdict when the interval is a null band.

        A statistic that is not beyond the band, on the claim's side, does not hold. One that is
        must also meet the threshold with the band's edge taken for no effect, since the counts
        within a band still differ and a large corpus would detect that.
        """
        if isnan(estimate.statistic) or isnan(estimate.low):
            return "inconclusive"
        edge = estimate.high if self.relation == "at least" else estimate.low
        meets = _TESTS[self.relation]
        if meets(edge, estimate.statistic):
            return "does not hold"
        needed = edge * self.value if self.ratio else edge + self.value
        return "holds" if meets(estimate.statistic, needed) else "inconclusive"

"""A difference between groups, or a slope, with units as the independent observations.

A unit's documents of one group are averaged, and fitted by least squares. Errors are clustered by
unit, with the small-sample correction CR2 (Bell and McCaffrey 2002), which statsmodels lacks.
Without covariates, this is Welch's t-test between units and the paired t-test within them.

That gives each estimate its interval. Its p-value is wrong in the far tail, where a correction for
a thousand tests would use it, so the corrected p-value comes from resampling instead.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from scipy.linalg import orth
from scipy.stats import t as student

from grammetry.analyses.resampling import MIN_UNITS, RESAMPLES, signs, strength
from grammetry.geometry.result import Floats, Ints

MIN_IN_GROUP = 8
"""In smaller groups of separate units, unequal variances give too many false findings."""

_MIN_DISTINCT = 5
"""A column with fewer values is as good as constant, like the cII of a state to itself."""

_MIN_SPARE_ROWS = 5

TINY = 1e-9


@dataclass(frozen=True)
class Design:
    """What is known of each document. Every array has a row for each."""

    unit: Ints
    by: Floats
    """The number, or else the group, counted from 0 for the reference."""
    n_groups: int
    """0 if `by` is a number."""
    covariates: Floats
    """Columns of about unit size."""
    within: bool = False
    """Whether each unit is compared with itself."""

    def of(self, documents: np.ndarray) -> Self:
        arrays = {name: getattr(self, name)[documents] for name in ("unit", "by", "covariates")}
        return replace(self, **arrays)

    def adjusted_for(self, column: Floats) -> Self:
        return replace(self, covariates=np.column_stack([self.covariates, column]))

    @property
    def contrasts(self) -> Floats:
        """A column for each group but the reference, or the number itself."""
        if self.n_groups:
            return (self.by[:, None] == np.arange(1, self.n_groups)).astype(float)
        return self.by[:, None] - self.by.mean()

    @property
    def condition(self) -> Ints:
        """A unit's documents in one condition are averaged."""
        return numbered(self.by)

    @property
    def amounts(self) -> Floats:
        """The columns of numbers that an estimate is a slope on."""
        return self.by[:, None][:, : not self.n_groups]

    @property
    def fewest(self) -> int:
        """The units that each side needs."""
        return MIN_IN_GROUP if self.n_groups and not self.within else MIN_UNITS

    @property
    def stratum(self) -> Floats:
        """Units whose rows begin in the same stratum are taken to have one variance."""
        alone = (np.bincount(self.unit)[self.unit] == 1) & bool(self.n_groups)
        return np.where(alone, self.by, -1)

    def sides(self, contrast: int) -> np.ndarray:
        """Whether each document is of the reference, and of the other group. A slope has one."""
        if self.n_groups:
            return self.by[:, None] == np.array([0, contrast + 1])
        return np.ones((len(self.by), 1), bool)

    def centred(self, columns: Floats) -> Floats:
        """Less each unit's own mean, if units are compared with themselves."""
        return columns - means(self.unit, columns)[numbered(self.unit)] if self.within else columns

    def nuisance(self, contrast: int) -> Floats:
        """An orthonormal basis of all that one contrast is adjusted for."""
        others = np.column_stack([np.delete(self.contrasts, contrast, axis=1), self.covariates])
        return orth(np.column_stack([np.ones(len(others)), self.centred(others)]), TINY)

    def unexplained(self, contrast: int) -> float:
        """The share of a contrast's variance that is left once it is adjusted."""
        asked, basis = self.contrasts[:, contrast], self.nuisance(contrast)
        left = self.centred(asked) - basis @ (basis.T @ self.centred(asked))
        return float(left.var() / asked.var()) if asked.var() else 0.0

    def averaged(self, values: Floats | None = None) -> tuple[Self, Floats]:
        """One row for each unit and condition, in order, with the mean of its known values."""
        row = numbered(self.unit * len(self.by) + self.condition)
        first = np.unique(row, return_index=True)[1]
        rows = replace(self.of(first), covariates=means(row, self.covariates))
        return rows, pd.DataFrame(values, range(len(row))).groupby(row).mean().to_numpy()

    def usable(self, known: np.ndarray) -> np.ndarray:
        """Of the rows with a value, those that count. Within units, a unit needs two."""
        return known & (np.bincount(self.unit, known)[self.unit] > self.within)

    def units(self, contrast: int) -> tuple[int, bool]:
        """How many units a contrast rests on, and whether they are enough."""
        units = [set(self.unit[side].tolist()) for side in self.sides(contrast).T]
        return len(set().union(*units)), min(map(len, units)) >= self.fewest

    def has_room(self) -> bool:
        """Whether the rows outnumber what is adjusted for by enough to tell the noise."""
        free = len(self.unit) - self.within * (len(set(self.unit.tolist())) - 1)
        return free >= self.nuisance(0).shape[1] + _MIN_SPARE_ROWS


def sums(label: np.ndarray, values: Floats) -> Floats:
    """The sum of the rows that share a label, in the labels' sorted order."""
    if (np.diff(label) > 0).all():
        return values
    order = np.argsort(label, kind="stable")
    return np.add.reduceat(values[order], np.unique(label[order], return_index=True)[1])


def means(label: np.ndarray, values: Floats) -> Floats:
    return (sums(label, values).T / np.bincount(numbered(label))).T


def numbered(label: np.ndarray) -> Ints:
    return np.unique(label, return_inverse=True)[1]


def estimate(
    design: Design,
    values: Floats,
    contrast: int,
    rng: np.random.Generator,
    resamples: int = RESAMPLES,
) -> tuple[dict[str, Floats], Floats, Floats]:
    """One contrast in each column of `values`, whose rows are the documents.

    It returns the columns estimate, low, high (95%), p and n_units, and then the statistics
    `observed` and `by_chance` of `Resampled`. The same state of `rng` gives the same resamples.
    """
    every, values = design.averaged(values)
    flips = signs(rng, every.unit.max() + 1, resamples)
    shuffled = _shuffled(every, contrast, rng, resamples)
    slope, se, df, observed, n_units = np.full((5, values.shape[1]), np.nan)
    by_chance = np.zeros((2, resamples, values.shape[1]), np.float32)
    for known, cells in alike(every, values):
        rows = every.of(known)
        n_units[cells], enough = rows.units(contrast)
        if not enough or not rows.has_room():
            continue
        given = values[:, cells][known]
        basis, asked = rows.nuisance(contrast), rows.contrasts[:, contrast]
        x, y = (_apart(rows.centred(each), basis) for each in (asked, given))
        if x.var() <= TINY * asked.var():
            continue
        scale = np.linalg.norm(x)
        q = np.column_stack([basis, x / scale])
        weights, effect = _weights(rows, q), q[:, -1] @ y
        squares = sums(rows.unit, weights[:, None] * _apart(y, q)) ** 2
        error = np.sqrt(squares.sum(axis=0))
        slope[cells] = effect / scale
        varies = error > TINY * np.abs(given).max(axis=0)
        varies &= (np.diff(np.sort(given, axis=0), axis=0) > 0).sum(axis=0) + 1 >= _MIN_DISTINCT
        if not varies.any():
            continue
        cells, y = np.array(cells)[varies], y[:, varies] / error[varies]
        se[cells] = error[varies] / scale
        df[cells] = _degrees_of_freedom(rows, q, weights, squares[:, varies])
        own = sums(rows.unit, weights**2)
        of_t = partial(strength, df=max(own.sum() ** 2 / (own**2).sum() - 1, 1))
        observed[cells] = of_t((effect[varies] / error[varies]) ** 2)
        by_chance[:, :, cells] = of_t(_flipped(rows, q, weights, y, flips))
        if shuffled is not None:
            by_chance[1][:, cells] = of_t(_permuted(basis, shuffled[:, known], y))
    margin = se * student.ppf(0.975, df)
    columns = {
        "estimate": slope,
        "low": slope - margin,
        "high": slope + margin,
        "p": 2 * student.sf(np.abs(slope) / se, df),
        "n_units": np.nan_to_num(n_units).astype(int),
    }
    return columns, observed, by_chance


def alike(rows: Design, values: Floats) -> Iterator[tuple[np.ndarray, list[int]]]:
    """The columns that lack the same rows, which are fitted together, and the rows that count."""
    alike = defaultdict(list)
    for cell, known in enumerate(np.isfinite(values).T):
        alike[known.tobytes()].append(cell)
    return ((rows.usable(np.frombuffer(known, bool)), cells) for known, cells in alike.items())


def _apart(columns: Floats, basis: Floats) -> Floats:
    """What is left of the columns once they are adjusted for an orthonormal basis."""
    return columns - basis @ (basis.T @ columns)


def _weights(rows: Design, q: Floats) -> Floats:
    """What each row's residual weighs in the error of the slope on the last column of `q`.

    CR2 multiplies a unit's rows of that column by (I - H)^(-1/2) of its block H = QQ' of the hat
    matrix, and that times Q is Q (I - Q'Q)^(-1/2).
    """
    leverage, axes = np.linalg.eigh(sums(rows.unit, q[:, :, None] * q[:, None, :]))
    stretch = np.where(leverage < 1 - TINY, 1 - leverage, np.inf) ** -0.5
    return (q * np.einsum("uij,uj->ui", axes, stretch * axes[:, -1])[numbered(rows.unit)]).sum(1)


def _degrees_of_freedom(rows: Design, q: Floats, weights: Floats, squares: Floats) -> Floats:
    """Satterthwaite's, with a variance of its own for each group, as in Welch's test.

    `squares` are each unit's shares of the squared error. If all rows had variance 1, the roots of
    these would have the covariance B = diag(own) - shared shared'.
    """
    own, shared = sums(rows.unit, weights**2), sums(rows.unit, q * weights[:, None])
    group = rows.stratum[np.unique(rows.unit, return_index=True)[1]]
    diagonal = own - (shared**2).sum(axis=1)
    outer = sums(group, shared[:, :, None] * shared[:, None, :])
    # The sum of B's squared elements over each pair of groups, and its trace over each group.
    spread = np.einsum("kij,lij->kl", outer, outer) + np.diag(
        sums(group, own * (2 * diagonal - own))
    )
    expected = sums(group, diagonal)
    variances = (
        sums(group, squares) / np.where(expected > TINY * own.sum(), expected, np.inf)[:, None]
    )
    return squares.sum(axis=0) ** 2 / (variances * (spread @ variances)).sum(axis=0)


def _flipped(rows: Design, q: Floats, weights: Floats, y: Floats, flips: Floats) -> Floats:
    """The square of t in each resample, when each unit's rows of `y` get a random sign.

    This is the wild bootstrap. Every unit keeps its own variance, but a skew is lost. A unit's
    share of the error is its sign times `own`, less `shared` times the new coefficients. The sum
    of their squares is multiplied out, so that no resample is fitted by itself.
    """
    flips = flips[:, np.unique(rows.unit)]

    def total(of_units: Floats) -> Floats:
        return flips @ of_units.astype(np.float32)

    own = sums(rows.unit, weights[:, None] * y)
    shared = sums(rows.unit, weights[:, None] * q)
    sizes, axes = np.linalg.eigh(shared.T @ shared)  # along these, no cross terms are left
    variance = (own**2).sum(axis=0).astype(np.float32)
    for size, axis in zip(sizes.tolist(), axes.T, strict=True):
        fitted = total(sums(rows.unit, (q @ axis)[:, None] * y))
        variance = variance + fitted * (size * fitted - total(2 * (shared @ axis)[:, None] * own))
    return total(sums(rows.unit, q[:, -1:] * y)) ** 2 / np.maximum(variance, TINY)


def _shuffled(
    rows: Design, contrast: int, rng: np.random.Generator, resamples: int
) -> Floats | None:
    """The adjusted `by`, dealt out again among the compared units, if each unit has one row."""
    if rows.within or len(np.unique(rows.unit)) < len(rows.unit):
        return None
    x = _apart(rows.contrasts[:, contrast], rows.nuisance(contrast))
    dealt = np.tile(x.astype(np.float32), (resamples, 1))
    compared = rows.sides(contrast).any(axis=1)
    dealt[:, compared] = rng.permuted(dealt[:, compared], axis=1)
    return dealt


def _permuted(basis: Floats, shuffled: Floats, y: Floats) -> Floats:
    """The square of t for each shuffled `by`. A skew is kept, but the variances are mixed."""
    basis, y = basis.astype(np.float32), y.astype(np.float32)
    x = shuffled - (shuffled @ basis) @ basis.T
    x /= np.maximum(np.linalg.norm(x, axis=1, keepdims=True), TINY)
    weights = x**2 / np.maximum(1 - (basis**2).sum(axis=1) - x**2, 1e-6)
    slope, weighted = x @ y, weights * x
    # The weighted sum of the squares of y - slope * x, multiplied out.
    along = (weighted * x).sum(axis=1, keepdims=True)
    variance = weights @ y**2 + slope * (slope * along - 2 * (weighted @ y))
    return slope**2 / np.maximum(variance, TINY)

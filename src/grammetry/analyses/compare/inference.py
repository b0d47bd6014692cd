"""A difference between groups, or a slope, with units as the independent observations.

A unit's documents of one group are averaged, and fitted by least squares. Errors are clustered by
unit, with the small-sample correction CR2 (Bell and McCaffrey 2002), which statsmodels lacks.
Without covariates, this is Welch's t-test between units and the paired t-test within them.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.linalg import orth
from scipy.stats import t as student
from statsmodels.regression.linear_model import OLS

from grammetry.analyses.statistics import holm
from grammetry.geometry.result import Floats, Ints

MIN_IN_GROUP = 5
MIN_UNITS = 8
"""With fewer in a group, or in all, too few resamples differ for any to be rarer than 2.5%."""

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

    def centred(self, columns: Floats) -> Floats:
        """Less each unit's own mean, if units are compared with themselves."""
        return columns - means(self.unit, columns)[_numbered(self.unit)] if self.within else columns

    def nuisance(self, contrast: int) -> Floats:
        """An orthonormal basis of all that one contrast is adjusted for."""
        others = np.column_stack([np.delete(self.contrasts, contrast, axis=1), self.covariates])
        return orth(np.column_stack([np.ones(len(others)), self.centred(others)]), TINY)

    def unexplained(self, contrast: int) -> float:
        """The share of a contrast's variance that is left once it is adjusted."""
        asked, basis = self.contrasts[:, contrast], self.nuisance(contrast)
        left = self.centred(asked) - basis @ (basis.T @ self.centred(asked))
        return float(left.var() / asked.var()) if asked.var() else 0.0

    @property
    def row(self) -> Ints:
        """A number that the documents of one unit and one value of `by` share."""
        return _numbered(self.unit * len(self.by) + _numbered(self.by))

    def averaged(self) -> Self:
        """One row for each unit and value of `by`. Within units, a unit needs two rows to count."""
        first = np.unique(row := self.row, return_index=True)[1]
        rows = replace(self.of(first), covariates=means(row, self.covariates))
        return rows.of(np.bincount(rows.unit)[rows.unit] > self.within)

    def units(self, contrast: int) -> tuple[int, bool]:
        """How many units a contrast rests on, and whether they are enough."""
        sides = [self.by == group for group in (0, contrast + 1)] if self.n_groups else [...]
        units = [set(self.unit[side].tolist()) for side in sides]
        count = len(set().union(*units))
        return count, count >= MIN_UNITS and min(map(len, units)) >= MIN_IN_GROUP

    def has_room(self) -> bool:
        """Whether the rows outnumber what is adjusted for by enough to tell the noise."""
        free = len(self.unit) - self.within * (len(set(self.unit.tolist())) - 1)
        return free >= self.nuisance(0).shape[1] + MIN_IN_GROUP


def sums(label: np.ndarray, values: Floats) -> Floats:
    """The sum of the rows that share a label, in the labels' sorted order."""
    order = np.argsort(label, kind="stable")
    return np.add.reduceat(values[order], np.unique(label[order], return_index=True)[1])


def means(label: np.ndarray, values: Floats) -> Floats:
    return (sums(label, values).T / np.bincount(_numbered(label))).T


def _numbered(label: np.ndarray) -> Ints:
    return np.unique(label, return_inverse=True, axis=0)[1]


def estimate(design: Design, values: Floats) -> dict[str, Floats]:
    """Estimate, low, high (95%), p and n_units as (contrasts, cells), from (documents, cells).

    A document without a value is left out of that cell. Cells that lack the same documents are
    fitted together.
    """
    alike = defaultdict(list)
    for cell, known in enumerate(np.isfinite(values).T):
        if known.any():
            alike[known.tobytes()].append(cell)
    slope, se, df, n_units = np.full((4, design.contrasts.shape[1], values.shape[1]), np.nan)
    for cells in alike.values():
        known = np.isfinite(values[:, cells[0]])
        rows, outcomes = _averaged(design.of(known), values[:, cells][known])
        for contrast in range(len(slope)):
            at = contrast, cells
            n_units[at], enough = rows.units(contrast)
            if enough and rows.unexplained(contrast) > TINY:
                slope[at], se[at], df[at] = _fit(rows, contrast, outcomes)
    margin = se * student.ppf(0.975, df)
    return {
        "estimate": slope,
        "low": slope - margin,
        "high": slope + margin,
        "p": 2 * student.sf(np.abs(slope) / se, df),
        "n_units": np.nan_to_num(n_units).astype(int),
    }


def _averaged(design: Design, values: Floats) -> tuple[Design, Floats]:
    """One row for each unit and value of `by`. Within units, a unit needs two rows to count."""
    row = _numbered(np.column_stack([design.unit, design.by]))
    first = np.unique(row, return_index=True)[1]
    rows = replace(design.of(first), covariates=means(row, design.covariates))
    counts = np.bincount(rows.unit)[rows.unit] > design.within
    return rows.of(counts), means(row, values)[counts]


def _fit(rows: Design, contrast: int, values: Floats) -> tuple[Floats, Floats, Floats]:
    """Each cell's estimate, its standard error, and the degrees of freedom of that."""
    asked, unit = rows.centred(rows.contrasts[:, contrast]), _numbered(rows.unit)
    scale = np.linalg.norm(asked)
    x = np.column_stack([rows.nuisance(contrast), asked / scale])
    fit = OLS(rows.centred(values), x, hasconst=True).fit()
    # The estimate is a weighted sum of the rows. CR2 multiplies a unit's weights by (I - H)^(-1/2)
    # of its block H = QQ' of the hat matrix, and that times Q is Q (I - Q'Q)^(-1/2).
    q = np.linalg.qr(x)[0]
    leverage, axes = np.linalg.eigh(sums(unit, q[:, :, None] * q[:, None, :]))
    stretch = np.where(leverage < 1 - TINY, 1 - leverage, np.inf) ** -0.5
    along = stretch * (q.T @ fit.model.pinv_wexog[-1] / scale @ axes)
    weights = (q * np.einsum("uij,uj->ui", axes, along)[unit]).sum(axis=1)
    squares = sums(unit, weights[:, None] * fit.resid.reshape(values.shape)) ** 2
    se = np.sqrt(squares.sum(axis=0))
    varies = se * scale > TINY * np.abs(values).max(axis=0)  # cII of a state to itself does not
    df = _degrees_of_freedom(rows, q, weights, np.where(varies, squares, np.nan))
    return fit.params[-1] / scale, np.where(varies, se, np.nan), df


def _degrees_of_freedom(rows: Design, q: Floats, weights: Floats, squares: Floats) -> Floats:
    """Satterthwaite's, with a variance of its own for each group, as in Welch's test.

    `squares` are each unit's shares of the squared error. If all rows had variance 1, the roots of
    these would have the covariance B = diag(own) - shared shared'.
    """
    own, shared = sums(rows.unit, weights**2), sums(rows.unit, q * weights[:, None])
    alone = (np.bincount(_numbered(rows.unit)) == 1) & bool(rows.n_groups)
    group = np.where(alone, sums(rows.unit, rows.by), -1)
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


def corrected(p: Floats, of_mean: np.ndarray) -> Floats:
    """Holm's correction, such that the chance of any false finding among all of `p` is 5%.

    The few tests of a mean over layers get half of that chance, and the many of one layer the rest.
    """
    result = np.full(len(p), np.nan)
    for family in (of_mean, ~of_mean):
        result[family] = np.minimum(2 * holm(p[family]), 1)
    return result

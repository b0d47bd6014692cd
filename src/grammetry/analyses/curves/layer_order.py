"""A p-value for the correlation of two curves that respects the order of layers.

Each layer starts from the one before, so unrelated curves often correlate. The test asks instead
whether the curves' steps from layer to layer go together, and counts those steps at their
effective number, as the modified t-test does (Clifford, Richardson and Hémon, 1989).
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.fft import dct
from scipy.special import betainc

from grammetry.analyses.statistics import CorrelationMethod, holm
from grammetry.geometry.result import Floats

MIN_LAYERS = 6
"""Shorter curves have no ordered p-value."""


def ordered_p(x: ArrayLike, y: ArrayLike, *, method: CorrelationMethod) -> float:
    """The two-sided p-value of two curves' correlation, given their values in layer order.

    With s the correlation of their steps and m the steps' effective number,
    t = s sqrt((m - 2) / (1 - s^2)) is referred to Student's t on m - 2 degrees of freedom.
    The result is 1 if m < 3, or if s and the correlation of the curves differ in sign.

    A layer that either curve lacks is left out, and one step spans the gap. The result is NaN if
    under `MIN_LAYERS` remain, or if a curve's steps are all equal (it is constant or straight).
    """
    curves = np.array([x, y], dtype=np.float64)
    curves = curves[:, np.isfinite(curves).all(axis=0)]
    if curves.shape[1] < MIN_LAYERS or _is_straight(curves).any():
        return float("nan")
    u, v = _unit(np.diff(curves), method)
    of_steps, of_curves = u @ v, np.dot(*_unit(curves, method))
    freedom = _effective_steps(u, v) - 2
    if freedom < 1 or of_steps * of_curves <= 0:
        return 1.0
    return float(betainc(freedom / 2, 0.5, max(1 - of_steps**2, 0)))  # both tails of t


def with_corrected_p(table: pd.DataFrame) -> pd.DataFrame:
    """Add `p_corrected`: `p_ordered` under Holm's correction across groups and models.

    A family is the rows of one method and one choice of layers (and one corpus, if the table
    names any) that have a p-value.
    """
    family = [column for column in ("corpus", "method", "layers") if column in table]
    return table.assign(p_corrected=table.groupby(family).p_ordered.transform(holm).to_numpy(float))


def _effective_steps(u: Floats, v: Floats) -> float:
    """m = 1 + 1 / var(s), and at most the number of steps.

    If the terms of s = sum(u v) have independent signs, var(s) = sum(u^2 v^2). That sum is taken
    over steps, where one shared jump makes it large, and over cosine frequencies, where
    smoothness does. The larger is used.
    """
    over_steps = np.sum((u * v) ** 2)
    over_frequencies = np.sum(dct([u, v], norm="ortho").prod(axis=0) ** 2)
    return float(1 + 1 / max(over_steps, over_frequencies, 1 / (len(u) - 1)))


def _unit(rows: Floats, method: CorrelationMethod) -> Floats:
    """Each row, or its ranks, centred and of length one, so that dot products are correlations."""
    if method == "spearman":  # (values below) - (values above) is twice the centred rank
        rows = np.sign(rows[:, :, None] - rows[:, None]).sum(axis=2)
    centred = rows - rows.mean(axis=1, keepdims=True)
    return centred / np.linalg.norm(centred, axis=1, keepdims=True)


def _is_straight(curves: Floats) -> np.ndarray:
    """Whether each curve's steps differ by no more than rounding."""
    return np.ptp(np.diff(curves), axis=1) <= 1e-12 * np.abs(curves).max(axis=1)

"""How large an effect is: against its base value, and in standard deviations."""

import numpy as np

from grammetry.analyses.compare.inference import TINY, Design, alike
from grammetry.geometry.result import Floats


def base_and_scale(design: Design, values: Floats, contrast: int) -> tuple[Floats, Floats]:
    """For each column of `values`, the reference's mean, and what makes an estimate standardised.

    That factor is 1 over the standard deviation of the units' values, pooled within the compared
    groups. For a slope it is also multiplied by the standard deviation of the number.
    """
    every, values = design.averaged(values)
    base, scale = np.full((2, values.shape[1]), np.nan)
    for known, cells in alike(every, values):
        rows, given = every.of(known), values[:, cells][known]
        if not rows.units(contrast)[1]:
            continue
        sides = [given[side] for side in rows.sides(contrast).T]
        squares = sum(len(side) * side.var(axis=0) for side in sides)
        spread = np.sqrt(squares / sum(len(side) - 1 for side in sides))
        spread[spread <= TINY * np.abs(given).max(axis=0)] = np.nan
        base[cells] = sides[0].mean(axis=0)
        scale[cells] = rows.amounts.std(axis=0, ddof=1).prod() / spread
    return base, scale

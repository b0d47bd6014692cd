"""SciPy's L-BFGS-B without bounds, for many small problems in step with one another.

Each problem takes the steps that `scipy.optimize.minimize` would take. That function spends most
of a small problem's time in Python: with it, the demo's fits take twice as long.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from grammetry.geometry.result import Floats, Ints

Mask = NDArray[np.bool_]
Loss = Callable[..., tuple[Floats, Floats]]
"""From (problems, unknowns) and the problems' data: their values and gradients."""

_MEMORY = 10
_STALLED = 64 * np.finfo(float).eps
"""scikit-learn's `ftol`: a step that gains less than this share of the loss is the last."""


def minimise(
    loss: Loss,
    start: Floats,
    data: Sequence[Floats],
    is_flat: Callable[[Floats, Ints], Mask],
    max_steps: int,
) -> tuple[Floats, Mask]:
    """Where each problem ends, and whether it converged. Every array has a row for each problem.

    `is_flat` is given some problems' gradients and numbers, and says which of them are solved.
    """
    x, ends = start, start.copy()
    live: Ints = np.arange(len(start))
    converged, stalled, failed = np.zeros((3, len(x)), bool)
    value, gradient = loss(x, *data)
    memory: list[Sequence[Floats]] = []
    for _ in range(max_steps):
        solved = (stalled | is_flat(gradient, live)) & ~failed
        converged[live[solved]] = True
        if not (going := ~solved & ~failed).any():
            break
        if not going.all():
            live = live[going]
            x, value, gradient, *data = (a[going] for a in (x, value, gradient, *data))
            memory = [[a[going] for a in entry] for entry in memory]
        step = _step(gradient, memory)
        new_value, new_gradient, failed = _search(loss, x, step, value, gradient, data)
        change = new_gradient - gradient
        curvature = np.vecdot(step, change)
        stalled = (value - new_value <= _STALLED * np.maximum(value, 1)) | (curvature <= 0)
        memory = [*memory[1 - _MEMORY :], (step, change, curvature)]
        ends[live] = x = x + step
        value, gradient = new_value, new_gradient
    return ends, converged


def _step(gradient: Floats, memory: Sequence[Sequence[Floats]]) -> Floats:
    """The two-loop recursion (Nocedal and Wright, algorithm 7.4). A first step has length 1."""
    if not memory:
        return -gradient / np.linalg.norm(gradient, axis=1, keepdims=True)
    step, alphas = -gradient, []
    for s, y, curvature in reversed(memory):
        alphas.append(np.vecdot(s, step) / curvature)
        step -= alphas[-1][:, None] * y
    _, y, curvature = memory[-1]
    step *= (curvature / np.vecdot(y, y))[:, None]
    for s, y, curvature in memory:
        step += (alphas.pop() - np.vecdot(y, step) / curvature)[:, None] * s
    return step


def _search(
    loss: Loss, x: Floats, step: Floats, value: Floats, gradient: Floats, data: Sequence[Floats]
) -> tuple[Floats, Floats, Mask]:
    """Rescale, in place, the steps that miss the strong Wolfe conditions.

    Returns the values and gradients at the steps' ends, and which searches failed.
    """
    length, slope = np.ones(len(x)), np.vecdot(gradient, step)
    new_value, new_gradient = loss(x + step, *data)
    if (over := new_value > value).any():
        rise, new_slope = new_value - value, np.vecdot(new_gradient, step)
        length[over] = _second_trial(rise[over], slope[over], new_slope[over])
        trial = x[over] + length[over, None] * step[over]
        new_value[over], new_gradient[over] = loss(trial, *(a[over] for a in data))
    lower = new_value <= value + 1e-3 * length * slope
    flatter = np.abs(np.vecdot(new_gradient, step)) <= -0.9 * slope
    failed = ~(slope < 0)
    for i in np.flatnonzero(~(lower & flatter) & ~failed):
        known = {0: (value[i], gradient[i]), length[i]: (new_value[i], new_gradient[i].copy())}
        length[i], failed[i] = _length(loss, x[i], step[i], [a[i : i + 1] for a in data], known)
        new_value[i], new_gradient[i] = known[length[i]]
    step *= length[:, None]
    return new_value, new_gradient, failed


def _second_trial(rise: Floats, slope: Floats, new_slope: Floats) -> Floats:
    """The length that SciPy tries after a step that raised the loss, and which mostly serves.

    It lies between the minima of a cubic and of a parabola (Moré and Thuente, 1994, case 1).
    """
    theta = slope + new_slope - 3 * rise
    gamma = np.sqrt(theta**2 - slope * new_slope)
    cubic = (gamma - slope + theta) / (2 * gamma - slope + new_slope)
    return np.minimum(cubic, (cubic + slope / (2 * (slope - rise))) / 2)


def _length(
    loss: Loss,
    x: Floats,
    step: Floats,
    data: Sequence[Floats],
    known: dict[float, tuple[float, Floats]],
) -> tuple[float, bool]:
    """SciPy's own line search, which is one iteration in one unknown. Its trials join `known`."""
    unit = -(known[0][1] @ step)  # with a slope of -1 at the start, it tries length 1 first

    def along(lengths: Floats) -> tuple[float, float]:
        if (length := lengths[0]) not in known:
            values, gradients = loss((x + length * step)[None], *data)
            known[length] = values[0], gradients[0]
        return float(known[length][0] / unit), float(known[length][1] @ step / unit)

    options = {"maxiter": 1, "maxls": 50}
    found = minimize(along, np.zeros(1), jac=True, method="L-BFGS-B", options=options)
    return found.x[0], found.nit == 0

"""Run this file as a script to print the rates in docs/claims.md."""

from functools import cache

import numpy as np
import pytest
from scipy import stats
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from grammetry.analyses.curves.layer_order import ordered_p
from grammetry.analyses.statistics import METHODS

TRIALS = 1000
COUPLING = 0.8


def walk(steps):
    return steps.cumsum(axis=-1)


def jumps_at_both_ends(steps):
    size = np.ones(steps.shape[-1])
    size[[1, -1]] = 6
    return walk(steps * size)


SHAPES = {
    "white noise": lambda steps: steps,
    "random walk": walk,
    "moving average of 3": lambda steps: uniform_filter1d(walk(steps), 3),
    "moving average of 5": lambda steps: uniform_filter1d(walk(steps), 5),
    "moving average of 9": lambda steps: uniform_filter1d(walk(steps), 9),
    "Gaussian of 1": lambda steps: gaussian_filter1d(walk(steps), 1),
    "Gaussian of 2": lambda steps: gaussian_filter1d(walk(steps), 2),
    "Gaussian of 4": lambda steps: gaussian_filter1d(walk(steps), 4, mode="nearest"),
    "jumps at both ends": jumps_at_both_ends,
}


@cache
def trials(shape, lengths):
    rng = np.random.default_rng(7301)
    return [SHAPES[shape](rng.standard_normal((2, n))) for n in rng.choice(lengths, TRIALS)]


def rejected(test, method, shape, *, coupling=0.0, lengths=range(22, 31)):
    """The share of trials with p under 0.05, where `coupling` is the correlation of the steps."""
    pairs, rest = trials(shape, tuple(lengths)), np.sqrt(1 - coupling**2)
    p = [test(x, coupling * x + rest * noise, method=method) for x, noise in pairs]
    assert np.isfinite(p).all()
    return np.mean(np.array(p) < 0.05)


def naive_p(x, y, *, method):
    return (stats.pearsonr if method == "pearson" else stats.spearmanr)(x, y).pvalue


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", SHAPES)
def test_unrelated_curves_are_seldom_significant(shape, method):
    assert rejected(ordered_p, method, shape) <= 0.07


@pytest.mark.parametrize("method", METHODS)
def test_the_naive_p_value_fails_on_unrelated_walks(method):
    assert rejected(naive_p, method, "random walk") > 0.4


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("coupling", [COUPLING, -COUPLING])
def test_coupled_walks_are_found(method, coupling):
    assert rejected(ordered_p, method, "random walk", coupling=coupling, lengths=[22]) >= 0.8


@pytest.fixture
def pair():
    x, noise = walk(np.random.default_rng(4).standard_normal((2, 24)))
    return x, x + 0.6 * noise


@pytest.mark.parametrize("method", METHODS)
def test_agrees_with_the_formula(pair, method):
    steps = [stats.rankdata(np.diff(c)) if method == "spearman" else np.diff(c) for c in pair]
    n = len(steps[0])
    u, v = stats.zscore(steps, axis=1) / np.sqrt(n)
    cosines = np.sqrt(2 / n) * np.cos(np.pi * np.outer(range(1, n), np.arange(n) + 0.5) / n)
    m = min(n, 1 + 1 / max(u**2 @ v**2, (cosines @ u) ** 2 @ (cosines @ v) ** 2))
    s = np.corrcoef(steps)[0, 1]
    expected = 2 * stats.t.sf(abs(s) * np.sqrt((m - 2) / (1 - s**2)), m - 2)
    assert ordered_p(*pair, method=method) == pytest.approx(expected)


@pytest.mark.parametrize("method", METHODS)
def test_units_and_the_order_of_the_arguments_do_not_matter(pair, method):
    x, y = pair
    expected = ordered_p(x, y, method=method)
    assert ordered_p(5 - 1e3 * y, list(1e-6 * x), method=method) == pytest.approx(expected)


@pytest.mark.parametrize("method", METHODS)
def test_steps_that_contradict_the_curves_give_no_support(pair, method):
    x, y = pair
    trend = 5 * np.arange(len(x))
    assert ordered_p(x + trend, y + trend, method=method) < 0.05
    assert ordered_p(x + trend, y - trend, method=method) == 1


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("curve", [np.arange(24.0) > 15, np.arange(24.0) ** 2])
def test_one_shared_jump_or_bend_is_no_evidence(curve, method):
    assert ordered_p(curve, 2 * curve, method=method) == 1


def test_a_layer_missing_from_either_curve_is_left_out(pair):
    x, y = pair
    expected = ordered_p(np.delete(x, [0, 9]), np.delete(y, [0, 9]), method="pearson")
    x[0], y[9] = np.nan, np.inf
    assert ordered_p(x, y, method="pearson") == expected < 0.05


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "x", [[], [1, 3, 2, 5, 4], [0.1] * 24, [0] * 24, [np.nan] * 24, np.linspace(3, 4, 24)]
)
def test_short_constant_and_straight_curves_have_no_p_value(pair, x, method):
    assert np.isnan(ordered_p(x, pair[1][: len(x)], method=method))


if __name__ == "__main__":
    for shape in SHAPES:
        print(
            shape, [f"{rejected(t, m, shape):.1%}" for t in (naive_p, ordered_p) for m in METHODS]
        )
    for shape, coupling in [
        ("random walk", 0.6),
        ("random walk", 0.7),
        ("random walk", COUPLING),
        ("moving average of 3", 0.9),
        ("Gaussian of 1", 0.95),
        ("Gaussian of 2", 0.95),
    ]:
        power = [rejected(ordered_p, m, shape, coupling=coupling, lengths=[22]) for m in METHODS]
        print(shape, "coupled at", coupling, [f"{share:.1%}" for share in power])

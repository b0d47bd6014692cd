"""The estimates against SciPy's tests and R's, and their error rates in simulated studies."""

import numpy as np
import pytest
from scipy import stats

from grammetry.analyses.compare import inference
from grammetry.analyses.compare.inference import Design
from grammetry.analyses.resampling import Resampled, corrected, signs, strength

STUDIES, DRAWS, LAYERS = 1000, 20, 12
"""The studies share this many draws of their covariates, which makes them quick to fit."""


def design(unit, by, *, n_groups=2, within=False, covariates=()):
    columns = np.reshape(covariates, (len(by), -1)).astype(float)
    return Design(np.asarray(unit), np.asarray(by, float), n_groups, columns, within)


def estimate(design, values, resamples=9):
    return inference.estimate(design, values, 0, np.random.default_rng(0), resamples)[0]


def agrees(found, test, cell=0):
    low, high = test.confidence_interval()
    expected = {"estimate": (low + high) / 2, "low": low, "high": high, "p": test.pvalue}
    return {name: found[name][cell] for name in expected} == pytest.approx(expected, rel=1e-9)


def test_between_units_it_is_welch_s_test_of_their_means():
    rng = np.random.default_rng(0)
    unit = np.repeat(np.arange(17), rng.integers(1, 5, 17))
    values = rng.normal(size=(len(unit), 2)) * np.where(unit < 8, 4, 1)[:, None] + 10
    values[unit == 16, 1] = np.nan
    found = estimate(design(unit, unit < 8), values)
    means = np.array([values[unit == each].mean(axis=0) for each in range(17)])
    assert agrees(found, stats.ttest_ind(means[:8, 0], means[8:, 0], equal_var=False))
    assert agrees(found, stats.ttest_ind(means[:8, 1], means[8:16, 1], equal_var=False), cell=1)
    assert found["n_units"].tolist() == [17, 16]


def test_within_units_it_is_the_paired_test_of_the_whole_pairs():
    before, after = np.random.default_rng(1).normal(size=(2, 9)) + 100 * np.arange(9)
    after[8] = np.nan
    paired = design([*range(9), *range(9)], [0] * 9 + [1] * 9, within=True)
    found = estimate(paired, np.r_[before, after][:, None])
    assert agrees(found, stats.ttest_rel(after[:8], before[:8])) and found["n_units"] == 8


def test_a_third_group_and_a_copy_of_a_covariate_change_nothing():
    rng = np.random.default_rng(2)
    by, values, age = np.arange(30) % 3, rng.normal(size=(30, 1)), rng.normal(size=30)
    found = estimate(design(range(30), by, n_groups=3), values)
    assert agrees(found, stats.ttest_ind(values[by == 1, 0], values[by == 0, 0], equal_var=False))
    once = design(range(30), by, n_groups=3, covariates=age)
    assert estimate(once.adjusted_for(2 * age), values)["p"] == pytest.approx(
        estimate(once, values)["p"]
    )


@pytest.mark.parametrize("within", [False, True])
def test_what_cannot_be_tested_has_no_p(within):
    by = np.arange(16) % 2
    values = np.random.default_rng(3).normal(size=(16, 4))
    values[:, 0] = 0.01 + 0.001 * (np.arange(16) // 2 == 3)  # as the cII of a state to itself
    values[:6:2, 1] = values[:, 2] = values[::2, 3] = np.nan
    found = estimate(design(np.arange(16) // (1 + within), by, within=within), values)
    assert np.isnan([found["p"], found["low"]]).all()
    assert found["estimate"].tolist() == pytest.approx([0, *[np.nan] * 3], nan_ok=True)
    confounded = design(range(16), by, covariates=3 * by)
    assert np.isnan(estimate(confounded, np.arange(16.0)[:, None])["estimate"])


def visits():
    """Fourteen people, seen one to three times."""
    rng = np.random.default_rng(4)
    unit = np.repeat(np.arange(14), np.arange(14) % 3 + 1)
    age, ttr, noise = rng.normal(size=(3, len(unit)))
    return unit, age, ttr, 0.5 * age + ttr + rng.normal(size=14)[unit] + noise * np.exp(age / 2)


@pytest.mark.parametrize(
    ("within", "expected"),
    [
        (False, [-0.2533406948, -1.0439018755, 0.5372204858, 0.4493165639]),
        (True, [0.2153798694, -1.6993387242, 2.1300984630, 0.7290749407]),
    ],
)
def test_an_adjusted_slope_is_r_s(within, expected):
    """From estimatr 1.0.6: `lm_robust(y ~ age + ttr, clusters = unit, se_type = "CR2")`.

    Within units, the formula also has `+ factor(unit)`.
    """
    unit, age, ttr, y = visits()
    found = estimate(design(unit, age, n_groups=0, within=within, covariates=ttr), y[:, None])
    assert [found[name].item() for name in ("estimate", "low", "high", "p")] == pytest.approx(
        expected, rel=1e-7
    )


def evened(t, weights):
    return strength(np.asarray(t) ** 2, np.sum(weights**2) ** 2 / np.sum(weights**4) - 1)


def test_each_resample_is_welch_s_t_of_the_flipped_or_shuffled_units():
    by, values = np.arange(21) < 8, np.random.default_rng(5).exponential(size=(21, 3))
    study, rng = design(range(21), by), np.random.default_rng(0)
    _, observed, by_chance = inference.estimate(study, values, 0, np.random.default_rng(0), 30)
    flips, dealt = signs(rng, 21, 30), rng.permuted(np.tile(by, (30, 1)), axis=1)
    weights = np.where(by, (8 * 7) ** -0.5, (13 * 12) ** -0.5)

    def welch(y, group):
        return evened(stats.ttest_ind(y[group], y[~group], equal_var=False).statistic, weights)

    flipped = [welch((values - values.mean(axis=0)) * each[:, None], by) for each in flips]
    np.testing.assert_allclose(observed, welch(values, by))
    np.testing.assert_allclose(by_chance, [flipped, [welch(values, g) for g in dealt]], atol=1e-4)


@pytest.mark.parametrize("within", [False, True])
def test_a_resample_is_what_fitting_the_flipped_residuals_again_gives(within):
    unit, age, ttr, y = visits()
    study = design(unit, age, n_groups=0, within=within, covariates=ttr)
    others = np.column_stack([ttr, np.eye(14)[unit] if within else np.ones(len(y))])
    residuals = y - others @ np.linalg.lstsq(others, y)[0]
    flipped = residuals[:, None] * signs(np.random.default_rng(0), 14, 30).T[unit]
    _, again, _ = inference.estimate(study, flipped, 0, np.random.default_rng(1), 1)
    *_, by_chance = inference.estimate(study, y[:, None], 0, np.random.default_rng(0), 30)
    np.testing.assert_allclose(by_chance[0, :, 0], again, atol=1e-4)


def test_the_correction_steps_down_and_takes_the_more_cautious_way_of_resampling():
    rng = np.random.default_rng(6)
    by_chance, observed = rng.chisquare(1, (2, 99, 6)), np.array([9, 0.1, np.nan, 5, 7, 2])
    expected = np.full(6, np.nan)
    left, least = [0, 4, 3, 5, 1], 0
    while left:
        counts = [(way[:, left].max(axis=1) >= observed[left[0]]).sum() for way in by_chance]
        expected[left.pop(0)] = least = max(least, (max(counts) + 1) / 100)
    parts = [Resampled(observed[s], by_chance[..., s], np.zeros(3, bool)) for s in np.s_[:3, 3:]]
    np.testing.assert_allclose(np.concatenate(corrected(parts)), expected)


def test_copies_of_a_test_cost_nothing_and_the_means_over_layers_get_half_the_chance():
    by_chance = np.random.default_rng(7).chisquare(1, (1, 4000, 101))
    at_5 = np.full(100, stats.chi2.isf(0.05, 1))
    (p,) = corrected([Resampled(at_5, by_chance[..., [0] * 100], np.zeros(100, bool))])
    assert p == pytest.approx(0.05, abs=0.01)
    observed = np.r_[stats.chi2.isf(0.025, 1), np.zeros(100)]
    (p,) = corrected([Resampled(observed, by_chance, np.arange(101) == 0)])
    assert p[0] == pytest.approx(0.05, abs=0.015)


def layout(kind, n):
    """Each document's unit and group, whether units are compared with themselves, and noise."""
    units = np.arange(2 * n)
    match kind:
        case "between":
            return units, units >= n, False, 1
        case "unequal variances":
            return units, units >= n, False, np.where(units < n, 3, 1)
        case "small group varies more" | "small group varies less":
            units = np.arange(n + 52)
            return units, units >= n, False, np.where(units < n, 3 if "more" in kind else 0.3, 1)
        case "repeated visits":
            unit = units.repeat(1 + units % 4)
            return unit, unit >= n, False, 1
        case "paired":
            return units % n, units >= n, True, np.where(units < n, 2, 1)
        case "mostly paired":
            return np.r_[units % n, n : n + 6], np.r_[units >= n, np.arange(6) % 2], True, 1
        case "partly paired":
            return np.where(units < n, units, units - n // 3), units >= n, False, 1


HARDER = ["unequal variances", "small group varies more", "small group varies less"]
HARDER += ["repeated visits", "mostly paired", "partly paired"]
KINDS = ["between", "paired", *(pytest.param(kind, marks=pytest.mark.long) for kind in HARDER)]


def simulate(kind, n, correlation=0.7):
    """The share of intervals that hold the truth, and of null studies with a finding."""
    rng, (unit, by, within, spread) = np.random.default_rng(n), layout(kind, n)
    lag = np.abs(np.subtract.outer(range(LAYERS), range(LAYERS)))
    mixing, covered, findings = np.linalg.cholesky(correlation**lag).T, [], []
    for _ in range(DRAWS):
        person, noise = rng.normal(size=(2, len(unit), STUDIES // DRAWS, LAYERS)) @ mixing
        age = rng.normal(size=len(unit))[unit] + 0.5 * by + 0.5 * rng.normal(size=len(unit))
        values = (person[unit] + noise) * np.reshape(spread, (-1, 1, 1)) + age[:, None, None]
        values = np.dstack([values, values.mean(axis=2)]).reshape(len(unit), -1)
        study = design(unit, by, within=within, covariates=age)
        planted = estimate(study, values + 0.8 * by[:, None])
        covered.append((planted["low"] < 0.8) & (planted["high"] > 0.8))
        _, observed, by_chance = inference.estimate(study, values, 0, rng, 199)
        for tests in np.arange(len(observed)).reshape(-1, LAYERS + 1):
            one = Resampled(observed[tests], by_chance[..., tests], tests == tests[-1])
            findings.append(corrected([one])[0].min() <= 0.05)
    assert len(findings) == STUDIES
    return np.mean(covered), np.mean(findings)


@pytest.mark.parametrize("n", [12, 40])
@pytest.mark.parametrize("kind", KINDS)
def test_intervals_cover_and_null_studies_find_nothing(kind, n):
    coverage, false_findings = simulate(kind, n)
    assert 0.93 <= coverage <= 0.97 and false_findings <= 0.07

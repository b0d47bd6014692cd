"""The estimates against SciPy's tests and R's, and their error rates in simulated studies."""

import numpy as np
import pytest
from scipy import stats

from grammetry.analyses.compare.inference import Design, corrected, estimate

STUDIES, DRAWS, LAYERS = 1000, 20, 12
"""The studies share this many draws of their covariates, which makes them quick to fit."""


def design(unit, by, *, n_groups=2, within=False, covariates=()):
    columns = np.reshape(covariates, (len(by), -1)).astype(float)
    return Design(np.asarray(unit), np.asarray(by, float), n_groups, columns, within)


def agrees(found, test, cell=0):
    low, high = test.confidence_interval()
    expected = {"estimate": (low + high) / 2, "low": low, "high": high, "p": test.pvalue}
    return {name: found[name][0, cell] for name in expected} == pytest.approx(expected, rel=1e-9)


def test_between_units_it_is_welch_s_test_of_their_means():
    rng = np.random.default_rng(0)
    unit = np.repeat(np.arange(17), rng.integers(1, 5, 17))
    values = rng.normal(size=(len(unit), 2)) * np.where(unit < 5, 4, 1)[:, None] + 10
    values[unit == 16, 1] = np.nan
    found = estimate(design(unit, unit < 5), values)
    means = np.array([values[unit == each].mean(axis=0) for each in range(17)])
    assert agrees(found, stats.ttest_ind(means[:5, 0], means[5:, 0], equal_var=False))
    assert agrees(found, stats.ttest_ind(means[:5, 1], means[5:16, 1], equal_var=False), cell=1)
    assert found["n_units"].tolist() == [[17, 16]]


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
    values[:, 0] = 0.01  # as the cII of a state to itself
    values[:8:2, 1] = values[:, 2] = values[::2, 3] = np.nan
    found = estimate(design(np.arange(16) // (1 + within), by, within=within), values)
    assert np.isnan([found["p"], found["low"]]).all()
    assert found["estimate"][0].tolist() == pytest.approx([0, *[np.nan] * 3], nan_ok=True)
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


def test_the_correction_is_holm_s_at_half_the_level_in_each_family():
    p = np.array([0.01, 0.001, 0.002, np.nan, 0.6, 0.004])
    of_mean = np.array([True, False, False, False, False, True])
    expected = [0.02, 0.006, 0.008, np.nan, 1, 0.016]
    assert corrected(p, of_mean) == pytest.approx(expected, nan_ok=True)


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
        for p in estimate(study, values)["p"].reshape(-1, LAYERS + 1):
            findings.append(corrected(p, np.arange(LAYERS + 1) == LAYERS).min() < 0.05)
    assert len(findings) == STUDIES
    return np.mean(covered), np.mean(findings)


@pytest.mark.parametrize("n", [12, 40])
@pytest.mark.parametrize("kind", KINDS)
def test_intervals_cover_and_null_studies_find_nothing(kind, n):
    coverage, false_findings = simulate(kind, n)
    assert 0.93 <= coverage <= 0.97 and false_findings <= 0.07

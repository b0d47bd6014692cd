import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from grammetry.analyses.role import logistic
from grammetry.analyses.role.logistic import predict


def data(n_classes, n=400):
    """Correlated, skewed features of unequal scales, and classes of unequal size."""
    rng = np.random.default_rng(0)
    latent = rng.standard_normal((n, 12)).cumsum(axis=1) / 3
    logits = latent @ rng.standard_normal((12, n_classes)) - np.arange(n_classes)
    target = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    return (np.exp(latent) * np.logspace(-1, 1, 12)).astype(np.float32), target


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize("balanced", [False, True])
def test_the_optimum_is_scikit_learns(n_classes, balanced):
    x, y = data(n_classes)
    scaled = StandardScaler().fit(x[:300]).transform(x.astype(float))
    weight = "balanced" if balanced else None
    peer = LogisticRegression(solver="newton-cholesky", tol=1e-10, class_weight=weight)
    expected = peer.fit(scaled[:300], y[:300]).predict_proba(scaled[300:])
    found = predict(x[:300], y[:300], x[300:], n_classes=n_classes, balanced=balanced)
    assert found.converged
    np.testing.assert_allclose(found.probabilities, expected, atol=5e-3)


def test_a_missing_value_is_the_training_mean():
    x, y = data(2)
    holes = np.where(np.random.default_rng(1).random(x.shape) < 0.1, np.nan, x)
    filled = np.where(np.isnan(holes), np.nanmean(holes[:300], axis=0), holes)
    found, expected = (predict(v[:300], y[:300], v[300:], n_classes=2) for v in (holes, filled))
    np.testing.assert_allclose(found.probabilities, expected.probabilities, atol=2e-3)


@pytest.mark.parametrize("value", [np.nan, 0.1])
def test_a_feature_that_is_missing_or_constant_in_training_changes_nothing(value):
    x, y = data(2)
    padded = np.column_stack([x, np.where(np.arange(400) < 300, value, 7)]).astype(np.float32)
    found, expected = (predict(v[:300], y[:300], v[300:], n_classes=2) for v in (padded, x))
    np.testing.assert_allclose(found.probabilities, expected.probabilities, atol=2e-3)


def test_a_class_absent_from_training_is_never_predicted():
    x, y = data(2)
    found = predict(x[:300], 2 * y[:300], x[300:], n_classes=3).probabilities
    assert not found[:, 1].any()
    np.testing.assert_allclose(found.sum(axis=1), 1)


def test_a_tolerance_finer_than_float32_resolves_is_still_reached(monkeypatch):
    monkeypatch.setattr(logistic, "TOLERANCE", 1e-5)
    x, y = data(5, n=4000)
    assert predict(x, y, x, n_classes=5).converged


def test_a_fit_that_runs_out_of_steps_says_so(monkeypatch):
    monkeypatch.setattr(logistic, "ROUNDS", (2,))
    x, y = data(5)
    assert not predict(x, y, x, n_classes=5).converged

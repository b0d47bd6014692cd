"""Logistic regression: the model of scikit-learn's `LogisticRegression()`, with a faster solver.

Neighbouring layers give strongly correlated features, which slow ordinary solvers. Ours rescales
the coefficients so that the loss curves alike in every direction ("whitening"). On 10,000 words of
news, with 156 features and seven tags, a fit took 0.5 s of CPU. Run to convergence, scikit-learn
1.9 took 3.8 s (lbfgs), 3.9 s (newton-cg) and 15 s (newton-cholesky), and the paper's study makes
thousands of fits. All 2,000 predictions were those of the exact optimum; lbfgs missed 4.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg.lapack import dtrtri
from scipy.optimize import OptimizeResult, minimize
from scipy.special import softmax

from grammetry.geometry.result import Floats, Ints

TOLERANCE = 5e-3
"""The largest whitened gradient at convergence; 1 is about a standard error of a coefficient."""

ROUNDS = (10, 20, 40, 80, 160, 1000)
"""The most steps that each round of the solver takes."""


@dataclass(frozen=True)
class Prediction:
    probabilities: Floats
    """(test rows, classes); 0 for a class that the training part lacks."""
    converged: bool


def predict(
    train: Floats, target: Ints, test: Floats, *, n_classes: int, balanced: bool = False
) -> Prediction:
    """Fit sum_i w_i loss_i + |W|^2 / 2, with a free intercept, and predict the test rows.

    This is `LogisticRegression(C=1)` at its optimum. `balanced` sets w_i = n / (K n_class(i)).
    Features are standardised on the training part, and a missing value takes their mean there.
    """
    seen, codes, sizes = np.unique(target, return_inverse=True, return_counts=True)
    weights = len(codes) / (len(seen) * sizes[codes]) if balanced else np.ones(len(codes))
    train, test = _standardised(train, test)
    coefficients, converged = _solve(train, codes, weights.astype(np.float32), len(seen))
    probabilities = np.zeros((len(test), n_classes))
    # Unlike BLAS, einsum gives equal rows equal scores, which ROC-AUC must see as ties.
    probabilities[:, seen] = softmax(np.einsum("np,kp->nk", test, coefficients), axis=1)
    return Prediction(probabilities, converged)


def _standardised(train: Floats, test: Floats) -> tuple[Floats, Floats]:
    """Centre, fill and scale by the training part, then append the intercept's column.

    scikit-learn's imputer and scaler round differently, which moves the demo's scores by up to
    0.001 and an interval by 0.003.
    """
    design = np.ones((len(train) + len(test), train.shape[1] + 1), np.float32)
    values, n = np.concatenate([train, test]), len(train)
    known = np.isfinite(values)
    values[~known] = 0
    n_known = known[:n].sum(axis=0)
    values -= (values[:n].sum(axis=0, dtype=float) / n_known.clip(1)).astype(values.dtype)
    values *= known & (n_known > 0)
    sd = np.sqrt(np.square(values[:n]).mean(axis=0, dtype=float))
    values /= np.where(sd > 0, sd, 1).astype(values.dtype)
    design[:, :-1] = values
    return design[:n], design[n:]


@dataclass(frozen=True)
class _Objective:
    """The penalised loss as a function of W: (classes, columns), each column summing to 0."""

    design: Floats
    truth: Floats
    """One-hot (classes, rows)."""
    weights: Floats
    penalty: Floats

    def __call__(self, coefficients: Floats) -> tuple[float, Floats, Floats]:
        """The value, the gradient and the probabilities."""
        logits = np.ascontiguousarray((self.design @ coefficients.T.astype(self.design.dtype)).T)
        logits -= logits.max(axis=0)
        probabilities = np.exp(logits.clip(-30))  # smaller terms would become slow subnormals
        total = probabilities.sum(axis=0)
        probabilities /= total
        losses = self.weights * (np.log(total) - (logits * self.truth).sum(axis=0))
        shrink = self.penalty * coefficients
        gradient = ((probabilities - self.truth) * self.weights) @ self.design + shrink
        return losses.sum(dtype=float) + (shrink * coefficients).sum() / 2, gradient, probabilities

    def whitener(self, probability: Floats) -> Floats:
        """T such that T H T' = I, for H the Hessian of the class with these probabilities."""
        scaled = self.design * np.sqrt(self.weights * probability * (1 - probability))[:, None]
        gram = (scaled.T @ scaled).astype(float)
        gram += np.diag(1 + 1e-4 * gram.diagonal())  # positive definite in spite of rounding
        inverse: Floats = dtrtri(np.linalg.cholesky(gram), lower=True)[0]
        return inverse


def _solve(design: Floats, codes: Ints, weights: Floats, n_classes: int) -> tuple[Floats, bool]:
    """Rounds of L-BFGS, each in coordinates that whiten the curvature where it starts."""
    # For two classes scikit-learn penalises the one vector w = W_1 - W_0, and |w|^2 = 2 |W|^2.
    penalty = np.append(np.full(design.shape[1] - 1, 2.0 if n_classes == 2 else 1.0), 0)
    truth = (codes == np.arange(n_classes)[:, None]).astype(np.float32)
    objective = _Objective(design, truth, weights, penalty)
    coefficients: Floats = np.zeros((n_classes, design.shape[1]))
    for round_, steps in enumerate(ROUNDS):
        probabilities = objective(coefficients)[2]
        alike = round_ == 0 or n_classes == 2
        whiten = np.array([objective.whitener(p) for p in probabilities[: 1 if alike else None]])
        coefficients, found = _descend(objective, coefficients, whiten, steps)
        if np.abs(found.jac).max() <= TOLERANCE:
            return coefficients, True
        if found.nit < steps:  # what is left to gain is lost in float32's rounding
            objective = replace(objective, design=design.astype(float))
    return coefficients, False


def _descend(
    objective: _Objective, start: Floats, whiten: Floats, steps: int
) -> tuple[Floats, OptimizeResult]:
    """L-BFGS over V, where row k of W - start is V_k T_k, less the mean of these rows."""

    def coefficients(flat: Floats) -> Floats:
        move = (flat.reshape(len(start), 1, -1) @ whiten)[:, 0]
        return start + move - move.mean(axis=0)

    def whitened(flat: Floats) -> tuple[float, Floats]:
        value, gradient, _ = objective(coefficients(flat))
        return value, (whiten @ (gradient - gradient.mean(axis=0))[:, :, None]).ravel()

    options = {"gtol": TOLERANCE, "ftol": 0, "maxiter": steps}
    found = minimize(whitened, np.zeros(start.size), jac=True, method="L-BFGS-B", options=options)
    return coefficients(found.x), found

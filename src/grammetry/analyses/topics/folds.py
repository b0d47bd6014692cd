"""One cross-validated fit of the topic probe."""

import warnings
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from grammetry.geometry.result import Floats, Ints

Probe = Literal["default", "standardised"]


def cross_validate(
    vectors: Floats, target: Ints, probe: Probe, folds: int, seed: int
) -> tuple[Floats, NDArray[np.bool_], int]:
    """Each fold's accuracy and F1, whether each row is right, and how many fits stopped early."""
    scores, correct = np.full((folds, 2), np.nan), np.zeros(len(target), bool)
    if not len(target):
        return scores, correct, 0
    unconverged = 0
    splitter = StratifiedKFold(folds, shuffle=True, random_state=seed)
    for fold, (train, test) in enumerate(splitter.split(vectors, target)):
        predicted, converged = _predict(vectors[train], target[train], vectors[test], probe)
        correct[test] = predicted == target[test]
        scores[fold] = correct[test].mean(), f1_score(target[test], predicted, average="weighted")
        unconverged += not converged
    return scores, correct, unconverged


def _predict(train: Floats, target: Ints, test: Floats, probe: Probe) -> tuple[Ints, bool]:
    model = LogisticRegression()
    if probe == "standardised":
        model = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cg", tol=1e-5))
    with warnings.catch_warnings(record=True, action="always") as caught:
        model.fit(train, target)
    # newton-cg reports a failed line search with a plain warning, not a ConvergenceWarning.
    stopped = any(
        sign in str(each.message).lower() for each in caught for sign in ("converge", "line search")
    )
    return model.predict(test), not stopped

"""The topic probe's two logistic regressions.

`default` is scikit-learn's `LogisticRegression()`. `standardised` is that model at its optimum, on
features standardised on the training part. On few documents scikit-learn spends its time on
overhead and on directions that no document spans, so those fits are solved here, many at a time,
with the same loss, steps and rule for stopping. The demo's took 12 s of CPU, and scikit-learn 128.
"""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from scipy.linalg import qr
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from grammetry.analyses.topics.lbfgs import Mask, minimise
from grammetry.geometry.result import Floats, Ints

Kind = Literal["default", "standardised"]
"""The paper's classifier, which is scikit-learn's default, or the control that converges."""

FEW = 400
"""On more documents scikit-learn is as fast, and makes the fits itself."""

MAX_STEPS = {"default": 100, "standardised": 1000}
TOLERANCE = {"default": 1e-4, "standardised": 1e-6}
"""Of the largest entry of the gradient."""

_BATCH = 250_000
"""Problems are solved together until their training vectors hold this many numbers."""

FitKey = tuple[int, ...]
Predicted = Iterator[tuple[FitKey, Ints, bool]]
"""For each fit: its key, the classes of its test rows, and whether it converged."""


@dataclass(frozen=True)
class Problem:
    """One fit, in coordinates of its own. The last column is the intercept's."""

    train: Floats
    target: Ints
    test: Floats
    penalty: Floats
    axes: Floats | None = None
    """(coordinates, features), if the tolerance applies to the features' own gradient."""


def predict(cases: Iterable[tuple[FitKey, Floats, Ints, Ints]], kind: Kind) -> Predicted:
    """Cross-validate each case: a key, and its rows' vectors, classes and folds.

    Classes count from 0, and every training part has them all. A fit's key is its case's, and then
    its fold. The fits come in no set order.
    """
    waiting: dict[tuple[int, ...], dict[FitKey, Problem]] = defaultdict(dict)
    for key, vectors, target, fold in cases:
        tests = fold == np.arange(fold.max() + 1)[:, None]
        if len(target) > FEW:
            for n, test in enumerate(tests):
                yield (*key, n), *_scikit_learn(vectors, target, test, kind)
            continue
        for n, problem in enumerate(_PROBLEMS[kind](vectors, target, tests)):
            shape = (*problem.train.shape, target.max())
            waiting[shape][*key, n] = problem
            if len(waiting[shape]) * problem.train.size >= _BATCH:
                yield from _solve(waiting.pop(shape), kind)
    for batch in waiting.values():
        yield from _solve(batch, kind)


def _scikit_learn(vectors: Floats, target: Ints, test: Mask, kind: Kind) -> tuple[Ints, bool]:
    model = LogisticRegression()
    if kind == "standardised":
        model = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cg", tol=1e-5))
    with warnings.catch_warnings(record=True, action="always") as caught:
        model.fit(vectors[~test], target[~test])
    # newton-cg reports a failed line search with a plain warning, not a ConvergenceWarning.
    said = " ".join(str(each.message).lower() for each in caught)
    return model.predict(vectors[test]), not ("converge" in said or "line search" in said)


def _rotated(vectors: Floats, target: Ints, tests: Mask) -> Iterator[Problem]:
    """The vectors in no more coordinates than there are documents.

    From zero, every step is a sum of training vectors. So the rotation changes no step, and tells
    the fit nothing about the documents that are held out.
    """
    q, r = qr(vectors.T.astype(float), mode="economic")
    axes, design = q.T.astype(vectors.dtype), _with_intercept(r.T.astype(vectors.dtype))
    penalty = np.append(np.ones(len(axes)), 0)
    return (Problem(design[~test], target[~test], design[test], penalty, axes) for test in tests)


def _standardised(vectors: Floats, target: Ints, tests: Mask) -> Iterator[Problem]:
    """Standardised vectors, in coordinates in which L-BFGS needs few steps.

    Those are the principal axes of the training part, each scaled by how the loss curves along it.
    """
    for test in tests:
        values = vectors - vectors[~test].mean(axis=0, dtype=float)
        train = values[~test]
        variance = np.einsum("nf,nf->f", train, train) / len(train)
        products = values @ (train / np.where(variance > 0, variance, np.inf)).T
        squares, axes = (each[..., -train.shape[1] :] for each in np.linalg.eigh(products[~test]))
        components = products @ axes / np.sqrt(np.where(squares > 1e-6, squares, np.inf))
        penalty = np.append(np.ones(len(squares)), 0)
        curvature = penalty + 0.005 * np.append(squares, len(train))  # a usual p (1 - p)
        design = _with_intercept(components) / np.sqrt(curvature)
        yield Problem(design[~test], target[~test], design[test], penalty / curvature)


_PROBLEMS = {"default": _rotated, "standardised": _standardised}


def _with_intercept(vectors: Floats) -> Floats:
    return np.column_stack([vectors, np.ones(len(vectors), vectors.dtype)])


def _solve(batch: dict[FitKey, Problem], kind: Kind) -> Predicted:
    alike = list(batch.values())
    design, target, penalty = (
        np.stack([getattr(each, name) for each in alike]) for name in ("train", "target", "penalty")
    )
    n_classes, width = target.max() + 1, design.shape[2]
    data = design, target[:, None] == np.arange(n_classes)[:, None], penalty[:, None]
    start = np.zeros((len(alike), (n_classes if n_classes > 2 else 1) * width))
    is_flat = partial(_is_flat, alike, TOLERANCE[kind])
    ends, converged = minimise(_loss, start, data, is_flat, MAX_STEPS[kind])
    for (key, problem), end, done in zip(batch.items(), ends, converged, strict=True):
        yield key, _logits(end.reshape(1, -1, width), problem.test[None])[0].argmax(axis=0), done


def _logits(weights: Floats, design: Floats) -> Floats:
    """(problems, classes, rows). Of two classes, the first has no weights."""
    logits = np.ascontiguousarray((design @ weights.mT.astype(design.dtype, order="C")).mT, float)
    return logits if weights.shape[1] > 1 else np.hstack([np.zeros_like(logits), logits])


def _loss(flat: Floats, design: Floats, truth: Floats, penalty: Floats) -> tuple[Floats, Floats]:
    """(The sum of the rows' cross-entropies + |W|^2 / 2) / rows, and its gradient."""
    n_problems, n_rows, width = design.shape
    weights = flat.reshape(n_problems, -1, width)
    logits = _logits(weights, design)
    logits -= logits.max(axis=1, keepdims=True)
    odds = np.exp(np.maximum(logits, -50))  # smaller terms would become slow subnormals
    total = odds.sum(axis=1, keepdims=True)
    errors = (odds / total - truth)[:, -weights.shape[1] :].astype(design.dtype, copy=False)
    shrink = penalty * weights
    value = np.log(total).sum(axis=(1, 2)) - (logits * truth).sum(axis=(1, 2))
    value += np.vecdot(shrink.reshape(flat.shape), flat) / 2
    return value / n_rows, (errors @ design + shrink).reshape(flat.shape) / n_rows


def _is_flat(alike: Sequence[Problem], tolerance: float, gradients: Floats, numbers: Ints) -> Mask:
    if alike[0].axes is None:
        return np.abs(gradients).max(axis=1) <= tolerance
    gradients = gradients.reshape(len(numbers), -1, alike[0].train.shape[1])
    # Rotating back is slow, and needless where the intercepts or the length rule flatness out.
    longest = np.linalg.norm(gradients, axis=2).max(axis=1)
    flat = np.abs(gradients[..., -1]).max(axis=1) <= tolerance
    flat &= longest <= tolerance * np.sqrt(alike[0].axes.shape[1] + 1)
    for i in np.flatnonzero(flat):
        axes = alike[numbers[i]].axes
        flat[i] = np.abs(gradients[i, :, :-1].astype(axes.dtype) @ axes).max() <= tolerance
    return flat

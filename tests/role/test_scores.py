import numpy as np
import pytest
from sklearn import metrics as peer

from grammetry.analyses.role.scores import score, summarise
from grammetry.analyses.statistics import document_weights


@pytest.mark.parametrize("n_classes", [2, 4])
def test_each_weighting_scores_as_scikit_learn_does_on_the_repeated_documents(n_classes):
    rng = np.random.default_rng(0)
    target, document = rng.integers(n_classes, size=300), rng.integers(12, size=300)
    votes = rng.integers(1, 4, (300, n_classes)) + np.eye(n_classes)[target]  # many ties
    votes[:, 3:] /= 100  # a class that is never predicted
    probabilities = votes / votes.sum(axis=1, keepdims=True)
    weights, binary = document_weights(12, 3, rng).T, n_classes == 2
    found = score(target, probabilities, document, weights, binary=binary)

    for column, times in enumerate(weights.T.astype(int)):
        rows = np.repeat(np.arange(300), times[document])
        y, p = target[rows], probabilities[rows]
        guess, average = p.argmax(axis=1), "binary" if binary else "weighted"
        auc = peer.roc_auc_score(y, p[:, 1] if binary else p, multi_class="ovr")
        expected = [
            peer.accuracy_score(y, guess),
            *peer.precision_recall_fscore_support(y, guess, average=average, zero_division=0)[:3],
            peer.f1_score(y, guess, average="macro"),
            auc if binary or column == 0 else np.nan,
        ]
        np.testing.assert_allclose(found[:, column], expected, rtol=1e-6)


def test_the_interval_is_as_wide_as_documents_differ_not_words():
    document = np.repeat(np.arange(100), 50)
    right = document % 2 == 0  # a document is all right or all wrong
    probabilities = np.eye(2)[right.astype(int)]
    weights = document_weights(100, 2000, np.random.default_rng(0)).T
    scores = score(np.ones(5000, int), probabilities, document, weights, binary=True)
    mean, sd, low, high = summarise(np.stack([scores, scores]))[0]
    assert (mean, sd) == (0.5, 0)
    assert (low, high) == pytest.approx((0.402, 0.598), abs=0.015)

"""`similarity` against plain statements of its three measures, and how it aligns two documents."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from clouds import document, drifting, repeated
from scipy.stats import ortho_group

from grammetry import InputError, similarity
from grammetry.geometry import similarity as module
from grammetry.geometry.plain import nearby, nearest, rank, word_distances

RNG = np.random.default_rng(0)
A = repeated(RNG).astype(float)
B = np.tanh(A[1:] @ RNG.standard_normal((12, 31)) / 4) + 2


def cka(x, y, metric):
    x, y = x - x.mean(axis=0), y - y.mean(axis=0)
    return np.linalg.norm(y.T @ x) ** 2 / (np.linalg.norm(x.T @ x) * np.linalg.norm(y.T @ y))


def imbalance(x, y, metric):
    others = ~np.eye(len(x), dtype=bool)
    in_x, in_y = (word_distances(each, metric)[1] for each in (x, y))
    return rank(in_y, nearest(in_x, others), others).mean() / (len(x) / 2)


def overlap(x, y, metric):
    lists = (nearby(each, metric, metric)[0] for each in (x, y))
    return np.mean([len({*left} & {*right}) / 30 for left, right in zip(*lists, strict=True)])


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
@pytest.mark.parametrize("plain", [cka, imbalance, overlap])
def test_each_measure_equals_its_plain_statement(plain, metric, monkeypatch):
    monkeypatch.setattr(module, "_BLOCK", 20_000)
    expected = [[plain(x, y, metric) for y in B] for x in A]
    found = similarity(A, B, plain.__name__, metric=metric)
    np.testing.assert_allclose(found, expected, rtol=1e-10, strict=True)


def test_imbalance_matches_dadapy():
    """DADApy's values are for the rows 0, 3, 6, ... and for the rest."""
    x = np.random.default_rng(0).standard_normal((1, 1200, 10))
    y = x + 0.5 * np.random.default_rng(1).standard_normal((1200, 10))
    for a, b, (third, rest) in [(x, y, (0.069017, 0.062850)), (y, x, (0.069271, 0.057723))]:
        found = similarity(a, b, "imbalance", metric="euclidean").loc[0, 0]
        assert found == pytest.approx((third + 2 * rest) / 3, abs=1e-6)


def test_cka_ignores_rotation_shift_and_size_and_has_no_value_for_one_point():
    moved = 1e200 * (A @ ortho_group.rvs(12, random_state=0) + 5)
    np.testing.assert_allclose(np.diag(similarity(A, moved)), 1)
    assert similarity(A, np.full((1, 200, 3), 0.1)).isna().all(axis=None)


def without(doc, rows):
    words = doc.words.drop(rows).reset_index(drop=True)
    return replace(doc, words=words, states=np.delete(doc.states, rows, axis=1))


def test_documents_are_aligned_on_the_words_that_both_have():
    a, b = without(document(A), [3, 50]), without(document(B), [7, 50, 199])
    expected = similarity(*(np.delete(each, [3, 7, 50, 199], axis=1) for each in (A, B)))
    pd.testing.assert_frame_equal(similarity(a, b), expected)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ((document(A), replace(document(B), text="Another.")), "different texts"),
        ((document(A), without(document(B), range(150))), "only 50 cover the same"),
        ((A, drifting(RNG)), "a has 200 words and b has 150"),
        ((A, B, "CKA"), "cka"),
        ((A[0], B[0]), r"states\[None\]"),
        ((A, B * np.nan), "NaN at layer 0"),
    ],
)
def test_what_cannot_be_compared_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        similarity(*given)

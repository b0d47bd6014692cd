"""The method itself: values from other implementations, known dimensions, and its rules."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from clouds import assert_same, drifting
from numpy.random import default_rng
from scipy.spatial.distance import cdist

from grammetry import measure
from grammetry.config.study import Method
from grammetry.geometry.plain import measure_plainly, two_nn
from grammetry.geometry.result import group_cid

X = default_rng(0).standard_normal((1200, 10))
Y = X + 0.5 * default_rng(1).standard_normal((1200, 10))


@pytest.fixture(params=[measure, measure_plainly], ids=["kernel", "plain"])
def method(request):
    return partial(request.param, metric="euclidean")


def overall(geometry):
    return geometry.cid(["all"] * geometry.n_words)


def close(value):
    return pytest.approx(value, rel=2e-5)


# The reference values are from DADApy 0.3.4, scikit-dimension 0.5.0 and the authors' code.
def test_the_reference_start():
    assert two_nn(np.sort(cdist(X, X))) == close(9.658515)


def test_the_reference_values_of_two_groups(method):
    geometry = method(np.stack([X, Y]), layers=[0])
    groups = np.where(np.arange(1200) % 3 == 0, "A", "B")
    assert overall(geometry).loc[0, ["cid", "se"]].tolist() == close([9.026401, 0.131487])
    cid, cii = geometry.cid(groups), geometry.cii(groups)
    assert cid.cid.tolist() == close([8.744211, 9.178089])
    assert cid.se.tolist() == close([0.218213, 0.164699])
    assert cii.to_last.tolist() == close([0.069017, 0.062850])
    assert cii.from_last.tolist() == close([0.069271, 0.057723])
    assert [geometry.local_id[0, 0], geometry.local_id.mean()] == close([8.027323, 9.367422])


def test_the_reference_value_where_the_cap_on_tau_binds(method):
    geometry = method(default_rng(0).standard_normal((1, 1200, 150)))
    assert geometry.tau[0] == 0.95
    assert overall(geometry).cid[0] == close(59.176023)


def test_the_reference_value_where_many_neighbourhoods_reach_the_limit(method):
    geometry = method(default_rng(0).random((1, 1200, 2)))
    assert np.mean(geometry.k_b == 98) > 0.3
    assert overall(geometry).cid[0] == close(1.951035)


@pytest.mark.parametrize("dimension", [1, 2, 3, 5])
def test_a_sphere_turned_into_many_coordinates_has_its_dimension(dimension):
    rng = default_rng(dimension)
    x = rng.standard_normal((1500, dimension + 1))
    turn = np.linalg.qr(rng.standard_normal((64, dimension + 1)))[0]
    geometry = measure((x / np.linalg.norm(x, axis=1, keepdims=True) @ turn.T)[None])
    assert overall(geometry).cid[0] == pytest.approx(dimension, rel=0.1)
    assert np.median(geometry.local_id) == pytest.approx(dimension, rel=0.1)


def test_groups_on_unlike_manifolds_get_their_own_dimensions():
    x = default_rng(0).standard_normal((1600, 5))
    x[:800, 2:] = 100
    cid = measure(x[None]).cid(["plane"] * 800 + ["solid"] * 800).cid
    assert cid.tolist() == pytest.approx([2, 5], rel=0.12)


def test_imbalance_is_least_for_the_same_state_and_one_for_an_unrelated_one():
    cii = measure(default_rng(0).standard_normal((2, 1500, 8))).cii(["all"] * 1500)
    assert cii.to_first[0] == cii.from_first[0] == pytest.approx(2 / 1500)
    assert [cii.to_last[0], cii.from_last[0]] == pytest.approx([1, 1], abs=0.05)


def test_five_words_on_a_line_worked_by_hand(method):
    first, last = [0, 0, 3, 6, 10], [0, 9, 1, 4, 6]
    geometry = method(np.array([first, last], float)[..., None], forms=["a", "A", "b", "b", "c"])
    assert geometry.point.tolist() == [[0, 0, 2, 3, 4], [0, 1, 2, 3, 4]]
    assert geometry.neighbour.tolist() == [[1, 0, 0, 2, 3], [2, 4, 0, 4, 3]]
    assert geometry.rank_to_first.tolist() == [[1, 1, 1, 1, 1], [2, 4, 1, 2, 1]]
    assert geometry.rank_to_last[0].tolist() == [4, 4, 1, 2, 1]
    assert geometry.rank_from_first[1].tolist() == [4, 4, 1, 2, 1]
    assert geometry.barred_neighbour.tolist() == [[2, 2, 0, 4, 3], [2, 4, 0, 4, 3]]
    assert geometry.barred_to_first[1].tolist() == [1 / 1.5, 3 / 1.5, 1 / 1.5, 1 / 1.5, 1 / 2]


@pytest.mark.parametrize("near", [False, True], ids=["equal", "one step apart"])
def test_adding_copies_changes_no_dimension(method, near):
    rng = default_rng(0)
    states, copied = drifting(rng, words=240), rng.integers(240, size=80)
    copies = np.nextafter(states[:, copied], np.float32(0)) if near else states[:, copied]
    before, after = method(states), method(np.concatenate([states, copies], axis=1))
    source = np.concatenate([np.arange(240), copied])
    assert (after.point == source).all()
    for name in ("k_a", "k_b", "local_id"):
        np.testing.assert_array_equal(getattr(after, name), getattr(before, name)[:, source])
    assert overall(after).equals(overall(before))
    assert np.isfinite(overall(after).cid).all()


@pytest.mark.parametrize("scale", [2.0**-700, 2.0**-20, 2.0**20, 2.0**700])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_scale_changes_nothing(scale, metric):
    states = drifting(default_rng(0)).astype(np.float64)
    found, expected = measure(states * scale, metric=metric), measure(states, metric=metric)
    assert_same(replace(found, norm=found.norm / scale), expected)


def test_cosine_ignores_each_words_length(method):
    rng = default_rng(0)
    states = drifting(rng)
    length = rng.lognormal(0, 3, (3, 150))
    geometry = method(states * length[..., None], metric="cosine")
    assert_same(replace(geometry, norm=geometry.norm / length), method(states, metric="cosine"))
    cosine = cdist(states[1], states[1], "cosine") + 3 * np.eye(150)
    assert (geometry.neighbour[1] == cosine.argmin(axis=1)).all()


@pytest.mark.parametrize(
    ("given", "of_cid", "of_cii"),
    [
        ({}, "euclidean", "cosine"),
        ({"metric": "euclidean"}, "euclidean", "euclidean"),
        ({"metric": "cosine"}, "cosine", "cosine"),
        ({"cii_metric": "euclidean"}, "euclidean", "euclidean"),
        ({"metric": "cosine", "cii_metric": "euclidean"}, "cosine", "euclidean"),
    ],
)
def test_cii_is_by_cosine_unless_a_metric_is_given(given, of_cid, of_cii):
    rng = default_rng(0)
    x = rng.standard_normal((150, 6)) * rng.lognormal(0, 1, (150, 1))
    geometry, study = measure(x[None], **given), Method(**given)
    assert (geometry.neighbour[0] == cdist(x, x, of_cii).argsort(axis=1)[:, 1]).all()
    assert (geometry.k_a == measure_plainly(x[None], metric=of_cid).k_a).all()
    assert (study.metric, study.cii_metric) == (of_cid, of_cii)


@pytest.mark.parametrize(("k_a", "share"), [(0, 0.5 / 200), (10, 199.5 / 200), (3, 0.3)])
def test_no_cid_is_missing_for_being_high_or_low(k_a, share):
    geometry = measure(default_rng(0).standard_normal((1, 40, 3)))
    planted = replace(geometry, k_a=np.full((1, 40), k_a), k_b=np.full((1, 40), 10))
    found = group_cid(planted, np.repeat([0, -1], 20), 1)
    assert found.value.item() == pytest.approx(np.log(share) / np.log(geometry.tau[0]))
    assert found.missing.item() == ("" if k_a == 3 else "at_the_limit")


def test_dimensions_need_22_points(method):
    x = default_rng(0).standard_normal((22, 2))
    geometry = method(np.stack([x[np.arange(60) % 21], x[np.arange(60) % 22]]))
    assert np.isnan(geometry.local_id[0]).all() and np.isnan(geometry.tau[0])
    assert (geometry.k_a[0] == -1).all() and (geometry.k_b[0] == -1).all()
    assert np.isfinite(geometry.local_id[1]).all()


def test_words_that_are_all_equal_have_ranks_and_no_dimension(method):
    geometry = method(np.zeros((2, 30, 4)), forms=["the"] * 30)
    assert (geometry.neighbour == [1] + [0] * 29).all()
    assert (geometry.rank_to_last == 1).all()
    assert overall(geometry).cid.isna().all()
    assert (geometry.barred_neighbour == -1).all() and np.isnan(geometry.barred_to_first).all()


def test_words_that_are_all_equally_far_have_no_dimension(method):
    geometry = method(np.eye(40)[None])
    assert np.isnan(geometry.local_id).all() and np.isnan(geometry.tau).all()

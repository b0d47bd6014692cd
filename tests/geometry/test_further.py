"""The further measures, and the lists of neighbours that they are given."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
from clouds import CLOUDS, drifting, repeated, some_forms

from grammetry import InputError, measure
from grammetry.geometry.cpu.kernel import measure_on_cpu
from grammetry.geometry.gpu.kernel import measure_with_torch
from grammetry.geometry.plain import nearby
from grammetry.geometry.request import make_request

KERNELS = {
    "cpu": lambda request: measure_on_cpu(request, 2),
    "torch": lambda request: measure_with_torch(
        replace(request, states=torch.tensor(request.states)), "cpu"
    ),
}
SPLIT = ("gaussian", "repeated", "outliers", "few points")


@cache
def plain_lists(name, cii_metric):
    states = CLOUDS[name](np.random.default_rng(0))
    return states, [nearby(state, "euclidean", cii_metric) for state in states]


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(
    ("name", "cii_metric"), [*((n, "euclidean") for n in CLOUDS), *((n, "cosine") for n in SPLIT)]
)
def test_the_lists_are_the_plain_ones(name, cii_metric, kernel):
    (states, lists), found = plain_lists(name, cii_metric), {}
    KERNELS[kernel](replace(make_request(states, cii_metric=cii_metric), nearby=found))
    for layer, expected in enumerate(lists):
        np.testing.assert_array_equal(found[layer].neighbours, expected.neighbours)
        for ours, plain in zip(found[layer][1:], expected[1:], strict=True):
            assert ours.shape == plain.shape
            np.testing.assert_allclose(ours, plain, rtol=1e-9)


@pytest.mark.parametrize("kernel", KERNELS)
def test_distances_keep_their_size_where_vectors_are_rescaled(kernel):
    states, found = drifting(np.random.default_rng(0), states=1).astype(float), {}
    geometry = KERNELS[kernel](
        replace(make_request(states * 1e250, metric="euclidean"), nearby=found)
    )
    expected = nearby(states[0], "euclidean", "euclidean")
    np.testing.assert_allclose(found[0].distances / 1e250, expected.distances)
    np.testing.assert_allclose(geometry.norm / 1e250, np.linalg.norm(states, axis=2))


def test_two_nn_and_overlap_match_dadapy():
    """The values are DADApy 0.3.4's, from `python benchmarks/peer_measures.py`."""
    x = np.random.default_rng(0).standard_normal((1200, 10))
    y = x + 0.5 * np.random.default_rng(1).standard_normal((1200, 10))
    geometry = measure([x, y], metric="euclidean", measures=["two_nn", "overlap"])
    ratios, overlap = geometry.values["two_nn"][0], geometry.values["overlap"][1]
    weights = np.random.default_rng(2).random(1200)  # so that every word's value counts
    for ours, theirs in [
        (ratios, [1.677233743, 1.048499116, 1.148215812, 678.909213381]),
        (overlap, [0.333333333, 0.366666667, 0.166666667, 219.189194845]),
    ]:
        np.testing.assert_allclose([*ours[:3], ours @ weights], theirs, rtol=1e-7)


def test_two_nn_finds_a_known_dimension_and_counts_copies_once():
    rng = np.random.default_rng(0)
    angles = rng.random((1, 3000, 3)) * 2 * np.pi
    torus, labels = np.concatenate([np.cos(angles), np.sin(angles)], axis=2), ["a", "b"] * 1500
    found = measure(torus, measures=["two_nn"]).by_group("two_nn", labels)
    assert (abs(found["value"] - 3) < 3 * found["se"]).all() and (found["se"] < 0.1).all()
    copied = measure(torus[:, [*range(3000), *range(500)]], measures=["two_nn"])
    again = copied.by_group("two_nn", labels + labels[:500])
    np.testing.assert_allclose(again[["n", "value"]], found[["n", "value"]])


def test_mean_cosine_is_over_the_words_of_other_forms():
    rng = np.random.default_rng(1)
    states, forms = repeated(rng) + 1, some_forms(rng, 200)
    unit = states / np.linalg.norm(states.astype(float), axis=2, keepdims=True)
    other = np.char.lower(forms)[:, None] != np.char.lower(forms)
    expected = (unit @ unit.mT).mean(axis=2, where=other)
    found = measure(states, forms=forms, measures=["mean_cosine"]).values["mean_cosine"]
    np.testing.assert_allclose(found, expected)


def test_an_own_function_sees_the_neighbours_that_were_found():
    def gap(layer):
        return np.linalg.norm(layer.vectors - layer.vectors[layer.neighbours[:, 0]], axis=1)

    states = drifting(np.random.default_rng(2))
    geometry = measure(states, measures=[gap])
    nearest = np.take_along_axis(states, geometry.neighbour[..., None], axis=1)
    expected = np.linalg.norm(states - nearest, axis=2)
    table = geometry.by_group("gap", ["a"] * 145 + ["b"] * 5).set_index("group")["value"]
    np.testing.assert_allclose(table["a"], expected[:, :145].mean(axis=1), rtol=1e-6)
    assert table["b"].isna().all()


def cid(layer):
    return layer.distances[:, 0]


def too_few(layer):
    return layer.distances[0]


@pytest.mark.parametrize(
    ("measures", "message"),
    [
        (["twonn"], "Did you mean 'two_nn'"),
        ("overlap", "Give a list"),
        ([lambda layer: 1], "Define it with `def`"),
        ([cid], "called 'cid'"),
        ([too_few], "one number for each of the 150 words"),
        (["mean_cosine"], "needs the words' forms"),
    ],
)
def test_an_unusable_measure_is_refused(measures, message):
    with pytest.raises(InputError, match=message):
        measure(drifting(np.random.default_rng(0)), measures=measures)

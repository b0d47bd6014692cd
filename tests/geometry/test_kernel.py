"""The CPU kernel against the plain float64 statement."""

import tracemalloc

import numpy as np
import pytest
from clouds import CLOUDS, assert_same, drifting, outliers, repeated, some_forms

from grammetry import measure
from grammetry.geometry.cpu import kernel
from grammetry.geometry.cpu.copies import distinct_cloud
from grammetry.geometry.plain import measure_plainly


@pytest.mark.parametrize("name", CLOUDS)
def test_hard_clouds_give_the_plain_result(name):
    rng = np.random.default_rng(0)
    states = CLOUDS[name](rng)
    forms = some_forms(rng, states.shape[1])
    settings = {"forms": forms, "metric": "euclidean"}
    assert_same(measure(states, **settings), measure_plainly(states, **settings))


@pytest.mark.parametrize("seed", range(60))
def test_random_shapes_and_settings_give_the_plain_result(seed):
    rng = np.random.default_rng(seed)
    count, words, width = rng.integers(1, 5), rng.integers(3, 280), rng.integers(2, 70)
    states = drifting(rng, count, words, width) * rng.lognormal(0, seed % 3, (count, words, 1))
    states[:, rng.random(words) < rng.random() / 2] += 10 ** rng.uniform(0, 4)
    states[0] = states[0, rng.integers(rng.integers(1, words), size=words)]
    states = states.astype(rng.choice(["float32", "float64"]))
    settings = {
        "forms": some_forms(rng, words) if seed % 2 else None,
        "metric": rng.choice(["euclidean", "cosine"]),
        "alpha": rng.choice([0.05, 0.01, 1e-6]),
        "first_state": rng.integers(count),
        "cii_metric": rng.choice([None, "euclidean", "cosine"]),
    }
    assert_same(measure(states, **settings), measure_plainly(states, **settings))


@pytest.mark.parametrize(
    "x",
    [
        outliers(np.random.default_rng(0), count=100)[0],
        np.random.default_rng(0).integers(0, 2, (120, 3000)).astype(np.float32) * np.float32(0.1),
        np.linspace(1, 2, 120, dtype=np.float32)[:, None].repeat(2000, axis=1),
    ],
    ids=["outliers", "equal terms", "collinear"],
)
def test_rough_distances_are_within_their_margin(x):
    cloud = distinct_cloud(x, float(np.abs(x).max()))
    exact = cloud.unit * np.array([((x - row.astype(float)) ** 2).sum(axis=1) for row in x])
    error = np.abs(cloud.matrix[: len(x), : len(x)] - exact)
    margin = cloud.rounding * (3 * cloud.norm[:, None] + exact)
    assert (error <= margin)[~np.eye(len(x), dtype=bool)].all()


@pytest.mark.parametrize("threads", [2, 3, 16])
def test_threads_change_no_bit(threads):
    rng = np.random.default_rng(1)
    states, forms = drifting(rng, states=9, words=300, width=64), some_forms(rng, 300)
    one = measure(states, forms=forms, threads=1)
    assert_same(measure(states, forms=forms, threads=threads), one, local_id=0, tau=0)


@pytest.mark.parametrize("layers", [[0], [2], [4], [3, 1], [4, 0, 4]])
def test_a_row_is_the_same_whichever_others_are_asked_for(layers):
    rng = np.random.default_rng(2)
    states, forms = drifting(rng, states=5), some_forms(rng, 150)
    whole = measure(states, forms=forms, first_state=1, measures=["overlap"])
    part = measure(states, forms=forms, first_state=1, layers=layers, measures=["overlap"])
    for name, array in (vars(whole) | whole.values).items():
        if isinstance(array, np.ndarray):
            found = (vars(part) | part.values)[name]
            np.testing.assert_array_equal(found, array[layers], err_msg=name)


@pytest.mark.parametrize("cii_metric", ["euclidean", "cosine"])
def test_short_memory_changes_no_bit(monkeypatch, cii_metric):
    rng = np.random.default_rng(3)
    states, forms = repeated(rng), some_forms(rng, 200)
    roomy = measure(states, forms=forms, cii_metric=cii_metric)
    monkeypatch.setattr(kernel, "MEMORY", 1)
    assert_same(measure(states, forms=forms, cii_metric=cii_metric), roomy, local_id=0, tau=0)


def test_many_threads_and_states_stay_within_the_memory(monkeypatch):
    states = drifting(np.random.default_rng(4), states=12, words=1200, width=32)
    measure(states[:, :30])
    monkeypatch.setattr(kernel, "MEMORY", 25_000_000)
    tracemalloc.start()
    measure(states, threads=12)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 4 * 1200**2 < peak < kernel.MEMORY

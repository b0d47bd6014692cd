"""The further measures, and what each kernel gives them."""

import runpy
import threading
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import torch
from clouds import CLOUDS, drifting, repeated, some_forms
from scipy.optimize import minimize_scalar
from scipy.spatial.distance import cosine
from scipy.stats import entropy
from sklearn.decomposition import PCA

from grammetry import InputError, measure
from grammetry.geometry import further
from grammetry.geometry.plain import nearby

DEVICES = {"cpu": "cpu", "torch": "cuda" if torch.cuda.is_available() else "cpu:0"}
BUILT_IN = sorted({each.file for each in further.FURTHER.values()})
SPLIT = ("gaussian", "repeated", "outliers", "few points")


@pytest.fixture(params=DEVICES)
def measured(request):
    """`measure`, by each kernel in turn."""

    def by_kernel(states, **settings):
        given = torch.tensor(np.array(states)) if request.param == "torch" else states
        return measure(given, device=DEVICES[request.param], **settings)

    return by_kernel


@cache
def plain_lists(name, cii_metric):
    states = CLOUDS[name](np.random.default_rng(0))
    return states, [nearby(state, "euclidean", cii_metric) for state in states]


def layers_seen(measured, states, **settings):
    seen = []
    geometry = measured(states, measures=[lambda layer: seen.append(layer) or 0], **settings)
    return seen, geometry


@pytest.mark.parametrize(
    ("name", "cii_metric"), [*((n, "euclidean") for n in CLOUDS), *((n, "cosine") for n in SPLIT)]
)
def test_a_layer_has_the_plain_lists_and_variances(name, cii_metric, measured):
    states, lists = plain_lists(name, cii_metric)
    seen, _ = layers_seen(measured, states, cii_metric=cii_metric)
    for layer, (neighbours, distances, r) in zip(seen, lists, strict=True):
        np.testing.assert_array_equal(layer.neighbours, neighbours)
        for ours, plain in [(layer.distances, distances), (layer.point_distances, r[:, :30])]:
            np.testing.assert_allclose(ours, plain, rtol=1e-9, strict=True)
        for k in (64, 100):
            expected = r[:, k - 1] if k <= r.shape[1] else np.nan
            np.testing.assert_allclose(layer.radius(k), expected, rtol=1e-9)
        x = states[layer.number].astype(float)
        expected = np.linalg.svdvals(x - x.mean(axis=0)) ** 2 / (len(x) - 1)
        np.testing.assert_allclose(layer.variances, expected, atol=1e-9 * expected[0])


def test_distances_keep_their_size_where_vectors_are_rescaled(measured):
    states = drifting(np.random.default_rng(0), states=1).astype(float)
    (layer,), geometry = layers_seen(measured, states * 1e250, metric="euclidean")
    _, distances, r = nearby(states[0], "euclidean", "euclidean")
    np.testing.assert_allclose(layer.distances / 1e250, distances)
    np.testing.assert_allclose(layer.radius(1) / 1e250, r[:, 0])
    np.testing.assert_allclose(geometry.norm / 1e250, np.linalg.norm(states, axis=2))


def test_gride_matches_dadapy(measured):
    """The values are DADApy 0.3.4's, whose estimate is up to 0.1% under the likeliest."""
    x = np.random.default_rng(0).standard_normal((1, 1200, 10))
    found = measured(x, measures=["gride", "two_nn"])
    gride = found.by_group("gride")
    assert gride["scale"].tolist() == [2, 4, 8, 16, 32, 64]
    over = gride["value"] / [9.7053, 9.4795, 9.2368, 8.8092, 8.2945, 7.9457] - 1
    assert over.between(-1e-5, 1e-3).all()
    np.testing.assert_allclose(
        gride[["value", "se"]][:1], found.by_group("two_nn")[["value", "se"]], rtol=1e-12
    )


@pytest.mark.parametrize("name", ["repeated", "outliers", "line", "wide"])
def test_gride_is_the_likeliest_dimension_of_a_group_s_distinct_points(name, measured):
    states, lists = plain_lists(name, "euclidean")
    r, chosen = lists[1][2], np.arange(states.shape[1]) % 3 == 0
    once = np.unique(states[1, chosen], axis=0, return_index=True)[1]
    table = measured(states, measures=["gride"], metric="euclidean").by_group("gride", chosen)
    table = table[table["group"] & (table["layer"] == 1)]
    assert len(table) == 6
    for row in table.itertuples():
        n = row.scale // 2
        m = (r[:, 2 * n - 1] / r[:, n - 1])[chosen][once]

        def loss(d, m=m, n=n):
            return -np.sum(
                np.log(d) + (n - 1) * np.log(m**d - 1) - ((2 * n - 1) * d + 1) * np.log(m)
            )

        d = minimize_scalar(loss, bounds=(row.value / 2, row.value * 2), options={"xatol": 1e-9}).x
        curvature = (loss(1.001 * d) - 2 * loss(d) + loss(0.999 * d)) / (0.001 * d) ** 2
        assert (row.n, row.value) == (len(m), pytest.approx(d, rel=1e-6))
        assert row.se == pytest.approx(curvature**-0.5, rel=1e-4)


def test_gride_has_no_value_past_the_cloud_or_where_all_are_equally_far():
    small = measure(drifting(np.random.default_rng(0), 1, words=32), measures=["gride"])
    assert small.by_group("gride").dropna()["scale"].tolist() == [2, 4, 8, 16]
    assert measure([np.eye(70)], measures=["gride"]).by_group("gride")["value"].isna().all()


@pytest.mark.parametrize("name", ["gaussian", "wide", "outliers", "repeated"])
def test_the_linear_measures_equal_those_of_other_libraries(name, measured):
    states = CLOUDS[name](np.random.default_rng(0))
    found = measured(states, measures=["effective_rank", "pca_90", "next_cosine"]).values
    for layer, x in enumerate(states.astype(float)):
        shares = PCA().fit(x).explained_variance_ratio_
        assert found["effective_rank"][layer] == pytest.approx(np.exp(entropy(shares)))
        assert found["pca_90"][layer] == PCA(0.9).fit(x).n_components_
        expected = [*(1 - cosine(*pair) for pair in pairwise(x)), np.nan]
        np.testing.assert_allclose(found["next_cosine"][layer], expected, atol=1e-12)


def test_equal_axes_are_counted_and_a_single_point_has_none(measured):
    states = np.stack([np.vstack([np.eye(10), -np.eye(10)]) + 0.3, np.full((20, 10), 0.1)])
    found = measured(states, measures=["effective_rank", "pca_90"]).values
    np.testing.assert_allclose(
        [found["effective_rank"], found["pca_90"]], [[10, np.nan], [9, np.nan]]
    )


def test_no_value_depends_on_the_threads_or_on_the_other_layers():
    rng = np.random.default_rng(0)
    settings = {"states": repeated(rng), "forms": some_forms(rng, 200), "measures": BUILT_IN}
    whole, last = measure(**settings, threads=3), measure(**settings, threads=1, layers=[-1])
    assert last.layers.tolist() == [2] and len(last.values) == len(further.FURTHER)
    for name, values in last.values.items():
        np.testing.assert_array_equal(values, whole.values[name][-1:])


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_measure_s_file_works_as_a_user_s(name):
    defined = runpy.run_path(Path(further.__file__).with_name(f"{name}.py"))
    own = partial(defined[name], **({"scale": 64} if "SCALES" in defined else {}))
    rng = np.random.default_rng(0)
    measures = [name, lambda layer: own(layer)]
    *_, ours, theirs = measure(
        drifting(rng), forms=some_forms(rng, 150), measures=measures
    ).values.values()
    np.testing.assert_array_equal(ours, theirs)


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


def test_a_cloud_s_number_belongs_to_the_group_all_alone():
    def spread(layer):
        return layer.vectors.std()

    def constant(layer):
        return np.ones(len(layer.vectors))

    states, labels = drifting(np.random.default_rng(0)), ["a", "b"] * 75
    geometry = measure(states, measures=[spread, constant])
    table = geometry.by_group("spread", labels)
    assert table[["group", "n"]].values.tolist() == [["all", 150]] * 3
    np.testing.assert_allclose(table["value"], states.std(axis=(1, 2), dtype=float))
    assert set(geometry.by_group("constant", labels)["group"]) == {"a", "b"}
    assert "spread" not in geometry.to_frame() and "constant" in geometry.to_frame()


def coordinate(layer, axis):
    return layer.vectors[:, axis]


@dataclass
class Probe:
    axis: int

    def __call__(self, layer):
        assert threading.current_thread() is threading.main_thread()
        return torch.tensor(coordinate(layer, self.axis), requires_grad=True)


def test_any_callable_is_a_measure():
    states = drifting(np.random.default_rng(0))
    measures = [partial(coordinate, axis=0), partial(coordinate, axis=1), Probe(2)]
    measures += [
        Probe(3).__call__,
        lambda each: coordinate(each, 4),
        lambda each: coordinate(each, 5),
    ]
    found = measure(states, measures=measures).values
    assert list(found) == ["coordinate", "coordinate_2", "Probe", "__call__", "lambda", "lambda_2"]
    np.testing.assert_array_equal(np.dstack(list(found.values())), states[..., :6])


def cid(layer):
    return layer.distances[:, 0]


def too_few(layer):
    return layer.distances[0]


@pytest.mark.parametrize(
    ("measures", "message"),
    [
        (["twonn"], "Did you mean 'two_nn'"),
        ("overlap", r"Give a list, such as \['overlap'\]"),
        (["norm"], "always measured"),
        ([3], "no further measure 3"),
        (["gride", "gride_4"], "called 'gride_4'"),
        ([lambda layer: None], "gave None at layer 0"),
        ([lambda layer: layer.radius(101)], "from 1 to 100"),
        ([lambda layer: layer.radius(1) if layer.number else np.nan], "one number at some layers"),
        ([cid], "called 'cid'"),
        ([too_few], "one number for each of the 150 words"),
        (["mean_cosine"], "needs the words' forms"),
    ],
)
def test_an_unusable_measure_is_refused(measures, message):
    with pytest.raises(InputError, match=message):
        measure(drifting(np.random.default_rng(0)), measures=measures)

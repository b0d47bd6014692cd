"""What `measure` accepts, what it refuses, and what it needs installed."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from clouds import assert_same, drifting

from grammetry import InputError, measure
from grammetry.config.limits import MAX_WORDS
from grammetry.geometry.plain import measure_plainly

STATES = drifting(np.random.default_rng(0), states=4, words=60, width=6)
STATES.flags.writeable = False


class Lazy:
    """An array that records what is read from it, and cannot be read whole."""

    def __init__(self, states):
        self.states, self.shape, self.read = states, states.shape, []

    def __getitem__(self, index):
        self.read.append(index)
        return self.states[index]


@pytest.mark.parametrize(
    "states",
    [
        STATES.astype(np.float16),
        STATES.astype(np.longdouble),
        STATES.astype(">f4"),
        (STATES * 100).astype(int),
        np.asfortranarray(STATES),
        STATES[::-1, ::2, ::-1],
        STATES.tolist(),
        list(STATES),
    ],
    ids=["half", "long", "big-endian", "int", "fortran", "strided", "lists", "list of arrays"],
)
def test_any_kind_of_array_is_measured(states):
    assert_same(measure(states), measure_plainly(np.array(states, np.float64)))


def test_float64_is_not_cut_to_float32():
    states = 1 + 1e-9 * STATES.astype(np.float64)
    assert (measure(states.astype(np.float32)).point == 0).all()
    assert (measure(states, metric="euclidean").k_a == measure(STATES).k_a).all()


def test_a_lazy_array_is_read_once_a_state_and_only_where_needed():
    lazy = Lazy(STATES)
    assert_same(measure(lazy, layers=[2]), measure(STATES, layers=[2]))
    assert sorted(lazy.read) == [0, 2, 3]


def test_a_zarr_array_is_measured(tmp_path):
    zarr = pytest.importorskip("zarr")
    stored = zarr.create_array(tmp_path / "states", data=STATES, chunks=(1, 60, 6))
    assert_same(measure(stored), measure(STATES), local_id=0)


def test_forms_are_taken_in_order_whatever_their_index():
    forms = ["NaN", "nan", "", "É", "é", "None"] * 10
    series = pd.Series(forms, index=range(60, 0, -1))
    assert_same(measure(STATES, forms=series), measure_plainly(STATES, forms=forms))


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("layer", [0, 2, 3])
@pytest.mark.parametrize(("value", "cause"), [(np.nan, "NaN"), (-np.inf, "infinity")])
def test_a_value_that_is_not_finite_is_named(value, cause, layer, threads):
    states = STATES.copy()
    states[layer, 17, 5] = value
    with pytest.raises(InputError, match=f"{cause} at layer {layer}, word 17"):
        measure(states, threads=threads)


def test_a_zero_vector_has_no_cosine():
    states = STATES.copy()
    states[1, 4] = 0
    with pytest.raises(InputError, match="layer 1, word 4 is zero"):
        measure(states, metric="cosine")


@pytest.mark.parametrize(
    ("states", "message"),
    [
        (STATES[0], r"2-D.*states\[None\]"),
        (STATES[None], "4-D"),
        (None, "NoneType"),
        ([], "1-D"),
        (STATES[:, :2], "at least 3 words"),
        (STATES[:0], "empty"),
        (STATES[..., :0], "empty"),
        (STATES.astype(complex), "real numbers"),
        (STATES.astype(str), "real numbers"),
        ([STATES[0], STATES[1, :50]], r"Layer 1 has shape \(50, 6\)"),
        ([[[1, 2], [3], [4, 5]]], "same width"),
    ],
)
def test_states_that_cannot_be_used_are_refused(states, message):
    with pytest.raises(InputError, match=message):
        measure(states)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"metric": "cosin"}, "Did you mean 'cosine'"),
        ({"alpha": 6.63}, "between 0 and 1"),
        ({"first_state": 4}, "first_state names state 4, but the states are 0 to 3"),
        ({"layers": [1, -5]}, "layers names state -5"),
        ({"layers": [1.5]}, "layers names state 1.5"),
        ({"layers": []}, "one or more states"),
        ({"layers": 2}, "list of"),
        ({"threads": 0}, "threads is 0"),
        ({"forms": ["a"] * 59}, "60 words"),
        ({"forms": ["a"] * 59 + [None]}, "word 59"),
    ],
)
def test_settings_that_cannot_be_used_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        measure(STATES, **settings)


@pytest.mark.parametrize("table", ["cid", "cii"])
def test_labels_of_the_wrong_length_are_refused(table):
    with pytest.raises(InputError, match="60 words"):
        getattr(measure(STATES), table)(["NOUN"] * 59)


def test_too_many_words_are_refused_before_any_is_read():
    lazy = Lazy(np.broadcast_to(np.float32(0), (23, MAX_WORDS + 1, 768)))
    with pytest.raises(InputError, match=f"limit of {MAX_WORDS:,}"):
        measure(lazy)
    assert not lazy.read


BARE = """
import sys
for name in "torch transformers spacy zarr snakemake pydantic sklearn threadpoolctl".split():
    sys.modules[name] = None  # importing it now fails
sys.modules["matplotlib"] = sys.modules["seaborn"] = None
import numpy as np
import grammetry
from grammetry.geometry.cpu import dimension

states = np.random.default_rng(0).standard_normal((2, 50, 3))
geometry = grammetry.measure(states, measures=["pca_90"])
print(geometry.k_b.sum(), len(dimension._count.stats.cache_misses))
"""


def test_a_new_process_needs_only_the_numeric_libraries_and_compiles_nothing():
    expected = measure(np.random.default_rng(0).standard_normal((2, 50, 3))).k_b.sum()
    run = subprocess.run([sys.executable, "-c", BARE], capture_output=True, text=True)
    assert run.stdout.split() == [str(expected), "0"], run.stderr


def test_an_unknown_direction_is_named():
    geometry = measure(np.random.default_rng(0).standard_normal((2, 30, 4)))
    np.testing.assert_array_equal(geometry.imbalance("to_last")[-1], 2 / 30)
    with pytest.raises(InputError, match="Did you mean 'to_last'"):
        geometry.imbalance("to-last")


def test_a_series_that_was_sorted_is_refused():
    geometry, labels = measure(STATES), pd.Series(["b", "a"] * 30)
    with pytest.raises(InputError, match=r"labels shows that they were reordered.*sort_index"):
        geometry.cid(labels.sort_values())
    with pytest.raises(InputError, match="forms shows that they were reordered"):
        measure(STATES, forms=labels.sort_values())
    filtered = labels.set_axis(range(0, 120, 2))
    pd.testing.assert_frame_equal(geometry.cii(filtered), geometry.cii(labels))

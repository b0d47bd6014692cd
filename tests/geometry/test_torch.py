"""The torch kernel against the plain statement: on CPU tensors, and on a GPU if there is one."""

import numpy as np
import pytest
import torch
from clouds import CLOUDS, assert_same, drifting, outliers, repeated, some_forms

from grammetry import InputError, measure
from grammetry.geometry.gpu import dimension, distances, kernel
from grammetry.geometry.plain import measure_plainly
from grammetry.geometry.request import make_request

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_gpu)])
def device(request):
    return request.param


def on(device, states, **settings):
    return kernel.measure_with_torch(make_request(states, **settings), device)


@pytest.mark.parametrize("name", CLOUDS)
def test_hard_clouds_give_the_plain_result(name, device):
    rng = np.random.default_rng(0)
    states = CLOUDS[name](rng)
    forms = some_forms(rng, states.shape[1])
    found = on(device, torch.tensor(states, device=device), forms=forms, metric="euclidean")
    assert_same(found, measure_plainly(states, forms=forms, metric="euclidean"), local_id=1e-6)


@pytest.mark.parametrize("as_tensor", [False, True])
@pytest.mark.parametrize(
    "settings",
    [
        {"metric": "cosine"},
        {"cii_metric": "cosine", "forms": list("abcde") * 40},
        {"cii_metric": "euclidean", "metric": "cosine"},
        {"alpha": 1e-6},
        {"first_state": 1, "layers": [2, 0]},
        {"forms": ["same"] * 200},
    ],
    ids=lambda settings: next(iter(settings)),
)
def test_settings_give_the_plain_result(settings, as_tensor, device):
    states = repeated(np.random.default_rng(1))
    given = torch.tensor(states, device=device) if as_tensor else states
    assert_same(on(device, given, **settings), measure_plainly(states, **settings))


@pytest.mark.parametrize("name", ["outliers", "two far clusters", "moved 1e4", "one step apart"])
def test_cosines_from_the_euclidean_matrix_give_the_plain_result(name, device):
    rng = np.random.default_rng(0)
    states = CLOUDS[name](rng)
    states[:, :10] = 4 * states[:, 10:20]  # copies by cosine alone
    settings = {"forms": some_forms(rng, states.shape[1]), "cii_metric": "cosine"}
    found = on(device, torch.tensor(states, device=device), **settings)
    assert_same(found, measure_plainly(states, **settings), local_id=1e-6)


def test_the_size_of_batches_and_chunks_changes_nothing(device, monkeypatch):
    states = outliers(np.random.default_rng(2))
    monkeypatch.setattr(kernel, "MEMORY", 1)
    monkeypatch.setattr(distances, "_CHUNK", 1000)
    assert_same(on(device, states), measure_plainly(states))


def test_a_tie_that_runs_past_the_list_of_neighbours_goes_by_index(device):
    distance = torch.tensor(np.random.default_rng(0).integers(1, 4, (2, 300, 300)), device=device)
    counted = torch.arange(300, device=device).expand(2, 300) % 7 != 0
    r, order = dimension.neighbours(distance.double(), counted)
    expected = distance.double().where(counted[:, None], torch.inf).sort(dim=2, stable=True)
    assert torch.equal(order, expected.indices[..., :101])
    assert torch.equal(r, expected.values[..., :101].sqrt())


def test_reduced_precision_settings_change_nothing(device):
    states = outliers(np.random.default_rng(3))
    before = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("medium")
    try:
        with torch.autocast(device, dtype=torch.bfloat16):
            found = on(device, torch.tensor(states, device=device))
    finally:
        torch.set_float32_matmul_precision(before)
    assert_same(found, measure_plainly(states), local_id=1e-6)


def test_a_strided_bfloat16_tensor_with_gradients_is_measured_as_it_is(device):
    states = torch.tensor(drifting(np.random.default_rng(4)), device=device).bfloat16()
    states = states.mT.contiguous().mT.requires_grad_()
    expected = measure_plainly(states.detach().double().cpu().numpy())
    assert_same(on(device, states), expected)
    assert_same(measure(states), expected)


@pytest.mark.parametrize(
    ("value", "metric", "message"),
    [(torch.nan, "euclidean", "NaN"), (torch.inf, "euclidean", "infinity"), (0, "cosine", "zero")],
)
def test_a_bad_vector_is_named(value, metric, message, device):
    states = torch.tensor(drifting(np.random.default_rng(5)), device=device)
    states[1, 7] = value
    with pytest.raises(InputError, match="layer 1, word 7") as raised:
        on(device, states, metric=metric)
    assert message in str(raised.value)


@pytest.mark.parametrize("name", ["gpu", "cuda:99"])
def test_a_device_that_is_not_there_is_named(name):
    with pytest.raises(InputError, match=f"device '{name}'"):
        measure(drifting(np.random.default_rng(6)), device=name)


@needs_gpu
def test_measure_on_a_gpu_agrees_with_the_cpu_at_a_real_size():
    rng = np.random.default_rng(7)
    states, forms = drifting(rng, states=6, words=1400, width=768), some_forms(rng, 1400)
    found = measure(torch.tensor(states, device="cuda"), forms=forms, device="cuda")
    assert_same(found, measure(states, forms=forms))

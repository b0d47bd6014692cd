"""`embed` with a model that the caller has loaded."""

import gc
import weakref

import numpy as np
import prose
import pytest
import torch
from prose_tagger import save_tagger
from torch.nn.modules.module import register_module_forward_hook, register_module_forward_pre_hook
from torch.nn.utils import prune
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

import grammetry
from grammetry.models import opening

TEXT = prose.text(0, 6)


@pytest.fixture(scope="module")
def tagger(tmp_path_factory):
    return save_tagger(tmp_path_factory.mktemp("tagger"))


def test_a_model_in_training_gives_its_folder_s_states_and_trains_on(tiny_model, tagger):
    folder = tiny_model("gpt2")
    network = AutoModelForCausalLM.from_pretrained(folder, resid_pdrop=0.5).train()
    network.transformer.h[0].eval()
    modes = [module.training for module in network.modules()]
    options = {"model": network, "tokenizer": AutoTokenizer.from_pretrained(folder)}
    random = torch.get_rng_state()
    before = grammetry.embed(TEXT, **options, tagger=tagger).states
    assert [module.training for module in network.modules()] == modes
    assert torch.equal(random, torch.get_rng_state())
    np.testing.assert_allclose(
        before, grammetry.embed(TEXT, folder, tagger=tagger).states, atol=1e-5
    )

    ids = torch.arange(5, 25)[None]
    network(ids, labels=ids).loss.backward()
    torch.optim.SGD(network.parameters(), lr=1).step()
    assert abs(grammetry.embed(TEXT, **options, tagger=tagger).states - before).max() > 1e-2


@pytest.mark.parametrize("used_before", [False, True])
def test_a_hook_that_skips_a_layer_shows_in_the_states(tiny_model, tagger, used_before):
    folder = tiny_model("llama")
    network = AutoModel.from_pretrained(folder)
    options = {"model": network, "tokenizer": AutoTokenizer.from_pretrained(folder)}
    if used_before:  # transformers then has hooks of its own, which run first
        grammetry.embed(TEXT, **options, tagger=tagger)
    network.layers[2].register_forward_hook(lambda layer, given, output: given[0])
    states = grammetry.embed(TEXT, **options, tagger=tagger).states
    assert [np.array_equal(states[n], states[n + 1]) for n in range(4)] == [0, 0, 1, 0]


@pytest.fixture
def load(tiny_model, tagger):
    """`load(architecture)` gives a loaded model, and a function from a text to its states."""

    def load(architecture, **settings):
        folder = tiny_model(architecture, **settings)
        network, pieces = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
        options = {"model": network, "tokenizer": pieces, "tagger": tagger, "windows": True}
        return network, lambda text=TEXT: grammetry.embed(text, **options).states

    return load


def test_a_hook_that_adds_noise_leaves_the_states_before_it_alone_in_windows(load):
    """If the trial passes met the noise, they would take this decoder for an encoder."""
    text = prose.text(1, 30)
    plain = load("gpt2", max_position_embeddings=64)[1](text)
    network, states = load("gpt2", max_position_embeddings=64)
    network.h[4].mlp.register_forward_hook(lambda _, given, out: out + torch.randn_like(out))
    noisy = states(text)
    assert plain.shape[1] > 128
    np.testing.assert_array_equal(noisy[:5], plain[:5])
    assert (noisy[5] != plain[5]).any(axis=1).all()


def test_a_hook_may_zero_one_position(load):
    network, states = load("llama")
    network.layers[2].register_forward_hook(
        lambda _, given, output: output.index_fill(1, torch.tensor([20]), 0)
    )
    zeroed, plain = states(), load("llama")[1]()
    np.testing.assert_array_equal(zeroed[:3], plain[:3])
    assert (zeroed[3] != plain[3]).any(axis=1).sum() == 1


def test_a_hook_may_patch_in_the_activation_of_another_run(load):
    (donor, donor_states), (network, states), cached = load("llama"), load("llama"), []
    donor.embed_tokens.weight.data.mul_(3)
    donor.layers[2].register_forward_hook(lambda _, given, output: cached.append(output))
    expected = donor_states()
    network.layers[2].register_forward_hook(lambda *_: cached[0])
    patched = states()
    np.testing.assert_array_equal(patched[3:], expected[3:])
    assert not np.allclose(patched[2], expected[2])


def test_hooks_of_every_kind_see_only_the_caller_s_text_and_can_still_be_removed(load):
    (network, states), seen = load("llama"), []
    layer = network.layers[1]

    def see(module, given, *_):
        if module is layer:
            seen.append(given[0].shape[1])

    with (
        layer.register_forward_pre_hook(see),
        layer.register_forward_pre_hook(see, with_kwargs=True),
        layer.register_forward_hook(see),
        register_module_forward_pre_hook(see),
        register_module_forward_hook(see),
    ):
        words = states().shape[1]
    states()
    assert len(seen) == 5 and len(set(seen)) == 1 and seen[0] > words > 20


def test_hooks_come_back_after_a_refusal_and_their_errors_are_their_own(load):
    network, states = load("llama")
    network.layers[1].register_forward_hook(lambda *_: 1 / 0)
    network.norm.weight.data.fill_(torch.nan)
    with pytest.raises(grammetry.InputError, match="NaN"):
        states()
    network.norm.weight.data.fill_(1)
    with pytest.raises(ZeroDivisionError):
        states()


def test_a_pruned_model_keeps_the_hook_that_computes_its_weights(load):
    network, states = load("llama")
    prune.l1_unstructured(network.layers[0].mlp.up_proj, "weight", amount=0.5)
    network.double()  # only the hook brings the pruned weight to the new type
    assert np.isfinite(states()).all()


def test_big_bird_keeps_its_modules_and_their_hooks(load):
    network, states = load("big_bird")
    modules, seen = list(network.modules()), []
    network.encoder.layer[0].attention.self.register_forward_hook(lambda *_: seen.append(1))
    assert states(prose.text(2, 120)).shape[1] > 704 and seen == [1]
    states()
    assert list(network.modules()) == modules and network.attention_type == "block_sparse"


def test_a_model_is_inspected_once_unless_its_layers_change_and_is_not_kept(load, monkeypatch):
    inspect, inspections = opening.inspect_network, []
    monkeypatch.setattr(opening, "inspect_network", lambda *a: inspections.append(1) or inspect(*a))
    network, states = load("llama")
    assert [len(states()), len(states("The dog sleeps.")), len(inspections)] == [7, 7, 1]
    del network.layers[4:]
    assert [len(states()), len(inspections)] == [5, 2]
    alive = weakref.ref(network)
    del network, states
    gc.collect()
    assert alive() is None


def test_half_a_model_is_refused(tiny_model):
    folder = tiny_model()
    network, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    for options, message in [
        ({"model": network}, "with its tokenizer"),
        ({"model": folder, "tokenizer": tokenizer}, "folder alone"),
        ({"model": torch.nn.Linear(2, 2), "tokenizer": tokenizer}, "transformers model"),
        ({"model": network, "tokenizer": tokenizer, "dtype": "bfloat16"}, "runs as it is"),
    ]:
        with pytest.raises(grammetry.InputError, match=message):
            grammetry.embed(TEXT, **options)

"""`embed` with a model that the caller has loaded."""

import numpy as np
import prose
import pytest
import torch
from prose_tagger import save_tagger
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

import grammetry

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

"""Where the weights go on a small GPU, as accelerate plans it for a card that is not there."""

from functools import partial

import pytest
import torch
import transformers
from accelerate import infer_auto_device_map
from accelerate.utils import compute_module_sizes

from grammetry.models import network
from grammetry.models.extractor import Extractor
from grammetry.models.vectors import Card, Settings

FREE = 7_600 * 2**20
PIECES = 3_000
SIZES = {
    "gemma2": {},  # its defaults are those of Gemma-2-2B
    "llama": {
        "vocab_size": 128_256,
        "hidden_size": 3072,
        "intermediate_size": 8192,
        "num_hidden_layers": 28,
        "num_attention_heads": 24,
        "num_key_value_heads": 8,
    },
}


class Planned(BaseException):
    """Ends the loading, with the place of each part."""


@pytest.mark.parametrize("control", [None, "untrained"])
@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
@pytest.mark.parametrize("architecture", SIZES)
def test_an_8_gb_card_keeps_room_for_the_pass(
    architecture, dtype, control, tiny_model, monkeypatch
):
    folder = tiny_model("llama")
    config = transformers.AutoConfig.for_model(architecture, **SIZES[architecture])
    with torch.device("meta"):
        model = transformers.AutoModel.from_config(config, dtype=dtype)

    def load(*_, max_memory, **__):
        whole = list(model._no_split_modules)
        raise Planned(infer_auto_device_map(model, max_memory, no_split_module_classes=whole))

    def dispatch(_, places):
        raise Planned(places)

    monkeypatch.setattr(network, "get_max_memory", lambda: {0: FREE, 1: FREE, "cpu": 2**36})
    monkeypatch.setattr(network, "dispatch_model", dispatch)
    monkeypatch.setattr(transformers.AutoModel, "from_pretrained", load)
    monkeypatch.setattr(transformers.AutoModel, "from_config", lambda *_, **__: model)
    card = Card("decoder", config.num_hidden_layers, config.hidden_size, 0, 8192, "layers")
    with pytest.raises(Planned) as planned:
        Extractor(folder, Settings(dtype=dtype, control=control), [1], card=card)

    (places,), sizes = planned.value.args, compute_module_sizes(model)
    assert set(places.values()) == {1, "cpu"}
    weights = sum(sizes[part] for part, place in places.items() if place == 1)
    states = (card.layers + 1) * PIECES * card.width * (model.dtype.itemsize + 4)
    attention = 3 * config.num_attention_heads * PIECES**2 * model.dtype.itemsize
    assert FREE / 8 < weights < FREE - max(states, states / 2 + attention) - sizes["layers.0"]


def test_weights_that_wait_elsewhere_give_the_same_states(tiny_model, tmp_path, monkeypatch):
    """The disk stands in for the place of weights that found no room: both show as "meta"."""
    folder, load = tiny_model("llama"), transformers.AutoModel.from_pretrained
    expected = network.Network.load(folder).states([3, 50, 60], "layers")
    places = {"embed_tokens": "disk", "layers": "disk", "norm": "cpu", "rotary_emb": "cpu"}
    waiting = partial(load, device_map=places, offload_folder=tmp_path)
    monkeypatch.setattr(transformers.AutoModel, "from_pretrained", waiting)
    spread = network.Network.load(folder)
    assert spread.module.device.type == "meta"
    torch.testing.assert_close(spread.states([3, 50, 60], "layers"), expected)

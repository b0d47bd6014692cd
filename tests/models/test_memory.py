"""GPU memory, without a GPU: the cards are mocks, and full-sized models run on the meta device."""

import weakref
from functools import partial
from types import SimpleNamespace

import pandas as pd
import prose
import pytest
import torch
import transformers
from accelerate.utils import compute_module_sizes, modeling
from torch.utils._python_dispatch import TorchDispatchMode

from grammetry import InputError
from grammetry.models import gpus, network
from grammetry.models.extractor import Extractor
from grammetry.models.memory import Planner, check_gpu_memory
from grammetry.models.vectors import Card, Settings

GIB = 2**30
SIZES = {
    "gemma2": {},  # its defaults are those of Gemma-2-2B
    "modernbert": {},
    "t5": {},
    "gpt2": {"n_positions": 8192},
    "llama": {
        "vocab_size": 128_256,
        "hidden_size": 3072,
        "intermediate_size": 8192,
        "num_hidden_layers": 28,
        "num_attention_heads": 24,
        "num_key_value_heads": 8,
    },
}


@pytest.fixture
def cards(monkeypatch):
    """`cards(6, 8)` pretends GPUs of so many GiB, and returns the set of those given a context."""
    gpus.pass_over.cache_clear()

    def pretend(*sizes, major=8):
        def memory(index):
            opened.add(index)
            return (int(sizes[index] * GIB),) * 2

        def properties(index):
            return SimpleNamespace(total_memory=int(sizes[index] * GIB), major=major)

        def make(*data, device=None, **options):
            if str(device).startswith("cuda"):
                opened.add(torch.device(device).index)
                device = None
            return tensor(*data, device=device, **options)

        opened, tensor = set(), torch.tensor
        monkeypatch.setattr(torch, "tensor", make)
        for name, function in {
            "is_available": lambda: True,
            "device_count": lambda: len(sizes),
            "is_current_stream_capturing": lambda: False,
            "mem_get_info": memory,
            "get_device_properties": properties,
            "memory_reserved": lambda index: 0,
            "memory_allocated": lambda index: 0,
        }.items():
            monkeypatch.setattr(torch.cuda, name, function)
        monkeypatch.setattr(modeling, "get_torch_accelerator_backend", lambda: ("cuda", torch.cuda))
        return opened

    return pretend


@pytest.fixture
def full_size(tmp_path):
    """A folder with a real model's config, its card, and the model on the meta device."""

    def make(architecture, dtype="float32"):
        config = transformers.AutoConfig.for_model(architecture, **SIZES[architecture])
        config.save_pretrained(tmp_path)
        attention = network.choose_attention(config, on_cpu=False)
        with torch.device("meta"):
            model = transformers.AutoModel.from_config(
                config, dtype=dtype, attn_implementation=attention
            )
        card = Card("decoder", config.num_hidden_layers, config.hidden_size, 0, 8192, "layers")
        return tmp_path, card, model.eval()

    return make


class PeakMemory(TorchDispatchMode):
    """The most bytes that were alive at once in the tensors that torch's operations made."""

    def __init__(self):
        self.alive, self.peak = weakref.WeakKeyDictionary(), 0

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        result = operation(*arguments, **(options or {}))
        if not operation.is_view:
            for tensor in result if isinstance(result, tuple | list) else [result]:
                if torch.is_tensor(tensor):
                    self.alive[tensor.untyped_storage()] = tensor.untyped_storage().nbytes()
            self.peak = max(self.peak, sum(self.alive.values()))
        return result


@pytest.mark.parametrize(
    ("architecture", "dtype", "major", "fused", "pieces"),
    [
        ("llama", "float32", 8, False, 4096),
        ("llama", "float32", 8, False, 8192),
        ("llama", "bfloat16", 7, False, 6000),
        ("llama", "bfloat16", 8, True, 8192),
        ("gemma2", "float32", 8, False, 6000),
        ("gemma2", "bfloat16", 8, False, 6000),
        ("modernbert", "float32", 8, True, 8192),
        ("t5", "float32", 8, True, 6000),
        ("gpt2", "float32", 8, True, 8192),
    ],
)
def test_the_reserve_covers_a_pass_and_is_not_far_above_it(
    architecture, dtype, major, fused, pieces, full_size, cards, monkeypatch
):
    """The meta device has only the kernel that holds every score, so a fused one is mocked."""
    folder, card, model = full_size(architecture, dtype)
    if fused:
        kernel = lambda query, *_, **__: torch.empty_like(query)  # noqa: E731
        monkeypatch.setattr(torch.nn.functional, "scaled_dot_product_attention", kernel)
    ids = torch.zeros(1, pieces, dtype=torch.long, device="meta")
    with torch.no_grad(), PeakMemory() as memory:
        states = network.Network(model, "").module(ids, output_hidden_states=True).hidden_states
        torch.empty(len(states), pieces, card.width, device="meta")  # the words' vectors
    cards(80, major=major)
    reserve = Planner(folder, card, dtype, {0: 80 * GIB}).bytes_for_a_pass(pieces)
    assert memory.peak < reserve < 1.5 * memory.peak + GIB


def test_a_longer_document_moves_weights_off_the_gpu(full_size, cards):
    folder, card, model = full_size("llama")
    cards(24)
    planner, sizes = Planner(folder, card, "float32", {0: 24 * GIB}), compute_module_sizes(model)
    assert planner.places(2000, "cuda") == {"": 0}
    places = planner.places(7000, "cuda")
    assert {0} < set(places.values()) <= {0, "cpu", "disk"}
    weights = sum(sizes[part] for part, place in places.items() if place == 0)
    assert 4 * GIB < weights < 24 * GIB - planner.bytes_for_a_pass(7000) - sizes["layers.0"]


def test_what_cannot_fit_is_known_without_weights_or_a_context(full_size, cards):
    folder, card, _ = full_size("llama")
    check = partial(check_gpu_memory, folder, card)
    check("float32", longest=8192, device="cuda")  # this machine has no GPU to judge by
    opened = cards(6, 16)
    check("float32", longest=2000, device="cuda")
    check("bfloat16", longest=8192, device="cuda")
    check("float32", longest=8192, device="cpu")
    with pytest.raises(InputError, match=r"17\.2 GB free. A document of 8,192 pieces .* bfloat16"):
        check("float32", longest=8192, device="cuda")
    assert not opened


def test_llama_on_6_gib_stops_instead_of_running_on_the_cpu(full_size, cards, tiny_model):
    folder, card, _ = full_size("llama")
    cards(6)
    with pytest.raises(InputError, match=r"does not fit on the GPU.*12\.9 GB of weights"):
        Extractor(folder, Settings(), [0], card=card, tokenizer=tiny_model("llama"), longest=4096)


@pytest.fixture
def loads(monkeypatch):
    """The places that each load asked for. The weights themselves stay on the CPU."""
    asked, load = [], transformers.AutoModel.from_pretrained

    def from_pretrained(*arguments, device_map, **options):
        asked.append(device_map)
        return load(*arguments, **options)

    monkeypatch.setattr(transformers.AutoModel, "from_pretrained", from_pretrained)
    monkeypatch.setattr(network, "dispatch_model", lambda m, places: asked.append(places) or m)
    return asked


TINY = Card("decoder", 6, 32, 0, 4096, "layers")


@pytest.mark.parametrize("control", [None, "untrained"])
def test_only_the_job_s_own_gpu_gets_a_context(control, tiny_model, cards, loads):
    folder, opened = tiny_model("llama"), cards(8, 8, 8, 8)
    Extractor(folder, Settings(control=control), [2], card=TINY)
    assert (opened, loads) == ({2}, [{"": 2}])


@pytest.mark.parametrize("device", ["cuda", "auto"])
def test_a_document_longer_than_announced_is_planned_for(device, tiny_model, cards, loads, caplog):
    folder, word = tiny_model("llama"), pd.DataFrame({"start": [0], "end": [1]})
    cards(0.52)
    extract = Extractor(folder, Settings(), [0], card=TINY, device=device)
    extract(prose.text(0, 6), word)
    assert loads == [{"": 0}] and not caplog.messages
    if device == "cuda":
        with pytest.raises(InputError, match="does not fit on the GPU"):
            extract(prose.text(0, 150), word)
        assert extract(prose.text(0, 6), word).array.shape == (7, 1, 32)
    else:
        assert extract(prose.text(0, 150), word).array.shape == (7, 1, 32)
        assert loads == [{"": 0}, None] and "does not fit on the GPU" in caplog.text


def test_the_hardware_is_read_from_where_the_weights_are(tiny_model, monkeypatch):
    extract = Extractor(tiny_model("llama"), Settings(), card=TINY)
    assert extract.hardware == "cpu"
    monkeypatch.setattr(torch.cuda, "get_device_name", "Card {}".format)
    for devices, expected in [
        (["cuda:1", "cuda:1"], "Card 1"),
        (["cuda:2", "cuda:0"], "Card 0 and Card 2"),
        (["cuda:1", "meta"], "Card 1, with some weights held in main memory"),
    ]:
        weights = [SimpleNamespace(device=torch.device(device)) for device in devices]
        monkeypatch.setattr(extract.network.module, "parameters", weights.copy)
        assert extract.hardware == expected


def test_weights_that_wait_elsewhere_give_the_same_states(tiny_model):
    """The disk stands in for the place of weights that found no room: both show as "meta"."""
    folder = tiny_model("llama")
    expected = network.Network.load(folder).states([3, 50, 60], "layers")
    places = {"embed_tokens": "disk", "layers": "disk", "norm": "cpu", "rotary_emb": "cpu"}
    spread = network.Network.load(folder, places=places)
    assert spread.module.device.type == "meta"
    torch.testing.assert_close(spread.states([3, 50, 60], "layers"), expected)

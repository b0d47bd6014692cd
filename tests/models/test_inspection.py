"""Models whose name, config or files mislead: each is measured rightly, or refused."""

import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest
import tiny
import torch
import transformers
from safetensors.torch import load_file, save_file

from grammetry import InputError
from grammetry.config.entries import ModelSource
from grammetry.config.load import load_study
from grammetry.models import extractor
from grammetry.models.extractor import Extractor
from grammetry.models.fetch import fetch_model
from grammetry.models.files import model_files, tokenizer_files
from grammetry.models.inspection import inspect_model
from grammetry.models.vectors import Settings

TEXT = "the old dog sleeps"
SIZE = {"vocab_size": 512, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
LLAMA = SIZE | {"intermediate_size": 48, "num_key_value_heads": 2, "head_dim": 16}
FUNNEL = {"block_sizes": [1, 1], "d_model": 32, "d_inner": 48, "architectures": ["FunnelModel"]}
VISION = SIZE | {"intermediate_size": 48, "image_size": 28, "patch_size": 14}


def save(folder, architecture, **settings):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(architecture, **settings)
    model = transformers.AutoModel.from_config(config).eval()
    model.save_pretrained(folder)
    tiny.tokenizer().save_pretrained(folder)
    return model


def rewrite_weights(folder, change):
    """`change` gives a tensor's new name, or None to leave it out."""
    tensors = load_file(folder / "model.safetensors")
    renamed = {change(name): tensor for name, tensor in tensors.items() if change(name)}
    save_file(renamed, folder / "model.safetensors")


def add_settings(path, **settings):
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


def first_piece(folder, text=TEXT, **settings):
    return Extractor(folder, Settings(**settings))(text, pd.DataFrame({"start": [0], "end": [1]}))


def ids(text=TEXT):
    return torch.tensor([tiny.tokenizer()(text)["input_ids"]])


@pytest.mark.parametrize(
    "change",
    [
        lambda name: f"_orig_mod.{name}",
        lambda name: None if "layers.1" in name else name,
        lambda name: None if "embed_positions" in name else name,
        lambda name: None if name == "decoder.final_layer_norm.bias" else name,
    ],
    ids=["compiled", "no layer", "no positions", "no last norm"],
)
def test_weights_that_would_be_random_are_refused(change, tmp_path):
    save(tmp_path, "opt", **SIZE, ffn_dim=48, word_embed_proj_dim=32)
    rewrite_weights(tmp_path, change)
    with pytest.raises(InputError, match=r"lack decoder\..* random"):
        first_piece(tmp_path)


@pytest.mark.parametrize(("architecture", "part"), [("roberta", "pooler."), ("t5", "decoder.")])
def test_weights_that_no_state_depends_on_may_be_missing(architecture, part, tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model(architecture), tmp_path / "model")
    rewrite_weights(folder, lambda name: None if name.startswith(part) else name)
    assert torch.equal(first_piece(folder).states, first_piece(tiny_model(architecture)).states)


def test_mambas_state_0_is_the_input_of_layer_1(tmp_path):
    model = save(tmp_path, "mamba", **SIZE)
    with torch.no_grad():
        embedded = model.embeddings(ids())
        expected = [embedded, model.layers[0](embedded), model(ids()).last_hidden_state]
    torch.testing.assert_close(first_piece(tmp_path).states[:, 0], torch.cat(expected)[:, 1])


@pytest.mark.parametrize(
    ("architecture", "settings", "family"),
    [
        ("llava", {"text_config": LLAMA, "vision_config": VISION}, "decoder"),
        ("llama", LLAMA | {"is_causal": False}, "encoder"),
        ("bert", SIZE | {"is_decoder": True}, "decoder"),
        ("mixtral", LLAMA | {"dtype": "bfloat16"}, "decoder"),
        ("bert", SIZE | {"dtype": "bfloat16"}, "encoder"),
    ],
)
def test_the_family_is_what_attention_does(architecture, settings, family, tmp_path):
    save(tmp_path, architecture, **settings)
    assert inspect_model(tmp_path).family == family


def test_weights_that_overflow_as_stored_are_not_taken_for_damaged(tmp_path):
    model = save(tmp_path, "llama", **LLAMA, dtype="float16")
    for name, weights in model.layers[0].mlp.named_parameters():
        weights.data *= 1e4 if "down" in name else 1e3
    model.save_pretrained(tmp_path)
    assert not model(ids()).last_hidden_state.isfinite().all()
    assert first_piece(tmp_path).states.isfinite().all()
    model.norm.weight.data.fill_(torch.nan)
    model.save_pretrained(tmp_path)
    with pytest.raises(InputError, match="may be damaged"):
        inspect_model(tmp_path)


def test_an_encoder_deeper_than_its_decoder_runs(tmp_path):
    encoder = LLAMA | {"num_hidden_layers": 3, "attn_logit_softcapping": 0.001}
    decoder = LLAMA | {"attn_logit_softcapping": None}
    save(tmp_path, "t5gemma", encoder=encoder, decoder=decoder, vocab_size=512)
    stock = transformers.AutoModel.from_pretrained(tmp_path, attn_implementation="eager").encoder
    with torch.no_grad():
        expected = torch.cat(stock(ids(), output_hidden_states=True).hidden_states)[:, 1]
    assert len(expected) == 4
    assert torch.equal(first_piece(tmp_path).states[:, 0], expected)


@pytest.mark.parametrize("file", ["config.json", "tokenizer_config.json"])
def test_a_known_architecture_with_code_of_its_own_is_refused(file, tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model("llama"), tmp_path / "model")
    add_settings(folder / file, auto_map={"AutoModel": "custom.LlamaModel"})
    with pytest.raises(InputError, match=rf"/{file} asks for the model's own code"):
        inspect_model(folder)


def test_a_models_own_code_is_never_run(tmp_path):
    (tmp_path / "config.json").write_text(
        '{"model_type": "custom", "auto_map": {"AutoConfig": "custom.Config"}}'
    )
    (tmp_path / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match="own code"):
        inspect_model(tmp_path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("with_base", [True, False])
def test_an_adapter_is_refused_by_name(with_base, tiny_model, tmp_path):
    if with_base:
        shutil.copytree(tiny_model("llama"), tmp_path, dirs_exist_ok=True)
    (tmp_path / "adapter_config.json").write_text('{"peft_type": "LORA"}')
    save_file({"lora_A.weight": torch.ones(2, 32)}, tmp_path / "adapter_model.safetensors")
    with pytest.raises(InputError, match=r"holds an adapter.*merge_and_unload"):
        inspect_model(fetch_model(ModelSource(id=str(tmp_path))).folder)


def test_mpt_is_read_in_windows_past_its_max_seq_len(tmp_path):
    save(tmp_path, "mpt", vocab_size=512, d_model=32, n_heads=2, n_layers=2, max_seq_len=32)
    with pytest.raises(InputError, match="the model takes 32"):
        first_piece(tmp_path, TEXT * 20)
    assert first_piece(tmp_path, TEXT * 20, windows=True).notes["windows"] > 1


@pytest.mark.parametrize(
    ("architecture", "settings", "message"),
    [
        ("llama", LLAMA | {"vocab_size": 300}, "has vectors for only 300 pieces"),
        ("clip", {"text_config": LLAMA, "vision_config": VISION}, "cannot be run on .* text alone"),
        ("funnel", FUNNEL, "not a plain stack of layers"),
    ],
)
def test_a_model_that_cannot_be_followed_is_refused(architecture, settings, message, tmp_path):
    save(tmp_path, architecture, **settings)
    with pytest.raises(InputError, match=message):
        inspect_model(tmp_path)


def test_an_added_token_with_no_vector_matters_only_in_a_text_that_has_it(tiny_model, tmp_path):
    tokenizer = tiny.tokenizer()
    tokenizer.add_tokens(["zebra"])
    tokenizer.save_pretrained(tmp_path)
    extract = Extractor(tiny_model(), Settings(), tokenizer=tmp_path)
    with pytest.raises(InputError, match="has vectors for only"):
        extract("a zebra", pd.DataFrame({"start": [0], "end": [1]}))


def test_a_checkpoint_borrows_a_tokenizer_and_is_inspected_once(tiny_model, tmp_path, monkeypatch):
    whole, expected = tiny_model("llama"), first_piece(tiny_model("llama")).states
    for path in model_files(whole):
        shutil.copy(path, tmp_path)
    with pytest.raises(InputError, match="set `tokenizer` in the model's entry"):
        inspect_model(tmp_path)
    card = inspect_model(tmp_path, tokenizer=whole)
    monkeypatch.delattr(extractor, "inspect_model")
    extract = Extractor(tmp_path, Settings(), card=card, tokenizer=whole)
    assert torch.equal(extract(TEXT, pd.DataFrame({"start": [0], "end": [1]})).states, expected)


def test_an_entry_names_the_source_of_its_tokenizer():
    def entries(**models):
        return load_study({"study": "s", "define": {"models": models}}).define

    found = entries(
        a={"id": "./a", "tokenizer": "smollm2"},
        b={"id": "./b", "tokenizer": "a"},
        c={"like": "a", "control": "untrained"},
        d={"id": "./d", "tokenizer": "./pieces"},
    )
    assert {found.tokenizer_source(name) for name in "abc"} == {found.models["smollm2"].source}
    assert found.tokenizer_source("d").id == "./pieces"
    assert found.tokenizer_source("smollm2") is None
    with pytest.raises(InputError, match=r"a\.tokenizer: .* Did you mean 'smollm2'"):
        entries(a={"id": "./a", "tokenizer": "smolm2"})
    with pytest.raises(InputError, match="from each other"):
        entries(a={"id": "./a", "tokenizer": "b"}, b={"id": "./b", "tokenizer": "a"})


def test_only_files_that_can_decide_the_states_are_listed(tmp_path):
    save(tmp_path, "llama", **LLAMA).save_pretrained(tmp_path, max_shard_size="80KB")
    (tmp_path / "model.safetensors").unlink(missing_ok=True)
    shards = sorted(path.name for path in tmp_path.glob("model*"))
    for stray in ("README.md", "notes.txt", "trainer_state.json", "optimizer.pt"):
        (tmp_path / stray).write_text("{}")
    for unused in ("pytorch_model.bin", "model-old.safetensors"):
        (tmp_path / unused).touch()
    assert len(shards) > 2
    assert [path.name for path in model_files(tmp_path)] == ["config.json", *shards]
    names = [path.name for path in tokenizer_files(tmp_path)]
    assert names == ["config.json", "tokenizer.json", "tokenizer_config.json"]


def test_files_and_settings_are_known_without_torch():
    code = "import sys, grammetry.models.files, grammetry.models.vectors; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "transformers"} & set(loaded)

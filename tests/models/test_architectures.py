"""Every text architecture that transformers can build tiny is measured rightly, or refused.

Run with -s to see the counts, and the reason for each refusal.
"""

import shutil
from collections import defaultdict

import pandas as pd
import pytest
import tiny
import torch
import transformers
from transformers.models.auto import modeling_auto as auto

from grammetry import InputError, embed
from grammetry.models.extractor import Extractor
from grammetry.models.memory import Planner
from grammetry.models.vectors import Settings

DEPTH, WIDTH, CONTEXT = 3, 32, 96
TEXT = "the old dog sleeps near the river and a child reads"
NAMES = sorted(
    {
        *auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
        *auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES,
        *auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES,
        *auto.MODEL_FOR_TEXT_ENCODING_MAPPING_NAMES,
    }
    & set(auto.MODEL_MAPPING_NAMES)
)
SIZES = {
    DEPTH: "num_hidden_layers num_layers n_layer n_layers encoder_layers num_encoder_layers",
    WIDTH: "hidden_size d_model n_embd dim emb_dim embedding_size word_embed_proj_dim "
    "attention_hidden_size pooler_hidden_size input_embedding_size lru_width",
    CONTEXT: "max_position_embeddings n_positions max_seq_len context_length "
    "max_encoder_position_embeddings",
    512: "vocab_size src_vocab_size tgt_vocab_size decoder_vocab_size vocab_size_per_layer_input",
    48: "intermediate_size d_ff ffn_dim encoder_ffn_dim decoder_ffn_dim hidden_dim d_inner dff "
    "ffn_hidden_size moe_intermediate_size shared_expert_intermediate_size intermediate_size_mlp "
    "shared_intermediate_size dense_intermediate_size",
    16: "mamba_d_state state_size ssm_state_size mamba_chunk_size chunk_size mamba_d_head "
    "mamba_head_dim linear_key_head_dim linear_value_head_dim "
    "head_dim d_kv d_head kv_lora_rank q_lora_rank v_head_dim entity_vocab_size",
    8: "rotary_dim qk_rope_head_dim qk_nope_head_dim attention_window",
    4: "mamba_n_heads mamba_num_heads linear_num_key_heads linear_num_value_heads "
    "num_experts num_local_experts n_routed_experts moe_num_experts",
    2: "num_attention_heads num_key_value_heads n_head n_heads num_heads encoder_attention_heads "
    "depth decoder_attention_heads num_experts_per_tok moe_k decoder_layers num_decoder_layers",
    1: "expand n_groups n_group topk_group first_k_dense_replace pad_token_id",
}
SMALL = {key: size for size, keys in SIZES.items() for key in keys.split()}
SMALL["attention_types"] = [[["local"], DEPTH]]


def shrunk(config):
    """The settings that make this config tiny, in it and in each config that it holds."""
    settings = {key: SMALL[key] for key in config.to_dict() if key in SMALL}
    for key in config.sub_configs:
        if part := getattr(config, key, None):
            settings[key] = {"model_type": part.model_type} | shrunk(part)
    return settings


def build(name, ids):
    """A tiny model and the part of it that reads text; None if transformers cannot run it so."""
    try:
        config = transformers.AutoConfig.for_model(name)
        config = type(config)(**shrunk(config))
        with torch.device("meta"):
            if transformers.AutoModel.from_config(config).num_parameters() > 5e6:
                return None
        torch.manual_seed(0)
        model = transformers.AutoModel.from_config(config).eval()
        reader = model.get_encoder() if config.is_encoder_decoder else model
        with torch.no_grad():
            for weights in model.parameters():  # some start at zero, and would hide attention
                weights += 0.05 * torch.randn_like(weights)
        return (model, reader) if last_state(reader, ids).isfinite().all() else None
    except Exception:
        return None


@torch.no_grad()
def last_state(reader, ids):
    if hasattr(reader, "config"):
        reader.config.use_cache = reader.config.get_text_config().use_cache = False
    output = reader(input_ids=torch.tensor([ids]), output_hidden_states=True, return_dict=True)
    return as_rows(output.hidden_states[-1])[: len(ids)]


def as_rows(value):
    while not torch.is_tensor(value):
        value = value[0]
    return value.reshape(-1, value.shape[-1]).clone()


def hooked_states(reader, ids):
    """What enters layer 1 and leaves each later one, with layers known by their class's name."""
    layers = {
        name: module
        for name, module in reader.named_modules()
        if type(module).__name__.endswith(("Layer", "Block")) and name[-1:].isdigit()
    }
    seen = []

    def see(_, arguments, keywords, output):
        if not seen:
            seen.append(as_rows([*arguments, *keywords.values()]))
        seen.append(as_rows(output))

    for name, module in layers.items():
        if not name.startswith(tuple(f"{outer}." for outer in layers)):
            module.register_forward_hook(see, with_kwargs=True)
    last = last_state(reader, ids)
    if not seen:  # XLM has no module for a layer
        seen = reader(torch.tensor([ids]), output_hidden_states=True).hidden_states
    return torch.stack([*(as_rows(state)[: len(ids)] for state in seen[:-1]), last])


def check(extract, reader, encoding):
    ids, card = encoding["input_ids"], extract.card
    expected = hooked_states(reader, ids)[:, 1:-1]
    assert (card.layers, card.width) == (len(expected) - 1, WIDTH) and card.layers >= DEPTH

    changed = last_state(reader, [*ids[:-4], 300, 301, 302, ids[-1]])
    looks_ahead = not torch.allclose(changed[:-4], last_state(reader, ids)[:-4], atol=1e-5)
    assert card.family == ("encoder" if looks_ahead else "decoder")

    each_piece = pd.DataFrame(encoding["offset_mapping"][1:-1], columns=["start", "end"])
    vectors = extract(TEXT, each_piece)
    torch.testing.assert_close(
        vectors.states, expected[:, vectors.words.word.tolist()], rtol=1e-4, atol=1e-4
    )

    long = " the" * (CONTEXT + 20)
    assert extract(long, pd.DataFrame({"start": [0], "end": [len(long)]})).notes["windows"]


@pytest.mark.long
@pytest.mark.filterwarnings("ignore")
def test_no_architecture_is_silently_wrong(tmp_path):
    tokenizer = tiny.tokenizer()
    tokenizer.save_pretrained(tmp_path / "tokenizer")
    encoding = tokenizer(TEXT, return_offsets_mapping=True)
    folder, fates = tmp_path / "model", defaultdict(dict)
    for name in NAMES:
        if not (built := build(name, encoding["input_ids"])):
            fates["not built tiny"][name] = ""
            continue
        model, reader = built
        shutil.rmtree(folder, ignore_errors=True)
        model.save_pretrained(folder)
        try:
            extract = Extractor(folder, Settings(windows=True), tokenizer=tmp_path / "tokenizer")
        except InputError as refusal:
            fates["refused"][name] = str(refusal)
            continue
        try:
            check(extract, reader, encoding)
            planner = Planner(folder, extract.card, "float32", {0: 2**33})
            assert planner.places(CONTEXT, "cuda") == {"": 0}
            fates["right"][name] = extract.card.family
        except Exception as error:
            fates["wrong"][name] = repr(error)
    print({fate: len(names) for fate, names in fates.items()})
    print(*(f"{name}: {reason}" for name, reason in fates["refused"].items()), sep="\n")
    assert not fates["wrong"]
    assert len(fates["right"]) >= 60 and len(fates["refused"]) < len(fates["right"]) / 5


def language_model(name, ids):
    """A tiny model with its head, and its own surprisal; None if transformers cannot run it so."""
    try:
        config = transformers.AutoConfig.for_model(name)
        config = type(config)(**shrunk(config))
        with torch.device("meta"):
            if transformers.AutoModelForCausalLM.from_config(config).num_parameters() > 5e6:
                return None
        torch.manual_seed(0)
        model = transformers.AutoModelForCausalLM.from_config(config).eval().requires_grad_(False)
        for weights in model.parameters():
            weights += 0.05 * torch.randn_like(weights)
        scores = model(input_ids=torch.tensor([ids]), use_cache=False).logits[0, :-1]
        own = torch.nn.functional.cross_entropy(scores, torch.tensor(ids[1:]), reduction="none")
        return (model, own) if own.isfinite().all() else None
    except Exception:
        return None


@pytest.mark.long
@pytest.mark.filterwarnings("ignore")
def test_no_language_model_s_surprisal_is_silently_wrong():
    tokenizer, right, refused = tiny.tokenizer("<s> $A"), [], {}
    for name in auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES:
        if built := language_model(name, tokenizer(TEXT).input_ids):
            given = {"model": built[0], "tokenizer": tokenizer, "tagger": None, "points": "pieces"}
            try:
                found = embed(TEXT, **given, surprisal=True).words["surprisal"]
            except InputError as refusal:
                refused[name] = str(refusal)
                continue
            assert found.tolist() == pytest.approx(built[1].tolist(), abs=1e-3), name
            right.append(name)
    refused = {name: reason for name, reason in refused.items() if "an encoder" not in reason}
    print(len(right), "right", *(f"{name}: {reason}" for name, reason in refused.items()), sep="\n")
    assert len(right) >= 60 and len(refused) < len(right) / 5

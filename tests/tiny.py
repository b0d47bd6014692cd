"""Tiny models of real architectures, with random weights and a tokenizer of their own."""

import prose
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

SPECIAL = ["[PAD]", "[CLS]", "[SEP]", "<s>", "<|endoftext|>"]
_SIZE = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 48}
_DECODER = _SIZE | {"num_key_value_heads": 1, "head_dim": 16}
ARCHITECTURES = {
    "modernbert": _SIZE | {"cls_token_id": 1, "sep_token_id": 2},
    "big_bird": _SIZE | {"sep_token_id": 2},
    "gemma2": _DECODER | {"query_pre_attn_scalar": 16},
    "llama": _DECODER,
    "roberta": _SIZE,
    "gpt2": {"hidden_size": 32, "num_attention_heads": 2},
    "t5": {"d_model": 32, "num_heads": 2, "d_kv": 16, "d_ff": 48},
}
DECODERS = ("gemma2", "llama", "gpt2")


def tokenizer(template="[CLS] $A [SEP]"):
    """Byte-level BPE, in which the commonest words of `prose` are one piece."""
    backend = Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=420,
        special_tokens=SPECIAL,
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    backend.train_from_iterator([prose.text(0, 200), ' cannot "). ' * 50], trainer)
    backend.post_processor = processors.TemplateProcessing(
        single=template, special_tokens=[(token, i) for i, token in enumerate(SPECIAL)]
    )
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="[PAD]")


def save_model(folder, architecture="modernbert", layers=6, **settings):
    """Write a model folder such as a user would have, and return it."""
    pieces = tokenizer("<s> $A" if architecture in DECODERS else "[CLS] $A [SEP]")
    settings = {
        "vocab_size": len(pieces),
        "num_layers" if architecture == "t5" else "num_hidden_layers": layers,
        "max_position_embeddings": 4096,
        "initializer_range": 0.1,
        **{"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2},
        **ARCHITECTURES[architecture],
        **settings,
    }
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(architecture, **settings)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    pieces.save_pretrained(folder)
    return folder

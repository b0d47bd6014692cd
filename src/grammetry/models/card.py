"""What kind of model a folder holds, found without loading its weights."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import torch
import transformers
from transformers.models.auto import modeling_auto

from grammetry.errors import InputError


@dataclass(frozen=True)
class Card:
    family: Literal["encoder", "decoder"]
    layers: int
    width: int
    parameters: float
    """In millions."""
    context: int | None
    """The most pieces that the model takes, special tokens included; None if it states no limit."""


def read_config(folder: Path) -> Any:
    try:
        return transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"{folder} holds no model that transformers {transformers.__version__} can load "
            f"without running the model's own code: {first_line(error)} Choose another model."
        ) from None


def read_card(folder: Path) -> Card:
    config = read_config(folder)
    try:
        with torch.device("meta"):
            network = text_network(
                transformers.AutoModel.from_config(config, trust_remote_code=False)
            )
    except ValueError as error:
        raise InputError(f"{folder}: {first_line(error)} Choose another model.") from None
    text = config.get_text_config()
    reads_text = getattr(network, "main_input_name", None) == "input_ids"
    if not (reads_text and hasattr(text, "num_hidden_layers") and hasattr(text, "hidden_size")):
        raise InputError(
            f"{folder} holds a {config.model_type} model, which is not a plain stack of layers "
            "over text. Choose a text encoder or decoder."
        )
    return Card(
        family=_family(config),
        layers=text.num_hidden_layers,
        width=text.hidden_size,
        parameters=sum(p.numel() for p in network.parameters()) / 1e6,
        context=_context(text, network),
    )


def text_network(model: Any) -> Any:
    """The stack whose states are measured: of an encoder-decoder, the encoder."""
    return model.get_encoder() if hasattr(model, "encoder") and hasattr(model, "decoder") else model


def first_line(error: Exception) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".") + "."


def _family(config: Any) -> Literal["encoder", "decoder"]:
    if config.is_encoder_decoder or getattr(config, "use_bidirectional_attention", False):
        return "encoder"
    if config.model_type in modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES:
        return "decoder" if getattr(config, "is_decoder", False) else "encoder"
    causal = config.model_type in modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
    return "decoder" if causal else "encoder"


def _context(config: Any, network: Any) -> int | None:
    stated = getattr(config, "max_position_embeddings", None) or getattr(config, "n_positions", 0)
    # RoBERTa and its kin number their positions from just past the padding index.
    positions = getattr(getattr(network, "embeddings", None), "position_embeddings", None)
    if stated and (padding := getattr(positions, "padding_idx", None)) is not None:
        return stated - padding - 1
    return stated if stated and stated > 0 else None

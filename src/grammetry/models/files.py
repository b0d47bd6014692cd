"""The files of a model's folder whose content can decide its states. Nothing here needs torch."""

import json
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Any

from grammetry.errors import InputError

# In the order in which transformers looks for them. It loads only the first that it finds.
_WEIGHTS = (
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
)
_ADAPTER = ("adapter_config.json", "adapter_model.safetensors", "adapter_model.bin")
TOKENIZER_FILES = (
    *("tokenizer*.json", "special_tokens_map.json", "added_tokens.json", "tekken.json"),
    *("vocab.txt", "vocab.json", "merges.txt", "*.model", "*.spm"),
    "config.json",  # its model_type can choose the tokenizer's class
)


def model_files(folder: Path) -> list[Path]:
    """The config, the weights that get loaded and any adapter, of those that are present."""
    names = {"config.json", *weight_names(folder), *_ADAPTER}
    return [folder / name for name in sorted(names) if (folder / name).is_file()]


def tokenizer_files(folder: Path) -> list[Path]:
    return sorted(
        {path for kind in TOKENIZER_FILES for path in folder.glob(kind) if path.is_file()}
    )


def refuse_adapter(model: str | Path, names: Iterable[str]) -> None:
    """Given the names of a model's files. Left unapplied, an adapter would go unnoticed."""
    if found := sorted(set(names) & set(_ADAPTER)):
        raise InputError(
            f"{model} holds an adapter such as LoRA ({found[0]}), and adapters are not applied. "
            "Merge it into its base model with peft's merge_and_unload(), save that model to a "
            "new folder, and name that folder."
        )


def refuse_own_code(settings: Path) -> None:
    """Given a config.json or tokenizer_config.json, which may ask for code from its folder."""
    if _read_json(settings).get("auto_map"):
        raise InputError(
            f"{settings} asks for the model's own code (auto_map), which is never run, and the "
            "code in transformers may compute something else. Choose another model or, if you "
            "know that the two agree, delete auto_map from that file in a copy of the folder."
        )


def weight_names(folder: Path, published: Container[str] = ()) -> list[str]:
    """The weights that get loaded, of those in the folder and those still to be downloaded."""
    chosen = _read_json(folder / "config.json").get("transformers_weights")
    for name in [chosen] if chosen else _WEIGHTS:
        if name in published or (folder / name).is_file():
            index = _read_json(folder / name) if name.endswith(".json") else {}
            return [name, *index.get("weight_map", {}).values()]
    return []


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (ValueError, TypeError) as error:
        raise InputError(f"{path} is damaged: {error}. Fetch or save the model again.") from None

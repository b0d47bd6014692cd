"""A model's weights, loaded onto its devices and checked to be complete."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from accelerate.utils import get_max_memory

from grammetry.errors import InputError
from grammetry.models.attention import choose_attention
from grammetry.models.card import first_line, read_config, text_network


def load_network(
    folder: Path,
    *,
    gpus: Sequence[int] = (),
    dtype: str = "float32",
    allow_pickle: bool = False,
    untrained_seed: int | None = None,
) -> Any:
    """The model's text stack, on the CPU or spread over `gpus`; what does not fit stays off them.

    With `untrained_seed` its weights are drawn as for the start of training.
    """
    transformers.logging.disable_progress_bar()
    config = read_config(folder)
    options = {
        "dtype": getattr(torch, dtype),
        "attn_implementation": choose_attention(config, on_cpu=not gpus),
        "trust_remote_code": False,
    }
    if untrained_seed is not None:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(untrained_seed)
            model = transformers.AutoModel.from_config(config, **options)
        return text_network(model).to(gpus[0] if gpus else "cpu").eval()
    if gpus:
        room = {place: size for place, size in get_max_memory().items() if place in (*gpus, "cpu")}
        options |= {"device_map": "auto", "max_memory": room}
    return _pretrained(folder, use_safetensors=None if allow_pickle else True, **options).eval()


def _pretrained(folder: Path, **options: Any) -> Any:
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()  # unused task heads are expected, and not news
    try:
        model, report = transformers.AutoModel.from_pretrained(
            folder, output_loading_info=True, **options
        )
    except Exception as error:  # safetensors raises its own kind
        raise InputError(
            f"The weights in {folder} cannot be loaded: {first_line(error)} "
            "Delete them and fetch them again."
        ) from None
    finally:
        transformers.logging.set_verbosity(verbosity)
    unused = ("pooler.", "decoder.")
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith(unused)):
        raise InputError(
            f"The weights in {folder} lack {missing[0]} and {len(missing) - 1} more tensors, "
            "which would be random. Fetch a complete checkpoint."
        )
    return text_network(model)

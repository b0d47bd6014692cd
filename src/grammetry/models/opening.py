"""A model, named as a caller from Python names it, made ready to read texts."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args
from weakref import WeakKeyDictionary

import torch

from grammetry.config.entries import ModelSource
from grammetry.config.study import Dtype
from grammetry.errors import InputError, suggest
from grammetry.models.extractor import Extractor
from grammetry.models.fetch import fetch_model
from grammetry.models.gpus import usable_gpus
from grammetry.models.hooks import without_callers_hooks
from grammetry.models.inspection import inspect_network
from grammetry.models.network import Network
from grammetry.models.pieces import Splitter
from grammetry.models.vectors import Card, Settings

_last_loaded: dict[tuple, Extractor] = {}
_inspected: WeakKeyDictionary[Any, tuple[tuple, Splitter, Card]] = WeakKeyDictionary()


@contextmanager
def open_model(
    model: Any,
    *,
    settings: Settings,
    tokenizer: Any = None,
    revision: str = "main",
    device: str = "auto",
) -> Iterator[Extractor]:
    """The extractor of a Hugging Face id, of a folder, or of a loaded model with its tokenizer.

    An id or a folder stays loaded until another is opened. A loaded model has its dropout turned
    off inside the `with` block, and is then left as it was.
    """
    if settings.dtype not in (dtypes := get_args(Dtype)):
        hint = suggest(str(settings.dtype), dtypes)
        raise InputError(f"dtype cannot be {settings.dtype!r}. {hint}")
    loaded = isinstance(model, torch.nn.Module)
    if loaded == (tokenizer is None) or (loaded and not hasattr(model, "base_model")):
        raise InputError(
            "Give either a model's id or folder alone, or a loaded transformers model with its "
            "tokenizer, as in embed(text, model=network, tokenizer=tokenizer)."
        )
    if not loaded:
        yield _load(_absolute(model), revision, settings, str(device))
        return
    if (revision, device, settings.dtype) != ("main", "auto", "float32"):
        raise InputError("A loaded model runs as it is. Leave out revision, device and dtype.")
    with Network.borrowed(model) as network:
        split, card = _inspect_once(network, tokenizer)
        yield Extractor(network, settings, card=card, tokenizer=split)


def _absolute(name: str | Path) -> str:
    """A folder's full path, since the same name may mean another folder after a `chdir`."""
    return str(Path(name).resolve() if Path(name).is_dir() else name)


def _load(model: str, revision: str, settings: Settings, device: str) -> Extractor:
    loading = settings.dtype, settings.allow_pickle, settings.control, settings.seed
    key = (model, revision, *loading, settings.surprisal, device)
    if key not in _last_loaded:
        gpus = usable_gpus(device)
        source = ModelSource(id=model, revision=revision, allow_pickle=settings.allow_pickle)
        folder = fetch_model(source).folder
        if _last_loaded:  # the last model gives up its memory before the next one needs it
            _last_loaded.clear()
            gc.collect()
        _last_loaded[key] = Extractor(folder, settings, gpus, device=device)
    _last_loaded[key].settings = settings  # the others decide nothing about what is loaded
    return _last_loaded[key]


def _inspect_once(network: Network, tokenizer: Any) -> tuple[Splitter, Card]:
    """The trial passes are made again only if the modules, the config or the tokenizer change."""
    model = network.module
    outline = (
        [type(module) for module in model.modules()],
        repr(vars(network.config)),
        tokenizer,
        getattr(tokenizer, "added_tokens_decoder", None),
    )
    if model not in _inspected or _inspected[model][0] != outline:
        split = Splitter(tokenizer)
        with without_callers_hooks(model):
            _inspected[model] = outline, split, inspect_network(network, split)
    return _inspected[model][1:]

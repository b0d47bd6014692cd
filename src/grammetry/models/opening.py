"""A model and a tagger, named as a caller from Python names them, made ready to read texts."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, get_args

import torch

from grammetry.config.entries import ModelSource
from grammetry.config.study import Dtype, Pooling
from grammetry.corpus.fetch_tagger import fetch_tagger
from grammetry.corpus.tagger import Tagger
from grammetry.errors import InputError, suggest
from grammetry.models.extractor import Extractor
from grammetry.models.fetch import fetch_model
from grammetry.models.gpus import usable_gpus
from grammetry.models.network import Network
from grammetry.models.vectors import Settings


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
    for name, options in [("pooling", get_args(Pooling)), ("dtype", get_args(Dtype))]:
        if (value := getattr(settings, name)) not in options:
            raise InputError(f"{name} cannot be {value!r}. {suggest(str(value), options)}")
    loaded = isinstance(model, torch.nn.Module)
    if loaded == (tokenizer is None) or (loaded and not hasattr(model, "base_model")):
        raise InputError(
            "Give either a model's id or folder alone, or a loaded transformers model with its "
            "tokenizer, as in embed(text, model=network, tokenizer=tokenizer)."
        )
    if not loaded:
        yield _load(_absolute(model), revision, settings, usable_gpus(str(device)))
        return
    if (revision, device, settings.dtype) != ("main", "auto", "float32"):
        raise InputError("A loaded model runs as it is. Leave out revision, device and dtype.")
    with Network.borrowed(model) as network:
        yield Extractor(network, settings, tokenizer=tokenizer)


def open_tagger(name: str | Path) -> Tagger:
    """The spaCy pipeline of that name or folder. It stays loaded until another is opened."""
    return _tagger(fetch_tagger(str(name)))


def _absolute(model: str | Path) -> str:
    """A folder's full path, since the same name may mean another model after a `chdir`."""
    return str(Path(model).resolve() if Path(model).is_dir() else model)


@lru_cache(maxsize=1)
def _load(model: str, revision: str, settings: Settings, gpus: tuple[int, ...]) -> Extractor:
    source = ModelSource(id=model, revision=revision, allow_pickle=settings.allow_pickle)
    return Extractor(fetch_model(source).folder, settings, gpus)


_tagger = lru_cache(maxsize=1)(Tagger)

"""From a text to its tagged words and their vectors, in one call."""

from contextlib import ExitStack
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from grammetry.config.entries import ModelSource
from grammetry.config.study import Dtype, Pooling
from grammetry.corpus.document import keep_words
from grammetry.corpus.fetch_tagger import fetch_tagger
from grammetry.corpus.tagger import Tagger
from grammetry.errors import InputError, suggest
from grammetry.models.extractor import Extractor
from grammetry.models.fetch import fetch_model
from grammetry.models.gpus import usable_gpus
from grammetry.models.network import Network
from grammetry.models.vectors import Settings


@dataclass(frozen=True, repr=False)
class Embedded:
    """A text as a model saw it. Row i of `words` is `states[:, i]`."""

    text: str
    words: pd.DataFrame
    """form, upos, start, end, sentence, head, deprel, feats, misc, word, pieces, shared."""
    states: NDArray[np.float32]
    """(states, words, width). State 0 is the embedding output."""
    dropped: pd.DataFrame
    """The words that the model's tokenizer gave no piece, and that so have no vector."""

    def __repr__(self) -> str:
        return f"Embedded({len(self.words)} words, states of shape {self.states.shape})"


def embed(
    text: str,
    model: Any = "answerdotai/ModernBERT-base",
    *,
    tokenizer: Any = None,
    revision: str = "main",
    tagger: str | Path = "en_core_web_sm",
    pooling: Literal["mean", "first", "last"] = "mean",
    windows: bool = False,
    device: str = "auto",
    dtype: Literal["float32", "bfloat16", "float16"] = "float32",
    allow_pickle: bool = False,
) -> Embedded:
    """Tag a text's words and give each its vector at every state of a model.

    `model` is a Hugging Face id or a folder, and `tagger` a spaCy pipeline's name or folder; each
    is downloaded if need be, and the last one used stays loaded. A text over the model's context
    is refused, unless `windows` lets the model read it in overlapping windows. `device` is
    `auto`, `cpu`, `cuda` or `cuda:N`. `allow_pickle` accepts weights that are published only as a
    pickle, as BigBird's are, through torch's restricted loader.

    `model` may also be a transformers model that is already loaded, with its `tokenizer`. It runs
    where and as it is, without dropout or gradients, and is left as it was. Its hooks apply, and
    also see a few short trial passes.
    """
    _check_text(text)
    for name, value, options in [("pooling", pooling, Pooling), ("dtype", dtype, Dtype)]:
        if value not in get_args(options):
            raise InputError(
                f"{name} cannot be {value!r}. {suggest(str(value), get_args(options))}"
            )
    settings = Settings(pooling=pooling, dtype=dtype, windows=windows, allow_pickle=allow_pickle)
    loaded = isinstance(model, torch.nn.Module)
    if loaded == (tokenizer is None) or (loaded and not hasattr(model, "base_model")):
        raise InputError(
            "Give either a model's id or folder alone, or a loaded transformers model with its "
            "tokenizer, as in embed(text, model=network, tokenizer=tokenizer)."
        )
    if loaded and (revision, device, dtype) != ("main", "auto", "float32"):
        raise InputError("A loaded model runs as it is. Leave out revision, device and dtype.")
    with ExitStack() as stack:
        if loaded:
            network = stack.enter_context(Network.borrowed(model))
            extractor = Extractor(network, settings, tokenizer=tokenizer)
        else:
            extractor = _extractor(_absolute(model), revision, settings, usable_gpus(str(device)))
        words = _tagger(fetch_tagger(str(tagger))).tag(text)
        vectors = extractor(text, words)
    dropped = words.drop(index=vectors.words["word"]).drop(columns="head")
    return Embedded(text, keep_words(words, vectors.words), vectors.states.cpu().numpy(), dropped)


def _check_text(text: object) -> None:
    if not isinstance(text, str):
        raise InputError(f"text must be one string, not {type(text).__name__}.")
    if not text.strip():
        raise InputError("The text is empty. Give a text with words in it.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"Character {error.start} of the text is half of a surrogate pair. "
            "Read the text again with its right encoding."
        ) from None


def _absolute(model: str | Path) -> str:
    """So that a folder's name means another model in another working directory."""
    return str(Path(model).resolve() if Path(model).is_dir() else model)


@lru_cache(maxsize=1)
def _extractor(model: str, revision: str, settings: Settings, gpus: tuple[int, ...]) -> Extractor:
    source = ModelSource(id=model, revision=revision, allow_pickle=settings.allow_pickle)
    return Extractor(fetch_model(source).folder, settings, gpus)


@lru_cache(maxsize=1)
def _tagger(folder: Path) -> Tagger:
    return Tagger(folder)

"""From a text to its tagged words and their vectors, in one call."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grammetry.corpus.document import Document, keep_words
from grammetry.corpus.given import checked_text
from grammetry.engine.words import PASS_A_TAGGER, tag_documents, tagger_for
from grammetry.models.opening import open_model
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
    tagger: str | Path = "auto",
    pooling: Literal["mean", "first", "last"] = "mean",
    windows: bool = False,
    device: str = "auto",
    dtype: Literal["float32", "bfloat16", "float16"] = "float32",
    allow_pickle: bool = False,
) -> Embedded:
    """Tag a text's words and give each its vector at every state of a model.

    `model` is a Hugging Face id or a folder, and `tagger` a spaCy pipeline's name or folder. Each
    is downloaded if need be, and the last one used stays loaded. The tagger `auto` is the English
    one, and refuses another language. A text over the model's context is refused, unless `windows`
    lets the model read it in overlapping windows. `device` is `auto`, `cpu`, `cuda` or `cuda:N`.
    `allow_pickle` accepts weights that are published only as a pickle, as BigBird's are, through
    torch's restricted loader.

    `model` may also be a transformers model that is already loaded, with its `tokenizer`. It runs
    where and as it is, without dropout or gradients, and is left as it was. Its hooks apply,
    and see this text alone.
    """
    document = Document("The text", checked_text(text))
    ((_, words),) = tag_documents([document], tagger_for([document], tagger, PASS_A_TAGGER))
    settings = Settings(pooling=pooling, dtype=dtype, windows=windows, allow_pickle=allow_pickle)
    with open_model(
        model, tokenizer=tokenizer, revision=revision, settings=settings, device=device
    ) as extractor:
        vectors = extractor(text, words)
    dropped = words.take(np.delete(np.arange(len(words)), vectors.words["word"].to_numpy()))
    del dropped["head"]
    return Embedded(text, keep_words(words, vectors.words), vectors.states.cpu().numpy(), dropped)

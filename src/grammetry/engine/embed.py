"""From a text to its points and their vectors, in one call."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grammetry.config.study import Classes, Points, Repeats
from grammetry.corpus.document import Document
from grammetry.corpus.given import checked_text
from grammetry.corpus.tagger import is_doc
from grammetry.engine.cloud import asked_method, why_left_out
from grammetry.engine.words import (
    PASS_A_TAGGER,
    check_tagged,
    tag_documents,
    tagger_for,
    with_own_words,
)
from grammetry.errors import InputError
from grammetry.models.opening import open_model
from grammetry.models.points import with_tags
from grammetry.models.vectors import Settings

_SHOWN = 10


@dataclass(frozen=True, repr=False)
class Embedded:
    """A text as a model saw it. Row i of `words` is `states[:, i]`."""

    text: str
    """The text, as the model read it."""
    words: pd.DataFrame
    """A row for each point: form, upos, start, end, sentence, head, deprel, feats, misc, word,
    pieces, shared, and `surprisal` if it was asked for. Pieces also have piece and word_form."""
    states: NDArray[np.float32]
    """(states, points, width). State 0 is the embedding output, unless `modules` were chosen."""
    dropped: pd.DataFrame
    """The words that the model's tokenizer gave no piece, and that so have no vector."""
    points: Points = "words"
    """What the rows are: words, pieces or sentences."""
    modules: tuple[str, ...] = ()
    """If modules were chosen, the one that gave each state."""

    def __repr__(self) -> str:
        return f"Embedded({len(self.words)} {self.points}, states of shape {self.states.shape})"

    def to_frame(self, state: int | None = None) -> pd.DataFrame:
        """A row for each point. Given a `state`, such as -1, its vectors are further columns."""
        if state is None:
            return self.words.copy()
        if state not in range(-len(self.states), len(self.states)):
            raise InputError(f"There is no state {state!r}. Give 0 to {len(self.states) - 1}.")
        return self.words.join(pd.DataFrame(self.states[state]))

    def _repr_html_(self) -> str:
        count, _, width = self.states.shape
        table = self.words.filter(["form", "word_form", "upos", "deprel", "pieces", "surprisal"])
        return (
            f"<p>{len(table):,} {self.points}, each with a vector of width {width:,} at {count} "
            "states. <code>to_frame()</code> gives the whole table, and <code>states</code> the "
            "vectors.</p>"
        ) + table.to_html(max_rows=_SHOWN, na_rep="", classes="tex2jax_ignore mathjax_ignore")


def embed(
    text: Any,
    model: Any = "answerdotai/ModernBERT-base",
    *,
    tokenizer: Any = None,
    revision: str = "main",
    tagger: str | Path | None = "auto",
    points: Points = "words",
    tags: Sequence[str] = (),
    repeats: Repeats = "all",
    seed: int = 0,
    pooling: Literal["mean", "first", "last"] = "mean",
    final_norm: bool = True,
    modules: str | Sequence[str] = (),
    surprisal: bool = False,
    windows: bool = False,
    device: str = "auto",
    dtype: Literal["float32", "bfloat16", "float16"] = "float32",
    allow_pickle: bool = False,
) -> Embedded:
    """Tag a text's words and give each its vector at every state of a model.

    Args:
        text: A string, or a spaCy `Doc`, whose words and tags are then taken as they are.
        model: A Hugging Face id or a folder. It is downloaded if need be, and the last one used
            stays loaded. Or a transformers model that is already loaded, with its `tokenizer`. That
            runs where and as it is, without dropout or gradients, and is left as it was. Its hooks
            apply, and see this text alone.
        tokenizer: The tokenizer of a model that is already loaded.
        tagger: A spaCy pipeline's name or folder, or None for no tags. `auto` is the English one,
            and refuses another language.
        points: What has a vector: "words", the model's "pieces", or "sentences".
        tags: Keep only these tags, or the classes "function", "content" and "other".
        repeats: "once" keeps one occurrence of each lower-cased form, drawn by the `seed`.
        seed: Seeds that draw.
        pooling: How the pieces of a word, or of a sentence, become one vector.
        final_norm: If false, the last state is taken before the model's final norm.
        modules: Names such as "h.*.mlp". These modules' outputs are then the states, in the order
            in which they run. A name that matches nothing gets a list of those that do.
        surprisal: Add each point's surprisal, in nats, to `words`. It needs a decoder.
        windows: Read a text that is over the model's context in overlapping windows, and do not
            refuse it. In a model with learnt positions this lowers the early layers' cID.
        device: `auto`, `cpu`, `cuda` or `cuda:N`.
        allow_pickle: Accept weights that are published only as a pickle, as BigBird's are, through
            torch's restricted loader.
    """
    choices = {"points": points, "repeats": repeats, "pooling": pooling, "final_norm": final_norm}
    method = asked_method(choices, tags, seed)
    patterns = (modules,) if isinstance(modules, str) else modules
    if not (isinstance(patterns, list | tuple) and all(isinstance(p, str) for p in patterns)):
        raise InputError('Give `modules` by name, as in modules="h.*.mlp".')
    if patterns and not method.final_norm:
        raise InputError("With `modules`, their outputs are the states. Leave out final_norm.")
    document = Document("The text", checked_text(text.text if is_doc(text) else text))
    if is_doc(text):
        document = with_own_words(document, text, tagger)
    ((_, words),) = tag_documents([document], tagger_for([document], tagger, PASS_A_TAGGER))
    check_tagged(words, method, document.id)
    settings = Settings(
        **method.of_states,
        modules=tuple(patterns),
        surprisal=surprisal,
        dtype=dtype,
        windows=windows,
        allow_pickle=allow_pickle,
    )
    with open_model(
        model, tokenizer=tokenizer, revision=revision, settings=settings, device=device
    ) as extractor:
        vectors = extractor(document.text, words)
    dropped = words.take(vectors.without_piece(len(words))).drop(columns="head")
    estimator = method.estimator(Classes(), int(seed))
    chosen = why_left_out(with_tags(vectors.words, words), estimator) == ""
    states = vectors.array if chosen.all() else vectors.array[:, chosen]
    table, names = with_tags(vectors.words[chosen], words), tuple(vectors.notes.get("modules", ()))
    return Embedded(document.text, table, states, dropped, method.points, names)

"""Words, tags and trees from a spaCy pipeline."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grammetry.corpus.document import WORD_COLUMNS
from grammetry.errors import InputError


class Tagger:
    """A word is a spaCy token that is not whitespace."""

    def __init__(self, folder: Path | None) -> None:
        """With no folder it gives no tags, and finds words and sentences by their punctuation."""
        import spacy  # takes seconds, which a job that tags nothing is spared

        self._folder = folder
        if folder is None:
            self._nlp = spacy.blank("xx")
            self._nlp.add_pipe("sentencizer")
            return
        try:
            self._nlp = spacy.load(folder, exclude=["ner", "lemmatizer"])
        except (OSError, ValueError, ImportError) as error:
            raise InputError(f"spaCy cannot load the tagger in {folder}: {error}") from None

    def word_starts(self, text: str) -> list[int]:
        """Where each word starts, without the cost of tagging."""
        return [token.idx for token in self._nlp.tokenizer(text) if not token.is_space]

    def sentence_ends(self, text: str) -> list[int]:
        """Where each sentence ends, by punctuation, which works on a text of any length."""
        from spacy.pipeline import Sentencizer

        return [span.end_char for span in Sentencizer()(self._nlp.tokenizer(text)).sents]

    def tag(self, text: str) -> pd.DataFrame:
        """The text's words, with `WORD_COLUMNS`."""
        self._nlp.max_length = max(self._nlp.max_length, len(text) + 1)
        doc = self._nlp(text)
        if self._folder and len(doc) and not doc.has_annotation("POS"):
            raise InputError(
                f"The spaCy pipeline in {self._folder} gives no part-of-speech tags. "
                "Choose one with a tagger or a morphologizer."
            )
        return _words(doc, [bool(token.is_sent_start) for token in doc])


def is_doc(text: Any) -> bool:
    """Whether it is a spaCy `Doc`, found without the seconds that importing spaCy takes."""
    return hasattr(type(text), "has_annotation")


def words_of_doc(doc: Any) -> pd.DataFrame:
    """The words of a caller's `Doc`. If it has no sentences, they go by punctuation."""
    from spacy.pipeline import Sentencizer

    if doc.has_annotation("SENT_START"):
        return _words(doc, [bool(token.is_sent_start) for token in doc])
    return _words(doc, Sentencizer().predict([doc])[0])


def _words(doc: Any, starts_sentence: list[bool]) -> pd.DataFrame:
    tokens = [token for token in doc if not token.is_space]
    row = {token.i: i for i, token in enumerate(tokens)}
    sentence = np.cumsum(starts_sentence) - 1
    return pd.DataFrame(
        [_word(token, row, int(sentence[token.i])) for token in tokens],
        columns=list(WORD_COLUMNS),
    )


def _word(token: Any, row: dict[int, int], sentence: int) -> dict[str, Any]:
    return {
        "form": token.text,
        "upos": token.pos_,
        "start": token.idx,
        "end": token.idx + len(token),
        "sentence": sentence,
        "head": -1 if token.head.i == token.i else row.get(token.head.i, -1),
        "deprel": token.dep_,
        "feats": str(token.morph),
        "misc": "",
    }

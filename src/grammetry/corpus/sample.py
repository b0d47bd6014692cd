"""From a corpus's documents to the tagged ones that a study takes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import pandas as pd

from grammetry.config.study import Length, Selection
from grammetry.corpus.cut import cut
from grammetry.corpus.document import Document
from grammetry.corpus.select import select
from grammetry.corpus.tagger import Tagger
from grammetry.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Sampler:
    selection: Selection
    length: Length
    tagger: Tagger | None
    """None takes a treebank's gold words."""
    cut: bool = False
    labelled: bool = False
    lengths: set[int] = field(default_factory=set)
    """Those that were met so far, of the documents and their parts."""

    def __call__(
        self, documents: Iterable[Document], tally: Counter[str]
    ) -> Iterator[tuple[Document, pd.DataFrame]]:
        """Each selected document with its words. `tally` counts all documents by their fate."""
        parts = (part for document in documents for part in self._parts(document))
        for document in select(
            parts, self.selection, length=self._length, tally=tally, labelled=self.labelled
        ):
            yield document, self.tagger.tag(document.text) if self.tagger else _gold(document)

    def _length(self, document: Document) -> int:
        words = document.text.split() if self.length == "whitespace" else self._starts(document)
        self.lengths.add(len(words))
        return len(words)

    def _starts(self, document: Document) -> list[int]:
        if self.length == "whitespace":
            return [match.start() for match in re.finditer(r"\S+", document.text)]
        if self.tagger:
            return self.tagger.word_starts(document.text)
        return _gold(document)["start"].tolist()

    def _parts(self, document: Document) -> Iterable[Document]:
        if not self.cut or self._length(document) <= self.selection.max_words:
            return [document]
        if self.tagger and document.words is None:
            ends = self.tagger.sentence_ends(document.text)
        else:
            ends = _gold(document).groupby("sentence")["end"].max().tolist()
        starts = self._starts(document)
        return cut(document, self.selection.max_words, sentence_ends=ends, word_starts=starts)


def _gold(document: Document) -> pd.DataFrame:
    if document.words is None:
        raise InputError(
            f"Document {document.id!r} has no gold tags, which only CoNLL-U files carry. "
            "Set the corpus's `tagger` to a spaCy pipeline."
        )
    return document.words

"""The job that selects a corpus's documents and tags their words."""

from functools import cache
from pathlib import Path

from grammetry.config.entries import ReadingOptions
from grammetry.config.study import Length, Selection
from grammetry.corpus.document import gold_words
from grammetry.corpus.selection import select_documents
from grammetry.corpus.tagger import Tagger
from grammetry.progress import progress
from grammetry.store.records import TaggerRecord
from grammetry.store.words import write_sample


def tag(
    documents: Path,
    words: Path,
    accounting: Path,
    left_out: Path,
    path: Path,
    reading: ReadingOptions,
    selection: Selection,
    length: Length,
    labelled: bool,
    tagger: Path | None = None,
) -> None:
    load = cache(lambda: Tagger(TaggerRecord.read(tagger).present())) if tagger else None
    selected = select_documents(path, reading, selection, length, labelled, load)
    tagged = ((d, load().tag(d.text) if load else gold_words(d)) for d in selected)
    write_sample(documents, words, progress(tagged, selection.max_documents))
    selected.write(accounting, left_out)

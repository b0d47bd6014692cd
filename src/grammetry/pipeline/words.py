"""The job that selects a corpus's documents, and tags those that were not tagged before."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import pyarrow as pa

from grammetry.config.entries import ReadingOptions
from grammetry.config.study import Length, Selection
from grammetry.corpus.document import Document, gold_words
from grammetry.corpus.excerpts import (
    Excerpting,
    Tagged,
    cut_excerpts,
    taggable,
    without_excerpts,
    write_excerpted,
)
from grammetry.corpus.selection import Selected
from grammetry.corpus.tagger import Tagger
from grammetry.errors import InputError
from grammetry.pipeline.inputs import corpus_digest
from grammetry.progress import progress
from grammetry.store import keys
from grammetry.store.kept import Kept
from grammetry.store.paths import kept_folder
from grammetry.store.records import TaggerRecord
from grammetry.store.words import WORDS, write_sample


def tag(
    documents: Path,
    words: Path,
    accounting: Path,
    left_out: Path,
    path: Path,
    digest: str | None,
    reading: ReadingOptions,
    selection: Selection,
    length: Length,
    labelled: bool,
    study: Path,
    tagger: Path | None = None,
    excerpting: Excerpting | None = None,
    excerpted: Path | None = None,
) -> None:
    """`digest` is that of the user's own files when the run began.

    With `excerpting`, the sample's documents are excerpts, and `excerpted` says of what.
    """
    record = TaggerRecord.read(tagger) if tagger else None

    @cache
    def load() -> Tagger:
        assert record
        record.check_files()
        return Tagger(record.folder)

    def with_words(chosen: Iterable[Document]) -> Iterator[Tagged]:
        if record is None:
            yield from ((document, gold_words(document)) for document in chosen)
            return
        with Kept(kept_folder(study, "words", keys.tagging_method(record.digest)), WORDS) as kept:
            for document in chosen:
                key = keys.tagging_key(record.digest, document.text)
                rows, _ = kept.get(
                    key, lambda text: (pa.table(load().tag(text)), {}), document.text
                )
                yield document, rows.to_pandas(use_threads=False)

    selected = Selected(
        path,
        reading,
        selection,
        length,
        labelled,
        load if record else None,
        repeats=bool(excerpting),
    )
    tagged: Iterable[Tagged]
    if excerpting and excerpted:
        whole = progress(with_words(taggable(selected)), excerpting.most)
        tagged, account = cut_excerpts(whole, excerpting, path)
        write_excerpted(excerpted, account)
        selected.left_out += without_excerpts(account)
        selected.kept = sum(document.excerpts > 0 for document in account)
    else:
        tagged = progress(with_words(selected), selection.max_documents)
    write_sample(documents, words, tagged, record.digest if record else "")
    selected.write(accounting, left_out)
    if digest and digest != corpus_digest(path, reading.metadata):
        raise InputError(f"{path} changed while the study ran. Run the same command again.")

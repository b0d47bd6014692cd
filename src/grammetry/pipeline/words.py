"""The job that selects a corpus's documents and tags their words."""

from collections import Counter
from pathlib import Path

from grammetry.atomic import atomic
from grammetry.config.entries import Reading
from grammetry.config.study import Length, Selection
from grammetry.corpus.entry import read_entry
from grammetry.corpus.sample import Sampler
from grammetry.corpus.select import KEPT
from grammetry.corpus.tagger import Tagger
from grammetry.errors import InputError
from grammetry.progress import log, progress
from grammetry.store.records import TaggerRecord
from grammetry.store.words import write_sample

_LENGTH = "Change min_words and max_words"
_CURES = {  # by how far the documents got
    "too_long": f"{_LENGTH}, or set `cut: true` in the corpus's entry.",
    "too_short": f"{_LENGTH}.",
    "unlabelled": "Check the entry's label_column, label_pattern, label_names or labels_file.",
    "filtered_out": "Check the entry's `where`.",
}
_NO_TEXT = "Check the entry's text_column."


def tag(
    documents: Path,
    words: Path,
    accounting: Path,
    path: Path,
    reading: Reading,
    selection: Selection,
    length: Length,
    labelled: bool,
    tagger: Path | None = None,
) -> None:
    sampler = Sampler(
        selection=selection,
        length=length,
        tagger=Tagger(TaggerRecord.read(tagger).present()) if tagger else None,
        cut=reading.cut,
        labelled=labelled,
    )
    tally: Counter[str] = Counter()
    tagged = sampler(read_entry(path, reading, labelled=labelled, tally=tally), tally)
    write_sample(documents, words, progress(tagged, selection.max_documents))
    fates = ", ".join(f"{count} {reason}" for reason, count in sorted(tally.items())) or "none"
    if not tally[KEPT]:
        cures = [cure for reason, cure in _CURES.items() if tally[reason]] or [_NO_TEXT]
        if lengths := sampler.lengths:
            fates += f"; their lengths run from {min(lengths):,} to {max(lengths):,}"
        raise InputError(
            f"{path} has no document of {selection.min_words} to {selection.max_words} words that "
            f"can be used (found: {fates}). {cures[0]}"
        )
    if over := tally["over_max_documents"]:
        log.warning("Warning: %d more documents qualify than max_documents lets in.", over)
    log.info("Documents: %s", fates)
    rows = [f"document,{reason},{count}\n" for reason, count in sorted(tally.items())]
    with atomic(accounting) as scratch:  # not through tables.py, whose edits would rerun models
        scratch.write_text("".join(["unit,reason,count\n", *rows]), encoding="utf-8")

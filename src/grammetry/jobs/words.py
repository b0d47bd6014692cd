"""The job that selects a corpus's documents and tags their words."""

from collections import Counter
from pathlib import Path

import pandas as pd

from grammetry.config.entries import Reading
from grammetry.config.study import Length, Selection
from grammetry.corpus.entry import read_entry
from grammetry.corpus.select import KEPT
from grammetry.errors import InputError
from grammetry.jobs.records import TaggerRecord
from grammetry.progress import log, progress
from grammetry.tables import write_csv
from grammetry.words.sample import Sampler
from grammetry.words.table import write_sample
from grammetry.words.tagger import Tagger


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
        raise InputError(
            f"{path} has no document of {selection.min_words} to {selection.max_words} words "
            f"(found: {fates}). Change min_words and max_words, or set `cut: true` in the "
            "corpus's entry if its texts are too long."
        )
    if over := tally["over_max_documents"]:
        log.warning("Warning: %d more documents qualify than max_documents lets in.", over)
    log.info("Documents: %s", fates)
    rows = [("document", reason, count) for reason, count in sorted(tally.items())]
    write_csv(pd.DataFrame(rows, columns=["unit", "reason", "count"]), accounting)

"""Jobs that turn word geometry into per-document values, curves and their correlations."""

from collections import Counter
from pathlib import Path

import pandas as pd

from grammetry.analyses.curves.accounting import (
    Tally,
    as_table,
    count_notes,
    count_values,
    counting_words,
)
from grammetry.analyses.curves.across import cid_curves, cii_curves
from grammetry.analyses.curves.coupling import correlations
from grammetry.analyses.curves.documents import per_document
from grammetry.atomic import atomic
from grammetry.config.classes import Classes
from grammetry.corpus.groupings import grouping
from grammetry.progress import log, progress
from grammetry.store.measured import MeasuredSample
from grammetry.store.records import ModelRecord
from grammetry.tables import concat, keyed, read_csv, write_csv


def group(
    cid: Path,
    cii: Path,
    accounting: Path,
    words: Path,
    geometry: list[Path],
    corpus: str,
    model: str,
    groupings: list[str],
    classes: Classes,
) -> None:
    sample = MeasuredSample(words, geometry)
    tally: Tally = Counter()
    documents = counting_words(progress(sample, len(sample)), classes, tally)
    tables = per_document(documents, {name: grouping(name, classes) for name in groupings})
    for table, path in zip(tables, (cid, cii), strict=True):
        with atomic(path) as scratch:
            keyed(table, corpus=corpus, model=model).to_parquet(scratch, index=False)
    for name in sorted(set(groupings) - set(tables[1]["grouping"])):
        log.warning("Warning: no word of %s is in any group of '%s'.", corpus, name)
    count_notes(sample.notes, tally)
    count_values(*tables, tally)
    write_csv(as_table(tally), accounting)


def average(cid: Path, cii: Path, cids: list[Path], ciis: list[Path]) -> None:
    write_csv(concat(cid_curves(pd.read_parquet(path)) for path in cids), cid)
    write_csv(concat(cii_curves(pd.read_parquet(path)) for path in ciis), cii)


def correlate(table: Path, cid: Path, cii: Path, records: list[Path], models: list[str]) -> None:
    families = {m: ModelRecord.read(path).family for m, path in zip(models, records, strict=True)}
    write_csv(correlations(read_csv(cid), read_csv(cii), families), table)

"""Jobs that turn word geometry into the per-document table, curves and their correlations."""

from pathlib import Path

import pandas as pd

from grammetry.analyses.curves.curves import cid_curves, cii_curves, correlations, mean_curves
from grammetry.analyses.curves.tally import (
    Tally,
    as_table,
    count_notes,
    count_values,
    counting_words,
)
from grammetry.analyses.values import (
    COLUMNS,
    document_values,
    in_batches,
    read_batches,
    write_batches,
)
from grammetry.config.study import Classes
from grammetry.corpus.groupings import grouping
from grammetry.geometry.measures import MEASURES
from grammetry.geometry.result import DIRECTIONS
from grammetry.progress import log, progress
from grammetry.store.geometry import MeasuredSample
from grammetry.store.records import ModelRecord
from grammetry.tables import concat, read_csv, write_csv

_KEYS = dict.fromkeys(["corpus", "model", "grouping"], "string")
_KEYS |= {"document": "int64", "layer": "int64", "group": "string", "n": "int64"}
_CID = _KEYS | {"cid": "float64", "se": "float64", "missing": "string"}
_CII = _KEYS | {name + part: "float64" for name in DIRECTIONS for part in ("", "_se")}


def group(
    table: Path,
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
    """`cid` and `cii` hold those measures of the long `table` again, with a column for each."""
    sample, tally = MeasuredSample(words, geometry), Tally()
    labellers = {name: grouping(name, classes) for name in groupings}
    points = next(iter(sample.notes.values()), {}).get("points", "words")
    documents = counting_words(progress(sample, len(sample)), classes, tally, points)
    unused = set(groupings)
    with (
        write_batches(table, COLUMNS) as write_values,
        write_batches(cid, _CID) as write_cid,
        write_batches(cii, _CII) as write_cii,
    ):
        for batch in in_batches(document_values(each, labellers) for each in documents):
            rows = batch.assign(corpus=corpus, model=model)
            write_values(rows)
            write_cid(rows[rows["measure"] == "cid"].rename(columns={"value": "cid"}))
            write_cii(_by_direction(rows))
            count_values(rows, tally, groupings[0])
            unused -= set(rows["grouping"].unique())
    for name in sorted(unused):
        log.warning("Warning: no word of %s is in any group of '%s'.", corpus, name)
    count_notes(sample.notes, tally)
    tally["document", "over_max_documents"] = sample.n_over_limit
    write_csv(as_table(tally), accounting)


def _by_direction(values: pd.DataFrame) -> pd.DataFrame:
    """The four directions of cII side by side. Their rows come in the same order."""
    table = values[values["measure"] == DIRECTIONS[0]]
    for name in DIRECTIONS:
        table[[name, f"{name}_se"]] = values.loc[values["measure"] == name, ["value", "se"]].values
    return table


def average(curves: Path, cid: Path, cii: Path, tables: list[Path]) -> None:
    means = [mean_curves(read_batches(path)) for path in tables]
    write_csv(concat(means), curves)
    write_csv(concat(map(cid_curves, means)), cid)
    write_csv(concat(map(cii_curves, means)), cii)


def further(table: Path, curves: Path) -> None:
    every = read_csv(curves)
    write_csv(every[~every["measure"].isin(list(MEASURES))], table)


def correlate(table: Path, cid: Path, cii: Path, records: list[Path], models: list[str]) -> None:
    families = {m: ModelRecord.read(path).family for m, path in zip(models, records, strict=True)}
    write_csv(correlations(read_csv(cid), read_csv(cii), families), table)

"""Jobs that run the controls over one model's word geometry."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from grammetry.analyses.controls.correlations import controlled_correlations
from grammetry.analyses.controls.neighbours import Neighbours
from grammetry.analyses.controls.values import (
    VALUE_COLUMNS,
    controlled_curves,
    controlled_values,
    of_cloud,
)
from grammetry.analyses.curves.curves import DIRECTION_OF
from grammetry.analyses.curves.layer_order import with_corrected_p
from grammetry.analyses.values import in_batches, read_batches, read_values, write_batches
from grammetry.atomic import atomic
from grammetry.config.load import AS_MANY, ONCE_EACH
from grammetry.config.study import Classes
from grammetry.progress import progress
from grammetry.store.geometry import MeasuredSample
from grammetry.store.records import ModelRecord
from grammetry.tables import concat, keyed, read_csv, write_csv

RESAMPLES = 2000


def run(
    folder: Path,
    words: Path,
    geometry: list[Path],
    table: Path,
    as_many: Path,
    once_each: Path,
    record: Path,
    keys: dict[str, str],
    classes: Classes,
    seed: int,
) -> None:
    """Write the tables that users read as CSV, and those that the scorecard reads as Parquet."""
    sample = MeasuredSample(words, geometry, outliers=True)
    direction = DIRECTION_OF[ModelRecord.read(record).family]
    neighbours = Neighbours(classes.tags)

    def each_document() -> Iterator[pd.DataFrame]:
        for document in progress(sample, len(sample)):
            neighbours.add(document)
            yield controlled_values(document, classes)
        for control, path in {AS_MANY: as_many, ONCE_EACH: once_each}.items():
            yield from (of_cloud(batch, control, classes) for batch in read_batches(path))

    with atomic(folder) as scratch:
        with write_batches(scratch / "values.parquet", VALUE_COLUMNS) as write:
            for batch in in_batches(each_document()):
                write(batch)
        tables = {
            "curves": controlled_curves(read_batches(scratch / "values.parquet")),
            "correlations": controlled_correlations(
                read_values(table, grouping=["upos"], measure=["cid", direction]),
                groups=classes.tags,
                direction=direction,
                resamples=RESAMPLES,
                seed=seed,
            ),
            **{f"neighbour_{name}": rows for name, rows in neighbours.tables().items()},
        }
        for name, rows in tables.items():
            write_csv(keyed(rows, **keys), scratch / f"{name}.csv")


def collect(tables: list[Path], folders: list[Path]) -> None:
    """Stack each small table over corpora and models."""
    for path in tables:
        table = concat(read_csv(folder / path.name) for folder in folders)
        write_csv(with_corrected_p(table) if path.stem == "correlations" else table, path)

"""Jobs that run the controls over one model's word geometry."""

from pathlib import Path

import pandas as pd

from grammetry.analyses.controls.correlations import controlled_correlations, with_corrected_p
from grammetry.analyses.controls.neighbours import neighbour_tables
from grammetry.analyses.controls.permutation import null_band, permuted_curves
from grammetry.analyses.controls.repetition import repetition_curves, repetition_tables
from grammetry.analyses.curves.coupling import DIRECTION_OF
from grammetry.atomic import atomic
from grammetry.config.classes import Classes
from grammetry.progress import progress
from grammetry.store.measured import MeasuredSample
from grammetry.store.records import ModelRecord
from grammetry.tables import concat, keyed, read_csv, write_csv

RESAMPLES = 2000


def run(
    folder: Path,
    words: Path,
    geometry: list[Path],
    cid: Path,
    cii: Path,
    record: Path,
    keys: dict[str, str],
    classes: Classes,
    seed: int,
) -> None:
    """Write the small tables that users read, and those from which claims are judged again."""
    sample = MeasuredSample(words, geometry)
    repetition = repetition_tables(progress(sample, len(sample)), classes=classes)
    permuted = permuted_curves(progress(sample, len(sample)), classes=classes, seed=seed)
    neighbours = neighbour_tables(progress(sample, len(sample)), groups=classes.tags)
    correlations = controlled_correlations(
        *(pd.read_parquet(path).query("grouping == 'upos'") for path in (cid, cii)),
        groups=classes.tags,
        direction=DIRECTION_OF[ModelRecord.read(record).family],
        resamples=RESAMPLES,
        seed=seed,
    )
    small = {
        "curves": repetition_curves(repetition),
        "band_shares": repetition.shares,
        "null_band": null_band(permuted),
        "correlations": correlations,
        **{f"neighbour_{name}": table for name, table in vars(neighbours).items()},
    }
    large = {"matched": repetition.matched, "barred": repetition.barred, "permuted": permuted}
    with atomic(folder) as scratch:
        for name, table in small.items():
            write_csv(keyed(table, **keys), scratch / f"{name}.csv")
        for name, table in (large | {"shares": repetition.shares}).items():
            table.to_parquet(scratch / f"{name}.parquet", index=False)


def collect(tables: list[Path], folders: list[Path]) -> None:
    """Stack each small table over corpora and models."""
    for path in tables:
        table = concat(read_csv(folder / path.name) for folder in folders)
        write_csv(with_corrected_p(table) if path.stem == "correlations" else table, path)

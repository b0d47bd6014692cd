"""The long table between measuring and every analysis: a value for each document and group.

A study can have more documents than memory holds, so the table is written, read and averaged a
batch of rows at a time.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from grammetry.atomic import atomic
from grammetry.config.study import SURPRISAL
from grammetry.corpus.groupings import Grouping
from grammetry.geometry.measures import Measure, measures_with
from grammetry.geometry.result import Measured, is_of_cloud, number_groups
from grammetry.tables import concat

COLUMNS = {
    "model": "string",
    "corpus": "string",
    "document": "int32",
    "grouping": "string",
    "group": "string",
    "layer": "int16",
    "measure": "string",
    "value": "float64",
    "n": "int32",  # the group's words or, for cID, its distinct points
    "se": "float64",  # the value's standard error within its document
    "missing": "string",  # why there is no value, or empty
}

PAPER_MEASURES = ("cid", "to_first", "to_last")
"""Those that the claims and the controls take."""

BATCH_ROWS = 50_000


def document_values(
    measured: Measured,
    groupings: Mapping[str, Grouping],
    measures: Mapping[str, Measure] | None = None,
) -> pd.DataFrame:
    """One document's rows, with all `COLUMNS` but model and corpus.

    A measure of the whole cloud has the group `all` alone, whichever groupings are asked for.
    Surprisal has no layer of its own, and stands at the last, from which the model predicts.
    """
    geometry, columns = measured.geometry, defaultdict(list)
    measures = measures or measures_with(geometry.values)
    labels = {grouping: label(measured.words) for grouping, label in groupings.items()}
    for grouping, each in (labels | {"all": ["all"] * geometry.n_words}).items():
        group, names = number_groups(each, geometry.n_words)
        for name, measure in measures.items():
            if grouping not in (["all"] if is_of_cloud(name, geometry) else groupings):
                continue
            found = vars(measure.of_groups(geometry, group, len(names)))
            first = geometry.layers[-1] if name == SURPRISAL else measure.first_layer
            shown = geometry.layers >= first
            cells = {
                "grouping": np.full(shown.sum() * len(names), grouping, object),
                "group": np.tile(names, shown.sum()),
                "layer": np.repeat(geometry.layers[shown], len(names)),
                "measure": np.full(shown.sum() * len(names), name, object),
            } | {column: array[shown].ravel() for column, array in found.items()}
            for column, array in cells.items():
                columns[column].append(array)
    rows = {column: np.concatenate(parts) for column, parts in columns.items()}
    return pd.DataFrame(rows | {"document": measured.document})


def in_batches(tables: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """The tables joined into batches of about `BATCH_ROWS`. None is split."""
    batch, n_rows = [], 0
    for table in tables:
        batch.append(table)
        n_rows += len(table)
        if n_rows >= BATCH_ROWS:
            yield concat(batch)
            batch, n_rows = [], 0
    if n_rows:
        yield concat(batch)


@contextmanager
def write_batches(
    path: Path, columns: Mapping[str, str]
) -> Iterator[Callable[[pd.DataFrame], None]]:
    """Yields a function that adds rows to a Parquet file. `columns` gives their Arrow types."""
    schema = pa.schema(columns.items())
    with atomic(path) as scratch, pq.ParquetWriter(scratch, schema, compression="zstd") as file:
        yield lambda rows: file.write_table(pa.Table.from_pandas(rows, schema, False))


def read_batches(path: Path) -> Iterator[pd.DataFrame]:
    with pq.ParquetFile(path) as file:
        for batch in range(file.num_row_groups):
            yield file.read_row_group(batch, use_threads=False).to_pandas(use_threads=False)


def read_values(path: Path, **wanted: Collection[str]) -> pd.DataFrame:
    """Document, layer, group, measure and value, where the named columns have a wanted value.

    This is for resampling, which needs every document at once. A row takes 16 bytes.
    """
    columns = ["document", "layer", "group", "measure", "value"]
    with pq.ParquetFile(path, read_dictionary=["group", "measure"]) as file:
        parts = [file.schema_arrow.empty_table().select(columns)]
        for batch in range(file.num_row_groups):
            rows = file.read_row_group(batch, list({*columns, *wanted}), use_threads=False)
            for column, values in wanted.items():
                rows = rows.filter(pc.is_in(rows[column], pa.array(values, pa.string())))
            parts.append(rows.select(columns))
    return pa.concat_tables(parts).to_pandas(use_threads=False)


def mean_over_documents(batches: Iterable[pd.DataFrame], keys: Sequence[str]) -> pd.DataFrame:
    """For each key, in order: `mean`, `se` and `n_documents` of the values that are not missing.

    Every document weighs the same. Batches are pooled by their counts, means and sums of squared
    deviations (Chan, Golub and LeVeque, 1979), which loses no precision.
    """
    total = None
    for batch in batches:
        cells = batch.groupby(list(keys))["value"]
        n = cells.count()
        part = pd.DataFrame({"n": n, "mean": cells.mean(), "squares": cells.var(ddof=0) * n})
        total = part if total is None else _pooled(total, part)
    if total is None:
        return pd.DataFrame(columns=[*keys, "mean", "se", "n_documents"])
    n = total["n"].astype(int)
    se = np.sqrt(total["squares"] / (n * (n - 1)).where(n > 1))
    curves = pd.DataFrame({"mean": total["mean"].where(n > 0), "se": se, "n_documents": n})
    return curves.sort_index().reset_index()


def _pooled(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    a, b = (part.fillna(0) for part in first.align(second))
    n, step = a["n"] + b["n"], b["mean"] - a["mean"]
    share = b["n"] / n.clip(lower=1)
    squares = a["squares"] + b["squares"] + step**2 * a["n"] * share
    return pd.DataFrame({"n": n, "mean": a["mean"] + step * share, "squares": squares})

"""documents.csv: the long table as R or SPSS reads it, written a batch of rows at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from grammetry.atomic import atomic
from grammetry.progress import log
from grammetry.tables import concat

LONGEST_CELL = 100
"""Metadata with more characters is prose, which each of a document's many rows would repeat."""

_VALUES = dict.fromkeys(["grouping", "group"], "string") | {"layer": "int16", "measure": "string"}
_VALUES |= {"value": "float32", "n": "int32"}  # float32 is written with the digits that it has
_NUMBER = r"^[+-]?\d*[.,]?\d+$"


def write_document_table(
    path: Path,
    parts: Sequence[tuple[dict[str, str], pd.DataFrame, Iterable[pd.DataFrame]]],
    layer: str = "int16",
) -> None:
    """Write each part's rows, in turn.

    A part has its constant columns, such as corpus and model; its documents, as `read_metadata`
    gives them; and their values in batches, as `document_values` gives them. A column of metadata
    with a name that is taken, such as `group`, gets the ending `_metadata`. `layer` is the type
    of that column.
    """
    constants = list(dict.fromkeys(name for keys, _, _ in parts for name in keys))
    about = _metadata_columns([documents for _, documents, _ in parts])
    header = [f"{name}_metadata" if name in (*constants, *_VALUES) else name for name in about]
    names = _as_text(pd.Series([*constants, *header, *_VALUES])).to_pylist()
    types = ["string"] * (len(constants) + len(about)) + list((_VALUES | {"layer": layer}).values())
    schema = pa.schema(zip(names, types, strict=True))
    with atomic(path) as scratch, csv.CSVWriter(scratch, schema) as file:
        for keys, documents, batches in parts:
            cells = [pd.Series([keys.get(name)] * len(documents)) for name in constants]
            cells += [column for _, column in documents.reindex(columns=about).items()]
            leading, numbers = list(map(_as_text, cells)), pd.Index(documents["document"])
            for rows in batches:
                row = numbers.get_indexer(rows["document"])
                values = [
                    _as_text(rows[name]) if name == "group" else pa.array(rows[name])
                    for name in _VALUES
                ]
                columns = [*(column.take(row) for column in leading), *values]
                file.write_table(pa.table(columns, names=names).cast(schema))


def with_metadata(about: pd.DataFrame, metadata: Iterable[Mapping[str, str]]) -> pd.DataFrame:
    """Rows with their metadata beside them, which gives way where a name is taken."""
    taken = {name: f"{name}_metadata" for name in about}
    return about.join(pd.DataFrame(list(metadata)).rename(columns=taken))


def over_excerpts(batches: Iterable[pd.DataFrame], counts: pd.Series) -> Iterator[pd.DataFrame]:
    """The documents' values, from those of their excerpts: the mean of those that have one.

    `counts` is each document's number of excerpts, and its index their `document`. `n` is a sum.
    """
    document_of, keys = counts.index.repeat(counts), ["document", *list(_VALUES)[:4]]

    def averaged(rows: pd.DataFrame) -> pd.DataFrame:
        cells = rows.assign(n=rows["n"].where(rows["value"].notna(), 0)).groupby(keys, sort=False)
        return cells.agg({"value": "mean", "n": "sum"}).reset_index()

    unfinished = pd.DataFrame()  # the last document of a batch may go on in the next
    for batch in batches:
        rows = concat([unfinished, batch.assign(document=document_of[batch["document"]])])
        last = rows["document"] == rows["document"].iloc[-1]
        unfinished = rows[last]
        yield averaged(rows[~last])
    if len(unfinished):
        yield averaged(unfinished)


def _metadata_columns(samples: list[pd.DataFrame]) -> list[str]:
    """The id, and all metadata but prose."""
    every = pd.concat(samples).drop(columns=["document", "id"]).astype("string")
    prose = [name for name in every if (every[name].str.len() > LONGEST_CELL).any()]
    if prose:
        log.info("Left out of documents.csv, being long text: %s.", ", ".join(prose))
    return ["id", *every.columns.drop(prose)]


def _as_text(cells: pd.Series) -> pa.Array:
    """As in `write_csv`, what a spreadsheet would run gets an apostrophe. A number does not."""
    text = pa.array(cells.astype("string"), pa.string())
    escaped = pc.replace_substring_regex(text, r"^([=+\-@\t\r'])", r"'\1")
    return pc.if_else(pc.match_substring_regex(text, _NUMBER), text, escaped)

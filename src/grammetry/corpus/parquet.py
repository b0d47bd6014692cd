"""The rows of a Parquet file."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from grammetry.config.corpus_files import COMPRESSIONS
from grammetry.corpus.columns import Columns, Record
from grammetry.corpus.compression import open_bytes
from grammetry.errors import InputError


def read_parquet(file: Path, columns: Columns) -> Iterator[Record]:
    """The rows, read a few at a time."""
    with _open_seekable(file) as stream:
        try:
            yield from _records(
                pq.ParquetFile(stream, buffer_size=2**20, pre_buffer=False), file, columns
            )
        except (pa.ArrowException, UnicodeDecodeError) as error:
            raise InputError(
                f"{file} is not a whole Parquet file ({error}). Copy or download it again."
            ) from error


def _records(table: pq.ParquetFile, file: Path, columns: Columns) -> Iterator[Record]:
    header = list(_leaves(table.schema_arrow))
    positions = columns.locate(header, str(file))
    number = 0
    for batch in table.iter_batches(batch_size=256, use_threads=False):
        leaves = [leaf for column in batch.columns for leaf in _flatten(column)]
        wanted = {name: leaves[position].to_pylist() for name, position in positions.items()}
        for row in range(len(batch)):
            number += 1
            values = {name: column[row] for name, column in wanted.items()}
            if any(values.values()) or not all(_is_blank(leaf[row].as_py()) for leaf in leaves):
                yield f"{file}, row {number}", values


def _leaves(fields: Iterable[pa.Field], prefix: str = "") -> Iterator[str]:
    for field in fields:
        if pa.types.is_struct(field.type):
            yield from _leaves(field.type, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name


def _flatten(column: pa.Array) -> list[pa.Array]:
    if pa.types.is_struct(column.type):
        return [leaf for child in column.flatten() for leaf in _flatten(child)]
    return [column]


def _is_blank(value: Any) -> bool:
    return value is None or value == ""


@contextmanager
def _open_seekable(file: Path) -> Iterator[IO[bytes]]:
    """Parquet is read from its end, so a compressed file is first unpacked on disk."""
    with open_bytes(file) as stream:
        if file.suffix.lower() not in COMPRESSIONS:
            yield stream
            return
        with TemporaryFile() as unpacked:
            shutil.copyfileobj(stream, unpacked)
            yield unpacked

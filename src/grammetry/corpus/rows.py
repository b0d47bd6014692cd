"""The rows of a table in any format: CSV, TSV, JSON Lines, Parquet or Excel."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import accumulate, count, islice
from pathlib import Path
from tempfile import TemporaryFile

import pyarrow as pa
import pyarrow.parquet as pq

from grammetry.config.corpus_files import COMPRESSIONS, file_format
from grammetry.config.limits import MAX_CHARACTERS, MAX_NESTING
from grammetry.config.load import TOO_DEEP
from grammetry.corpus.columns import Columns, Row
from grammetry.corpus.delimited import read_delimited
from grammetry.corpus.office import read_workbook
from grammetry.corpus.text import TOO_LARGE, open_bytes, read_lines
from grammetry.errors import InputError

_ONE_OBJECT = 'Write one whole object on each line, such as {"text": "..."}.'
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|([][{}])')


def read_rows(
    file: Path, columns: Columns, encoding: str | None = None, sheet: str | None = None
) -> Iterator[Row]:
    """Stream the wanted columns of a table."""
    match file_format(file):
        case "csv" | "tsv":
            return _below_survey_header(read_delimited(file, columns, encoding))
        case "jsonl":
            return _read_json_lines(file, columns, encoding)
        case "parquet":
            return _read_parquet(file, columns)
        case "workbook":
            return _below_survey_header(read_workbook(file, columns, sheet))
    raise InputError(f"{file} is not a table. Save it as .csv, .tsv, .xlsx, .jsonl or .parquet.")


def _below_survey_header(rows: Iterator[Row]) -> Iterator[Row]:
    """Below its header, Qualtrics writes a row of the questions and, in a CSV, one of their ids."""
    top = list(islice(rows, 2))
    if top[1:] and any(cell.startswith('{"ImportId"') for cell in top[1].cells.values()):
        top = []
    yield from (row for row in top if row.others.get("responseid") != "Response ID")
    yield from rows


def read_labels(path: Path, key: str = "id", value: str = "label") -> dict[str, str]:
    """Each entry of the column `key`, with its label in `value`. An empty label is no label."""
    labels: dict[str, str] = {}
    for row in read_rows(path, Columns((key, value))):
        name, label = row.name(key), row.name(value)
        if not label:
            continue
        if not name:
            raise InputError(
                f"{row.place}: the {value} '{label}' has no {key}. Add it, or delete the row."
            )
        if labels.setdefault(name, label) != label:
            raise InputError(
                f"{row.place}: '{name}' is labelled '{label}' here and '{labels[name]}' "
                "above. Keep one of the two rows."
            )
    return labels


class _Fields(list[tuple[str, object]]):
    """A JSON object as pairs, so that a repeated key is seen. Nested keys are joined by dots."""

    def __init__(self, pairs: list[tuple[str, object]]) -> None:
        for key, value in pairs:
            if isinstance(value, _Fields):
                self.extend((f"{key}.{inner}", cell) for inner, cell in value)
            else:
                self.append((key, value))


def _read_json_lines(file: Path, columns: Columns, encoding: str | None) -> Iterator[Row]:
    """A row for each line that is not blank.

    Each line goes to `json`, since the readers of pandas and pyarrow turn the id 1.10 into 1.1,
    and pyarrow's refuses a column that holds both numbers and text.
    """
    decoder = json.JSONDecoder(
        object_pairs_hook=_Fields, parse_int=str, parse_float=str, strict=False
    )
    header: list[str] = []
    for number, line in enumerate(read_lines(file, encoding), 1):
        place = f"{file}, line {number}"
        if not (fields := _parse_json(line.strip() or "{}", decoder, place)):
            continue
        if (names := [name for name, _ in fields]) != header:
            header, positions = names, columns.locate(names, place)
            others = columns.others(names, positions)
            # The first row shows that the columns exist. Later ones may omit all but the first.
            columns = replace(
                columns,
                required=columns.required[:1],
                optional=(*columns.required[1:], *columns.optional),
                lone=columns.lone and not names[1:],
            )
        yield Row(place, [value for _, value in fields], positions, others)


def _parse_json(line: str, decoder: json.JSONDecoder, place: str) -> _Fields:
    if line.count("[") + line.count("{") > MAX_NESTING:
        brackets = filter(None, (match[1] for match in _STRING_OR_BRACKET.finditer(line)))
        if MAX_NESTING + 1 in accumulate(1 if bracket in "[{" else -1 for bracket in brackets):
            raise InputError(f"{place}: {TOO_DEEP}. Remove the extra levels.")
    if not line.startswith("{"):
        fault = "this is a JSON array, not JSON Lines" if line[0] == "[" else "not a JSON object"
        raise InputError(f"{place}: {fault}. {_ONE_OBJECT}")
    try:
        return decoder.decode(line)
    except json.JSONDecodeError as error:
        fault = f"not JSON ({error.msg}, column {error.colno})"
        raise InputError(f"{place}: {fault}. {_ONE_OBJECT}") from error


def _read_parquet(file: Path, columns: Columns) -> Iterator[Row]:
    with ExitStack() as stack:
        stream = stack.enter_context(open_bytes(file))
        if file.suffix.lower() in COMPRESSIONS:  # Parquet is read from its end, so unpack it first
            packed, stream = stream, stack.enter_context(TemporaryFile())
            shutil.copyfileobj(packed, stream)
        try:
            parquet = pq.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
            yield from _parquet_rows(parquet, file, columns)
        except (pa.ArrowException, UnicodeDecodeError) as error:
            raise InputError(
                f"{file} is not a whole Parquet file ({error}). Copy or download it again."
            ) from error


def _parquet_rows(parquet: pq.ParquetFile, file: Path, columns: Columns) -> Iterator[Row]:
    schema = _flattened(parquet.schema_arrow.empty_table(), file).schema
    positions = columns.locate(schema.names, str(file))
    others = columns.others(schema.names, positions)
    others = {name: i for name, i in others.items() if not pa.types.is_nested(schema.types[i])}
    for group in map(parquet.metadata.row_group, range(parquet.num_row_groups)):
        if group.total_byte_size > 4 * MAX_CHARACTERS * max(group.num_rows, 1):  # 4 bytes at most
            raise InputError(f"{file} has a row that is {TOO_LARGE}")
    numbers = count(1)
    for batch in parquet.iter_batches(batch_size=64, use_threads=False):
        table = _flattened(pa.Table.from_batches([batch]), file)
        for row in range(len(table)):
            place = f"{file}, row {next(numbers)}"
            values = {position: table[position][row].as_py() for position in positions.values()}
            if any(isinstance(v, str | bytes) and len(v) > MAX_CHARACTERS for v in values.values()):
                raise InputError(f"{place}: the row is {TOO_LARGE}")
            if any(values.values()) or any(c[row].as_py() not in (None, "") for c in table.columns):
                rest = {position: _or_none(table[position][row]) for position in others.values()}
                yield Row(place, rest | values, positions, others)


def _or_none(cell: pa.Scalar) -> object:
    """A cell that nobody asked for by name must not stop the reading, as the year 0 would."""
    with suppress(ValueError, OverflowError):
        return cell.as_py()
    return None


def _flattened(table: pa.Table, file: Path) -> pa.Table:
    """The table with each nested field as a column of its own, under a dotted name."""
    for _ in range(MAX_NESTING):
        if not any(map(pa.types.is_struct, table.schema.types)):
            return table
        table = table.flatten()
    raise InputError(f"{file}: {TOO_DEEP}. Remove the extra levels.")

"""The rows of a table in any format, with every cell as text."""

import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from grammetry.config.corpus_files import file_format
from grammetry.corpus.columns import Columns, Record
from grammetry.corpus.delimited import read_delimited
from grammetry.corpus.json_lines import read_json_lines
from grammetry.errors import InputError

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")  # JSON can spell one; no tokenizer takes it


@dataclass(frozen=True)
class Row:
    """A row that is not wholly blank."""

    place: str
    """The file and line, to start an error message with."""
    cells: dict[str, str]
    """The cells as written, by the names asked for. An absent optional column has no key."""

    def name(self, column: str) -> str:
        """A cell that is an id or a label: no space around it, and one spelling of each accent."""
        return unicodedata.normalize("NFC", self.cells.get(column, "").strip())


def read_rows(file: Path, columns: Columns, *, encoding: str | None = None) -> Iterator[Row]:
    """Stream the wanted columns of a CSV, TSV, JSON Lines or Parquet file."""
    for place, values in _records(file, columns, encoding):
        yield Row(place, {name: _as_text(value, name, place) for name, value in values.items()})


def _records(file: Path, columns: Columns, encoding: str | None) -> Iterator[Record]:
    match file_format(file):
        case "csv" | "tsv":
            return read_delimited(file, columns, encoding)
        case "jsonl":
            return read_json_lines(file, columns, encoding)
        case "parquet":
            from grammetry.corpus.parquet import read_parquet  # Arrow is slow to import

            return read_parquet(file, columns)
    raise InputError(f"{file} is not a table. Save it as .csv, .tsv, .jsonl or .parquet.")


def _as_text(value: object, column: str, place: str) -> str:
    match value:
        case str():
            text = value.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")
            return text if text.isascii() else _HALF_CHARACTER.sub("\ufffd", text)
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():  # pandas stores a column of integers that has gaps as floats
            return "" if math.isnan(value) else str(value).removesuffix(".0")
        case bytes():
            try:
                return _as_text(value.decode(), column, place)
            except UnicodeDecodeError as error:
                raise InputError(f"{place}: '{column}' is not UTF-8. Store it as text.") from error
        case list():
            raise InputError(f"{place}: '{column}' holds a list. Name a column of single values.")
    return str(value)

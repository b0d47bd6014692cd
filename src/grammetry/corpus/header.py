"""Finding the header and the separator of a CSV or TSV file, by the names of the wanted columns."""

import csv
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from grammetry.corpus.columns import Columns, fold
from grammetry.corpus.lines import read_lines
from grammetry.errors import InputError

_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\x1f"  # for a table of one column, whose texts may hold bare commas
_SEARCHED_LINES = 30
_TITLE_LINES = 4
_NAME = re.compile(r"[\w.-]*\w( \w+){0,2}")


@dataclass(frozen=True)
class Header:
    """A line read as column names."""

    line: int
    separator: str
    names: list[str]

    @property
    def width(self) -> int:
        """The number of columns that have a name."""
        return sum(bool(name.strip()) for name in self.names)

    @property
    def padded(self) -> bool:
        """Whether the file puts a space after each separator."""
        return len(self.names) > 1 and all(name.startswith(" ") for name in self.names[1:])


def find_header(file: Path, columns: Columns, encoding: str | None) -> Header | None:
    """The first line that names the required columns, or else the line most like a header.

    Lines above it are a title. A file with nothing in it has no header.
    """
    lines = (
        pair for pair in enumerate(read_lines(file, encoding), 1) if pair[1].strip(' ,\t;|"\n')
    )
    top = list(islice(lines, _SEARCHED_LINES))
    separators = _SEPARATORS
    if top and (declared := re.match(r'"?sep=(.)', top[0][1], re.I)):
        separators, top = declared[1], top[1:]
    if not top:
        return None
    readings = [_read(number, line, separators) for number, line in top]
    required = set(map(fold, columns.required))
    for reading in readings:
        if required <= set(map(fold, reading.names)):
            return reading
    for reading in readings[:_TITLE_LINES]:
        if _is_all_names(reading):
            return reading
    if columns.lone and readings[0].width == 1:
        _check_lone(file, readings)
    return readings[0]


def _read(number: int, line: str, separators: str) -> Header:
    """A line split at the separator that gives the most cells."""
    splits = {separator: next(csv.reader([line], delimiter=separator)) for separator in separators}
    separator = max(splits, key=lambda separator: len(splits[separator]))
    names = [re.sub(r'^( *)"(.*)" *$', r"\1\2", name) for name in splits[separator]]
    return Header(number, separator if len(names) > 1 else _NO_SEPARATOR, names)


def _is_all_names(reading: Header) -> bool:
    names = [name.strip() for name in reading.names if name.strip()]
    return len(names) > 1 and all(map(_NAME.fullmatch, names))


def _check_lone(file: Path, readings: list[Header]) -> None:
    """Refuse a first line that may as well be a document or a title."""
    first, *second = ("".join(reading.names).strip() for reading in readings[:2])
    if not _NAME.fullmatch(first) or any(cell.isidentifier() for cell in second):
        raise InputError(
            f"{file}, line {readings[0].line}: {first[:40]!r} may not be the header. "
            "Put the line `text` above the texts, or name their column with `text_column`."
        )

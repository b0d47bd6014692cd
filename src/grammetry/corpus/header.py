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

    @property
    def is_plausible(self) -> bool:
        """Whether every cell is short and plain enough to be a name."""
        return all(_NAME.fullmatch(name.strip()) for name in self.names if name.strip())

    def has(self, columns: Columns) -> bool:
        """Whether the line names every required column."""
        return set(map(fold, columns.required)) <= set(map(fold, self.names))


def find_header(file: Path, columns: Columns, encoding: str | None) -> Header | None:
    """The line that names the required columns, or else the line most like a header.

    Lines above it are a title. A file with nothing in it has no header.
    """
    lines = enumerate(read_lines(file, encoding), 1)
    top = list(islice((pair for pair in lines if pair[1].strip(' ,\t;|"\n')), _SEARCHED_LINES))
    separators = _SEPARATORS
    if top and (declared := re.match(r'"?sep=(.)', top[0][1], re.I)):
        separators, top = declared[1], top[1:]
    if not top:
        return None
    readings = [_read(number, line, separators, columns) for number, line in top]
    if matches := [reading for reading in readings if reading.has(columns)]:
        # A title may be just "Text".
        wide = (match for match in matches if match.width > 1 and match.is_plausible)
        header = next(wide, matches[0]) if matches[0].width == 1 else matches[0]
        return _header_above(header, readings) or header
    for reading in readings[:4]:
        if reading.width > 1 and reading.is_plausible:
            return reading
    if columns.lone and readings[0].width == 1:
        _check_lone(file, readings)
    return readings[0]


def _read(number: int, line: str, separators: str, columns: Columns) -> Header:
    """A line split at the separator that shows the required columns, or else the most cells."""
    readings = []
    for separator in separators:
        cells = next(csv.reader([line], delimiter=separator))
        names = [re.sub(r'^( *)"(.*)" *$', r"\1\2", cell) for cell in cells]
        readings.append(Header(number, separator if len(names) > 1 else _NO_SEPARATOR, names))
    return max(readings, key=lambda reading: (reading.has(columns), len(reading.names)))


def _header_above(match: Header, readings: list[Header]) -> Header | None:
    """The true header, if the match is only a row of data with a cell that reads `text`."""
    index = readings.index(match)
    if match.width == 1 or (match.is_plausible and readings[index - 1].line < match.line - 1):
        return None
    above = (reading for reading in readings[:index] if reading.width >= match.width)
    return next((reading for reading in above if reading.is_plausible), None)


def _check_lone(file: Path, readings: list[Header]) -> None:
    """Refuse a first line that may as well be a document, or the title of a table."""
    first, *below = readings
    over_name = any(re.fullmatch(r"[A-Za-z_]+", "".join(line.names)) for line in below[:1])
    shapes = {(line.separator, line.width) for line in below}
    over_table = len(below) > 2 and len(shapes) == 1 and below[0].width > 1
    if not first.is_plausible or over_name or over_table:
        raise InputError(
            f"{file}, line {first.line}: {''.join(first.names)[:40]!r} may not be the header. "
            "Put the line `text` above the texts, or name their column with `text_column`."
        )

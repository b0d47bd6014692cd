"""The rows of a CSV or TSV file, as people save one.

`csv` splits the rows. The header and the separator are found here, by the wanted columns' names:
of 18 ways to save a table, the guesses of `csv.Sniffer` read 15, of CleverCSV 14 and of pandas 10,
and each of the three split or joined texts without a word. None of them finds a header.
"""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from grammetry.config.limits import MAX_CHARACTERS
from grammetry.corpus.columns import Columns, Row
from grammetry.corpus.text import TOO_LARGE, read_lines
from grammetry.errors import InputError

_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\x1f"  # for a table of one column, whose texts may hold bare commas
SEARCHED_LINES = 30
_LONGEST_HEADER = 1_000_000
_NAME = re.compile(r"[\w.-]*\w( \w+){0,2}")
_QUOTING = 'Put a cell that holds a separator, a line break or a " in quotes, and double each ".'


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
    def is_plausible(self) -> bool:
        """Whether every cell is short and plain enough to be a name."""
        return all(_NAME.fullmatch(name.strip()) for name in self.names if name.strip())

    def has(self, columns: Columns) -> bool:
        """Whether the line names every required column."""
        return columns.are_in(self.names)


def read_delimited(file: Path, columns: Columns, encoding: str | None) -> Iterator[Row]:
    """The rows below the header, but for blank ones and repeats of the header."""
    csv.field_size_limit(MAX_CHARACTERS)  # the default, 128 KB, is less than a book
    header = _find_header(file, columns, encoding)
    if header is None:
        return
    positions = columns.locate(header.names, f"{file}, line {header.line}")
    others = columns.others(header.names, positions)
    width = max(position for position, name in enumerate(header.names, 1) if name.strip())
    for place, cells in _split(file, header, encoding):
        if not any(map(str.strip, cells)) or cells == header.names:
            continue
        # A row of another width is most often a text that was split, so it is never patched up.
        if len(cells) < width or any(map(str.strip, cells[width:])):
            raise InputError(
                f"{place}: the row has {len(cells)} cell(s) and the header {width}. "
                f"Complete the row, or delete it if it is a note. {_QUOTING}"
            )
        yield Row(place, cells, positions, others)


def _split(file: Path, header: Header, encoding: str | None) -> Iterator[tuple[str, list[str]]]:
    """The place and the cells of each row below the header."""
    place, size = f"{file}, line {header.line + 1}", 0

    def lines() -> Iterator[str]:
        nonlocal size
        for line in islice(read_lines(file, encoding), header.line, None):
            if (size := size + len(line)) > MAX_CHARACTERS:
                raise InputError(f"{place}: the row lacks a closing quote, or is {TOO_LARGE}")
            yield line

    bare = header.separator == "\t" and _has_bare_quotes(file, header, encoding)
    padded = len(header.names) > 1 and all(name.startswith(" ") for name in header.names[1:])
    reader = csv.reader(
        lines(),
        delimiter=header.separator,
        quoting=csv.QUOTE_NONE if bare else csv.QUOTE_MINIMAL,
        skipinitialspace=padded,
        strict=True,
    )
    try:
        for cells in reader:
            yield place, cells
            place, size = f"{file}, line {header.line + reader.line_num + 1}", 0
    except csv.Error as error:
        raise InputError(f"{place}: a quoted cell does not end well. {_QUOTING}") from error


def _has_bare_quotes(file: Path, header: Header, encoding: str | None) -> bool:
    """Whether this is the kind of TSV that has a row on each line and quotes as mere text."""
    bare = False
    for line in filter(str.strip, islice(read_lines(file, encoding), header.line, None)):
        if line.count("\t") != len(header.names) - 1:
            return False
        quoted = (cell[1:] for cell in line.rstrip("\n").split("\t") if cell.startswith('"'))
        bare = bare or any(c[-1:] != '"' or '"' in c[:-1].replace('""', "") for c in quoted)
    return bare


def _find_header(file: Path, columns: Columns, encoding: str | None) -> Header | None:
    """The line that names the required columns, or else the line most like a header.

    Lines above it are a title. A file with nothing in it has no header.
    """
    lines = enumerate((line[:_LONGEST_HEADER] for line in read_lines(file, encoding)), 1)
    top = list(islice((pair for pair in lines if pair[1].strip(' ,\t;|"\n')), SEARCHED_LINES))
    separators = _SEPARATORS
    if top and (declared := re.match(r'"?sep=(.)', top[0][1], re.I)):
        separators, top = declared[1], top[1:]
    if not top:
        return None
    candidates = [_as_header(number, line, separators, columns) for number, line in top]
    header = choose_header(candidates, columns)
    if columns.lone and header.width == 1 and not header.has(columns):
        check_lone(file, candidates)
    return header


def choose_header(candidates: list[Header], columns: Columns) -> Header:
    """Of a table's first lines, the one that has the columns, or else is most like a header."""
    if matches := [candidate for candidate in candidates if candidate.has(columns)]:
        # A title may be just "Text".
        wide = (match for match in matches if match.width > 1 and match.is_plausible)
        header = next(wide, matches[0]) if matches[0].width == 1 else matches[0]
        return _header_above(header, candidates) or header
    for candidate in candidates[:4]:
        if candidate.width > 1 and candidate.is_plausible:
            return candidate
    return candidates[0]


def _as_header(number: int, line: str, separators: str, columns: Columns) -> Header:
    """A line split at the separator that shows the required columns, or else the most cells."""
    candidates = []
    for separator in separators:
        cells = next(csv.reader([line], delimiter=separator))
        names = [re.sub(r'^( *)"(.*)" *$', r"\1\2", cell) for cell in cells]
        candidates.append(Header(number, separator if len(names) > 1 else _NO_SEPARATOR, names))
    return max(candidates, key=lambda candidate: (candidate.has(columns), len(candidate.names)))


def _header_above(match: Header, candidates: list[Header]) -> Header | None:
    """The true header, if the match is only a row of data with a cell that reads `text`."""
    index = candidates.index(match)
    if match.width == 1 or (match.is_plausible and candidates[index - 1].line < match.line - 1):
        return None
    above = (candidate for candidate in candidates[:index] if candidate.width >= match.width)
    return next((candidate for candidate in above if candidate.is_plausible), None)


def check_lone(file: Path, candidates: list[Header]) -> None:
    """Refuse a first line that may as well be a document, or the title of a table."""
    first, *below = candidates
    over_name = any(re.fullmatch(r"[A-Za-z_]+", "".join(line.names)) for line in below[:1])
    shapes = {(line.separator, line.width) for line in below}
    over_table = len(below) > 2 and len(shapes) == 1 and below[0].width > 1
    if not first.is_plausible or over_name or over_table:
        raise InputError(
            f"{file}, line {first.line}: {''.join(first.names)[:40]!r} may not be the header. "
            "Put the line `text` above the texts, or name their column with `text_column`."
        )

"""The rows of a CSV or TSV file."""

import csv
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from grammetry.corpus.columns import Columns, Record
from grammetry.corpus.header import Header, find_header
from grammetry.corpus.lines import read_lines
from grammetry.errors import InputError

_QUOTING = 'Put a cell that holds a separator, a line break or a " in quotes, and double each ".'


def read_delimited(file: Path, columns: Columns, encoding: str | None) -> Iterator[Record]:
    """The rows below the header, but for blank ones and repeats of the header."""
    csv.field_size_limit(2**31 - 1)  # the default, 128 KB, is less than a book
    header = find_header(file, columns, encoding)
    if header is None:
        return
    positions = columns.locate(header.names, f"{file}, line {header.line}")

    def body() -> Iterator[str]:
        return islice(read_lines(file, encoding), header.line, None)

    quoted = header.separator != "\t" or not _has_bare_quotes(body(), header)
    for place, cells in _split(file, body(), header, quoted=quoted):
        if any(map(str.strip, cells)) and cells != header.names:
            _check_width(cells, header, place)
            yield place, {name: cells[position] for name, position in positions.items()}


def _split(
    file: Path, lines: Iterable[str], header: Header, *, quoted: bool
) -> Iterator[tuple[str, list[str]]]:
    reader = csv.reader(
        lines,
        delimiter=header.separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=header.padded,
        strict=True,
    )
    while True:
        place = f"{file}, line {header.line + reader.line_num + 1}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            raise InputError(f"{place}: a quoted cell does not end well. {_QUOTING}") from error
        yield place, cells


def _has_bare_quotes(lines: Iterable[str], header: Header) -> bool:
    """Whether this is the kind of TSV that has a row on each line and quotes as mere text."""
    bare = False
    for line in filter(str.strip, lines):
        if line.count("\t") != len(header.names) - 1:
            return False
        bare = bare or not all(map(_is_well_quoted, line.rstrip("\n").split("\t")))
    return bare


def _is_well_quoted(cell: str) -> bool:
    if not cell.startswith('"'):
        return True
    return cell[1:].endswith('"') and '"' not in cell[1:-1].replace('""', "")


def _check_width(cells: list[str], header: Header, place: str) -> None:
    """A row of another width is most often a text that was split, so it is never patched up."""
    width = max(position for position, name in enumerate(header.names, 1) if name.strip())
    if len(cells) < width or any(map(str.strip, cells[width:])):
        raise InputError(
            f"{place}: the row has {len(cells)} cell(s) and the header {width}. "
            f"Complete the row, or delete it if it is a note. {_QUOTING}"
        )

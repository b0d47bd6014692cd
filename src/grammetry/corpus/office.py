"""Excel workbooks, and the zip archive of XML that a Word file is too."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import ParseError, fromstring, iterparse

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from grammetry.config.limits import MAX_CELLS, MAX_UNPACKED
from grammetry.corpus.columns import Columns, Row, fold
from grammetry.corpus.delimited import SEARCHED_LINES, Header, check_lone, choose_header
from grammetry.corpus.text import open_bytes, warn_once
from grammetry.errors import InputError, some_of, suggest

_TOO_BIG = f"over the limit of {MAX_UNPACKED // 10**6} MB when unpacked. Split it, or export it."
_CELL = re.compile(rb' r="([A-Z]{1,6})(\d{1,10})"[^<>]{0,200}(?<!/)>')  # one that is not empty
_UNSEEN = re.compile(rb'hidden="[1t]|t="e"|<(?:\w+:)?f[ >]')


def read_workbook(file: Path, columns: Columns, sheet: str | None) -> Iterator[Row]:
    """The rows of the named sheet, or else of the one visible sheet that has the wanted columns."""
    content = checked_archive(file)
    _check_cells(file, archive := zipfile.ZipFile(content))
    content.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(content)
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if sheet:
            names = [name for name in book.sheet_names if fold(name) == fold(sheet)]
            if not names:
                hint = suggest(sheet, book.sheet_names)
                raise InputError(f"{file} has no sheet '{sheet}'. {hint}")
        tops = {name: _top(book.get_sheet_by_name(name)) for name in names}
        if headers := {name: choose_header(top, columns) for name, top in tops.items() if top}:
            header = headers[name := _choose_sheet(file, headers, columns)]
            if columns.lone and header.width == 1 and not header.has(columns):
                check_lone(file, tops[name])
            unseen = _unseen(_sheet_xml(archive, name))
            yield from _rows(file, book.get_sheet_by_name(name), header, columns, *unseen)
    except (CalamineError, KeyError, ParseError) as error:
        raise unreadable(file, error) from error


def _top(sheet: CalamineSheet) -> list[Header]:
    """The rows that could be the header."""
    rows = enumerate(sheet.to_python(skip_empty_area=False, nrows=1000), 1)
    lines = (Header(number, "", list(map(str, cells))) for number, cells in rows)
    return list(islice((line for line in lines if line.width), SEARCHED_LINES))


def _choose_sheet(file: Path, headers: dict[str, Header], columns: Columns) -> str:
    """If none has the columns, the one that has most is the one to complain of."""
    fitting = [name for name, header in headers.items() if header.has(columns)]
    # A sheet of participants stands beside the sheet of their texts, which has their ids too.
    if columns.one_of:
        textless = [n for n in fitting if columns.unlike not in map(fold, headers[n].names)]
        fitting = textless or fitting
    if len(fitting) > 1:
        key = "`metadata_sheet`" if columns.one_of else "`sheet` (--sheet)"
        raise InputError(
            f"{file} has several sheets that could be meant: {', '.join(fitting)}. "
            f"Name one as {key}, or gather their rows in one."
        )
    wanted = set(map(fold, columns.required))
    nearness = {n: (len(wanted & set(map(fold, h.names))), h.width) for n, h in headers.items()}
    return fitting[0] if fitting else max(nearness, key=nearness.__getitem__)


def _sheet_xml(archive: zipfile.ZipFile, name: str) -> bytes:
    parts = {id_: part for id_, _, part in linked_parts(archive, "xl/workbook.xml")}
    sheets = fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    sheet = {sheet.get("name"): sheet for sheet in sheets}[name]
    return archive.read(parts[next(v for key, v in sheet.items() if key.endswith("}id"))])


def _unseen(xml: bytes) -> tuple[set[int], list[tuple[int, int]]]:
    """What calamine does not tell: the hidden rows, and the cells that it wrongly gives as empty.

    Those hold an error, or a formula that was never calculated. All are counted from 0.
    """
    hidden, failed, number = set(), [], -1
    for _, row in iterparse(io.BytesIO(xml)) if _UNSEEN.search(xml) else ():
        if row.tag.endswith("}row"):
            number = int(row.get("r", number + 2)) - 1
            if row.get("hidden") in ("1", "true"):
                hidden.add(number)
            for position, cell in enumerate(row):
                has_value = cell.findtext("{*}v") or cell.get("t") in ("str", "inlineStr")
                if cell.get("t") == "e" or (not has_value and cell.find("{*}f") is not None):
                    letters = cell.get("r", "").rstrip("0123456789").encode()
                    failed.append((number, _width(letters) - 1 if letters else position))
            row.clear()
    return hidden, failed


def _rows(
    file: Path,
    sheet: CalamineSheet,
    header: Header,
    columns: Columns,
    hidden: set[int],
    failed: list[tuple[int, int]],
) -> Iterator[Row]:
    """A cell that is merged over several rows counts for each of them, unless it is the text."""
    place = f"{file}, sheet '{sheet.name}', row"
    positions = columns.locate(header.names, f"{place} {header.line}")
    others = columns.others(header.names, positions)
    rows = sheet.to_python(skip_empty_area=False)
    for number, position in failed:
        if number >= header.line and position in positions.values():
            rows += [[""] * len(header.names) for _ in range(number + 1 - len(rows))]
            rows[number][position] = "#VALUE!"
    filled = [n for n, cells in enumerate(rows) if any(str(cell).strip() for cell in cells)]
    texts = [positions[name] for name in columns.required[:1]]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        if top >= header.line and left not in texts and left < len(header.names):
            for cells in rows[top + 1 : bottom + 1]:
                cells[left] = rows[top][left]
    if unseen := [str(number + 1) for number in filled if number in hidden]:
        warn_once(
            f"{file}, sheet '{sheet.name}', has hidden rows, which are read like the others: "
            f"{some_of(unseen)}. Delete any that should not count."
        )
    for number in filled:
        if number >= header.line and rows[number] != header.names:
            yield Row(f"{place} {number + 1}", rows[number], positions, others)


def checked_archive(file: Path) -> io.BytesIO:
    """The file's bytes, once it is known to be an archive that is safe to unpack in memory."""
    with open_bytes(file) as stream:
        content = io.BytesIO(stream.read(MAX_UNPACKED + 1))
        if content.getbuffer().nbytes > MAX_UNPACKED:
            raise InputError(f"{file} is {_TOO_BIG}")
        try:
            archive = zipfile.ZipFile(content)
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED:
                raise InputError(f"{file} is {_TOO_BIG}")
            if damaged := archive.testzip():
                raise unreadable(file, f"{damaged} is damaged")
        except (zipfile.BadZipFile, RuntimeError) as error:
            raise unreadable(file, error) from error
    return content


def _check_cells(file: Path, archive: zipfile.ZipFile) -> None:
    """Calamine holds every cell of a sheet's rectangle, and each use of a shared text, at once."""
    names = archive.namelist()
    shared = b"".join(archive.read(name) for name in names if "sharedstrings" in name.lower())
    sizes = dict(enumerate(map(len, re.split(rb"<(?:\w+:)?si\b", shared)), -1))
    for xml in (archive.read(name) for name in names if "worksheets/" in name):
        last = max((int(cell[2]) for cell in _CELL.finditer(xml)), default=0)
        used = {cell[1] for cell in _CELL.finditer(xml)}
        if last * max(map(_width, used), default=0) > MAX_CELLS:
            raise InputError(
                f"{file} has a sheet that spans over the limit of {MAX_CELLS:,} cells, down to row "
                f"{last:,}. Delete any stray cell far from the table, or export it as CSV."
            )
        uses = re.finditer(rb' t="s"[^<]{0,200}<(?:\w+:)?v>(\d{1,10})', xml)
        if sum(sizes.get(int(use[1]), 0) for use in uses) > MAX_UNPACKED:
            raise InputError(f"{file} is {_TOO_BIG}")


def _width(letters: bytes) -> int:
    """The number of columns from A to this one."""
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def linked_parts(archive: zipfile.ZipFile, part: str) -> Iterator[tuple[str, str, str]]:
    """The id, kind and name of each part that a part links to. The part "" is the whole file."""
    folder, name = posixpath.split(part)
    links = posixpath.join(folder, "_rels", f"{name}.rels")
    for link in fromstring(archive.read(links)) if links in archive.namelist() else ():
        target = posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))
        yield link.get("Id", ""), link.get("Type", "").rpartition("/")[2], target.lstrip("/")


def unreadable(file: Path, cause: object) -> InputError:
    return InputError(
        f"{file} is damaged, has a password, or is not what its suffix says ({cause}). "
        "Open it, and save it again without a password."
    )

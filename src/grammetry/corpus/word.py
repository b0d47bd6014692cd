"""The text of a Word file, as Word shows it once every tracked change is accepted.

The XML is walked here, because each library that was tried misreads ordinary files. mammoth,
docx2python, undoc and anydoc give hidden notes as text. office-oxide drops every word that has a
phonetic guide. python-docx refuses files that Word opens, and passes over tracked insertions.
"""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

from grammetry.config.limits import MAX_CHARACTERS, MAX_TAGS
from grammetry.corpus.columns import fold
from grammetry.corpus.office import checked_archive, linked_parts, unreadable
from grammetry.corpus.text import TOO_LARGE
from grammetry.corpus.turns import Turn, as_turns, check_size
from grammetry.errors import InputError

Table = list[list[str]]
"""The text of each cell, by row."""

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deletions, phonetic guides, formatting, and what floats beside the text. Of a `Choice` for newer
# versions of Word and its `Fallback`, one is enough.
_NOT_SHOWN = {"del", "moveFrom", "rt", "pPr", "rPr", "drawing", "pict", "object", "Choice"}
_SPEAKER_COLUMN = re.compile(r"speakers?(_name|_id)?|who|talker")
_TEXT_COLUMN = re.compile(r"text|utterance|speech|transcript(ion)?|content|dialog(ue)?")


class WordFile:
    """A Word file's paragraphs and tables. Headers, notes, comments and text boxes are left out."""

    def __init__(self, file: Path) -> None:
        self._file, archive = file, zipfile.ZipFile(checked_archive(file))
        try:
            main = next(p for _, kind, p in linked_parts(archive, "") if kind == "officeDocument")
            styles = [part for _, kind, part in linked_parts(archive, main) if kind == "styles"]
            document = self._parse(archive, main)
            self._w = document.tag.removesuffix("document")  # the namespace, of which Word has two
            self._hidden_styles = {
                style.get(f"{self._w}styleId")
                for part in styles
                for style in self._parse(archive, part).iter(f"{self._w}style")
                if self._vanishes(style.find(f"{self._w}rPr"))
            }
            (body,) = document.findall(f"{self._w}body")
            self._blocks = list(self._blocks_in(body))
        except InputError:
            raise
        except (KeyError, StopIteration, ValueError, ParseError, RecursionError) as error:
            raise unreadable(file, error) from error
        if len(self.text()) > MAX_CHARACTERS:
            raise InputError(f"{file} is {TOO_LARGE}")

    def text(self, between_cells: str = "\n") -> str:
        """A line for each paragraph, those in tables too."""
        return _as_text(self._blocks, between_cells).strip()

    def table_turns(self) -> list[Turn] | None:
        """The turns, if most of the file is in tables that have a column headed "Speaker"."""
        pieces, speaker, columns = [], "", None
        for table in (block for block in self._blocks if isinstance(block, list)):
            for row in table:
                if any(_SPEAKER_COLUMN.fullmatch(fold(cell).rstrip(":")) for cell in row):
                    columns = _columns(row, table) if not columns or row != columns[0] else columns
                elif columns and len(row) == len(columns[0]):
                    speaker = row[columns[1]].strip().rstrip(":") or speaker
                    pieces += [(speaker, line) for line in row[columns[2]].split("\n")]
        outside = sum(len(block) for block in self._blocks if isinstance(block, str))
        check_size(self._file, len(pieces))
        is_most = sum(len(text) for _, text in pieces) > outside or outside < 1000
        return as_turns(pieces) if pieces and is_most else None

    def _parse(self, archive: zipfile.ZipFile, part: str) -> Element:
        xml = archive.read(part)
        if xml.count(b"<") - xml.count(b"</") > MAX_TAGS:
            raise InputError(
                f"{self._file} is over the limit of {MAX_TAGS:,} paragraphs and marks of "
                "formatting. Split it, or save it as plain text."
            )
        return fromstring(xml)

    def _blocks_in(self, parent: Element) -> Iterator[str | Table]:
        line: list[str] = []
        for block in self._within(parent, "p", "tbl", "altChunk"):
            if block.tag == f"{self._w}altChunk":
                raise InputError(
                    f"{self._file} holds a part in another format, which Word converts when it "
                    "opens the file. Open it in Word, and save it again with Save As."
                )
            if block.tag == f"{self._w}tbl":
                yield [
                    [_as_text(list(self._blocks_in(cell))) for cell in self._within(row, "tc")]
                    for row in self._within(block, "tr")
                ]
                continue
            line += self._characters(block)
            if not self._has_lost_its_end(block):
                yield "".join(line)
                line = []
        if line:
            yield "".join(line)

    def _within(self, parent: Element, *names: str) -> Iterator[Element]:
        """The outermost elements of these names, which content controls may wrap."""
        for child in parent:
            if (name := child.tag.removeprefix(self._w)) in names:
                yield child
            elif name not in _NOT_SHOWN:
                yield from self._within(child, *names)

    def _characters(self, parent: Element) -> Iterator[str]:
        for child in parent:
            name = child.tag.rpartition("}")[2]
            if child.tag == f"{self._w}t":
                yield child.text or ""
            elif name in _CHARACTERS:
                yield _CHARACTERS[name]
            elif name not in _NOT_SHOWN and not self._is_hidden(child.find(f"{self._w}rPr")):
                yield from self._characters(child)

    def _has_lost_its_end(self, paragraph: Element) -> bool:
        """A paragraph whose mark is deleted or hidden runs on into the next."""
        settings = paragraph.find(f"{self._w}pPr")
        mark = None if settings is None else settings.find(f"{self._w}rPr")
        removals = (f"{self._w}del", f"{self._w}moveFrom")
        return mark is not None and (self._is_hidden(mark) or any(e.tag in removals for e in mark))

    def _is_hidden(self, formatting: Element | None) -> bool:
        style = None if formatting is None else formatting.find(f"{self._w}rStyle")
        by_style = style is not None and style.get(f"{self._w}val") in self._hidden_styles
        return self._vanishes(formatting, by_style)

    def _vanishes(self, formatting: Element | None, otherwise: bool = False) -> bool:
        switch = None if formatting is None else formatting.find(f"{self._w}vanish")
        if switch is None:
            return otherwise
        return switch.get(f"{self._w}val") not in ("0", "false", "off")


def _as_text(blocks: list[str | Table], between_cells: str = "\n") -> str:
    lines = (b if isinstance(b, str) else "\n".join(map(between_cells.join, b)) for b in blocks)
    return "\n".join(lines)


def _columns(header: list[str], table: Table) -> tuple[list[str], int, int]:
    """A header, and its columns of speakers and of speech: the one so named, or the fullest."""
    names = [fold(cell).rstrip(":") for cell in header]
    speakers = next(n for n, name in enumerate(names) if _SPEAKER_COLUMN.fullmatch(name))
    rows = [row for row in table if len(row) == len(header) and row != header]

    def likeness(column: int) -> tuple[bool, bool, int]:
        is_named = bool(_TEXT_COLUMN.fullmatch(names[column]))
        return column != speakers, is_named, sum(len(row[column]) for row in rows)

    return header, speakers, max(range(len(header)), key=likeness)

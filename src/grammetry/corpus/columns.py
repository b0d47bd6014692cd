"""The columns that a caller wants of a table, and a row of their cells as text."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from grammetry.errors import InputError, suggest

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")  # JSON can spell one; no tokenizer takes it
_DECIMAL_COMMA = re.compile(r"^(?![1-9]\d{0,2},\d{3}$)(-?\d+),(\d+)$")  # 1,500 may be either
_EXCEL_ERRORS = {"#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#N/A"}


@dataclass(frozen=True)
class Columns:
    """Names match in any case, and with spaces or hyphens for underscores."""

    required: tuple[str, ...] = ()
    """The first is the text."""
    optional: tuple[str, ...] = ()
    lone: bool = False
    """Whether a table's only column is the first required one, whatever its name."""
    one_of: tuple[str, ...] = ()
    """At least one of these is required."""
    described: bool = False
    """Whether the other columns are wanted too, as metadata."""
    unlike: str = "text"
    """Of several sheets that have `one_of`, those with this column are not meant."""

    def are_in(self, header: Sequence[str]) -> bool:
        names = set(map(fold, header))
        has_one = not self.one_of or not names.isdisjoint(self.one_of)
        return has_one and names.issuperset(map(fold, self.required))

    def others(self, header: Sequence[str], located: Mapping[str, int]) -> dict[str, int]:
        """The position of each column but the text that has a name of its own, if `described`."""
        names = list(map(fold, header)) if self.described else []
        counts, text = Counter(names), [located[name] for name in self.required[:1]]
        return {n: i for i, n in enumerate(names) if n and counts[n] == 1 and i not in text}

    def locate(self, header: Sequence[str], place: str) -> dict[str, int]:
        """The position in the header of each wanted column that is there."""
        found = {}
        for name in (*self.required, *self.optional, *self.one_of):
            if (position := _find_column(name, header, place)) is not None:
                found[name] = position
        named = [position for position, name in enumerate(header) if name.strip()]
        if self.lone and len(named) == 1 and not found:
            found[self.required[0]] = named[0]
        for name in self.required:
            if name not in found:
                raise _missing_column(name, header, place)
        if self.one_of and not found:
            raise InputError(
                f"{place}: there is no column of ids. The columns are: {', '.join(header)[:400]}. "
                f"Call it '{self.one_of[0]}'."
            )
        return found


def _find_column(name: str, header: Sequence[str], place: str) -> int | None:
    """The position of the column spelt exactly so, or else of the one spelt nearly so."""
    matches = [position for position, column in enumerate(header) if column == name] or [
        position for position, column in enumerate(header) if fold(column) == fold(name)
    ]
    if len(matches) > 1:
        raise InputError(f"{place}: {len(matches)} columns are named '{name}'. Rename all but one.")
    return matches[0] if matches else None


def _missing_column(name: str, header: Sequence[str], place: str) -> InputError:
    """The error that lists a table's columns and offers the nearest."""
    names = [column.strip()[:40] for column in header if column.strip()]
    hint = suggest(name, names)
    setting = " as the text_column (--text-column)" if name == "text" else ""
    return InputError(
        f"{place}: there is no column '{name}'. The columns are: {', '.join(names)}. "
        + (hint if hint.endswith("?") else f"Name one of them{setting}, or correct the header.")
    )


@lru_cache(4096)
def fold(name: str) -> str:
    """A name without the differences that people do not mean."""
    name = unicodedata.normalize("NFKC", name).replace("\u200b", "").strip().casefold()
    return re.sub(r"[\s_-]+", "_", name)


@lru_cache(4096)
def loosely(value: str) -> str:
    """An id or a code without what typists and spreadsheets vary: `par:` for PAR, 007 for 7."""
    plain = unicodedata.normalize("NFKC", value).casefold().rstrip(".:")
    return re.sub(r"^0*(0|[1-9]\d*+)(\.0+)?$", r"\1", plain)


class Row:
    """A row of a table that is not wholly blank."""

    def __init__(
        self,
        place: str,
        values: Sequence[object] | Mapping[int, object],
        positions: Mapping[str, int],
        others: Mapping[str, int],
    ) -> None:
        self.place = place
        """The file and line, to start an error message with."""
        self.cells = {name: _as_text(values[i], name, place) for name, i in positions.items()}
        """As written, by the names asked for. An absent optional column has no key."""
        self.others = {
            name: _as_value(_as_text(values[i], name, place))
            for name, i in others.items()
            if not isinstance(values[i], list | dict | bytes)
        }
        """The single values of all columns but the text, by their folded names."""

    def name(self, column: str) -> str:
        """A cell that is an id or a label: no space around it, and one spelling of each accent."""
        cell = unicodedata.normalize("NFC", self.cells.get(column, "").strip())
        return "" if cell in _EXCEL_ERRORS else cell

    def text(self, column: str) -> str:
        """A cell that is to be measured. R writes an empty one as NA."""
        cell = self.cells[column]
        if cell.strip() in _EXCEL_ERRORS:
            raise InputError(
                f"{self.place}: '{column}' holds a spreadsheet's error or formula in place of its "
                "text. Excel takes a text that starts with =, + or - for a formula. Type it again "
                "with an apostrophe before it or, if it is a formula, paste its value."
            )
        return "" if cell.strip() == "NA" else cell


def _as_value(cell: str) -> str:
    """A cell of metadata, the same whichever program saved it."""
    cell = unicodedata.normalize("NFC", cell.strip())
    if cell.lower() == "n/a" or cell in _EXCEL_ERRORS:  # how BIDS and Excel mark a missing value
        return ""
    if cell in ("TRUE", "FALSE", "True", "False"):
        return cell.lower()
    return re.sub(r"^(-?\d+)\.0$", r"\1", _DECIMAL_COMMA.sub(r"\1.\2", cell))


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

"""The columns that a caller wants of a table, and how a table's own names are matched to them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from grammetry.errors import InputError, suggest

Record = tuple[str, dict[str, object]]
"""A row as a format gives it: its place in the file, and its values by the caller's names."""


@dataclass(frozen=True)
class Columns:
    """Names match in any case, and with spaces or hyphens for underscores."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    lone: bool = False
    """Whether a table's only column is the first required one, whatever its name."""

    def locate(self, header: Sequence[str], place: str) -> dict[str, int]:
        """The position in the header of each wanted column that is there."""
        found = {}
        for name in (*self.required, *self.optional):
            if (position := find_column(name, header, place)) is not None:
                found[name] = position
        named = [position for position, name in enumerate(header) if name.strip()]
        if self.lone and len(named) == 1 and not found:
            found[self.required[0]] = named[0]
        for name in self.required:
            if name not in found:
                raise missing_column(name, header, place)
        return found


def find_column(name: str, header: Sequence[str], place: str) -> int | None:
    """The position of the column spelt exactly so, or else of the one spelt nearly so."""
    matches = [position for position, column in enumerate(header) if column == name] or [
        position for position, column in enumerate(header) if fold(column) == fold(name)
    ]
    if len(matches) > 1:
        raise InputError(f"{place}: {len(matches)} columns are named '{name}'. Rename all but one.")
    return matches[0] if matches else None


def missing_column(name: str, header: Sequence[str], place: str) -> InputError:
    """The error that lists a table's columns and offers the nearest."""
    names = [column.strip()[:40] for column in header if column.strip()]
    hint = suggest(name, names)
    setting = " as the text_column (--text-column)" if name == "text" else ""
    return InputError(
        f"{place}: there is no column '{name}'. The columns are: {', '.join(names)}. "
        + (hint if hint.endswith("?") else f"Name one of them{setting}, or correct the header.")
    )


def fold(name: str) -> str:
    """A name without the differences that people do not mean."""
    name = unicodedata.normalize("NFKC", name).replace("\u200b", "").strip().casefold()
    return re.sub(r"[\s_-]+", "_", name)

"""How a table fits the page: in pieces that a sheet of paper holds, and packed to download."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from grammetry.analyses.reporting import pack
from grammetry.tables import csv_text

_PHONE, _PAPER = 50, 146
"""How many letters each is wide."""
_WRAPS_AT = 22
_NUMBER = re.compile(r"((< )?[−+-]?\d[\d.,%e+−-]*( ± [\d.]+| \(\S+ to \S+\))?)?")


@dataclass(frozen=True)
class Piece:
    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    wide: bool
    """Whether it is too wide for a phone."""


def pieces(cells: pd.DataFrame) -> list[Piece]:
    """The table whole or, if it is too wide, in pieces that repeat its leading text columns."""
    header, values = list(map(str, cells.columns)), cells.to_numpy()
    numeric = [any(column) and all(map(_NUMBER.fullmatch, column)) for column in values.T]
    widths = list(map(_width, header, values.T.tolist(), numeric))
    keys = list(range(numeric.index(True) if any(numeric) else len(header)))
    sets = [keys.copy()]
    for column in range(len(keys), len(header)):
        if len(sets[-1]) > len(keys) + 1 and sum(widths[i] for i in [*sets[-1], column]) > _PAPER:
            sets.append(keys.copy())
        sets[-1].append(column)
    return [
        Piece(
            [header[i] for i in columns],
            values[:, columns].tolist(),
            [numeric[i] for i in columns],
            wide=sum(widths[i] for i in columns) > _PHONE,
        )
        for columns in sets
    ]


def _width(name: str, cells: list[str], numeric: bool) -> int:
    """The fewest letters in which a column still reads well, with its margin."""
    longest = max(map(len, cells), default=0)
    words = re.split(r"[ -]", " ".join([name, *cells]))
    return 3 + max(longest if numeric else min(longest, _WRAPS_AT), *map(len, words))


@dataclass
class Downloads:
    """The whole tables that the page offers. Each is packed once, while `room` bytes last."""

    tables: Mapping[str, pd.DataFrame]
    room: int
    packed: dict[str, str] = field(default_factory=dict)
    """By the table's path, and empty for one that the page lacks."""
    parts: Counter[str] = field(default_factory=Counter)
    """How many parts of each such table the page offers instead."""

    @staticmethod
    def name(source: str) -> str:
        """With its folder, since tables/correlations.csv has a namesake in tables/controls/."""
        return source.removeprefix("tables/").replace("/", "_")

    def name_of_part(self, source: str) -> str:
        """Each call gives another."""
        self.parts[source] += 1
        return f"part_{self.parts[source]}_of_{self.name(source)}"

    def offer(self, source: str) -> bool:
        """Pack the table at a path such as tables/series.csv, and say whether the page has it."""
        if source not in self.packed:
            table = self.tables.get(source.removeprefix("tables/").removesuffix(".csv"))
            content = "" if table is None else packed_csv(table)
            self.packed[source] = content if len(content) <= self.room else ""
            self.room -= len(self.packed[source])
        return bool(self.packed[source])


def packed_csv(data: pd.DataFrame) -> str:
    return pack(csv_text(data))

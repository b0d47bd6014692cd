"""Numbers and lists as a sentence or a table cell has them."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from grammetry.typeset import Table


def listed(items: Iterable[str]) -> str:
    """As in "a, b and c"."""
    every = list(items)
    return " and ".join(filter(None, [", ".join(every[:-1]), *every[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number(value: Any, form: str = ",.0f") -> str:
    return "" if pd.isna(value) else f"{value:z{form}}".replace("-", "−", int(value < 0))


def interval(value: float, low: float, high: float, form: str) -> str:
    bounds = "" if pd.isna(low) else f" ({number(low, form)} to {number(high, form)})"
    return number(value, form) + bounds


def laid_out(
    data: pd.DataFrame, header: Sequence[str], rows: Iterable[Sequence[Any]], caption: str
) -> Table:
    """A table whose cells are text, and empty where a value is missing."""
    cells = [["" if pd.isna(cell) else str(cell) for cell in row] for row in rows]
    return Table(data, pd.DataFrame(cells, columns=list(header)), caption)

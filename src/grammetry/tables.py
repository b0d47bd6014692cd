"""Result tables as CSV, in which users' text stays text in a spreadsheet."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from grammetry.atomic import atomic

_FORMULA = r"^(?=[=+\-@\t\r'])"
_ALWAYS_TEXT = ("corpus", "model", "variant", "grouping", "group", "id", "label", "level", "propn")


def csv_text(table: pd.DataFrame) -> str:
    """A table as CSV. A text that a spreadsheet would run as a formula gets an apostrophe."""
    return _to_csv(table, None)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write what `csv_text` gives."""
    with atomic(path) as scratch:
        _to_csv(table, scratch)


def write_parquet(table: pd.DataFrame, path: Path) -> None:
    with atomic(path) as scratch:
        table.to_parquet(scratch, index=False)


def _to_csv(table: pd.DataFrame, path: Path | None) -> str:
    texts = {name: _replace(table[name], _FORMULA, "'") for name in _text_columns(table)}
    safe = table.assign(**texts)
    return safe.to_csv(path, index=False, float_format="%.8g", lineterminator="\n") or ""


def read_csv(path: Path) -> pd.DataFrame:
    """Read what `write_csv` wrote. Only an empty cell is missing, so a group may be called NA."""
    table = pd.read_csv(
        path, dtype=dict.fromkeys(_ALWAYS_TEXT, str), keep_default_na=False, na_values=[""]
    )
    return table.assign(**{name: _replace(table[name], "^'", "") for name in _text_columns(table)})


def concat(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Stack tables. Empty ones give their columns only if all are empty."""
    every = list(tables) or [pd.DataFrame()]
    return pd.concat([table for table in every if len(table)] or every[:1], ignore_index=True)


def keyed(table: pd.DataFrame, **keys: object) -> pd.DataFrame:
    """The table with constant columns in front."""
    return table.assign(**keys)[[*keys, *(name for name in table.columns if name not in keys)]]


def stack(table: Path, parts: list[Path], keys: list[dict[str, str]] | None = None) -> None:
    """The job that stacks CSV files, each with its own `keys` as leading columns."""
    labelled = zip(parts, keys or [{}] * len(parts), strict=True)
    write_csv(concat(keyed(read_csv(part), **key) for part, key in labelled), table)


def _text_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if table[name].dtype.kind == "O"]


def _replace(column: pd.Series, pattern: str, new: str) -> pd.Series:
    return column.astype(object).replace(pattern, new, regex=True).infer_objects()

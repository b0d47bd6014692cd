"""The job that stacks small tables."""

from pathlib import Path

from grammetry.tables import concat, keyed, read_csv, write_csv


def stack(table: Path, parts: list[Path], keys: list[dict[str, str]] | None = None) -> None:
    """Stack the parts, each with its own `keys` as leading columns."""
    labelled = zip(parts, keys or [{}] * len(parts), strict=True)
    write_csv(concat(keyed(read_csv(part), **key) for part, key in labelled), table)

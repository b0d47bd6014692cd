"""Labels kept in a table apart from what they label."""

from pathlib import Path

from grammetry.corpus.columns import Columns
from grammetry.corpus.rows import read_rows
from grammetry.errors import InputError


def read_labels(path: Path, key: str = "id", value: str = "label") -> dict[str, str]:
    """Each entry of the column `key`, with its label in `value`. An empty label is no label."""
    labels: dict[str, str] = {}
    for row in read_rows(path, Columns((key, value))):
        name, label = row.name(key), row.name(value)
        if not label:
            continue
        if not name:
            raise InputError(
                f"{row.place}: the {value} '{label}' has no {key}. Add it, or delete the row."
            )
        if labels.setdefault(name, label) != label:
            raise InputError(
                f"{row.place}: '{name}' is labelled '{label}' here and '{labels[name]}' "
                "above. Keep one of the two rows."
            )
    return labels

"""Labels kept in a table apart from their documents."""

from pathlib import Path

from grammetry.corpus.columns import Columns
from grammetry.corpus.rows import read_rows
from grammetry.errors import InputError


def read_labels(path: Path) -> dict[str, str]:
    """Each id's label, from the columns `id` and `label`. An empty label is no label."""
    labels: dict[str, str] = {}
    for row in read_rows(path, Columns(("id", "label"))):
        document, label = row.name("id"), row.name("label")
        if not label:
            continue
        if not document:
            raise InputError(
                f"{row.place}: the label '{label}' has no id. Add it, or delete the row."
            )
        if labels.setdefault(document, label) != label:
            raise InputError(
                f"{row.place}: '{document}' is labelled '{label}' here and '{labels[document]}' "
                "above. Keep one of the two rows."
            )
    return labels

"""The job that writes documents.csv."""

from dataclasses import dataclass
from pathlib import Path

from grammetry.analyses.documents.table import write_document_table
from grammetry.analyses.values import read_batches
from grammetry.store.words import read_metadata


@dataclass(frozen=True)
class Part:
    """One model's values of one sample."""

    keys: dict[str, str]
    documents: Path
    values: Path


def write(table: Path, parts: list[Part]) -> None:
    write_document_table(
        table,
        [(part.keys, read_metadata(part.documents), read_batches(part.values)) for part in parts],
    )

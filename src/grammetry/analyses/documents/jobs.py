"""The job that writes documents.csv."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from grammetry.analyses.documents.table import over_excerpts, with_metadata, write_document_table
from grammetry.analyses.values import read_batches
from grammetry.corpus.excerpts import FEATURES, read_excerpted
from grammetry.store.words import read_metadata


@dataclass(frozen=True)
class ModelValues:
    """One model's values of one sample."""

    keys: dict[str, str]
    documents: Path
    """For a comparison, the file that says of which documents its excerpts are."""
    values: Path

    def read(self) -> tuple[dict[str, str], pd.DataFrame, Iterator[pd.DataFrame]]:
        batches = read_batches(self.values)
        if self.keys["selection"] != "compare":
            return self.keys, read_metadata(self.documents), batches
        whole = [each for each in read_excerpted(self.documents) if not each.lost]
        rows = pd.DataFrame(map(vars, whole)).reset_index(names="document")
        about = with_metadata(
            rows[["document", "id", "excerpts", *FEATURES]].round(6), rows["metadata"]
        )
        return self.keys, about, over_excerpts(batches, rows["excerpts"])


def write(table: Path, parts: list[ModelValues]) -> None:
    write_document_table(table, [part.read() for part in parts])

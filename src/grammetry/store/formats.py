"""Parquet files that are stamped, checked for damage, and read a document at a time."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from grammetry.atomic import atomic
from grammetry.store.stamps import check_stamp, damaged, stamp


class DocumentWriter:
    """Writes rows a document at a time, so that each document can be read alone."""

    def __init__(self, writer: pq.ParquetWriter) -> None:
        self._writer = writer
        self.documents: list[int] = []
        self.notes: dict[str, Any] = {}
        """Stored beside the stamp when the file is closed."""

    def write(self, document: int, rows: pd.DataFrame | pa.Table) -> None:
        if len(rows):
            schema = self._writer.schema
            columns = [np.full(len(rows), document), *(rows[name] for name in schema.names[1:])]
            table = pa.Table.from_arrays(columns, schema=schema)
            self._writer.write_table(table, row_group_size=len(rows))
            self.documents.append(document)


@contextmanager
def write_documents(path: Path, kind: str, columns: dict[str, str]) -> Iterator[DocumentWriter]:
    """A stamped Parquet file with a `document` column and these, given as name: Arrow type."""
    schema = pa.schema([("document", "int32"), *columns.items()])
    options = {"compression": "zstd", "write_page_checksum": True, "write_statistics": ["document"]}
    with atomic(path) as scratch, pq.ParquetWriter(scratch, schema, **options) as file:
        writer = DocumentWriter(file)
        yield writer
        metadata = stamp(kind) | {"documents": writer.documents} | writer.notes
        file.add_key_value_metadata({"grammetry": json.dumps(metadata)})


class DocumentReader:
    """Reads what `write_documents` wrote, and refuses a damaged file."""

    def __init__(self, path: Path, kind: str) -> None:
        self.path = path
        with self._reading():
            self._file = pq.ParquetFile(path, page_checksum_verification=True)
            self.notes = json.loads((self._file.metadata.metadata or {}).get(b"grammetry", b"{}"))
        check_stamp(path, self.notes, kind)
        self._row_group = {document: i for i, document in enumerate(self.notes["documents"])}

    @property
    def documents(self) -> list[int]:
        return list(self._row_group)

    @property
    def columns(self) -> dict[str, Any]:
        """As `write_documents` takes them."""
        return {
            field.name: field.type for field in self._file.schema_arrow if field.name != "document"
        }

    def __contains__(self, document: int) -> bool:
        return document in self._row_group

    def read(self, document: int) -> pd.DataFrame:
        return self.table(document).to_pandas(use_threads=False)

    def table(self, document: int) -> pa.Table:
        """The same rows in Arrow, which costs a small document far less than pandas does."""
        with self._reading():
            table = self._file.read_row_group(self._row_group[document], use_threads=False)
        return table.drop_columns("document")

    def read_all(
        self, columns: list[str] | None = None, documents: list[int] | None = None
    ) -> pd.DataFrame:
        groups = [self._row_group[n] for n in (self.documents if documents is None else documents)]
        with self._reading():
            return self._file.read_row_groups(groups, columns).to_pandas()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, pa.ArrowException) as error:
            raise damaged(self.path, str(error).rstrip(". \n")) from None

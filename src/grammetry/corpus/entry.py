"""A corpus's documents as its entry in the config describes them: filtered and labelled."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from grammetry.config.entries import Reading
from grammetry.corpus.document import Document
from grammetry.corpus.labels import read_labels
from grammetry.corpus.read import read_documents
from grammetry.corpus.select import fingerprint


def read_entry(
    path: Path, reading: Reading, *, labelled: bool, tally: Counter[str]
) -> Iterator[Document]:
    """The documents that match `where`. Those left out are added to `tally` by reason.

    If `labelled`, a text that the corpus files under two labels is left out.
    """
    ambiguous = _ambiguous(_with_labels(path, reading)) if labelled else set()
    columns = [_read(path, reading, column) for column in reading.where]
    for document, *cells in zip(_with_labels(path, reading), *columns, strict=True):
        if [cell.label for cell in cells] != list(reading.where.values()):
            tally["filtered_out"] += 1
        elif ambiguous and document.text.strip() and fingerprint(document.text) in ambiguous:
            tally["several_labels"] += 1
        elif reading.label_names:
            yield replace(document, label=reading.label_names.get(document.label or ""))
        else:
            yield document


def _read(path: Path, reading: Reading, label_column: str | None) -> Iterator[Document]:
    return read_documents(
        path,
        text_column=reading.text_column,
        id_column=reading.id_column,
        label_column=label_column,
        encoding=reading.encoding,
        pack_words=reading.pack_words,
    )


def _with_labels(path: Path, reading: Reading) -> Iterator[Document]:
    if reading.labels_file:
        labels = read_labels(Path(reading.labels_file).expanduser())
        for document in _read(path, reading, None):
            yield replace(document, label=labels.get(document.id))
        return
    for document in _read(path, reading, reading.label_column):
        if reading.label_pattern:
            match = re.search(reading.label_pattern, document.label or "")
            document = replace(document, label=match[1] if match else None)
        yield document


def _ambiguous(documents: Iterator[Document]) -> set[bytes]:
    pairs = {(fingerprint(d.text), d.label) for d in documents if d.label is not None}
    return {key for key, labels in Counter(key for key, _ in pairs).items() if labels > 1}

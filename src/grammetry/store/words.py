"""The stored documents and words of a sample."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from grammetry.corpus.document import Document
from grammetry.digests import key
from grammetry.store.formats import DocumentReader, write_documents

_DOCUMENTS = {
    "id": "string",
    "label": "string",
    "packed": "bool",
    "n_words": "int32",
    "text": "string",
    "metadata": "string",  # a JSON object, since format 2
}
WORDS = {
    "form": "string",
    "upos": "string",
    "start": "int32",
    "end": "int32",
    "sentence": "int32",
    "head": "int32",
    "deprel": "string",
    "feats": "string",
    "misc": "string",
}


def text_key(text: str, words: pd.DataFrame) -> str:
    """Ties what a model made of a document to its text, and to where its words lie."""
    return key(text, words["start"].tolist(), words["end"].tolist())


def write_sample(
    documents_path: Path,
    words_path: Path,
    tagged: Iterable[tuple[Document, pd.DataFrame]],
    tagging_keys: Sequence[str] = (),
) -> None:
    """Number the documents from 0, and write them and their words, with their keys."""
    with (
        write_documents(documents_path, "documents", _DOCUMENTS) as documents,
        write_documents(words_path, "words", {"word": "int32"} | WORDS) as all_words,
    ):
        all_words.notes = {"text_keys": [], "tagging_keys": tagging_keys}
        for number, (document, words) in enumerate(tagged):
            all_words.notes["text_keys"].append(text_key(document.text, words))
            row = {
                "id": document.id,
                "label": document.label,
                "packed": document.packed,
                "n_words": len(words),
                "text": document.text,
                "metadata": json.dumps(dict(document.metadata), ensure_ascii=False),
            }
            documents.write(number, pd.DataFrame([row]))
            all_words.write(number, words.assign(word=np.arange(len(words))))


def read_sample(
    documents_path: Path, words_path: Path, numbers: Iterable[int]
) -> dict[int, tuple[Document, pd.DataFrame]]:
    """Those of these documents that the sample has, by number, each with its words."""
    documents, words = (
        DocumentReader(documents_path, "documents"),
        DocumentReader(words_path, "words"),
    )
    held = [number for number in numbers if number in words]
    rows = documents.read_all(["document", "id", "text"], held).itertuples(index=False)
    return {int(number): (Document(name, text), words.read(number)) for number, name, text in rows}


def read_metadata(documents_path: Path) -> pd.DataFrame:
    """Each document's number `document`, its `id`, and a column of text for each key of metadata.

    A missing value is NA. No text is read.
    """
    reader = DocumentReader(documents_path, "documents")
    rows = reader.read_all(["document", "id", *{"metadata"}.intersection(reader.columns)])
    cells = map(json.loads, rows.pop("metadata")) if "metadata" in rows else []
    return beside(rows, pd.DataFrame(list(cells), dtype="string"))


def describe(documents: Sequence[Document]) -> pd.DataFrame:
    """What `read_metadata` would give for documents that are not stored."""
    rows = pd.DataFrame({"document": range(len(documents)), "id": [d.id for d in documents]})
    return beside(rows, pd.DataFrame([dict(d.metadata) for d in documents], dtype="string"))


def beside(rows: pd.DataFrame, metadata: pd.DataFrame) -> pd.DataFrame:
    """Both side by side. A column of metadata whose name is taken ends in `_metadata`."""
    return rows.join(metadata.rename(columns={name: f"{name}_metadata" for name in rows}))

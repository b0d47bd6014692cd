"""The documents of a corpus, whatever its format."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from grammetry.config.corpus_files import file_format, list_corpus, listed, relative_name
from grammetry.corpus.columns import Columns, Row
from grammetry.corpus.document import Document
from grammetry.corpus.rows import read_rows
from grammetry.corpus.text import read_text, warn_once
from grammetry.corpus.treebank import read_treebank
from grammetry.errors import InputError

_NOT_PROSE = {
    "CoNLL-U, whose suffix is .conllu": r"(?:#.*\n)*+1(-\d+)?(\t[^\t\n]+){9}\n[12](\t[^\t\n]+){9}",
    "JSON Lines, whose suffix is .jsonl": r'\{".*\}\n\{"',
}


def read_documents(
    path: Path,
    *,
    text_column: str | None = None,
    id_column: str | None = None,
    label_column: str | None = None,
    encoding: str | None = None,
    pack_words: int | None = None,
) -> Iterator[Document]:
    """Stream the documents of a file or a folder, in the order of file names and then of rows.

    The columns default to `text` (or the only column), `id` and `label`; the last two may be
    absent. The label of a text or a treebank is its subfolder, as if in a column `folder`.
    `pack_words` gathers a treebank's loose sentences into documents of that many words.
    """
    text, id_, label = text_column or "text", id_column or "id", label_column or "label"
    named = tuple(name for name in (id_column, label_column) if name)
    columns = Columns((text, *named), optional=(id_, label), lone=text_column is None)
    marks: set[str] = set()
    files, not_read = list_corpus(path)
    if not_read:
        warn_once(f"in {path}, these are not read: {listed(not_read)}.")
    for file in files:
        name, kind = relative_name(file, path), file_format(file)
        folder = name.rpartition("/")[0] or None
        if kind != "conllu" and pack_words is not None:
            raise InputError(f"{file} is not a treebank. Remove the corpus's `pack_words`.")
        if kind not in ("text", "conllu"):
            rows, prefix = read_rows(file, columns, encoding), "" if file == path else f"{name}:"
            documents = _from_rows(rows, text, id_, label, prefix=prefix)
        elif text_column or id_column or label_column not in (None, "folder"):
            raise InputError(
                f"{file} is not a table, and its only column is `folder`, the subfolder that it "
                "lies in. Remove the corpus's other column settings."
            )
        elif kind == "text":
            documents = iter([Document(name, _prose(file, encoding), folder)])
        else:
            treebank = read_treebank(file, name, marks, encoding, pack_words)
            documents = (replace(document, label=folder) for document in treebank)
        if first := next(documents, None):
            yield first
            yield from documents
        else:
            warn_once(f"{file} holds no document.")


def _prose(file: Path, encoding: str | None) -> str:
    text = read_text(file, encoding)
    for kind, start in _NOT_PROSE.items():
        if re.match(start, text):
            raise InputError(f"{file} is not plain text but {kind}.")
    return text


def _from_rows(
    rows: Iterable[Row], text: str, id_: str, label: str, *, prefix: str
) -> Iterator[Document]:
    """A document for each row. Either every row has an id, or the rows are numbered from 1."""
    first = None
    for number, row in enumerate(rows, 1):
        first = first or row
        if id_ in first.cells or id_ in row.cells:
            for each in (first, row):
                if not each.name(id_):
                    raise InputError(f"{each.place}: '{id_}' is empty. Give every row an id.")
        yield Document(
            row.name(id_) or f"{prefix}{number}", row.cells[text], row.name(label) or None
        )

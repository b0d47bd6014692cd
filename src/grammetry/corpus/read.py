"""The documents of a corpus, whatever its format."""

from collections.abc import Iterator
from pathlib import Path

from grammetry.corpus.columns import Columns
from grammetry.corpus.document import Document
from grammetry.corpus.files import corpus_files, file_format, relative_name
from grammetry.corpus.lines import read_lines
from grammetry.corpus.rows import read_rows
from grammetry.errors import InputError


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
    absent. `pack_words` gathers a treebank's loose sentences into documents of that many words.
    """
    named = tuple(name for name in (id_column, label_column) if name)
    for file in corpus_files(path):
        name, kind = relative_name(file, path), file_format(file)
        if kind in ("text", "conllu") and (text_column or named):
            raise InputError(f"{file} is not a table. Remove the corpus's column settings.")
        if kind != "conllu" and pack_words is not None:
            raise InputError(f"{file} is not a treebank. Remove the corpus's `pack_words`.")
        if kind == "text":
            yield Document(name, "".join(read_lines(file, encoding)).strip())
        else:
            prefix = "" if file == path else f"{name}:"
            yield from _read_table(file, prefix, text_column, id_column, label_column, encoding)


def _read_table(
    file: Path,
    prefix: str,
    text_column: str | None,
    id_column: str | None,
    label_column: str | None,
    encoding: str | None,
) -> Iterator[Document]:
    text, id_, label = text_column or "text", id_column or "id", label_column or "label"
    required = (text, *filter(None, (id_column, label_column)))
    columns = Columns(required, optional=(id_, label), lone=text_column is None)
    for number, row in enumerate(read_rows(file, columns, encoding=encoding), 1):
        name = row.cells.get(id_, f"{prefix}{number}").strip()
        if not name:
            raise InputError(f"{row.place}: '{id_}' is empty. Give the row an id, or delete it.")
        yield Document(name, row.cells[text], row.cells.get(label, "").strip() or None)

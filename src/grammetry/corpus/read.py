"""The documents of a corpus, whatever its format."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from grammetry.config.corpus_files import corpus_files, file_format, relative_name
from grammetry.corpus.columns import Columns
from grammetry.corpus.document import Document
from grammetry.corpus.lines import read_lines
from grammetry.corpus.rows import Row, read_rows
from grammetry.corpus.treebank import read_treebank
from grammetry.errors import InputError
from grammetry.progress import log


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
    text, id_, label = text_column or "text", id_column or "id", label_column or "label"
    named = tuple(name for name in (id_column, label_column) if name)
    columns = Columns((text, *named), optional=(id_, label), lone=text_column is None)
    marks: set[str] = set()
    for file in corpus_files(path):
        name, kind = relative_name(file, path), file_format(file)
        if kind in ("text", "conllu") and (text_column or named):
            raise InputError(f"{file} is not a table. Remove the corpus's column settings.")
        if kind != "conllu" and pack_words is not None:
            raise InputError(f"{file} is not a treebank. Remove the corpus's `pack_words`.")
        if kind == "text":
            documents = iter([Document(name, "".join(read_lines(file, encoding)).strip())])
        elif kind == "conllu":
            documents = read_treebank(file, name, marks, encoding=encoding, pack_words=pack_words)
        else:
            rows = read_rows(file, columns, encoding=encoding)
            documents = _from_rows(
                rows, text, id_, label, prefix="" if file == path else f"{name}:"
            )
        if first := next(documents, None):
            yield first
            yield from documents
        else:
            log.warning("Warning: %s holds no document.", file)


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

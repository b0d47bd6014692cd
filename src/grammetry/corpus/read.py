"""The files, rows or utterances of a corpus as documents, whatever its format."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from grammetry.config.corpus_files import TABLES, file_format, list_corpus, relative_name
from grammetry.config.entries import ReadingOptions
from grammetry.corpus.chat import CHAT_COLUMNS, read_chat
from grammetry.corpus.columns import Columns, Row, fold
from grammetry.corpus.document import Document
from grammetry.corpus.office import read_word
from grammetry.corpus.rows import read_rows
from grammetry.corpus.text import read_text, warn_once
from grammetry.corpus.treebank import read_treebank
from grammetry.errors import InputError, some_of

_NOT_PROSE = {
    "CoNLL-U, whose suffix is .conllu": r"(?:#.*\n)*+1(-\d+)?(\t[^\t\n]+){9}\n[12](\t[^\t\n]+){9}",
    "JSON Lines, whose suffix is .jsonl": r'\{".*\}\n\{"',
}


def read_documents(
    path: Path, reading: ReadingOptions | None = None, elsewhere: Iterable[str] = ()
) -> Iterator[Document]:
    """Stream a document for each text, row or utterance, in the order of file names and of rows.

    Nothing is filtered or joined yet, and an empty cell is still in the metadata. The columns that
    `reading` names must exist, unless they are among those that come from `elsewhere`. Every file
    has the columns `file`, `folder` and the groups of `name_pattern`.
    """
    reading, marks = reading or ReadingOptions(), set[str]()
    files, not_read = list_corpus(path, reading.metadata)
    if not_read:
        warn_once(f"in {path}, these are not read: {some_of(not_read)}.")
    for file in files:
        name, kind = relative_name(file, path), file_format(file)
        if kind != "conllu" and reading.pack_words is not None:
            raise InputError(f"{file} is not a treebank. Remove the corpus's `pack_words`.")
        if kind != "workbook" and reading.sheet is not None:
            raise InputError(f"{file} is not a workbook. Remove the corpus's `sheet` (--sheet).")
        about = _from_name(file, name, reading)
        filters = [column for column in reading.where if fold(column) not in elsewhere]
        labels = [reading.label_column] if reading.label_column and not reading.labels_file else []
        named = [*reading.id_columns, *labels, *filters]
        needed = [column for column in named if fold(column) not in about]
        if kind in TABLES:
            prefix = "" if file == path else f"{name}:"
            documents = _from_table(file, reading, about, needed, prefix)
        else:
            own = CHAT_COLUMNS if kind == "chat" else ()
            if reading.text_column or not set(map(fold, needed)) <= set(own):
                raise InputError(
                    f"{file} is not a table, and its only columns are {', '.join([*own, *about])}. "
                    "Remove the corpus's settings for other columns."
                )
            documents = (_named(d, reading, about) for d in _from_file(file, name, reading, marks))
        if first := next(documents, None):
            yield first
            yield from documents
        else:
            warn_once(f"{file} holds no document.")


def _from_name(file: Path, name: str, reading: ReadingOptions) -> dict[str, str]:
    about = {"file": name, "folder": name.rpartition("/")[0]}
    if reading.name_pattern is None:
        return about
    if not (match := re.search(reading.name_pattern, PurePosixPath(name).name)):
        raise InputError(
            f"The name of {file} does not fit the name_pattern `{reading.name_pattern}`. "
            "Correct one of them, or move the file out of the corpus."
        )
    return about | {fold(key): value.strip() for key, value in match.groupdict("").items()}


def _from_file(
    file: Path, name: str, reading: ReadingOptions, marks: set[str]
) -> Iterable[Document]:
    match file_format(file):
        case "conllu":
            return read_treebank(file, name, marks, reading.encoding, reading.pack_words)
        case "chat":
            utterances = read_chat(file, reading.encoding)
            return (Document(name, text, metadata=about) for text, about in utterances)
        case "word":
            return [Document(name, read_word(file))]
    text = read_text(file, reading.encoding)
    for kind, start in _NOT_PROSE.items():
        if re.match(start, text):
            raise InputError(f"{file} is not plain text but {kind}.")
    return [Document(name, text)]


def _named(document: Document, reading: ReadingOptions, about: dict[str, str]) -> Document:
    """A document that is no row of a table, with its metadata, id and label."""
    known = {**document.metadata, **about}
    id_ = _id(reading.id_columns, known, about["file"]) or document.id
    label = known.get(fold(reading.label_column or "folder")) or None
    return replace(document, id=id_, label=label, metadata=known)


def _id(columns: Sequence[str], known: dict[str, str], place: str) -> str:
    for column in columns:
        if not known.get(fold(column)):
            raise InputError(f"{place}: '{column}' is empty. Give every row or file an id.")
    return "/".join(known[fold(column)] for column in columns)


def _from_table(
    file: Path, reading: ReadingOptions, about: dict[str, str], needed: list[str], prefix: str
) -> Iterator[Document]:
    """Either every row has an id, or the rows are numbered from 1, or joined they are the file."""
    text, label = reading.text_column or "text", reading.label_column or "label"
    ids = reading.id_columns or ("id",)
    named = (*ids, label, *reading.where)
    columns = Columns((text, *needed), named, lone=reading.text_column is None, described=True)
    first: tuple[Row, dict[str, str]] | None = None
    for number, row in enumerate(read_rows(file, columns, reading.encoding, reading.sheet), 1):
        known = about | row.others | {fold(c): row.name(c) for c in named if c in row.cells}
        first = first or (row, known)
        id_ = about["file"] if reading.join else f"{prefix}{number}"
        if reading.id_columns or "id" in first[0].cells or "id" in row.cells:
            _id(ids, first[1], first[0].place)
            id_ = _id(ids, known, row.place)
        topic = row.name(label) or about.get(fold(label))
        yield Document(id_, row.cells[text], topic or None, metadata=known)

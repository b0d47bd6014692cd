"""The files, rows or turns of a corpus as documents, whatever its format."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from grammetry.config.corpus_files import (
    TABLES,
    TRANSCRIPTS,
    file_format,
    list_corpus,
    relative_name,
)
from grammetry.config.entries import ReadingOptions
from grammetry.corpus.chat import CHAT_COLUMNS, read_chat
from grammetry.corpus.choice import Choice
from grammetry.corpus.columns import Columns, Row, fold
from grammetry.corpus.document import Document
from grammetry.corpus.rows import read_rows
from grammetry.corpus.text import read_text, warn_once
from grammetry.corpus.timed import CAPTIONS, read_captions, read_elan, read_textgrid
from grammetry.corpus.treebank import read_treebank
from grammetry.corpus.turns import Turn
from grammetry.corpus.typed import read_typed
from grammetry.corpus.word import WordFile
from grammetry.errors import InputError, some_of

_NOT_PROSE = {
    "CoNLL-U, whose suffix is .conllu": r"(?:#.*\n)*+1(-\d+)?(\t[^\t\n]+){9}\n[12](\t[^\t\n]+){9}",
    "JSON Lines, whose suffix is .jsonl": r'\{".*\}\n\{"',
    "Praat's, whose suffix is .TextGrid": r'File type = "ooTextFile',
    "ELAN's, whose suffix is .eaf": r"<\?xml[^>]*>\s*<ANNOTATION_DOCUMENT",
}
_TRANSCRIPT_READERS: dict[str, Callable[[Path, str], Iterable[Turn]]] = {
    "chat": read_chat,
    "webvtt": read_captions,
    "srt": read_captions,
    "textgrid": read_textgrid,
    "elan": read_elan,
}


def read_documents(
    path: Path,
    reading: ReadingOptions | None = None,
    elsewhere: Iterable[str] = (),
    choice: Choice | None = None,
) -> Iterator[Document]:
    """Stream a document for each text, row or turn, in the order of file names and of rows.

    Nothing is joined yet, only a treebank's sentences are filtered, and an empty cell is still in
    the metadata. The columns that `reading` names must exist, unless they are among those that come
    from `elsewhere`. Every file has the columns `file`, `folder` and the groups of `name_pattern`.
    """
    reading, marks = reading or ReadingOptions(), set[str]()
    choice = choice or Choice(reading)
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
        filters = [c for c in (*reading.where, *reading.unless) if fold(c) not in elsewhere]
        labels = [reading.label_column] if reading.label_column and not reading.labels_file else []
        named = [*reading.id_columns, *labels, *filters]
        needed = [column for column in named if fold(column) not in about]
        if kind in TABLES:
            prefix = "" if file == path else f"{name}:"
            documents = _from_table(file, reading, choice, about, needed, prefix)
        else:
            own = _own_columns(kind, reading, filters)
            if absent := [c for c in (reading.text_column, *needed) if c and fold(c) not in own]:
                raise InputError(
                    f"{file} is not a table, and has no column '{absent[0]}', only "
                    f"{', '.join([*own, *about])}. Remove the corpus's setting that names it, or "
                    "take it from the file's name with `name_pattern`."
                )
            own = [c for c in own if c not in about or kind != "conllu"]
            found = _from_file(file, name, reading, choice, own, marks)
            documents = (_named(document, reading, choice, about, own) for document in found)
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


def _own_columns(kind: str, reading: ReadingOptions, filters: list[str]) -> list[str]:
    """The columns of a file that is no table. A treebank's are whichever comments are asked for."""
    if kind == "conllu":
        return list(map(fold, filters))
    if kind == "chat":
        has_task = "task" in map(fold, (*filters, *reading.id_columns, reading.label_column or ""))
        return [column for column in CHAT_COLUMNS if column != "task" or has_task]
    return ["speaker"] if kind in TRANSCRIPTS or not reading.plain_text else []


def _from_file(
    file: Path, name: str, reading: ReadingOptions, choice: Choice, own: list[str], marks: set[str]
) -> Iterable[Document]:
    if file_format(file) == "conllu":
        wanted = partial(choice.takes, only=own)
        return read_treebank(file, name, marks, reading.encoding, reading.pack_words, wanted)
    content = _text_or_turns(file, reading, choice.speakers)
    if isinstance(content, str):
        return [Document(name, content)]
    return (Document(name, t.text, metadata={"speaker": t.speaker, **t.about}) for t in content)


def _text_or_turns(
    file: Path, reading: ReadingOptions, speakers: list[str]
) -> str | Iterable[Turn]:
    """A text or Word file is a transcript if it looks like one, unless the user says otherwise."""
    if (kind := file_format(file)) == "word":
        word = WordFile(file)
        if CAPTIONS.match(text := word.text()):
            return read_captions(file, text)
        if reading.plain_text:
            return text
        return word.table_turns() or read_typed(file, word.text("\t"), speakers) or text
    text = read_text(file, reading.encoding)
    if kind in TRANSCRIPTS:
        return _TRANSCRIPT_READERS[kind](file, text) if text else ""
    if CAPTIONS.match(text):
        return read_captions(file, text)
    for other, start in _NOT_PROSE.items():
        if re.match(start, text):
            raise InputError(f"{file} is not plain text but {other}.")
    return text if reading.plain_text else read_typed(file, text, speakers) or text


def _named(
    document: Document,
    reading: ReadingOptions,
    choice: Choice,
    about: dict[str, str],
    own: list[str],
) -> Document:
    """A document that is no row of a table, with its metadata, id and label."""
    known = {column: value for column, value in document.metadata.items() if column in own} | about
    if document.words is None and (speaker := document.metadata.get("speaker")):
        known["speaker"] = speaker  # a speaker in the file's name does not speak every turn
    if _is_spared_an_id(reading.id_columns, known, choice):
        return replace(document, id="", metadata=known)
    id_ = _id(reading.id_columns, known, about["file"]) or document.id
    label = known.get(fold(reading.label_column or "folder")) or None
    return replace(document, id=id_, label=label, metadata=known)


def _is_spared_an_id(columns: Sequence[str], known: dict[str, str], choice: Choice) -> bool:
    """A row or turn that is not chosen may leave its id empty."""
    return any(known.get(fold(c)) == "" for c in columns) and not choice.takes(known, only=known)


def _id(columns: Sequence[str], known: dict[str, str], place: str) -> str:
    for column in columns:
        if not known.get(fold(column)):
            raise InputError(f"{place}: '{column}' is empty. Give every row or file an id.")
    return "/".join(known[fold(column)] for column in columns)


def _from_table(
    file: Path,
    reading: ReadingOptions,
    choice: Choice,
    about: dict[str, str],
    needed: list[str],
    prefix: str,
) -> Iterator[Document]:
    """Either every row has an id, or the rows are numbered from 1, or joined they are the file."""
    text, label = reading.text_column or "text", reading.label_column or "label"
    ids = reading.id_columns or ("id",)
    named = (*ids, label, *reading.where, *reading.unless)
    columns = Columns((text, *needed), named, lone=reading.text_column is None, described=True)
    first: tuple[Row, dict[str, str]] | None = None
    for number, row in enumerate(read_rows(file, columns, reading.encoding, reading.sheet), 1):
        known = about | row.others | {fold(c): row.name(c) for c in named if c in row.cells}
        if _is_spared_an_id(ids, known, choice):
            yield Document("", row.cells[text], metadata=known)
            continue
        first = first or (row, known)
        id_ = about["file"] if reading.join else f"{prefix}{number}"
        if reading.id_columns or "id" in first[0].cells or "id" in row.cells:
            _id(ids, first[1], first[0].place)
            id_ = _id(ids, known, row.place)
        topic = row.name(label) or about.get(fold(label))
        yield Document(id_, row.text(text), topic or None, metadata=known)

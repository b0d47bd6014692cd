"""The sentences of a CoNLL-U file (https://universaldependencies.org/format.html)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from grammetry.corpus.lines import read_lines
from grammetry.errors import InputError

_COMMENT = re.compile(r"#\s*(newdoc|newpar|text)(?:\s+id)?\s*(?:=\s*(.*?))?\s*")
_RANGE = re.compile(r"(\d+)-(\d+)")
_EMPTY_NODE = re.compile(r"\d+\.\d+")


class Word(NamedTuple):
    """A syntactic word. `head` counts from 1 within the sentence; 0 is the root or unknown."""

    form: str
    upos: str
    head: int
    deprel: str
    feats: str
    misc: str
    line: int


class Token(NamedTuple):
    """A stretch of the written text: one word, or the several of a multiword token."""

    form: str
    misc: str
    size: int
    line: int


@dataclass(frozen=True)
class Sentence:
    """A block of lines."""

    comments: dict[str, str]
    """The values of `newdoc`, `newpar` and `text`, where the sentence has them."""
    tokens: list[Token]
    words: list[Word]


def read_sentences(file: Path, encoding: str | None) -> Iterator[Sentence]:
    """Stream a file's sentences. Empty nodes are left out, since the text does not hold them."""
    comments: dict[str, str] = {}
    numbered = enumerate(read_lines(file, encoding), 1)
    for _, block in groupby(numbered, key=lambda pair: bool(pair[1].strip())):
        rows = []
        for number, line in block:
            if not (line := line.strip()).startswith("#"):
                rows += [(number, line)] if line else []
            elif comment := _COMMENT.fullmatch(line):
                comments[comment[1]] = comment[2] or ""
        if rows:
            yield Sentence(comments, *_parse(rows, file))
            comments = {}


def _parse(rows: list[tuple[int, str]], file: Path) -> tuple[list[Token], list[Word]]:
    tokens: list[Token] = []
    words: list[Word] = []
    covered = 0  # the last word that belongs to a token so far
    for number, line in rows:
        place, due = f"{file}, line {number}", len(words) + 1
        index, form, _, upos, _, feats, head, deprel, _, misc = _fields(line, place)
        if index == str(due):
            words.append(Word(form, upos, _head(head, place), deprel, feats, misc, number))
            if due > covered:
                tokens.append(Token(form, misc, 1, number))
                covered = due
        elif (span := _RANGE.fullmatch(index)) and covered < due == int(span[1]) <= int(span[2]):
            covered = int(span[2])
            tokens.append(Token(form, misc, covered - due + 1, number))
        elif not _EMPTY_NODE.fullmatch(index):
            raise InputError(
                f"{place}: the ID is '{index}' where word {due} is due. "
                "Number each sentence's words from 1, and put a blank line between sentences."
            )
    if covered > len(words) or not words:
        line_number = tokens[-1].line if tokens else rows[0][0]
        raise InputError(f"{file}, line {line_number}: words are missing below. Add their lines.")
    _check_heads(words, file)
    return tokens, words


def _fields(line: str, place: str) -> list[str]:
    """The ten fields, with `_` as empty everywhere but in the form."""
    fields = [field.strip() for field in line.split("\t")]
    if len(fields) != 10 or not fields[1]:
        fault = "the form is empty" if len(fields) == 10 else f"there are {len(fields)} field(s)"
        raise InputError(f"{place}: {fault}. Write 10 fields with tabs between, and _ for none.")
    return fields[:2] + ["" if field == "_" else field for field in fields[2:]]


def _head(field: str, place: str) -> int:
    if field and not field.isdecimal():
        raise InputError(f"{place}: the head is '{field}'. Write a word's ID, 0 or _.")
    return int(field or 0)


def _check_heads(words: list[Word], file: Path) -> None:
    for index, word in enumerate(words, 1):
        if word.head > len(words) or word.head == index:
            raise InputError(
                f"{file}, line {word.line}: the head {word.head} is no other word of the sentence. "
                "Correct it, or restore the lines that are missing."
            )

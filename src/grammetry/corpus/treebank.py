"""The documents of a CoNLL-U file (https://universaldependencies.org/format.html)."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import accumulate, groupby, pairwise
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from grammetry.config.limits import MAX_TREEBANK_CHARACTERS
from grammetry.corpus.columns import fold
from grammetry.corpus.document import WORD_COLUMNS, Document
from grammetry.corpus.text import read_lines
from grammetry.errors import InputError

_COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
_COMMENT = re.compile(r"#\s*(newdoc|newpar|text|global\.columns)(?:\s+id)?\s*(?:=\s*(.*))?")
_RANGE = re.compile(r"(\d+)-(\d+)")
_EMPTY_NODE = re.compile(r"\d+\.\d+")
_SPACES_AFTER = re.compile(r"(?:^|\|)SpacesAfter=([^|]*)")
_ESCAPE = re.compile(r"\\(r\\n|u[0-9A-Fa-f]{4}|[stnrp\\])")
_ESCAPED = {"s": " ", "t": "\t", "n": "\n", "r": "\n", r"r\n": "\n", "p": "|", "\\": "\\"}


class Line(NamedTuple):
    """A line of annotation, with `_` as empty everywhere but in the form."""

    number: int
    id: str
    form: str
    upos: str
    head: str
    deprel: str
    feats: str
    misc: str


class Sentence(NamedTuple):
    comments: dict[str, str]
    """The values of `newdoc`, `newpar` and `text`, where the sentence has them."""
    about: dict[str, str]
    """Its other comments that read `name = value`, and its document's `meta::` comments."""
    tokens: list[tuple[Line, list[Line]]]
    """Each stretch of the written text with its words: itself, or those of a multiword token."""


def read_treebank(
    file: Path,
    name: str,
    taken: set[str],
    encoding: str | None,
    pack_words: int | None,
    wanted: Callable[[Mapping[str, str]], bool],
) -> Iterator[Document]:
    """The documents of a CoNLL-U file, with the gold words of the sentences that are `wanted`.

    A document's metadata is the comments that its sentences share. One with no wanted sentence
    has no text, and the comments of its first.

    A document's id is its `newdoc id`. If it has none, or the id is among those `taken` (a
    treebank's splits may share a document), it is `name:k` for the file's k-th document. A file
    that is one unmarked document is just `name`.
    """
    packing = pack_words is not None
    n_sentences, n_marks = _survey(file, encoding, packing)
    loose = packing and n_marks >= n_sentences > 1  # a `newdoc` on every sentence marks nothing
    sentences = _sentences(file, encoding, ignore_marks=loose)
    for number, (first, run) in enumerate(_gather(sentences, pack_words, wanted), 1):
        mark = first.comments.get("newdoc")
        if mark and mark not in taken:
            taken.add(mark)
            document = mark
        else:
            document = name if mark is None and not packing else f"{name}:{number}"
        text, words = _lay_out(run, file)
        about = (run or [first])[0].about.items()
        shared = {key: v for key, v in about if all(each.about.get(key) == v for each in run)}
        yield Document(document, text, None, words, mark is None and packing, shared)


def _survey(file: Path, encoding: str | None, packing: bool) -> tuple[int, int]:
    """Count the sentences and `newdoc` marks, and refuse a huge document before it is parsed."""
    n_sentences = n_marks = size = 0
    in_sentence = False
    for number, line in enumerate(read_lines(file, encoding), 1):
        start = line.lstrip()[:1]
        if start == "#" and (comment := _COMMENT.fullmatch(line.strip())):
            if comment[1] == "newdoc":
                n_marks, size = n_marks + 1, 0
        elif not start:
            in_sentence, size = False, 0 if packing and not n_marks else size
        elif start != "#" and not in_sentence:
            in_sentence, n_sentences = True, n_sentences + 1
        if (size := size + len(line)) > MAX_TREEBANK_CHARACTERS:
            raise InputError(
                f"{file}, line {number}: the document's lines are over the limit of "
                f"{MAX_TREEBANK_CHARACTERS:,} characters. Add `# newdoc` lines or set `pack_words`."
            )
    return n_sentences, n_marks


def _gather(
    sentences: Iterable[Sentence],
    pack_words: int | None,
    wanted: Callable[[Mapping[str, str]], bool],
) -> Iterator[tuple[Sentence, list[Sentence]]]:
    """Each document's first sentence, and those of its sentences that are wanted.

    A document ends before a `newdoc` or, if it is unmarked, on reaching `pack_words`.
    """
    first, run, size = None, list[Sentence](), 0
    for sentence in sentences:
        is_wanted = wanted(sentence.about)
        is_full = is_wanted and pack_words is not None and size >= pack_words
        if first and (
            "newdoc" in sentence.comments or (is_full and "newdoc" not in first.comments)
        ):
            yield first, run
            first, run, size = None, [], 0
        first = first or sentence
        if is_wanted:
            run.append(sentence)
            size += sum(len(words) for _, words in sentence.tokens)
    if first:
        yield first, run


def _sentences(file: Path, encoding: str | None, ignore_marks: bool) -> Iterator[Sentence]:
    comments: dict[str, str] = {}
    about: dict[str, str] = {}
    of_document: dict[str, str] = {}
    columns = _COLUMNS
    numbered = enumerate(map(str.strip, read_lines(file, encoding)), 1)
    for _, block in groupby(numbered, key=lambda pair: bool(pair[1])):
        lines = []
        for number, line in filter(itemgetter(1), block):
            if not line.startswith("#"):
                lines.append(_line(line, columns, file, number))
            elif comment := _COMMENT.fullmatch(line):
                comments[comment[1]] = comment[2] or ""
                columns = comments.pop("global.columns", "").upper().split() or columns
            elif "=" in line:
                key, _, value = line[1:].partition("=")
                about[fold(key)] = value.strip()
        if "newdoc" in comments:
            of_document = {key: value for key, value in about.items() if key.startswith("meta::")}
        if ignore_marks:
            comments.pop("newdoc", None)
        if lines:
            yield Sentence(comments, of_document | about, _tokens(lines, file))
            comments, about = {}, {}


def _line(line: str, columns: list[str], file: Path, number: int) -> Line:
    values = [value.strip() for value in line.split("\t")]
    fields = dict(zip(columns, values, strict=False))
    if "ID" not in columns or "FORM" not in columns:
        raise InputError(f"{file}, line {number}: `# global.columns` lacks ID or FORM. Add both.")
    if len(values) != len(columns) or not fields["FORM"]:
        whole = len(values) == len(columns)
        fault = "the form is empty" if whole else f"there are {len(values)} field(s)"
        raise InputError(
            f"{file}, line {number}: {fault}. "
            f"Write {len(columns)} fields with tabs between, and _ for none."
        )
    others = (fields.get(name, "_") for name in ("UPOS", "HEAD", "DEPREL", "FEATS", "MISC"))
    return Line(number, fields["ID"], fields["FORM"], *("" if v == "_" else v for v in others))


def _tokens(lines: list[Line], file: Path) -> list[tuple[Line, list[Line]]]:
    """A sentence's lines by token. Empty nodes are left out, since the text does not hold them."""
    tokens: list[tuple[Line, list[Line]]] = []
    due, covered = 1, 0  # the next word's ID, and the last ID that belongs to a token so far
    for line in lines:
        if line.id == str(due):
            if due > covered:
                tokens.append((line, []))
            tokens[-1][1].append(line)
            due, covered = due + 1, max(covered, due)
        elif (span := _RANGE.fullmatch(line.id)) and covered < due == int(span[1]) <= int(span[2]):
            covered = int(span[2])
            tokens.append((line, []))
        elif not _EMPTY_NODE.fullmatch(line.id):
            raise InputError(
                f"{file}, line {line.number}: the ID is '{line.id}' where word {due} is due. "
                "Number each sentence's words from 1, and put a blank line between sentences."
            )
    if covered >= due or not tokens:
        last = tokens[-1][0] if tokens else lines[0]
        raise InputError(f"{file}, line {last.number}: words are missing below. Add their lines.")
    for word in (word for _, words in tokens for word in words if word.head):
        if not word.head.isdecimal() or int(word.head) >= due or int(word.head) == int(word.id):
            raise InputError(
                f"{file}, line {word.number}: the head {word.head} is no other word of the "
                "sentence. Write a word's ID, 0 or _, or restore the lines that are missing."
            )
    return tokens


def _lay_out(sentences: list[Sentence], file: Path) -> tuple[str, pd.DataFrame]:
    """The text of consecutive sentences, and their words with `WORD_COLUMNS`."""
    parts: list[str] = []
    rows: list[tuple[object, ...]] = []
    position, gap = 0, ""
    for number, sentence in enumerate(sentences):
        first = len(rows)
        for (token, words), after in zip(sentence.tokens, _gaps(sentence, file), strict=True):
            marked = "NewPar=Yes" in f"{token.misc}|{words[0].misc}".split("|")
            opens_paragraph = marked or (len(rows) == first and "newpar" in sentence.comments)
            if rows and opens_paragraph and gap.count("\n") < 2:
                gap = "\n\n"
            position += len(gap)
            for w, span in zip(words, _spans(token, words, position), strict=True):
                head = first + int(w.head) - 1 if int(w.head or 0) else -1
                rows.append((w.form, w.upos, *span, number, head, w.deprel, w.feats, w.misc))
            parts += [gap, token.form]
            position, gap = position + len(token.form), after
    return "".join(parts), pd.DataFrame(rows, columns=list(WORD_COLUMNS))


def _spans(token: Line, words: list[Line], start: int) -> list[tuple[int, int]]:
    """Words that spell their token (do + n't) divide it; others (de + el) each span it all."""
    if "".join(word.form for word in words) != token.form:
        return [(start, start + len(token.form))] * len(words)
    return list(pairwise(accumulate((len(word.form) for word in words), initial=start)))


def _gaps(sentence: Sentence, file: Path) -> list[str]:
    """What follows each token: its `SpacesAfter`, else as in `# text`, else by `SpaceAfter`."""
    tokens = [token for token, _ in sentence.tokens]
    gaps = ["" if "SpaceAfter=No" in token.misc.split("|") else " " for token in tokens]
    withheld = not any(token.form.strip("_") for token in tokens)
    if sentence.comments.get("text") and not withheld:
        gaps[:-1] = _written_gaps(sentence.comments["text"], tokens, file)
    for index, token in enumerate(tokens):
        if spaces := _SPACES_AFTER.search(token.misc):
            gaps[index] = _ESCAPE.sub(_unescape, spaces[1])
    return gaps


def _unescape(escape: re.Match[str]) -> str:
    return _ESCAPED.get(escape[1]) or chr(int(escape[1][1:], 16))


def _written_gaps(text: str, tokens: list[Line], file: Path) -> Iterator[str]:
    """The blank space between the tokens in `# text`, which they must spell out in full."""
    rest = unicodedata.normalize("NFD", text)
    for token in tokens:
        form, is_last = unicodedata.normalize("NFD", token.form), token is tokens[-1]
        if not rest.startswith(form) or (is_last and rest != form):
            raise InputError(
                f"{file}, line {token.number}: the token is {token.form!r} where `# text` goes on "
                f"{rest[:30]!r}. Correct one of them, or delete the `# text` line."
            )
        after = rest[len(form) :]
        rest = after.lstrip()
        if not is_last:
            yield after[: len(after) - len(rest)]

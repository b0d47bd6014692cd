"""A corpus as its entry describes it: rows given their metadata, filtered, and joined."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from pathlib import Path

from grammetry.config.corpus_files import TABLES, TRANSCRIPTS, file_format, list_corpus
from grammetry.config.entries import ReadingOptions
from grammetry.config.limits import MAX_CHARACTERS
from grammetry.corpus.chat import CHAT_COLUMNS
from grammetry.corpus.choice import LONGEST_VALUE, Choice
from grammetry.corpus.columns import fold, loosely
from grammetry.corpus.document import Document
from grammetry.corpus.metadata import MetadataTable
from grammetry.corpus.read import read_documents
from grammetry.corpus.text import TOO_LARGE, warn_once
from grammetry.errors import InputError, some_of
from grammetry.progress import log

JOIN = (
    "Its rows look like utterances, which are too short to measure alone. Join each person's rows "
    "with `join: true` and an `id_column` (--join, --id-column), and choose whose with "
    "`where: {speaker: PAR}` (--where)."
)
_UTTERANCE_WORDS = 40  # rows that are shorter on average look like utterances
_MOST_COLUMNS = 100

Chosen = tuple[Document, bool]
"""A document, and whether `where` and `unless` choose it."""


class Source:
    """Streams a corpus's documents. Only rows and turns that are joined are held in memory."""

    def __init__(self, path: Path, reading: ReadingOptions) -> None:
        self.path, self.reading = path, reading
        self.kind = file_format(list_corpus(path, reading.metadata)[0][0])
        table = reading.metadata and Path(reading.metadata).expanduser()
        self._table = MetadataTable(table, reading) if table else None
        named = map(fold, (*reading.where, *reading.unless, *reading.id_columns))
        self._may_be_typed = self.kind in ("text", "word") and not reading.plain_text
        self._joins = (
            reading.join or self.kind in TRANSCRIPTS or (self._may_be_typed and "speaker" in named)
        )
        self._choice = Choice(reading, loose=self._joins)
        self._has_listed = False
        self.has_utterances = False
        """Once it is read, whether its rows are so short that they should have been joined."""

    def __iter__(self) -> Iterator[Chosen]:
        if self.reading.join and self.kind == "conllu":
            raise InputError(f"{self.path} is a treebank. Use `pack_words` in place of `join`.")
        for document, chosen in self._documents():
            known = {k: v for k, v in document.metadata.items() if v and k not in self._dropped}
            yield replace(document, metadata=known), chosen

    @property
    def offered(self) -> str:
        """A sentence on the values that `where` met, for when it matched none."""
        return self._choice.offered

    def _documents(self) -> Iterator[Chosen]:
        if self._joins:
            yield from self._joined(self._watched(self.rows()))
        elif self._may_be_typed:  # one file at a time, since a folder of prose may be huge
            for _, rows in groupby(self.rows(), key=lambda row: row[0].metadata["file"]):
                yield from self._joined(rows)
        else:
            yield from (row for row in self.rows() if row[0].id)

    def _read(self) -> Iterator[Document]:
        elsewhere = self._table.columns if self._table else ()
        return read_documents(self.path, self.reading, elsewhere, self._choice)

    @cached_property
    def _dropped(self) -> set[str]:
        """The columns that are no metadata. It takes a reading of a table to know them."""
        long: dict[str, bool] = {}
        for row in self._read() if self.kind in TABLES else ():
            for column, value in row.metadata.items():
                long[column] = long.get(column, False) or len(value) > LONGEST_VALUE
        short = [column for column in long if not long[column]]
        if surplus := short[_MOST_COLUMNS:]:
            warn_once(f"{self.path} has too many columns. These are not kept: {some_of(surplus)}.")
        named = {*map(fold, self.reading.id_columns), *(self._table.columns if self._table else ())}
        return (set(long) - set(short[:_MOST_COLUMNS]) - named) | {"id", "file"}

    def rows(self) -> Iterator[Chosen]:
        """Each text, row or turn before any is joined. One that is not chosen may have no id."""
        without_row: dict[str, None] = {}
        rows, words, of_speech, previous = 0, 0, False, None
        for row in self._read():
            if self._table and row.id and (described := self._table.describe(row)):
                row = described
            elif self._table and self._choice.takes(row.metadata, only=row.metadata):
                without_row[row.id] = None
            if self.kind in TABLES and not self._joins and rows < 1000:
                rows, words = rows + 1, words + len(row.text.split())
                of_speech |= row.id == previous or "speaker" in row.metadata
                previous = row.id
            yield row, self._choice.takes(row.metadata)
        if self._table:
            self._table.report(list(without_row))
        self.has_utterances = rows >= 5 and words < _UTTERANCE_WORDS * rows
        if self.has_utterances and of_speech:
            warn_once(f"{self.path} is not joined. {JOIN}")

    def _watched(self, rows: Iterator[Chosen]) -> Iterator[Chosen]:
        """Pass the rows on, and then name the speech that `where` may have lost by mistake."""
        speaks: dict[str, bool] = {}
        where = self._choice.where
        unmarked: dict[str, dict[str, None]] = {c: {} for c, value in where.items() if value}
        speaker = where.get("speaker")
        turns: Counter[tuple[str, bool]] = Counter()
        for row, chosen in rows:
            if name := row.metadata.get("speaker"):
                turns[name, chosen] += 1
            if not row.id:
                continue
            if speaker and not speaks.get(row.id):
                speaks[row.id] = loosely(row.metadata.get("speaker", "")) == loosely(speaker)
            for column in unmarked if self.kind in TABLES and row.text.strip() else ():
                if row.metadata.get(column) == "":
                    unmarked[column][row.id] = None
            yield row, chosen
        self._list_speakers(turns)
        for column in filter(unmarked.__getitem__, unmarked):
            warn_once(
                f"in {self.path}, rows with no '{column}' are left out of "
                f"{some_of(list(unmarked[column]))}. If they belong to the text, fill it in."
            )
        if any(speaks.values()) and (silent := [id_ for id_ in speaks if not speaks[id_]]):
            warn_once(
                f"in {self.path}, these have no speaker '{speaker}' and are left out: "
                f"{some_of(silent, 100)}. If the speaker has another code there, change it."
            )

    def _list_speakers(self, turns: Counter[tuple[str, bool]]) -> None:
        """Where more than one speaker is left out, one of them may be the chosen one, misspelt."""
        if self._has_listed or all(chosen for _, chosen in turns):
            return
        sides: dict[bool, list[str]] = {True: [], False: []}
        for (name, chosen), count in turns.most_common():
            sides[chosen].append(f"{name} ({count:,})")
        message = (
            f"the speakers of {self.path}, with their numbers of turns. "
            f"Read: {some_of(sides[True]) or 'nobody'}. Left out: {some_of(sides[False])}."
        )
        unasked = {loosely(name) for name, _ in turns} - set(map(loosely, self._choice.speakers))
        if "speaker" in self._choice.where and len(unasked) > 1 and self.kind != "chat":
            warn_once(f"check {message} If one is misspelt, correct it in the file.")
        else:
            log.info("These are %s", message)
        self._has_listed = True

    def _joined(self, rows: Iterable[Chosen]) -> Iterator[Chosen]:
        """A document for each id, with a line for each chosen row, and the values they share."""
        joined: dict[str, _Joined] = {}
        spelt: dict[str, str] = {}
        for row, chosen in rows:
            if (other := spelt.setdefault(loosely(row.id), row.id)) != row.id:
                raise InputError(
                    f"{self.path} has both the ids '{other}' and '{row.id}'. Spell them alike or, "
                    "if they do differ, more distinctly."
                )
            row = replace(row, metadata={**row.metadata, **self._choice.where})
            document = joined.setdefault(row.id, _Joined())
            if chosen and document.add(row) > MAX_CHARACTERS:
                raise InputError(f"{self.path}: joined, '{row.id}' is {TOO_LARGE}")
        for id_, each in joined.items():
            if len(each.speakers) > 1 and not self.reading.plain_text:
                raise self._several_speakers(id_, list(each.speakers.values()))
        varying = Counter(column for each in joined.values() for column in each.varying)
        n_chosen = sum(bool(each.lines) for each in joined.values())
        of_rows = {column for column, count in varying.items() if 2 * count >= n_chosen}
        for column in varying:
            ids = some_of([id_ for id_, each in joined.items() if column in each.varying])
            if column not in of_rows and "speaker" not in varying:
                warn_once(
                    f"in {self.path}, the rows of {ids} differ in '{column}': it is left empty."
                )
        for id_, each in joined.items():
            mixed = CHAT_COLUMNS if self.kind == "chat" and "speaker" in each.varying else ()
            unshared = each.varying.union(of_rows, mixed)
            known = {k: v for k, v in each.known.items() if k not in unshared}
            label = each.labels.pop() if len(each.labels) == 1 else None
            text = "\n".join(filter(None, each.lines))
            yield Document(id_, text, label, metadata=known), bool(each.lines)

    def _several_speakers(self, id_: str, speakers: list[str]) -> InputError:
        place = self.path if id_ == self.path.name else f"In {self.path}, {id_}"
        return InputError(
            f"{place} is a transcript of several speakers: {some_of(speakers)}. Choose one with "
            "`where: {speaker: NAME}` (--where speaker=NAME), or leave out the others with "
            "`unless: {speaker: [NAME]}` (--unless speaker=NAME). If it is plain text, or is to "
            "be measured whole, say so with `plain_text: true` (--plain-text)."
        )


class _Joined:
    """The rows of one id so far. An empty cell agrees with any value."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.labels: set[str] = set()
        self.speakers: dict[str, str] = {}
        """Each as it is first spelt, by its loose spelling."""
        self.known: dict[str, str] = {}
        self.varying: set[str] = set()
        self._size = 0

    def add(self, row: Document) -> int:
        """Returns the number of characters so far."""
        self.lines.append(row.text.strip())
        self.labels.update(filter(None, [row.label]))
        known = dict(row.metadata)
        if speaker := known.get("speaker"):
            known["speaker"] = self.speakers.setdefault(loosely(speaker), speaker)
        for column, value in known.items():
            if value and self.known.setdefault(column, value) != value:
                self.varying.add(column)
        self._size += len(row.text) + 1
        return self._size

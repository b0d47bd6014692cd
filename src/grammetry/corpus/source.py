"""A corpus as its entry describes it: rows given their metadata, filtered, and joined."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from grammetry.config.corpus_files import TABLES, file_format, list_corpus
from grammetry.config.entries import ReadingOptions
from grammetry.config.limits import MAX_CHARACTERS
from grammetry.corpus.chat import CHAT_COLUMNS
from grammetry.corpus.columns import fold, loosely
from grammetry.corpus.document import Document
from grammetry.corpus.metadata import MetadataTable
from grammetry.corpus.read import read_documents
from grammetry.corpus.text import TOO_LARGE, warn_once
from grammetry.errors import InputError, some_of

JOIN = (
    "Its rows look like utterances, which are too short to measure alone. Join each person's rows "
    "with `join: true` and an `id_column` (--join, --id-column), and choose whose with "
    "`where: {speaker: PAR}` (--where)."
)
_UTTERANCE_WORDS = 40  # rows that are shorter on average look like utterances
_LONGEST_VALUE = 100  # a table's column with a longer cell is text, not metadata
_MOST_COLUMNS = 100

Chosen = tuple[Document, bool]
"""A document, and whether it matches `where`."""


class Source:
    """Streams a corpus's documents. Only `join` and CHAT hold their texts in memory."""

    def __init__(self, path: Path, reading: ReadingOptions) -> None:
        self.path, self.reading = path, reading
        self.kind = file_format(list_corpus(path, reading.metadata)[0][0])
        table = reading.metadata and Path(reading.metadata).expanduser()
        self._table = MetadataTable(table, reading) if table else None
        self._where = {fold(column): value for column, value in reading.where.items()}
        self._values: dict[str, set[str]] = {column: set() for column in self._where}
        self.has_utterances = False
        """Once it is read, whether its rows are so short that they should have been joined."""

    def __iter__(self) -> Iterator[Chosen]:
        if self.reading.join and self.kind == "conllu":
            raise InputError(f"{self.path} is a treebank. Use `pack_words` in place of `join`.")
        rows = self._chosen()
        for document, chosen in self._joined(self._watched(rows)) if self._joins else rows:
            known = {k: v for k, v in document.metadata.items() if v and k not in self._dropped}
            yield replace(document, metadata=known), chosen

    @property
    def offered(self) -> str:
        """A sentence on the values that `where` met, for when it matched none."""
        found = (
            f"'{name}' holds {some_of(sorted(seen), 10)}" for name, seen in self._values.items()
        )
        return "; ".join(found) + "."

    @property
    def _joins(self) -> bool:
        return self.reading.join or self.kind == "chat"

    def _rows(self) -> Iterator[Document]:
        return read_documents(self.path, self.reading, self._table.columns if self._table else ())

    @cached_property
    def _dropped(self) -> set[str]:
        """The columns that are no metadata. It takes a reading of a table to know them."""
        long: dict[str, bool] = {}
        for row in self._rows() if self.kind in TABLES else ():
            for column, value in row.metadata.items():
                long[column] = long.get(column, False) or len(value) > _LONGEST_VALUE
        short = [column for column in long if not long[column]]
        if surplus := short[_MOST_COLUMNS:]:
            warn_once(f"{self.path} has too many columns. These are not kept: {some_of(surplus)}.")
        named = {*map(fold, self.reading.id_columns), *(self._table.columns if self._table else ())}
        return (set(long) - set(short[:_MOST_COLUMNS]) - named) | {"id", "file"}

    def _chosen(self) -> Iterator[Chosen]:
        without_row: dict[str, None] = {}
        rows, words, of_speech, previous = 0, 0, False, None
        for row in self._rows():
            if self._table and (described := self._table.describe(row)):
                row = described
            elif self._table and self._matches(
                replace(row, metadata=self._where | {**row.metadata})
            ):
                without_row[row.id] = None
            if self.kind in TABLES and not self._joins and rows < 1000:
                rows, words = rows + 1, words + len(row.text.split())
                of_speech |= row.id == previous or "speaker" in row.metadata
                previous = row.id
            yield row, self._matches(row)
        if self._table:
            self._table.report(list(without_row))
        self.has_utterances = rows >= 5 and words < _UTTERANCE_WORDS * rows
        if self.has_utterances and of_speech:
            warn_once(f"{self.path} is not joined. {JOIN}")

    def _matches(self, row: Document) -> bool:
        """Whether it meets `where`. Rows to join may be spelt loosely, lest speech be lost."""
        chosen = True
        for column, wanted in self._where.items():
            cell = row.metadata.get(column, "")
            if len(self._values[column]) < 100 and 0 < len(cell) <= _LONGEST_VALUE:
                self._values[column].add(cell)
            alike = loosely(cell) == loosely(wanted)
            if alike and cell != wanted and not self._joins:
                warn_once(
                    f"in {self.path}, rows whose '{column}' is '{cell}' are left out, since "
                    f"`where` asks for '{wanted}'. If they are the same, spell them alike."
                )
            chosen &= alike if self._joins else cell == wanted
        return chosen

    def _watched(self, rows: Iterator[Chosen]) -> Iterator[Chosen]:
        """Pass the rows on, and then name the speech that `where` may have lost by mistake."""
        speaks: dict[str, bool] = {}
        unmarked: dict[str, dict[str, None]] = {c: {} for c, value in self._where.items() if value}
        speaker = self._where.get("speaker")
        for row, chosen in rows:
            if speaker and not speaks.get(row.id):
                speaks[row.id] = loosely(row.metadata.get("speaker", "")) == loosely(speaker)
            for column in unmarked if self.kind in TABLES and row.text.strip() else ():
                if row.metadata.get(column) == "":
                    unmarked[column][row.id] = None
            yield row, chosen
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

    def _joined(self, rows: Iterator[Chosen]) -> Iterator[Chosen]:
        """A document for each id, with a line for each chosen row, and the values they share."""
        joined: dict[str, _Joined] = {}
        spelt: dict[str, str] = {}
        for row, chosen in rows:
            if (other := spelt.setdefault(loosely(row.id), row.id)) != row.id:
                raise InputError(
                    f"{self.path} has both the ids '{other}' and '{row.id}'. Spell them alike or, "
                    "if they do differ, more distinctly."
                )
            row = replace(row, metadata={**row.metadata, **self._where})
            document = joined.setdefault(row.id, _Joined())
            if chosen and document.add(row) > MAX_CHARACTERS:
                raise InputError(f"{self.path}: joined, '{row.id}' is {TOO_LARGE}")
        varying = Counter(column for each in joined.values() for column in each.varying)
        n_chosen = sum(bool(each.lines) for each in joined.values())
        of_rows = {column for column, count in varying.items() if 2 * count >= n_chosen}
        for column in varying:
            ids = some_of([id_ for id_, each in joined.items() if column in each.varying])
            if column == "speaker":
                warn_once(
                    f"in {self.path}, several speakers are read as one text: {ids}. "
                    "Choose one with `where: {speaker: PAR}` (--where speaker=PAR)."
                )
            elif column not in of_rows and "speaker" not in varying:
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


class _Joined:
    """The rows of one id so far. An empty cell agrees with any value."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.labels: set[str] = set()
        self.known: dict[str, str] = {}
        self.varying: set[str] = set()
        self._size = 0

    def add(self, row: Document) -> int:
        """Returns the number of characters so far."""
        self.lines.append(row.text.strip())
        self.labels.update(filter(None, [row.label]))
        for column, value in row.metadata.items():
            if value and self.known.setdefault(column, value) != value:
                self.varying.add(column)
        self._size += len(row.text) + 1
        return self._size

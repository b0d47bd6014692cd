"""A table of what is known of documents or their speakers, such as participants.tsv."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from grammetry.config.entries import ReadingOptions
from grammetry.corpus.columns import Columns, fold, loosely
from grammetry.corpus.document import Document
from grammetry.corpus.rows import read_rows
from grammetry.corpus.text import warn_once
from grammetry.errors import InputError, some_of

_ID_NAMES = ("id", "participant_id", "participant", "file", "filename")

Id = tuple[str, ...]


class MetadataTable:
    """Gives each document its row, and remembers the ids that only one side has."""

    def __init__(self, path: Path, reading: ReadingOptions) -> None:
        self.path = path
        ids, groups = list(map(fold, reading.id_columns)), list(map(fold, reading.name_groups))
        self._first_part = [*ids, *groups][:1]
        wanted = Columns(
            one_of=(*ids, *_ID_NAMES, *groups),
            described=True,
            unlike=fold(reading.text_column or "text"),
        )
        rows = list(read_rows(path, wanted, reading.encoding, reading.metadata_sheet))
        if not rows:
            raise InputError(f"{path} has no rows. Fill it, or remove the corpus's `metadata`.")
        self.columns = set().union(*(row.others for row in rows))
        shared = ([n for n in names if n in self.columns] for names in (ids, _ID_NAMES, groups))
        own, usual, of_name = shared
        self._keys = own or usual[:1] or of_name
        self._rows: dict[Id, dict[str, str]] = {}
        for row in rows:
            key = tuple(map(row.name, self._keys))
            values = {name: cell for name, cell in row.others.items() if name not in self._keys}
            if not all(key):
                empty = self._keys[key.index("")]
                raise InputError(f"{row.place}: '{empty}' is empty. Fill it, or delete the row.")
            if self._rows.setdefault(key, values) != values:
                raise InputError(
                    f"{row.place}: '{'/'.join(key)}' has other values in a row above. Keep one row."
                )
        counts = Counter(map(_loosely, self._rows))
        self._loose = {_loosely(key): key for key in self._rows if counts[_loosely(key)] == 1}
        self._matched: dict[Id, Id] = {}
        self._overruled: dict[str, dict[str, None]] = {}

    def describe(self, document: Document) -> Document | None:
        """The document with its row's values, which overrule its own. None if it has no row."""
        for name in self._names(document):
            if key := name if name in self._rows else self._loose.get(_loosely(name)):
                break
        else:
            return None
        if (earlier := self._matched.setdefault(key, name)) != name:
            raise InputError(
                f"The corpus has both '{'/'.join(earlier)}' and '{'/'.join(name)}', and "
                f"{self.path} has one row for them. Spell them alike, or give each its row."
            )
        known = dict(document.metadata)
        if self._keys[0] not in ("id", "file", "filename"):
            known = dict(zip(self._keys, key, strict=True)) | known
        for column, value in self._rows[key].items():
            if column == "speaker" and known.get(column):
                continue  # or the interviewer's turns would become the participant's
            if value and known.get(column) not in (None, "", value):
                self._overruled.setdefault(column, {})[document.id] = None
            known[column] = value or known.get(column, "")
        return replace(document, metadata=known)

    def _names(self, document: Document) -> list[Id]:
        """What the table may call a document. A file's folder and suffix may be left off."""
        known = document.metadata
        own = [tuple(known[key] for key in self._keys)] if set(self._keys) <= set(known) else []
        names = [document.id, *(known[column] for column in self._first_part)]
        if document.id == known["file"] or self._keys[0] in ("file", "filename"):
            for name in (known["file"], known["file"].rpartition("/")[2]):
                names += [name, name.rpartition(".")[0]]
        # A table's column `id` may number its utterances, while id_column names the document.
        return [(name,) for name in names] if self._keys == ["id"] else own + [(n,) for n in names]

    def unmatched(self) -> list[tuple[str, dict[str, str]]]:
        """The id and the cells of each row that has described no document."""
        return [
            ("/".join(key), dict(zip(self._keys, key, strict=True)) | cells)
            for key, cells in self._rows.items()
            if key not in self._matched
        ]

    def report(self, without_row: list[str]) -> None:
        """Once every document has been offered, name the ids that are on one side only."""
        unused = [name for name, _ in self.unmatched()]
        if without_row and not self._matched:
            raise InputError(
                f"No document has a row in {self.path}. Its ids are {some_of(unused, 5)}, and the "
                f"corpus's are {some_of(without_row, 5)}. Spell them alike, or set `id_column`."
            )
        if without_row:
            warn_once(f"{self.path} has no row for these documents: {some_of(without_row, 100)}.")
        if unused:
            warn_once(
                f"the corpus has no text for these ids of {self.path}: {some_of(unused, 100)}."
            )
        for column, ids in self._overruled.items():
            warn_once(f"'{column}' is taken from {self.path}, and differs in {some_of(list(ids))}.")


def _loosely(key: Id) -> Id:
    return tuple(map(loosely, key))

"""A study's stored results, opened from Python."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grammetry.blocks import read_rows, read_states
from grammetry.config.load import MAIN
from grammetry.errors import InputError, suggest
from grammetry.geometry.result import Geometry
from grammetry.geometry.table import from_rows
from grammetry.stored import DocumentReader
from grammetry.tables import read_csv
from grammetry.words.table import keep_words


@dataclass(frozen=True, eq=False)
class StoredDocument:
    """A document as one model saw it. Row i of `words` is column i of `geometry` and `states`."""

    id: str
    text: str = field(repr=False)
    words: pd.DataFrame = field(repr=False)
    """The measured words, with the columns that `embed` gives."""
    geometry: Geometry
    _number: int = field(repr=False)
    _activations: Path = field(repr=False)
    _provenance: dict = field(repr=False)

    @cached_property
    def states(self) -> NDArray[np.float32]:
        """(states, words, width), if the study kept its activations."""
        return read_states(self._activations, self._number, self.words["word"], self._provenance)


@dataclass(frozen=True)
class StoredStudy:
    """A study's folder. Nothing is read until it is asked for, and nothing is ever written.

    `corpus` and `model` are the config's keys, needed only where the study has several.
    `selection` says whose documents are meant: those of `curves`, `classifiers` or `topics`.
    """

    folder: Path

    @property
    def tables(self) -> list[str]:
        """The names that `table` takes, such as `cid` and `controls/sensitivity`."""
        root = self.folder / "tables"
        return sorted(
            path.relative_to(root).with_suffix("").as_posix() for path in root.rglob("[!.]*.csv")
        )

    def table(self, name: str) -> pd.DataFrame:
        name = self._choose("table", name, self.tables)
        return read_csv(self.folder / "tables" / f"{name}.csv")

    def documents(self, *, corpus: str | None = None, selection: str = "curves") -> pd.DataFrame:
        """A row for each document: its number `document`, id, label, packed, n_words and text."""
        folder = self.folder / "words" / self._sample(corpus, selection)
        return DocumentReader(folder / "documents.parquet", "documents").read_all()

    def document(
        self,
        number: int,
        *,
        model: str | None = None,
        corpus: str | None = None,
        selection: str = "curves",
    ) -> StoredDocument:
        """One document's words, geometry and states under the study's own `method`."""
        sample = self._sample(corpus, selection)
        documents, words = (
            DocumentReader(self.folder / "words" / sample / f"{kind}.parquet", kind)
            for kind in ("documents", "words")
        )
        if number not in documents:
            raise InputError(
                f"{sample} in {self.folder} has no document {number!r}. Give a number from 0 to "
                f"{len(documents.documents) - 1}; documents() lists them with their ids."
            )
        measured = self.folder / "geometry" / MAIN / sample
        model = self._choose("measured model", model, [path.name for path in measured.glob("*/")])
        tagged = words.read(number)
        rows, provenance = read_rows(measured / model, number, tagged)
        geometry, kept = from_rows(rows)
        about = documents.read(number).iloc[0]
        return StoredDocument(
            about["id"],
            about["text"],
            keep_words(tagged, kept),
            geometry,
            number,
            self.folder / "activations" / MAIN / sample / model,
            provenance,
        )

    def _sample(self, corpus: str | None, selection: str) -> str:
        names = [path.parent.name for path in self.folder.glob("words/*/documents.parquet")]
        pairs = [name.split(".") for name in names if name.count(".") == 1]
        selection = self._choose("selection", selection, [kind for _, kind in pairs])
        corpus = self._choose("corpus", corpus, [name for name, kind in pairs if kind == selection])
        return f"{corpus}.{selection}"

    def _choose(self, what: str, name: str | None, present: list[str]) -> str:
        """The name if it is present or, if none is given, the only one."""
        if not present:
            raise InputError(f"{self.folder} holds no {what} yet. Run the study first.")
        if name is None and len(present) > 1:
            raise InputError(f"Name the {what}. {self.folder} has: {', '.join(sorted(present))}.")
        if name is not None and name not in present:
            raise InputError(f"{self.folder} has no {what} {name!r}. {suggest(name, set(present))}")
        return name or present[0]


def open_study(folder: str | Path) -> StoredStudy:
    """Open a study's results, such as `results/demo`."""
    path = Path(folder).expanduser().absolute()
    if not any((path / part).is_dir() for part in ("tables", "words")):
        raise InputError(
            f"{path} holds no study's results. Give the folder results/NAME, where NAME is the "
            "config's `study`."
        )
    return StoredStudy(path)

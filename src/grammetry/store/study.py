"""A study's stored results, opened from Python."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grammetry.config.load import MAIN
from grammetry.config.plan import span
from grammetry.errors import InputError, suggest
from grammetry.geometry.result import Geometry
from grammetry.models.vectors import Vectors
from grammetry.store.formats import DocumentReader
from grammetry.store.geometry import made_alike, read_measured
from grammetry.store.index import Index, Sampled, altered_tables
from grammetry.store.paths import kept_folder
from grammetry.store.words import beside, read_metadata
from grammetry.tables import read_csv


@dataclass(frozen=True, eq=False)
class StoredDocument:
    """A document as one model saw it. Row i of `words` is column i of `geometry` and `states`."""

    id: str
    """Its id in the corpus."""
    text: str = field(repr=False)
    """The text, as the model read it."""
    words: pd.DataFrame = field(repr=False)
    """The measured words, with the columns that `embed` gives."""
    geometry: Geometry
    """What `measure` found for those words."""
    _number: int = field(repr=False)
    _activations: Path = field(repr=False)
    _notes: dict = field(repr=False)
    """Those of the geometry file."""

    @cached_property
    def states(self) -> NDArray[np.float32]:
        """(states, words, width), if the study kept its activations."""
        if vectors := self._vectors():
            key = "piece" if "piece" in self.words else "word"
            rows = pd.Index(vectors.words[key]).get_indexer(self.words[key])
            if rows.min() >= 0:
                return np.stack([vectors.states[i][rows] for i in range(vectors.states.shape[0])])
        raise InputError(
            f"{self._activations} does not hold the states from which document {self._number} was "
            "measured. Only a study run with `activations: {mode: keep}` keeps them; "
            "grammetry.embed makes them anew."
        )

    def _vectors(self) -> Vectors | None:
        from grammetry.store.states import Shelf, Store  # only states need Zarr

        key = self._notes["notes"][str(self._number)].get("states_key")
        shelf = Shelf(kept_folder(self._activations.parents[4], "activations"))
        if self._activations.is_dir():
            store = Store(self._activations)
            about = store.attributes
            if key is None:  # format 1
                same = made_alike(about["provenance"], self._notes["provenance"])
            else:
                same = about.get("keys", {}).get(str(self._number)) == key
            if same and self._number in about["documents"]:
                return store.read(self._number, key)
        return shelf[key] if key and key in shelf else None


@dataclass(frozen=True)
class StoredStudy:
    """A study as its config last was. Nothing is read until asked for, and nothing is written.

    `corpus` and `model` are the config's keys, needed only where the study has several.
    `selection` says whose documents are meant: those of `curves`, `classifiers` or `topics`.
    """

    folder: Path
    """The folder that was opened."""

    @property
    def tables(self) -> list[str]:
        """The names that `table` takes, such as `cid` and `controls/sensitivity`."""
        root = self.folder / "tables"
        found = {p.relative_to(root).with_suffix("").as_posix() for p in root.rglob("[!.]*.csv")}
        return sorted(found.difference(self._index.left_out))

    def table(self, name: str) -> pd.DataFrame:
        """One of the study's `tables`."""
        name = self._choose("table", name, self.tables)
        return read_csv(self._vouched(self.folder / "tables" / f"{name}.csv"))

    def documents(self, *, corpus: str | None = None, selection: str = "curves") -> pd.DataFrame:
        """Each document's number `document`, id, label, packed, n_words, text and metadata."""
        reader = self._reader(self._taken(corpus, selection), "documents")
        rows = reader.read_all().drop(columns="metadata", errors="ignore")
        return beside(rows, read_metadata(reader.path).iloc[:, 2:])

    def document(
        self,
        number: int,
        *,
        model: str | None = None,
        corpus: str | None = None,
        selection: str = "curves",
    ) -> StoredDocument:
        """One document's words, geometry and states under the study's own `method`."""
        if selection == "topics":
            raise InputError("The topic probe's documents are not measured. Use documents().")
        taken = self._taken(corpus, selection)
        documents = self._reader(taken, "documents")
        if not isinstance(number, Integral) or number not in documents:
            raise InputError(
                f"{taken.sample} in {self.folder} has no document {number!r}. Give a number from 0 "
                f"to {len(documents.documents) - 1}; documents() lists them with their ids."
            )
        model = self._choose("measured model", model, taken.geometry)
        run = Path(MAIN, taken.sample, model)
        names = [name for name in taken.geometry[model] if number in span(_block(name))]
        paths = [self._vouched(self.folder / "geometry" / run / name) for name in names]
        files = [DocumentReader(path, "geometry") for path in paths]
        if not files or number not in files[0]:
            raise InputError(
                f"Document {number} of {taken.sample} was not measured: it has too few words, or "
                "the study is unfinished."
            )
        measured = read_measured(number, self._reader(taken, "words"), files)
        about = documents.read(number).iloc[0]
        return StoredDocument(
            about["id"],
            about["text"],
            measured.words,
            measured.geometry,
            number,
            self.folder / "activations" / run / _block(names[0]),
            files[0].notes,
        )

    @property
    def _index(self) -> Index:
        if _only_tables(self.folder):
            return Index(selections={})
        return Index.read(_made(self.folder / "index.json"))

    def _taken(self, corpus: str | None, selection: str) -> Sampled:
        if _only_tables(self.folder):
            raise InputError(f"{self.folder} holds only tables. For its documents, run the study.")
        selections = self._index.selections
        corpora = selections[self._choose("selection", selection, selections)]
        return corpora[self._choose("corpus", corpus, corpora)]

    def _reader(self, taken: Sampled, kind: str) -> DocumentReader:
        path = self.folder / "words" / taken.sample / f"{kind}.parquet"
        return DocumentReader(self._vouched(path), kind)

    def _vouched(self, path: Path) -> Path:
        """Refuse a table that was altered, and warn if a later run stopped early."""
        if _made(path).suffix == ".csv" and path in altered_tables(self.folder):
            raise InputError(f"{path} has changed since it was made. Run the study again.")
        if self._index.is_overtaken(self.folder):
            warnings.warn(
                f"{path} is out of date: it was made before the study's config, texts or models "
                "last changed. Run the whole study again.",
                stacklevel=3,
            )
        return path

    def _choose(self, what: str, name: str | None, present: Collection[str]) -> str:
        """The name if it is present or, if none is given, the only one."""
        if not present:
            raise InputError(f"{self.folder} holds no {what} yet. Run the whole study first.")
        if name is None and len(present) > 1:
            raise InputError(f"Name the {what}. {self.folder} has: {', '.join(sorted(present))}.")
        if name is not None and name not in present:
            raise InputError(f"{self.folder} has no {what} {name!r}. {suggest(str(name), present)}")
        return name or next(iter(present))


def open_study(folder: str | Path) -> StoredStudy:
    """Open a study's results, such as `results/demo`, or just the tables of a recorded one."""
    path = Path(folder).expanduser().absolute()
    if not ((path / "index.json").is_file() or _only_tables(path)):
        raise InputError(
            f"{path} holds no study's results: it has no index.json. Give the folder results/NAME, "
            "where NAME is the config's `study`. If the index was lost, make it again with "
            "`snakemake index_study --cores 1`."
        )
    return StoredStudy(path)


def _only_tables(folder: Path) -> bool:
    """Whether it is a copy of a study's tables, rather than a study that has lost its index."""
    stored = (folder / "index.json").exists() or (folder / "words").exists()
    return not stored and (folder / "tables" / "provenance.json").is_file()


def _block(geometry_file: str) -> str:
    return geometry_file.partition(".")[0]


def _made(path: Path) -> Path:
    if not path.is_file():
        raise InputError(f"{path} is not there: the last run did not make it. Run the study again.")
    return path

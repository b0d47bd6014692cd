"""`grammetry measure`: the curves of a few files, by the steps that a study takes."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import shorten

import pandas as pd

from grammetry.analyses.documents.table import write_document_table
from grammetry.analyses.values import (
    COLUMNS,
    document_values,
    in_batches,
    read_batches,
    write_batches,
)
from grammetry.atomic import check_writable
from grammetry.cli.documents import read_files, with_words
from grammetry.config.entries import ModelSource, ReadingOptions
from grammetry.config.study import GROUPING, Classes, Figures
from grammetry.corpus.groupings import Grouping, grouping
from grammetry.errors import InputError, suggest
from grammetry.geometry.result import MIN_GROUP
from grammetry.models.vectors import Settings
from grammetry.progress import log
from grammetry.store.words import describe
from grammetry.tables import write_csv

CORPUS = "files"
"""What the tables call the corpus."""

_FILES = ("cid.csv", "cii.csv", "correlations.csv", "curves.png", "curves.pdf", "documents.csv")


@dataclass(frozen=True, kw_only=True)
class Arguments:
    """The command's arguments."""

    files: Sequence[Path]
    text_column: str | None
    id_column: str | None
    sheet: str | None
    where: Sequence[tuple[str, str]] | None
    join: bool
    metadata: str | None
    encoding: str | None
    tagger: str | None
    grouping: str
    model: str
    revision: str
    windows: bool
    allow_pickle: bool
    device: str
    out: Path
    force: bool

    @property
    def reading(self) -> ReadingOptions:
        where = dict(self.where or ())
        if len(where) < len(self.where or ()):
            raise InputError("--where names a column twice. Give one value for each column.")
        given = {
            key: value for key, value in vars(self).items() if key in ReadingOptions.model_fields
        }
        return ReadingOptions.model_validate(given | {"where": where})


def measure(arguments: Arguments) -> None:
    """Whatever can be refused is refused before the model runs, the cheapest check first."""
    _check_out(arguments.out, force=arguments.force)
    if not re.match(GROUPING, arguments.grouping):
        raise InputError(f"There is no grouping {arguments.grouping!r}. --help lists them.")
    groups = grouping(arguments.grouping, Classes())
    tagged = with_words(read_files(arguments.files, arguments.reading), arguments.tagger)
    # `pieces` and `shared` are known only once the model has split the text.
    if arguments.grouping not in ("pieces", "shared"):
        _check_groups([words for _, words in tagged], groups, arguments.grouping)

    log.info("Loading %s", arguments.model)
    from grammetry.cli.run import checked_model, measure_all  # seconds, with torch

    source = ModelSource(
        id=arguments.model, revision=arguments.revision, allow_pickle=arguments.allow_pickle
    )
    folder, card = checked_model(source, tagged, windows=arguments.windows)
    settings = Settings(windows=arguments.windows, allow_pickle=arguments.allow_pickle)
    measured = measure_all(tagged, folder, card, settings, arguments.device)
    batches = in_batches(document_values(each, {arguments.grouping: groups}) for each in measured)
    keys = {"corpus": CORPUS, "model": arguments.model}
    with TemporaryDirectory() as scratch:  # the values are read twice, and may not fit in memory
        values = Path(scratch, "values.parquet")
        with write_batches(values, COLUMNS) as write:
            for batch in batches:
                write(batch.assign(**keys))
        _write_curves(read_batches(values), card.family, arguments)
        documents = describe([document for document, _ in tagged])
        write_document_table(arguments.out / _FILES[-1], [(keys, documents, read_batches(values))])
    print(*(arguments.out / name for name in _FILES), sep="\n")


def _check_out(out: Path, *, force: bool) -> None:
    check_writable(out)
    for path in (out / name for name in _FILES):
        if path.is_dir():
            raise InputError(f"{path} is a folder. Choose another --out.")
        if os.path.lexists(path) and not force:
            raise InputError(f"{path} exists. Choose another --out, or replace it with --force.")


def _check_groups(tables: Sequence[pd.DataFrame], groups: Grouping, name: str) -> None:
    column = name.partition(".")[0]
    if column in ("feats", "misc"):
        cells = {cell for words in tables for cell in words[column]}
        known = {f"{column}.{key}" for cell in cells for key in re.findall(r"([^|=]+)=", cell)}
        if known and name not in known:
            raise InputError(f"No word has {name}. {suggest(name, known)}")
    if not any((groups(words).value_counts() >= MIN_GROUP).any() for words in tables):
        raise InputError(
            f"No document has {MIN_GROUP} words in one group of {name}, which an estimate needs. "
            "Give longer texts, or another --grouping."
        )


def _write_curves(values: Iterable[pd.DataFrame], family: str, arguments: Arguments) -> None:
    from grammetry.analyses.curves.curves import cid_curves, cii_curves, correlations, mean_curves
    from grammetry.analyses.curves.figures import figure1
    from grammetry.analyses.style import Layout, paper_style, save

    means = mean_curves(values)
    cid, cii = cid_curves(means), cii_curves(means)
    tables = cid, cii, correlations(cid, cii, {arguments.model: family})
    paths = [arguments.out / name for name in _FILES[:-1]]
    for table, path in zip(tables, paths, strict=False):
        write_csv(table, path)
    layout = Layout(
        titles={arguments.model: Path(arguments.model).name},
        corpora=[CORPUS],
        classes=Classes(),
        subject=arguments.grouping,
    )
    with paper_style():
        save(figure1(*tables, layout), paths[len(tables) :], Figures().dpi)
    if empty := sorted(set(cid["group"]) - set(cid.dropna(subset="mean")["group"])):
        log.warning("Warning: too few words for a cID of: %s.", shorten(", ".join(empty), 200))

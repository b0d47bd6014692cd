"""`grammetry measure`: the curves of a few files, with no study."""

import os
import re
from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import shorten

import pandas as pd

from grammetry.analyses.documents.table import write_document_table
from grammetry.analyses.values import COLUMNS, read_batches, write_batches
from grammetry.atomic import check_writable
from grammetry.config.entries import ReadingOptions
from grammetry.config.limits import MAX_WORDS
from grammetry.config.load import Section, checked
from grammetry.config.study import GROUPING, Classes, Figures, Method
from grammetry.corpus.given import read_files
from grammetry.corpus.groupings import Grouping, grouping
from grammetry.engine.words import tag_documents, tagger_for
from grammetry.errors import InputError, suggest
from grammetry.geometry.result import MIN_GROUP
from grammetry.models.vectors import Settings
from grammetry.progress import log
from grammetry.store.words import describe
from grammetry.tables import write_csv
from grammetry.texts import text_values

CORPUS = "files"
"""What the tables call the corpus."""

_FILES = ("cid.csv", "cii.csv", "correlations.csv", "curves.png", "curves.pdf", "documents.csv")


def measure(arguments: Namespace) -> None:
    """Whatever can be refused is refused before the model runs, the cheapest check first."""
    _check_out(arguments.out, force=arguments.force)
    if not re.match(GROUPING, name := arguments.grouping):
        raise InputError(f"There is no grouping {name!r}. --help lists them.")
    method, groups = from_options(Method, arguments), {name: grouping(name, Classes())}
    if method.points == "sentences":
        if name != "upos":
            raise InputError("--grouping groups words, and the points are sentences. Leave it out.")
        groups = {(name := "all"): grouping("all", Classes())}
    documents = read_files(arguments.files, from_options(ReadingOptions, arguments))
    tagger = tagger_for(documents, arguments.tagger or "auto", "Pass --tagger {tagger}", MAX_WORDS)
    tagged = list(tag_documents(documents, tagger))
    if name not in ("pieces", "shared"):  # these are known only once the model has split the text
        _check_groups([words for _, words in tagged], groups[name], name)

    log.info("Loading %s", arguments.model)
    from grammetry.models.opening import open_model  # takes seconds

    settings = Settings(
        **method.of_states, windows=arguments.windows, allow_pickle=arguments.allow_pickle
    )
    source = {"revision": arguments.revision, "device": arguments.device}
    keys = {"corpus": CORPUS, "model": arguments.model}
    cure = "Pass --windows to read it in overlapping windows."
    # The values go to a file, since they are read twice and may not fit in memory.
    with (
        open_model(arguments.model, settings=settings, **source) as model,
        TemporaryDirectory() as scratch,
    ):
        values = Path(scratch, "values.parquet")
        with write_batches(values, COLUMNS) as write:
            for batch in text_values(tagged, model, method, groups, cure):
                write(batch.assign(**keys))
        _write_curves(read_batches(values), model.card.family, arguments)
        part = keys, describe(documents), read_batches(values)
        write_document_table(arguments.out / _FILES[-1], [part])
    print(*(arguments.out / name for name in _FILES), sep="\n")


def from_options(section: type[Section], arguments: Namespace) -> Section:
    """A part of the config, from the command's options of the same names."""
    given = {key: value for key, value in vars(arguments).items() if key in section.model_fields}
    if pairs := given.get("where"):
        given["where"] = dict(pairs)
        if len(given["where"]) < len(pairs):
            raise InputError("--where names a column twice. Give one value for each column.")
    return checked(section, {}, **given)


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


def _write_curves(values: Iterable[pd.DataFrame], family: str, arguments: Namespace) -> None:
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

"""The jobs of a comparison: its design, before any model runs, and then its answer."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from grammetry.analyses.compare import wording
from grammetry.analyses.compare.answer import Case, answered, over_layers
from grammetry.analyses.compare.design import NAMED, Comparison, comparisons
from grammetry.analyses.compare.flow import everyone
from grammetry.analyses.compare.points import point_values, points
from grammetry.analyses.documents.table import with_metadata, write_document_table
from grammetry.analyses.values import read_batches
from grammetry.config.study import Compare, Outcome
from grammetry.corpus.excerpts import read_excerpted
from grammetry.errors import InputError, some_of, suggest
from grammetry.geometry.measures import measures_with
from grammetry.progress import log
from grammetry.tables import concat, read_csv, write_csv


def _comparisons(excerpted: list[Path], settings: Compare) -> list[Comparison]:
    return comparisons(
        dict(zip(settings.corpora, map(read_excerpted, excerpted), strict=True)), settings
    )


def check(
    table: Path,
    notes: Path,
    untested: Path,
    excerpted: list[Path],
    left_out: list[Path],
    settings: Compare,
    measures: list[str],
    groups: list[str] | None,
) -> None:
    """Refuse a design that has no answer, and warn of what weakens one."""
    if settings.primary:
        check_outcome(settings.primary, measures, groups)
    found = _comparisons(excerpted, settings)
    rows = [(each.name, *note) for each in found for note in each.notes]
    for corpus, lost in zip(settings.corpora, map(read_csv, left_out), strict=True):
        rows += [(corpus, *note) for note in about_left_out(corpus, lost)]
    for each in found:
        how = "each unit against itself" if each.design.within else "between units"
        log.info("Comparing in %s: %s (%s).", each.name, some_of(each.contrasts), how)
    for corpus, note, about in rows:
        log.warning("Warning (%s): %s", corpus, wording.note(note, about))
    write_csv(concat(each.documents for each in found), table)
    write_csv(pd.DataFrame(rows, columns=["corpus", "note", "about"]), notes)
    write_csv(concat(map(everyone, found)).query("reason != 'tested'"), untested)


def check_outcome(outcome: Outcome, measures: list[str], groups: list[str] | None) -> None:
    """`groups` is None where a grouping of the user's own may have any."""
    for key, known in {"measure": list(measures_with(measures)), "group": groups}.items():
        if known and (name := getattr(outcome, key)) not in known:
            raise InputError(f"compare.primary: there is no {key} '{name}'. {suggest(name, known)}")


def about_left_out(corpus: str, lost: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """Warnings about the empty and repeated documents, each with the ids that it is about."""
    if ids := list(lost.loc[lost["reason"].isin(["empty", "text_withheld"]), "id"]):
        yield f"Empty documents of {corpus} are left out ({len(ids)}).", some_of(ids, NAMED)
    if len(twins := lost[lost["reason"] == "repeated"]):
        note = (
            f"Documents of {corpus} that repeat an earlier one are left out ({len(twins)}). The "
            "earlier one is kept, so check that the text is its own."
        )
        yield note, some_of([f"{row.id} (as {row.repeats})" for row in twins.itertuples()], NAMED)


def answer(
    excerpted: list[Path],
    values: dict[str, dict[str, Path]],
    settings: Compare,
    nulls: dict[str, str],
    seed: int,
    table: Path,
    curves: Path,
    reliability: Path,
    prediction: Path,
    flow: Path,
    units: Path,
    unit_values: Path,
) -> None:
    """`values` has each model's long table of each corpus, and `nulls` each control's model."""
    found = _comparisons(excerpted, settings)
    cases = [
        Case.of(each, model, _of_excerpts(each, paths), nulls.get(model))
        for each in found
        for model, paths in values.items()
    ]
    tables = answered(cases, settings.primary, seed)
    for rows, path in zip(tables, (table, curves, reliability, prediction, flow), strict=True):
        write_csv(rows, path)
    write_csv(concat(map(points, found)), units)
    write_csv(point_values([c for c in cases if c.like is None], tables.table), unit_values)


def _of_excerpts(comparison: Comparison, paths: dict[str, Path]) -> Iterator[pd.DataFrame]:
    """The long table in batches, with `document` counting on from one corpus to the next."""
    counts = comparison.measured.groupby("corpus", sort=False)["excerpts"].sum()
    for corpus, first in (counts.cumsum() - counts).items():
        for batch in read_batches(paths[str(corpus)]):
            yield batch.assign(document=batch["document"] + first)


def list_excerpts(
    table: Path, excerpted: list[Path], values: dict[str, dict[str, Path]], settings: Compare
) -> None:
    """Write excerpt_values.csv, a batch of rows at a time."""
    parts = []
    for corpus, documents in zip(settings.corpora, map(read_excerpted, excerpted), strict=True):
        rows = [
            {"id": each.id, "excerpt": number, **features, "length": each.words}
            for each in documents
            for number, features in enumerate(each.features, 1)
        ]
        about = with_metadata(
            pd.DataFrame(rows).round(6).reset_index(names="document"),
            (each.metadata for each in documents for _ in each.features),
        )
        for model, paths in values.items():
            parts.append(({"corpus": corpus, "model": model}, about, _with_means(paths[corpus])))
    write_document_table(table, parts, layer="string")


def _with_means(path: Path) -> Iterator[pd.DataFrame]:
    for batch in read_batches(path):
        yield batch
        yield over_layers(batch)

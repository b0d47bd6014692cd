"""The jobs of a comparison: its design, before any model runs, and then its answer."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from grammetry.analyses.compare import sentences
from grammetry.analyses.compare.answer import Case, by_cell, differences, group_curves
from grammetry.analyses.compare.design import NAMED, Comparison, comparisons
from grammetry.analyses.documents.table import over_excerpts
from grammetry.analyses.values import read_batches
from grammetry.config.study import Compare
from grammetry.corpus.excerpts import read_excerpted
from grammetry.errors import some_of
from grammetry.progress import log
from grammetry.tables import concat, read_csv, write_csv


def _comparisons(excerpted: list[Path], settings: Compare) -> list[Comparison]:
    return comparisons(
        dict(zip(settings.corpora, map(read_excerpted, excerpted), strict=True)), settings
    )


def check(
    table: Path, notes: Path, excerpted: list[Path], left_out: list[Path], settings: Compare
) -> None:
    """Refuse a design that has no answer, and warn of what weakens one."""
    found = _comparisons(excerpted, settings)
    rows = [(each.name, *note) for each in found for note in each.notes]
    for corpus, lost in zip(settings.corpora, map(read_csv, left_out), strict=True):
        rows += [(corpus, *note) for note in about_left_out(corpus, lost)]
    for each in found:
        how = "each unit against itself" if each.design.within else "between units"
        log.info("Comparing in %s: %s (%s).", each.name, some_of(each.contrasts), how)
    for corpus, note, about in rows:
        log.warning("Warning (%s): %s", corpus, sentences.note(note, about))
    write_csv(concat(each.documents for each in found), table)
    write_csv(pd.DataFrame(rows, columns=["corpus", "note", "about"]), notes)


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
    table: Path,
    curves: Path,
    excerpted: list[Path],
    values: dict[str, dict[str, Path]],
    settings: Compare,
    nulls: list[str],
    seed: int,
) -> None:
    """`values` has the long table of each model and corpus.

    The models in `nulls` are controls. They are corrected apart, and cost the others nothing.
    """
    cases = [
        Case(each, model, by_cell(_of_documents(each, paths), len(each.measured)))
        for each in _comparisons(excerpted, settings)
        for model, paths in values.items()
    ]
    families = [[case for case in cases if (case.model in nulls) == null] for null in (False, True)]
    write_csv(concat(differences(family, seed) for family in families if family), table)
    write_csv(concat(map(group_curves, cases)), curves)


def _of_documents(comparison: Comparison, paths: dict[str, Path]) -> Iterator[pd.DataFrame]:
    """The long table in batches, with `document` as a row of `comparison.measured`."""
    measured = comparison.measured.reset_index(drop=True)
    for corpus in comparison.corpora:
        counts = measured.loc[measured["corpus"] == corpus, "excerpts"]
        yield from over_excerpts(read_batches(paths[corpus]), counts)

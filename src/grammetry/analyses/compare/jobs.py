"""The jobs of a comparison: its design, before any model runs, and then its answer."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from grammetry.analyses.compare import MEAN
from grammetry.analyses.compare.design import NAMED, Comparison, comparisons
from grammetry.analyses.compare.inference import corrected, estimate
from grammetry.analyses.documents.table import over_excerpts
from grammetry.analyses.values import read_batches
from grammetry.config.study import Compare
from grammetry.corpus.excerpts import read_excerpted
from grammetry.errors import some_of
from grammetry.progress import log
from grammetry.tables import concat, keyed, read_csv, write_csv

CELL = ["measure", "grouping", "group", "layer"]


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
        log.warning("Warning (%s): %s", corpus, f"{note} They are: {about}" if about else note)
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
) -> None:
    """`values` has the long table of each model and corpus."""
    tests, means = [], []
    for comparison in _comparisons(excerpted, settings):
        for model, paths in values.items():
            cells = by_cell(_of_documents(comparison, paths), len(comparison.measured))
            keys = {"corpus": comparison.name, "model": model}
            tests.append(keyed(differences(comparison, cells), **keys))
            means.append(keyed(group_curves(comparison, cells), **keys))
    write_csv(concat(tests), table)
    write_csv(concat(means), curves)


def _of_documents(comparison: Comparison, paths: dict[str, Path]) -> Iterator[pd.DataFrame]:
    """The long table in batches, with `document` as a row of `comparison.measured`."""
    measured = comparison.measured.reset_index(drop=True)
    for corpus in comparison.corpora:
        counts = measured.loc[measured["corpus"] == corpus, "excerpts"]
        yield from over_excerpts(read_batches(paths[corpus]), counts)


def by_cell(batches: Iterator[pd.DataFrame], n_documents: int) -> pd.DataFrame:
    """A row for each document, and a column for each `CELL` and each mean over layers.

    A mean takes the layers from 1 up, and only a document that has a value at all of them.
    """
    parts = [batch.pivot(index="document", columns=CELL, values="value") for batch in batches]
    cells = pd.concat(parts).reindex(range(n_documents)).sort_index(axis=1).T
    layers = cells[cells.index.get_level_values("layer") > 0].dropna(how="all")
    means = layers.groupby(CELL[:-1]).mean(skipna=False).assign(layer=MEAN)
    return pd.concat([means.set_index("layer", append=True), cells]).T


def differences(comparison: Comparison, cells: pd.DataFrame) -> pd.DataFrame:
    """A row for each contrast and cell. All are corrected together."""
    design, keys = comparison.design, cells.columns.to_frame(index=False)
    table = concat(keys.assign(contrast=name) for name in comparison.contrasts)
    of_mean = (table["layer"] == MEAN).to_numpy()
    same_ttr = design.adjusted_for(comparison.measured["ttr"].to_numpy())
    for ending, each in (("", design), ("_at_same_ttr", same_ttr)):
        found = {name: rows.ravel() for name, rows in estimate(each, cells.to_numpy()).items()}
        n_units = found.pop("n_units")
        found["p_corrected"] = corrected(found["p"], of_mean)
        table = table.assign(**{name + ending: column for name, column in found.items()})
        if not ending:
            table = table.assign(n_units=n_units, paired=design.within)
    return table


def group_curves(comparison: Comparison, cells: pd.DataFrame) -> pd.DataFrame:
    """Each group's mean over its units, with its standard error. Nothing is adjusted for."""
    level, unit = comparison.measured["level"].to_numpy(), comparison.design.unit
    curves = []
    for name in comparison.levels:
        units = cells[level == name].groupby(unit[level == name]).mean()
        n = units.count()
        columns = {
            "level": name,
            "mean": units.mean(),
            "se": units.std() / np.sqrt(n),
            "n_units": n,
        }
        curves.append(pd.DataFrame(columns).reset_index())
    return concat(curves)

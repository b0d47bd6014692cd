"""From the documents' metadata to a design, and what is wrong or weak about it.

It needs no model, so a study asks for it before any runs.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from grammetry.analyses.compare.inference import MIN_UNITS, TINY, Design
from grammetry.config.study import Compare
from grammetry.corpus.columns import fold, loosely
from grammetry.corpus.excerpts import Excerpted
from grammetry.errors import InputError, some_of, suggest
from grammetry.geometry.result import Floats

TESTED_UNITS = 12
"""The fewest units in a group at which the tests hold the intervals to their 95%."""

NAMED = 100
"""The most documents or units that a warning names."""

_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "?", ".", "-")
_PEOPLE = ["participant", "participant_id", "subject", "speaker", "author", "writer"]
_COVARIATES = "compare.covariates"
_MORE_UNITS = "Add documents, lower compare.words, or check compare.unit."


@dataclass(frozen=True)
class Comparison:
    """One question, put to the documents of one corpus or of several together."""

    corpora: list[str]
    documents: pd.DataFrame
    """Corpus, id, level, unit, words, excerpts, words_dropped and ttr, of short documents too."""
    design: Design
    """Of the documents that have an excerpt."""
    contrasts: list[str]
    levels: list[str]
    """The groups, the reference first. For a number, the documents under and over its mean."""
    notes: list[tuple[str, str]]
    """Each warning, and the documents or units that it is about."""

    @property
    def name(self) -> str:
        return "+".join(self.corpora)

    @property
    def measured(self) -> pd.DataFrame:
        return self.documents[self.documents["excerpts"] > 0]


def comparisons(corpora: Mapping[str, Sequence[Excerpted]], settings: Compare) -> list[Comparison]:
    """One for each corpus, or one of all if the settings name the column `corpus`."""
    together = "corpus" in map(fold, [settings.by, settings.unit or "", *settings.covariates])
    parts = [corpora] if together else [{name: corpora[name]} for name in corpora]
    return [_comparison(part, settings) for part in parts]


def _comparison(corpora: Mapping[str, Sequence[Excerpted]], settings: Compare) -> Comparison:
    every = [(name, each) for name in corpora for each in corpora[name]]
    cells = pd.DataFrame([{**d.metadata, "corpus": name, "id": d.id} for name, d in every])
    cells = cells.fillna("").map(lambda cell: unicodedata.normalize("NFC", cell).strip())
    named = filter(None, [settings.by, settings.unit, *settings.covariates])
    cells = cells.assign(**{name: cells[fold(name)] for name in named if fold(name) in cells})
    cells.index = cells["id"] + (" of " + cells["corpus"] if len(corpora) > 1 else "")
    documents = pd.DataFrame([vars(each) for _, each in every], index=cells.index)
    measured = cells[(documents["excerpts"] > 0).to_numpy()]

    by, units = _column(measured, "compare.by", settings.by), measured.index.to_series()
    if settings.unit:
        units = _spelt_one_way(_column(measured, "compare.unit", settings.unit), "compare.unit")
    design, levels, level = _question(by, units, cells[by.name], settings)
    documents = documents.assign(
        corpus=cells["corpus"],
        level=level,
        unit=cells[units.name] if settings.unit else cells.index,
        words_dropped=documents["words"] - documents["excerpts"] * settings.longest,
    )[["corpus", "id", "level", "unit", "words", "excerpts", "words_dropped", "ttr"]]
    notes = [*_about_lengths(documents, settings), *_about_units(design, units, measured, settings)]
    notes += [] if design.n_groups else _far_values(by)
    for name in settings.covariates:
        covariate = _column(measured, _COVARIATES, name)
        design, found = _with_covariate(design, covariate, settings.by)
        notes += [*_far_values(covariate), *((note, "") for note in found)]
    differences = [f"{level} - {levels[0]}" for level in levels[1:]]
    contrasts = differences if design.n_groups else [f"slope on {settings.by}"]
    return Comparison(list(corpora), documents, design, contrasts, levels, notes)


def _question(
    by: pd.Series, units: pd.Series, of_all: pd.Series, settings: Compare
) -> tuple[Design, list[str], pd.Series]:
    """The design without covariates, its levels, and the level of each document, short or not."""
    values = None if settings.reference or by.nunique() < 3 else _numbers(by, "compare.by")
    if values is None:
        levels, level = _groups(by, units, of_all, settings), of_all
        values, n_groups = pd.Index(levels).get_indexer(by), len(levels)
    else:
        if units.nunique() < 2 * MIN_UNITS:
            raise InputError(
                f"compare: a slope on '{settings.by}' needs at least {2 * MIN_UNITS} units with "
                f"an excerpt, and there are {units.nunique()}. {_MORE_UNITS}"
            )
        levels, n_groups = [f"lower {settings.by}", f"higher {settings.by}"], 0
        over = _as_numbers(of_all) - values.mean()
        level = (over > 0).map({False: levels[0], True: levels[1]}).where(over.notna(), "")
    between = Design(pd.factorize(units, sort=True)[0], values, n_groups, np.empty((len(by), 0)))
    within = replace(between, within=True)
    return within if _share_left(within, between) > 0.5 else between, levels, level


def _share_left(adjusted: Design, before: Design) -> float:
    """How much an adjustment leaves of the variance of `by`, in the contrast that it hits most."""
    contrasts = range(before.contrasts.shape[1])
    return min(adjusted.unexplained(each) / before.unexplained(each) for each in contrasts)


def _column(cells: pd.DataFrame, key: str, name: str) -> pd.Series:
    if fold(name) not in cells:
        raise InputError(
            f"{key}: the documents of {' and '.join(cells['corpus'].unique())} have no metadata "
            f"called '{name}'. {suggest(fold(name), cells.columns)} A table of more can be given "
            "as `metadata` in the corpus's entry."
        )
    column = cells[fold(name)]
    if (missing := column.str.lower().isin(_MISSING)).any():
        raise InputError(
            f"{key}: '{name}' is missing for {some_of(list(cells.index[missing]))}. Fill it in, or "
            "leave those documents out. A cell such as NA or n/a counts as missing."
        )
    return column


def _as_numbers(cells: pd.Series) -> pd.Series:
    """A comma is a decimal mark, unless it could as well set off thousands."""
    plain = cells.str.normalize("NFKC").str.replace("−", "-")
    plain = plain.str.replace(r",(?!\d{3}$)", ".", regex=True)
    numbers = pd.to_numeric(plain, errors="coerce").astype(float)
    return numbers.where(np.isfinite(numbers))


def _numbers(cells: pd.Series, key: str) -> Floats | None:
    """A column of numbers as such, or None for one of categories. A mixture is refused."""
    numbers = _as_numbers(cells)
    if (text := numbers.isna()).any() and cells[~text].nunique() > cells[text].nunique():
        odd = [f"'{cell}' for {document}" for document, cell in cells[text].items()]
        groups = ", or name a compare.reference if these are groups" * (key == "compare.by")
        raise InputError(
            f"{key}: '{cells.name}' holds numbers, but also {some_of(odd)}. Write a plain number "
            f"in every cell{groups}."
        )
    return None if text.any() else numbers.to_numpy()


def _spelt_one_way(cells: pd.Series, key: str) -> pd.Series:
    """Refuse one value spelt two ways, as Control and control, 7 and 007, or a-b and ab."""
    spelt: dict[str, str] = {}
    for document, cell in cells.drop_duplicates().items():
        plain = re.sub(r"(?<=[^\W\d_])[\s_-]+(?=[^\W\d_])", "", loosely(cell))
        this = f"'{cell}' (for {document})"
        if spelt.setdefault(plain, this) != this:
            raise InputError(
                f"{key}: '{cells.name}' has both {spelt[plain]} and {this}. Spell them alike or, "
                "if they do differ, more distinctly."
            )
    return cells


def _groups(by: pd.Series, units: pd.Series, of_all: pd.Series, settings: Compare) -> list[str]:
    """In sorted order, but for the reference. A group without excerpts is refused too."""
    _spelt_one_way(by, "compare.by")
    found = set(by).union(of_all[~of_all.str.lower().isin(_MISSING)])
    levels = sorted(found, key=lambda level: level.casefold())
    if len(levels) == 1:
        raise InputError(
            f"compare.by: '{by.name}' is '{levels[0]}' for every document, so there is nothing to "
            "compare. To compare the corpora with one another, set `by: corpus`."
        )
    reference = settings.reference or levels[0]
    if reference not in levels:
        raise InputError(
            f"compare.reference: no document's '{by.name}' is '{reference}'. "
            + suggest(reference, levels)
        )
    for level in levels:
        if (count := units[by.to_numpy() == level].nunique()) < MIN_UNITS:
            raise InputError(
                f"compare.by: a group needs at least {MIN_UNITS} units with an excerpt of "
                f"{settings.longest} words, and '{level}' has {count} (its documents: "
                f"{some_of(list(of_all.index[of_all == level]))}). The groups are "
                f"{some_of(levels)}. If one is misspelt, correct it. {_MORE_UNITS}"
            )
    return [reference, *(level for level in levels if level != reference)]


def _with_covariate(design: Design, cells: pd.Series, by: str) -> tuple[Design, list[str]]:
    """The design with one more covariate, a number or categories, and any warnings about it."""
    columns, name, count, notes = _numbers(cells, _COVARIATES), cells.name, cells.nunique(), []
    if columns is None:
        columns = pd.get_dummies(_spelt_one_way(cells, _COVARIATES)).to_numpy(float)[:, 1:]
        if count > 2:
            notes.append(f"'{name}' holds no plain numbers, so it counts as {count} categories.")
    if count == 1 or design.centred(columns).std() < TINY * columns.std():
        among = "a unit's documents" if design.within else "the documents"
        return design, [f"'{name}' does not vary among {among}, so it changes nothing."]
    adjusted = design.adjusted_for((columns - columns.mean(axis=0)) / columns.std(axis=0))
    rows = len(set(zip(design.unit, design.by, strict=True))) - design.within * design.unit.max()
    if rows < adjusted.nuisance(0).shape[1] + MIN_UNITS:
        raise InputError(
            f"{_COVARIATES}: there are too few units to adjust for '{name}' too, which has {count} "
            f"values, such as '{cells.iloc[0]}'. Take a covariate out, or write it as numbers."
        )
    if (left := _share_left(adjusted, design)) < TINY:
        raise InputError(
            f"{_COVARIATES}: '{name}' is wholly confounded with '{by}', alone or with the "
            "covariates before it, so their effects cannot be told apart. Take it out."
        )
    if left < 0.5:
        notes.append(
            f"'{name}' is confounded with '{by}': it accounts for {1 - left:.0%} of its variance. "
            "The adjusted estimates are less certain, and rest on a straight-line effect."
        )
    return adjusted, notes


def _far_values(cells: pd.Series) -> Iterator[tuple[str, str]]:
    """A lowest or highest number that is further from the rest than twice their range."""
    numbers = _as_numbers(cells)
    if numbers.isna().any() or numbers.nunique() < 3:
        return
    for end in (numbers.min(), numbers.max()):
        rest = numbers[numbers != end]
        if (rest - end).abs().min() > 2 * (rest.max() - rest.min()):
            note = (
                f"Some documents have a value of '{cells.name}' far from all others, which weighs "
                "heavily on the estimates. If it is a slip, or a code such as 999 for a missing "
                "value, correct it or leave them out."
            )
            yield note, some_of([f"{id_} ({end:g})" for id_ in cells.index[numbers == end]], NAMED)


def _about_lengths(documents: pd.DataFrame, settings: Compare) -> Iterator[tuple[str, str]]:
    words = settings.longest
    if len(short := documents[documents["excerpts"] == 0]):
        counts = short["level"].replace("", "unknown").value_counts().sort_index()
        groups = ", ".join(f"{level}: {count}" for level, count in counts.items())
        note = f"Documents too short for an excerpt of {words} words are left out ({groups})."
        yield note, some_of(list(short.index), NAMED)
    for corpus, rows in documents.groupby("corpus"):
        if (possible := (rows["words"] // words).sum()) > rows["excerpts"].sum():
            note = (
                f"To stay within compare.max_excerpts, no document of {corpus} gives more than its "
                f"first {rows['excerpts'].max() * words:,} words. A limit of {possible} would let "
                "in every excerpt."
            )
            yield note, ""


def _about_units(
    design: Design, units: pd.Series, cells: pd.DataFrame, settings: Compare
) -> Iterator[tuple[str, str]]:
    rows = pd.DataFrame({"unit": units.to_numpy(), "by": design.by}).drop_duplicates()
    if (lone := ~rows["unit"].duplicated(keep=False) & design.within).any():
        note = f"Units are compared with themselves, so those with one '{settings.by}' are left out"
        yield f"{note} ({lone.sum()}).", some_of(list(rows.loc[lone, "unit"]), NAMED)
    if settings.unit and units.is_unique and cells["corpus"].nunique() > 1:
        yield f"No two documents have the same '{settings.unit}', so none is paired.", ""
    for name in [] if settings.unit else cells.columns.intersection(_PEOPLE):
        if 2 * MIN_UNITS <= cells[name].nunique() < units.nunique():
            note = f"Some documents have the same '{name}', but each counts as independent."
            yield f"{note} If they are one person's, set compare.unit to it.", ""
    counted = rows[~lone]
    fewest = counted["by"].value_counts().min() if design.n_groups else counted["unit"].nunique()
    if fewest < TESTED_UNITS:
        note = f"There are only {fewest} units{' in the smallest group' * bool(design.n_groups)}."
        yield f"{note} With under {TESTED_UNITS}, take the intervals and p-values as rough.", ""

"""From the documents' metadata to a design, and what is wrong or weak about it.

It needs no model, so a study asks for it before any runs.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd

from grammetry.analyses.compare.inference import MIN_UNITS, TINY, Design, means
from grammetry.config.study import Compare
from grammetry.corpus.excerpts import Excerpted
from grammetry.errors import InputError, suggest
from grammetry.geometry.result import Floats

TESTED_UNITS = 12
"""The fewest units in a group at which the tests hold the intervals to their 95%."""

_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "?", ".", "-")
_NAMED = 8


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
    together = "corpus" in (settings.by, settings.unit, *settings.covariates)
    parts = [corpora] if together else [{name: corpora[name]} for name in corpora]
    return [_comparison(part, settings) for part in parts]


def _comparison(corpora: Mapping[str, Sequence[Excerpted]], settings: Compare) -> Comparison:
    every = [(name, each) for name in corpora for each in corpora[name]]
    cells = pd.DataFrame([{**d.metadata, "corpus": name, "id": d.id} for name, d in every])
    cells = cells.fillna("").map(lambda cell: unicodedata.normalize("NFC", cell).strip())
    cells.index = cells["id"] + (" of " + cells["corpus"] if len(corpora) > 1 else "")
    documents = pd.DataFrame([vars(each) for _, each in every], index=cells.index)
    has_excerpt = (documents["excerpts"] > 0).to_numpy()

    def column(key: str, name: str) -> pd.Series:
        return _column(cells[has_excerpt], f"compare.{key}", name, " and ".join(corpora))

    by, units = column("by", settings.by), cells.index[has_excerpt].to_series()
    if settings.unit:
        units = _spelt_one_way(column("unit", settings.unit), "compare.unit")
    unit = pd.factorize(units, sort=True)[0]
    numbers = None if settings.reference or by.nunique() < 3 else _numbers(by, "compare.by")
    if numbers is None:
        shown = cells[settings.by]
        levels = _groups(by, units, shown, settings)
        contrasts = [f"{level} - {levels[0]}" for level in levels[1:]]
        design = Design(
            unit, pd.Index(levels).get_indexer(by), len(levels), np.empty((len(by), 0)), False
        )
    else:
        levels = [f"{side} {settings.by}" for side in ("lower", "higher")]
        over = _as_numbers(cells[settings.by]) - numbers.mean()
        shown = (over > 0).map(dict(enumerate(levels)).get).where(over.notna(), "")
        contrasts = [f"slope on {settings.by}"]
        design = Design(unit, numbers, 0, np.empty((len(by), 0)), False)
        if units.nunique() < 2 * MIN_UNITS:
            raise InputError(
                f"compare: a slope on '{settings.by}' needs at least {2 * MIN_UNITS} units with "
                f"an excerpt, and there are {units.nunique()}. {_MORE_UNITS}"
            )
    asked = design.contrasts
    design = replace(design, within=bool(_between(unit, asked) < 0.5))
    documents = documents.assign(
        corpus=cells["corpus"],
        level=shown,
        unit=cells[settings.unit] if settings.unit else cells.index,
        words_dropped=documents["words"] - documents["excerpts"] * settings.words,
    )
    notes = list(_losses(documents, design, units, settings))
    for name in settings.covariates:
        design, note = _with_covariate(design, column("covariates", name), settings.by)
        notes += [(note, "")] if note else []
    kept = ["corpus", "id", "level", "unit", "words", "excerpts", "words_dropped", "ttr"]
    return Comparison(list(corpora), documents[kept], design, contrasts, levels, notes)


_MORE_UNITS = "Add documents, lower compare.words, or check compare.unit."


def _between(unit: np.ndarray, columns: Floats) -> float:
    """The share of the columns' variance that lies between units."""
    return float(means(unit, columns)[unit].var(axis=0).sum() / columns.var(axis=0).sum())


def _column(cells: pd.DataFrame, key: str, name: str, corpus: str) -> pd.Series:
    if name not in cells:
        raise InputError(
            f"{key}: the documents of {corpus} have no metadata called '{name}'. "
            f"{suggest(name, cells.columns)} More comes from `metadata` in a corpus's entry."
        )
    if (missing := cells[name].str.lower().isin(_MISSING)).any():
        raise InputError(
            f"{key}: '{name}' is missing for {_some(cells.index[missing])}. Fill it in, or leave "
            "those documents out. A cell such as NA or n/a counts as missing."
        )
    return cells[name]


def _as_numbers(cells: pd.Series) -> pd.Series:
    """A comma is a decimal mark, unless it could as well set off thousands."""
    plain = cells.str.replace("−", "-").str.replace(r",(?!\d{3}$)", ".", regex=True)
    numbers = pd.to_numeric(plain, errors="coerce").astype(float)
    return numbers.where(np.isfinite(numbers))


def _numbers(cells: pd.Series, key: str) -> Floats | None:
    """A column of numbers as such, or None for one of categories. A mixture is refused."""
    numbers = _as_numbers(cells)
    if (text := numbers.isna()).any() and cells[~text].nunique() > cells[text].nunique():
        odd = (f"'{cell}' for {document}" for document, cell in cells[text].items())
        groups = ", or name a compare.reference if these are groups" * (key == "compare.by")
        raise InputError(
            f"{key}: '{cells.name}' holds numbers, but also {_some(odd)}. Write a plain number "
            f"in every cell{groups}."
        )
    return None if text.any() else numbers.to_numpy()


def _spelt_one_way(cells: pd.Series, key: str) -> pd.Series:
    """Refuse two values that differ only in case, or in the hyphens and spaces between letters."""
    spelt: dict[str, str] = {}
    for document, cell in cells.drop_duplicates().items():
        plain = re.sub(r"(?<=[^\W\d_])[\s_-]+(?=[^\W\d_])", "", cell.casefold())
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
                f"{settings.words} words, and '{level}' has {count} (its documents: "
                f"{_some(of_all.index[of_all == level])}). The groups are {_some(levels)}. "
                f"If one is misspelt, correct it. {_MORE_UNITS}"
            )
    return [reference, *(level for level in levels if level != reference)]


def _with_covariate(design: Design, cells: pd.Series, by: str) -> tuple[Design, str]:
    """The design with one more covariate, a number or categories, and any warning about it."""
    key, columns = "compare.covariates", _numbers(cells, "compare.covariates")
    if columns is None:
        columns = pd.get_dummies(_spelt_one_way(cells, key)).to_numpy(float)[:, 1:]
    if cells.nunique() == 1 or (design.within and _between(design.unit, columns) > 1 - TINY):
        among = "a unit's documents" if design.within else "the documents"
        return design, f"'{cells.name}' does not vary among {among}, so it changes nothing."
    adjusted = design.adjusted_for((columns - columns.mean(axis=0)) / columns.std(axis=0))
    contrasts = range(design.contrasts.shape[1])
    left = min(adjusted.unexplained(each) / design.unexplained(each) for each in contrasts)
    if left < TINY:
        raise InputError(
            f"{key}: '{cells.name}', with any covariate before it, tells each document's '{by}' "
            f"exactly, so their effects cannot be told apart. Take it out of {key}."
        )
    rows = len(set(zip(design.unit, design.by, strict=True))) - design.within * design.unit.max()
    if rows < adjusted.nuisance(0).shape[1] + MIN_UNITS:
        raise InputError(
            f"{key}: there are too few units to adjust for '{cells.name}' too, which has "
            f"{cells.nunique()} values. Take a covariate out, or add documents."
        )
    warning = (
        f"'{cells.name}' is confounded with '{by}': it accounts for {1 - left:.0%} of it. The "
        "adjusted estimates are less certain, and rest on its effect being a straight line."
    )
    return adjusted, warning if left < 0.5 else ""


def _losses(
    documents: pd.DataFrame, design: Design, units: pd.Series, settings: Compare
) -> Iterator[tuple[str, str]]:
    short = documents[documents["excerpts"] == 0]
    if len(short):
        counts = short["level"].replace("", "unknown").value_counts().sort_index()
        groups = ", ".join(f"{level}: {count}" for level, count in counts.items())
        note = (
            f"Documents too short for an excerpt of {settings.words} words are left out ({groups})."
        )
        yield note, ", ".join(short.index)
    for corpus, rows in documents[documents["words_dropped"] >= settings.words].groupby("corpus"):
        whole = documents.loc[documents["corpus"] == corpus, "words"] // settings.words
        note = (
            f"To stay within compare.max_excerpts, no document of {corpus} gives more than its "
            f"first {rows['excerpts'].max() * settings.words:,} words. Set it to {whole.sum()} to "
            "measure every excerpt."
        )
        yield note, ""
    rows = pd.DataFrame({"unit": units.to_numpy(), "by": design.by}).drop_duplicates()
    lone = ~rows["unit"].duplicated(keep=False) & design.within
    if lone.any():
        note = f"Units are compared with themselves, so those with one '{settings.by}' are left out"
        names = ", ".join(rows.loc[lone, "unit"])
        yield f"{note} ({lone.sum()}).", names
    elif settings.unit and not units.duplicated().any():
        yield f"No two documents have the same '{settings.unit}', so each stands alone.", ""
    counted = rows[~lone]
    fewest = counted["by"].value_counts().min() if design.n_groups else counted["unit"].nunique()
    if fewest < TESTED_UNITS:
        note = (
            f"There are only {fewest} units{' in the smallest group' * bool(design.n_groups)}. "
            f"With fewer than {TESTED_UNITS}, take the intervals and p-values as rough."
        )
        yield note, ""


def _some(names: Iterable[str]) -> str:
    """The first few, and how many more there are."""
    rest = iter(names)
    first, more = ", ".join(islice(rest, _NAMED)), sum(1 for _ in rest)
    return f"{first} and {more:,} more" if more else first

"""The columns of metadata that a comparison names, read as groups or as amounts.

Where a column could be read in two ways, the comparison stops and gives the setting that decides.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from grammetry.corpus.columns import fold, loosely
from grammetry.errors import InputError, some_of, suggest
from grammetry.geometry.result import Floats

_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "?", ".", "-")
_FEW_CODES = 12
_CODE_FOR_MISSING = re.compile(r"9+[789]|88+|77+")
_PEOPLE = re.compile(
    r"(participant|subject|subj|patient|person|speaker|author|writer|child|student|learner|user"
    r"|respondent|informant|interviewee|client)_?(id|code|name|number|num|no|nr)?|pid|who"
)


@dataclass(frozen=True, kw_only=True)
class Question:
    """What is asked. The fields are the keys of `compare` in a study's config."""

    by: str
    unit: str | None = None
    covariates: Sequence[str] = ()
    reference: str | None = None
    categories: Sequence[str] = ()
    numbers: Sequence[str] = ()
    interaction: str | None = None
    in_python: bool = False
    """Whether messages speak of a function's keywords, and not of a config."""

    @property
    def columns(self) -> list[str]:
        """A covariate may be the interaction's column too."""
        further = [self.unit, None if self.interaction in self.covariates else self.interaction]
        return [self.by, *filter(None, further), *self.covariates]

    def key(self, name: str) -> str:
        return name if self.in_python else f"compare.{name}"

    def how_to_set(self, key: str, value: str | list[str]) -> str:
        """As in "write `numbers: [age]` under `compare`"."""
        if self.in_python:
            return f"pass {key}={value!r}"
        written = value if isinstance(value, str) else f"[{', '.join(value)}]"
        return f"write `{key}: {written}` under `compare`"


@dataclass(frozen=True)
class Columns:
    """The documents' metadata as text, with a row for each, labelled as messages name it.

    Unless the metadata has a column `document`, that holds these labels.
    """

    cells: pd.DataFrame = field(repr=False)
    question: Question

    @classmethod
    def of(cls, cells: pd.DataFrame, question: Question) -> Self:
        tidy = cells.fillna("").map(lambda cell: unicodedata.normalize("NFC", cell).strip())
        return cls(pd.DataFrame({"document": cells.index}, cells.index).assign(**tidy), question)

    def with_amounts(self, amounts: pd.DataFrame) -> Self:
        """With those of these numbers that the question names, unless the metadata has the name."""
        asked = {*map(fold, self.question.columns)} - {*self.cells}
        new = amounts[[name for name in amounts if name in asked and amounts[name].notna().any()]]
        cells = self.cells.assign(**new.astype(float).map(repr))
        return type(self)(cells, replace(self.question, numbers=[*self.question.numbers, *new]))

    def only(self, rows: pd.Series) -> Self:
        return replace(self, cells=self.cells[rows.to_numpy()])

    def given(self, key: str, name: str) -> pd.Series:
        """The column that the setting `key` names, with "" wherever a value is missing."""
        if fold(name) not in self.cells:
            more = " A table of more can be given as `metadata` in the corpus's entry."
            raise InputError(
                f"{self.question.key(key)}: the documents have no metadata called '{name}'. "
                f"{suggest(fold(name), self.cells.columns)}{more * (not self.question.in_python)}"
            )
        column = self.cells[fold(name)].rename(name)
        return column.mask(column.str.lower().isin(_MISSING), "")

    def complete(self, key: str, name: str) -> pd.Series:
        """The same, but a missing value is refused."""
        column = self.given(key, name)
        if missing := list(column.index[column == ""]):
            raise InputError(
                f"{self.question.key(key)}: '{name}' is missing for {some_of(missing)}. Fill it "
                "in, or leave those documents out. A cell such as NA or n/a counts as missing."
            )
        return column

    def groups(self, key: str, name: str) -> pd.Series:
        """A column of names. It refuses one spelt two ways, as Control and control or 7 and 007."""
        column, spelt = self.complete(key, name), dict[str, str]()
        for document, cell in column.drop_duplicates().items():
            plain = re.sub(r"(?<=[^\W\d_])[\s_-]+(?=[^\W\d_])", "", loosely(cell))
            this = f"'{cell}' (for {document})"
            if spelt.setdefault(plain, this) != this:
                raise InputError(
                    f"{self.question.key(key)}: '{name}' has both {spelt[plain]} and {this}. Spell "
                    "them alike or, if they do differ, more distinctly."
                )
        return column

    def amounts(self, key: str, name: str) -> Floats | None:
        """A column's numbers, or None if it holds groups, as one of two values does by default."""
        column, question = self.complete(key, name), self.question
        declared = fold(name) in map(fold, question.numbers)
        if fold(name) in map(fold, question.categories) or (column.nunique() < 3 and not declared):
            return None
        numbers, place = as_numbers(column), f"{question.key(key)}: '{name}'"
        as_groups = question.how_to_set("categories", [*question.categories, name])
        as_amounts = question.how_to_set("numbers", [*question.numbers, name])
        if (text := numbers.isna()).any():
            if not declared and column[~text].nunique() <= column[text].nunique():
                return None
            odd = [f"'{cell}' for {document}" for document, cell in column[text].items()]
            raise InputError(
                f"{place} holds numbers, but also {some_of(odd)}. Write a plain number in every "
                f"cell or, if these are groups, {as_groups}."
            )
        if not declared and (far := numbers.isin(list(_out_of_place(numbers)))).any():
            odd = [f"{cell} for {document}" for document, cell in column[far].items()]
            raise InputError(
                f"{place} runs from {numbers[~far].min():g} to {numbers[~far].max():g}, but also "
                f"has {some_of(odd)}. If those are slips, or codes for a missing value, correct "
                f"them or leave the documents out. If they are true amounts, {as_amounts}. If all "
                f"the numbers are codes for groups, {as_groups}."
            )
        if not declared and _could_be_codes(numbers):
            codes = [f"{code:g}" for code in np.unique(numbers)]
            raise InputError(
                f"{place} holds only the whole numbers {some_of(codes)}. If they are codes for "
                f"groups, {as_groups}. If they are amounts, {as_amounts}."
            )
        return numbers.to_numpy()

    def units(self) -> pd.Series:
        """Each document's unit. Without one, no column may show that documents share a person."""
        question = self.question
        if question.unit:
            return self.groups("unit", question.unit)
        by = self.given("by", question.by)
        for name in self.cells.columns.difference(["id", *map(fold, question.columns)]):
            column = self.given("unit", name)[lambda cells: cells != ""]
            if column.is_unique or column.nunique() < 3:
                continue
            in_one_group = by.groupby(column).nunique().max() == 1
            if _PEOPLE.fullmatch(name) or (name.endswith("_id") and in_one_group):
                raise InputError(
                    f"{question.key('unit')}: several documents have the same '{name}', such as "
                    f"'{column.mode()[0]}', and would count as separate people. If they are one "
                    f"person's, {question.how_to_set('unit', name)}. If each document does stand "
                    f"alone, {question.how_to_set('unit', 'document')}."
                )
        return self.cells.index.to_series()


def as_numbers(cells: pd.Series) -> pd.Series:
    """A comma is a decimal mark, unless it could as well set off thousands."""
    plain = cells.str.normalize("NFKC").str.replace("−", "-")
    plain = plain.str.replace(r",(?!\d{3}$)", ".", regex=True)
    numbers = pd.to_numeric(plain, errors="coerce").astype(float)
    return numbers.where(np.isfinite(numbers))


def _could_be_codes(numbers: pd.Series) -> bool:
    """Whether whole numbers recur, and are either few or count up from 0 or 1 without a gap."""
    values = np.unique(numbers)
    counted = values[0] in (0, 1) and (np.diff(values) == 1).all()
    recur = 2 * len(values) <= len(numbers)
    return bool((values % 1 == 0).all() and recur and (len(values) <= _FEW_CODES or counted))


def _out_of_place(numbers: pd.Series) -> Iterator[float]:
    """The values at either end that look like slips, or like codes for a missing value."""
    values = np.unique(numbers)
    negative = values[values < 0]
    if len(negative) < min(4, len(values) / 2) and (negative % 1 == 0).all():
        yield from negative
        values = values[values >= 0]
    for ordered in (values, values[::-1]):
        for count in range(1, min(max(len(values) // 4, 2) + 1, (len(values) + 1) // 2)):
            rest, end = ordered[:-count], ordered[-count:]
            gap, spread = abs(end[0] - rest[-1]), abs(rest[-1] - rest[0])
            coded = _CODE_FOR_MISSING.fullmatch(f"{end[0]:g}")
            if gap > spread * (0.5 if coded else 2):
                yield from end

"""`grammetry.compare`: a comparison of the values that `measure_texts` returns."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from grammetry.analyses.compare import CELL, figures, sentences
from grammetry.analyses.compare.answer import Case, by_cell, differences, group_curves
from grammetry.analyses.compare.columns import Columns, Question
from grammetry.analyses.compare.design import comparison
from grammetry.analyses.style import Layout, paper_style
from grammetry.config.study import Classes
from grammetry.corpus.columns import fold
from grammetry.corpus.excerpts import CLEARLY_LONGER
from grammetry.errors import InputError, some_of

_LONGER_ON_ONE_SIDE = 1.03
"""A smaller ratio than `CLEARLY_LONGER` matters when it goes with the groups."""

_CUT = "Measure excerpts of one length, as with measure_texts(texts, words=200)."


@dataclass(frozen=True, repr=False)
class Found:
    """A comparison's answer. Printing it gives the answer in sentences."""

    table: pd.DataFrame
    """The columns of comparison.csv."""
    curves: pd.DataFrame
    """Each group's mean over its units, with the columns of comparison_curves.csv."""
    notes: list[str]
    """What is weak about the design."""

    def plot(self) -> Figure:
        """The groups through the layers, with their difference below."""
        layout = Layout(titles={"": ""}, corpora=[], classes=Classes())
        with paper_style():
            return figures.comparison(
                self.table.assign(model=""), self.curves.assign(model=""), layout
            )

    def __repr__(self) -> str:
        verdict = sentences.verdict(self.table)
        lines = [sentences.question(self.table, self.curves), verdict[0].upper() + verdict[1:]]
        return "\n".join(filter(None, [*lines, sentences.sizes(self.table), *self.notes]))


def compare(
    values: pd.DataFrame,
    metadata: pd.DataFrame,
    *,
    by: str,
    unit: str | None = None,
    covariates: Sequence[str] = (),
    reference: object = None,
    categories: Sequence[str] = (),
    numbers: Sequence[str] = (),
    seed: int = 0,
) -> Found:
    """Test whether groups of texts differ, or whether their geometry follows a number.

    Args:
        values: What `measure_texts` returns. The texts must be of one length, so give it `words`.
        metadata: A row for each text, with the texts' ids as its index.
        by: The column that holds each text's group, or a number for a slope.
        unit: The column, such as the speaker, whose texts belong together.
        covariates: Columns to adjust for.
        reference: The group that the others are set against; by default the first in sorted order.
        categories: Columns whose numbers are codes for groups, as a categorical column's are.
        numbers: Columns whose numbers are amounts, to be taken as they stand.
        seed: Seeds the resampling.
    """
    values, cells = _checked(values), _as_text(metadata := pd.DataFrame(metadata))
    coded = [str(name) for name in metadata.select_dtypes("category")]
    question = Question(
        by=by,
        unit=unit,
        covariates=_names(covariates),
        reference=None if reference is None else _text(reference),
        categories=[*_names(categories), *(n for n in coded if n not in _names(numbers))],
        numbers=_names(numbers),
        in_python=True,
    )
    if len(set(map(fold, question.columns))) < len(question.columns):
        raise InputError("A column is named twice among by, unit and covariates. Name it once.")
    if unknown := list(pd.Index(values["id"].unique()).difference(cells.index)):
        raise InputError(
            f"metadata has no row for {some_of(unknown)}. Its index must hold the texts' ids, as "
            "after metadata.set_index('id')."
        )
    means = values.groupby(["id", *CELL], as_index=False, observed=True)["value"].mean()
    table = by_cell([means.assign(document=cells.index.get_indexer(means["id"]))], len(cells))
    documents = _documents(values, table.set_axis(cells.index))
    found = comparison(documents, Columns.of(cells, question))
    _check_lengths(values, found.measured["level"])
    case = Case(found, str(values.attrs.get("model", "")), table[documents["excerpts"].values > 0])
    notes = [sentences.note(*each) for each in found.notes]
    if copies := list(documents.index.difference(found.documents.index)):
        notes.append(f"These repeat an earlier text, and are left out: {some_of(copies)}")
    return Found(differences([case], seed), group_curves(case), notes)


def _names(given: Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _text(cell: object) -> str:
    """A cell as a table would show it. A column with a gap holds 1 as 1.0."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _as_text(metadata: pd.DataFrame) -> pd.DataFrame:
    cells = metadata.astype(object).map(_text, na_action="ignore").astype(object)
    cells = cells.rename(index=_text, columns=lambda name: fold(str(name)))
    for kind, labels in {"id": cells.index, "column": cells.columns}.items():
        if twice := list(labels[labels.duplicated()].unique()):
            raise InputError(f"metadata has the {kind} {some_of(twice)} twice. Keep it once.")
    return cells


def _checked(values: pd.DataFrame) -> pd.DataFrame:
    needed = ["id", *CELL, "value", "n"]
    if not isinstance(values, pd.DataFrame) or values.empty or set(needed) - set(values):
        raise InputError(
            f"values needs rows with the columns {', '.join(needed)}, as measure_texts gives."
        )
    number, ids = pd.factorize(values["id"], use_na_sentinel=False)
    values = values.assign(id=pd.Index(map(_text, ids))[number], excerpt=values.get("excerpt", 0))
    if (twice := values.duplicated(["id", "excerpt", *CELL])).any():
        raise InputError(
            f"values has the same row twice for {some_of(list(values['id'][twice].unique()))}. "
            "Compare one model at a time, and give each text an id of its own."
        )
    return values


def _documents(values: pd.DataFrame, cells: pd.DataFrame) -> pd.DataFrame:
    """The account that a study keeps of its documents. Equal values stand for an equal text."""
    excerpts = values.reindex(columns=["id", "excerpt", "ttr"]).drop_duplicates(["id", "excerpt"])
    count = excerpts["id"].value_counts().reindex(cells.index, fill_value=0)
    digest = pd.util.hash_pandas_object(cells, index=False).astype(str).where(count > 0, "")
    count = count.mask(digest.duplicated(), 0)
    ttr = excerpts.groupby("id")["ttr"].mean().reindex(cells.index)
    columns = {"id": cells.index, "excerpts": count, "ttr": ttr, "digest": digest}
    # Lengths are counted in excerpts here, since the words that were left over are not known.
    return pd.DataFrame(columns).assign(corpus="", length=1, words=count.mask(digest != "", 1))


def _check_lengths(values: pd.DataFrame, level: pd.Series) -> None:
    """cID and cII move with a text's length, so texts of unequal length differ by that alone."""
    every = values[values["grouping"] == "all"]
    if every.empty and not values["excerpt"].any():
        raise InputError(f"values lacks the group 'all', which tells the texts' lengths. {_CUT}")
    words = every.groupby(["id", "excerpt"])["n"].max()
    sides = words.groupby("id").mean().groupby(level).mean()
    if words.max() > CLEARLY_LONGER * words.min() or (
        sides.max() > _LONGER_ON_ONE_SIDE * sides.min()
    ):
        means = ", ".join(f"{name}: {mean:,.0f}" for name, mean in sides.items())
        raise InputError(
            f"The texts have from {words.min():,} to {words.max():,} words (on average, {means}). "
            f"cID and cII move with length, so they would differ for that reason alone. {_CUT}"
        )

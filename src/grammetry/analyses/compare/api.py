"""`grammetry.compare`: a comparison of the values that `measure_texts` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from grammetry.analyses.compare import CELL, MEAN, figures, wording
from grammetry.analyses.compare.answer import Case, answered
from grammetry.analyses.compare.columns import Columns, Question
from grammetry.analyses.compare.design import Comparison, comparison
from grammetry.analyses.compare.shown import completed
from grammetry.analyses.reporting import marked
from grammetry.analyses.style import Layout, paper_style
from grammetry.config.load import checked
from grammetry.config.study import Classes, Compare
from grammetry.corpus.columns import fold
from grammetry.corpus.excerpts import CLEARLY_LONGER, FEATURES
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
    reliability: pd.DataFrame
    """The columns of reliability.csv."""
    prediction: pd.DataFrame
    """The columns of prediction.csv. It is empty if the values lack the cheap features."""
    flow: pd.DataFrame
    """How many texts and units were tested or left out, as in comparison_flow.csv."""
    notes: list[str]
    """What is weak about the design."""
    _question: Question

    def plot(self) -> Figure:
        """The groups through the layers, with their difference beside them."""
        layout = Layout(titles={"": ""}, corpora=[], classes=Classes(), by=self._question.by)
        tests, curves = (self._real(rows).assign(model="") for rows in (self.table, self.curves))
        with paper_style():
            return figures.comparison(tests, curves, layout)

    def _real(self, table: pd.DataFrame) -> pd.DataFrame:
        """Without the rows of a null model."""
        return table[table["model"] == self.table["model"].iloc[0]]

    def __repr__(self) -> str:
        tests = completed(self.table, self.curves)
        null = tests[tests["like"].notna()]
        answer = wording.Answer(
            tests=self._real(tests),
            curves=self._real(self.curves),
            reliability=self._real(self.reliability),
            prediction=self._real(self.prediction),
            flow=self.flow,
            settings=self._question,
            title=tests["model"].iloc[0],
            nulls={"unknown": null} if len(null) else {},
        )
        said = [wording.question(answer), *wording.paragraphs(answer)]
        return "\n".join([*map(marked, said), *self.notes])


def compare(
    values: pd.DataFrame,
    metadata: pd.DataFrame,
    *,
    by: str,
    unit: str | None = None,
    covariates: Sequence[str] = (),
    primary: Mapping[str, str] | None = None,
    interaction: str | None = None,
    null: pd.DataFrame | None = None,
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
        covariates: Columns to adjust for, or the cheap features mattr, ttr, length and word_length.
        primary: The outcome that is tested alone, as in `{"measure": "cid", "group": "content"}`.
        interaction: A column, such as visit, with which the difference or slope may change.
        null: A null model's values of the same excerpts, as a control.
        reference: The group that the others are set against; by default the first in sorted order.
        categories: Columns whose numbers are codes for groups, as a categorical column's are.
        numbers: Columns whose numbers are amounts, to be taken as they stand.
        seed: Seeds the resampling.
    """
    values, cells = _checked(values), _as_text(metadata := pd.DataFrame(metadata))
    outcome = checked(Compare, {"primary": primary}).primary
    coded = [str(name) for name in metadata.select_dtypes("category")]
    question = Question(
        by=by,
        unit=unit,
        covariates=_names(covariates),
        reference=None if reference is None else _text(reference),
        categories=[*_names(categories), *(n for n in coded if n not in _names(numbers))],
        numbers=_names(numbers),
        interaction=interaction,
        in_python=True,
    )
    if len(set(map(fold, question.columns))) < len(question.columns):
        raise InputError("A column is named twice among by, unit, covariates and interaction.")
    if unknown := list(pd.Index(values["id"].unique()).difference(cells.index)):
        raise InputError(
            f"metadata has no row for {some_of(unknown)}. Its index must hold the texts' ids, as "
            "after metadata.set_index('id')."
        )
    found = comparison(_documents(values, cells.index), Columns.of(cells, question))
    _check_lengths(values, found.measured["level"])
    model = str(values.attrs.get("model", ""))
    cases = [Case.of(found, model, [_in_order(values, found)], None)]
    if null is not None:
        null = _checked(null)
        if not _excerpts(null).equals(_excerpts(values)):
            raise InputError("null must have the same ids and excerpts as values.")
        cases.append(Case.of(found, "null", [_in_order(null, found)], model))
    notes = [wording.note(*each) for each in found.notes]
    if copies := list(found.lost["id"]):
        notes.append(f"These repeat an earlier text, and are left out: {some_of(copies)}")
    return Found(*answered(cases, outcome, seed), notes, question)


def _excerpts(values: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(values[["id", "excerpt"]].drop_duplicates()).sort_values()


def _in_order(values: pd.DataFrame, found: Comparison) -> pd.DataFrame:
    """The measured texts' rows, with `document` counting through their excerpts."""
    rows = values.assign(place=found.measured.index.get_indexer(values["id"])).query("place >= 0")
    rows["document"] = rows.groupby(["place", "excerpt"]).ngroup()
    return rows.sort_values("document", kind="stable")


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
    # A study's excerpt_values.csv has the means over layers already.
    values = values[values["layer"] != MEAN].astype({"layer": int})
    number, ids = pd.factorize(values["id"], use_na_sentinel=False)
    values = values.assign(id=pd.Index(map(_text, ids))[number], excerpt=values.get("excerpt", 0))
    if (twice := values.duplicated(["id", "excerpt", *CELL])).any():
        raise InputError(
            f"values has the same row twice for {some_of(list(values['id'][twice].unique()))}. "
            "Compare one model at a time, and give each text an id of its own."
        )
    return values


def _documents(values: pd.DataFrame, ids: pd.Index) -> pd.DataFrame:
    """The account that a study keeps of its documents. Equal values stand for an equal text."""
    excerpts = values.reindex(columns=["id", "excerpt", *FEATURES, "length"])
    texts = excerpts.drop_duplicates(["id", "excerpt"]).groupby("id")
    count = texts.size().reindex(ids, fill_value=0)
    hashes = pd.util.hash_pandas_object(values[[*CELL, "value"]], index=False)
    digest = hashes.groupby(values["id"].to_numpy()).sum().astype(str).reindex(ids, fill_value="")
    means = texts[[*FEATURES, "length"]].mean().reindex(ids)
    length = values.attrs.get("words") or values["n"].max()
    return means.assign(
        id=ids,
        corpus="",
        excerpts=count.mask(digest.duplicated(), 0),
        digest=digest,
        words=means["length"].fillna(count * length),
        length=length,
        lost="",
    )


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

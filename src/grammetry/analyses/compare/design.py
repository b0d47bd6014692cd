"""From the documents' metadata to a design, and what is wrong or weak about it.

It needs no model, so a study asks for it before any runs.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from grammetry.analyses.compare.columns import Columns, Question, as_numbers
from grammetry.analyses.compare.inference import MIN_IN_GROUP, TINY, Design
from grammetry.analyses.compare.interaction import products
from grammetry.analyses.compare.shown import group_title
from grammetry.analyses.resampling import MIN_UNITS
from grammetry.config.study import Compare
from grammetry.corpus.columns import fold
from grammetry.corpus.excerpts import FEATURES, Excerpted
from grammetry.errors import InputError, some_of, suggest
from grammetry.progress import log

SHORTEST = 50
"""The fewest words in an excerpt. Smaller clouds often have no cID."""

NAMED = 100
"""The most documents or units that a warning names."""

Corpora = Mapping[str, Sequence[Excerpted]]
Note = tuple[str, str]
"""A warning, and the documents or units that it is about."""


class Test(NamedTuple):
    """One contrast of one design."""

    about: dict[str, str]
    """Its columns contrast, level and interaction in comparison.csv."""
    design: Design
    number: int


@dataclass(frozen=True)
class Comparison:
    """One question, put to the documents of one corpus or of several together."""

    corpora: list[str]
    documents: pd.DataFrame
    """The rows of excerpts.csv, which has short documents too."""
    lost: pd.DataFrame
    """Corpus, id, level, unit and reason of those with no text of their own to cut."""
    words: int
    """In each excerpt."""
    design: Design
    """Of the documents that have an excerpt."""
    tests: list[Test]
    levels: list[str]
    """The groups, the reference first. For a number, the lower and the higher half."""
    notes: list[Note]

    @property
    def name(self) -> str:
        return "+".join(self.corpora)

    @property
    def contrasts(self) -> list[str]:
        return [test.about["contrast"] for test in self.tests]

    @property
    def measured(self) -> pd.DataFrame:
        return self.documents[self.documents["excerpts"] > 0]


def comparisons(corpora: Corpora, settings: Compare) -> list[Comparison]:
    """One for each corpus, or one of all if the settings name the column `corpus`."""
    return [comparison(*_tables(part, settings)) for part in _parts(corpora, settings)]


def excerpt_length(corpora: Corpora, settings: Compare) -> int:
    """The words in every excerpt. `auto` keeps 95% of each group, or each half of a slope."""
    if settings.words != "auto":
        return settings.words
    limits = []
    for part in _parts(corpora, settings):
        documents, columns = _tables(part, settings)
        has_text = documents["lost"] == ""
        documents, columns = documents[has_text], columns.only(has_text)
        known = columns.given("by", settings.by) != ""
        _, level = _sides(columns.only(known) if known.any() else columns, columns)
        for name, words in documents["words"][level != ""].groupby(level):
            limits.append((words.sort_values().iloc[len(words) // 20], str(name), words))
    longest, name, words = min(limits, key=lambda limit: limit[0])
    if longest < SHORTEST:
        short = [f"{label} ({count})" for label, count in words[words < SHORTEST].items()]
        raise InputError(
            f"compare.words: an excerpt needs at least {SHORTEST} words, and {len(short):,} of the "
            f"{len(words):,} documents of '{name}' have fewer: {some_of(short)}. If they are "
            "utterances, set `join: true` in the corpus's entry. To go on without them, which may "
            f"bias the answer, write `words: {SHORTEST}` under `compare`."
        )
    length = int(min(longest, settings.longest))
    log.info(
        "Excerpts have %d words: the longest length up to %d that keeps 95%% of the documents on "
        "each side.",
        *(length, settings.longest),
    )
    return length


def _parts(corpora: Corpora, settings: Compare) -> list[Corpora]:
    together = "corpus" in map(fold, _question(settings).columns)
    return [corpora] if together else [{name: corpora[name]} for name in corpora]


def _tables(corpora: Corpora, settings: Compare) -> tuple[pd.DataFrame, Columns]:
    """The documents' accounts and their metadata, labelled as messages name them."""
    documents = pd.DataFrame(
        [vars(d) | {"corpus": name} for name in corpora for d in corpora[name]]
    )
    labels = documents["id"] + (" of " + documents["corpus"] if len(corpora) > 1 else "")
    documents = documents.set_axis(labels.to_numpy()).replace({"length": {0: settings.longest}})
    cells = pd.DataFrame(documents["metadata"].tolist(), index=documents.index)
    return documents, Columns.of(cells.assign(**documents[["corpus", "id"]]), _question(settings))


def _question(settings: Compare) -> Question:
    return Question(**settings.model_dump(exclude={"corpora", "words", "max_excerpts", "primary"}))


def comparison(documents: pd.DataFrame, every: Columns) -> Comparison:
    """`documents` has the fields of `Excerpted` and `corpus`, in the rows of `every`."""
    every = every.with_amounts(documents[list(FEATURES)].assign(length=documents["words"]))
    question = every.question
    for key in ("categories", "numbers"):
        for name in getattr(question, key):
            every.given(key, name)
    named = every.given("unit", question.unit or "document")
    documents = documents.assign(
        level=every.given("by", question.by),
        unit=named.mask(named == "", documents.index) if question.unit else documents.index,
        reason=documents["lost"],
        interaction=question.interaction and every.given("interaction", question.interaction),
    ).fillna({"interaction": ""})
    has_text = documents["lost"] == ""
    lost, documents, every = documents[~has_text], documents[has_text], every.only(has_text)
    has_excerpt = documents["excerpts"] > 0
    measured = every.only(has_excerpt)
    amounts, level = _sides(measured, every)
    repeats = _repeats(documents, documents["level"])
    units = measured.units()
    if amounts is None:
        levels = _levels(level[~repeats], units, question)
        by, n_groups = pd.Index(levels).get_indexer(level[has_excerpt]), len(levels)
        contrasts = {f"{name} - {levels[0]}": name for name in levels[1:]}
    else:
        levels = [f"lower {question.by}", f"higher {question.by}"]
        by, n_groups, contrasts = amounts, 0, {f"slope on {question.by}": ""}
        lost = lost.assign(level="")
    unit = pd.factorize(units, sort=True)[0]
    design = _within_if_better(Design(unit, by, n_groups, np.empty((len(by), 0))))
    for number, contrast in enumerate(contrasts):
        _check_units(design, number, f"{question.key('by')}: '{contrast}'", question)
    length = int(documents["length"].max())
    paired = pd.Series(design.condition).groupby(unit).transform("nunique") > design.within
    reason = pd.Series(np.where(paired, "tested", "unpaired"), units.index)
    short = "not_measured" if question.in_python else "too_short"
    documents = documents.assign(
        level=level,
        words_dropped=documents["words"] - documents["excerpts"] * length,
        reason=reason.reindex(documents.index, fill_value=short).mask(repeats, "repeated"),
    )
    lost = pd.concat([lost, documents[repeats]])[["corpus", "id", "level", "unit", "reason"]]
    columns = ["corpus", "id", "level", "unit", "words", "excerpts", "words_dropped", *FEATURES]
    documents = documents[~repeats][[*columns, "interaction", "reason"]]
    notes = [*_about_lengths(documents, length, question), *_about_units(design, units, measured)]
    for name in question.covariates:
        design, found = _with_covariate(design, measured, name)
        notes += [(note, "") for note in found]
    tests = [
        Test({"contrast": contrast, "level": name, "interaction": ""}, design, number)
        for number, (contrast, name) in enumerate(contrasts.items())
    ]
    if question.interaction:
        tests += _interactions(tests, measured, question.interaction)
    corpora = list(documents["corpus"].unique())
    return Comparison(corpora, documents, lost, length, design, tests, levels, notes)


def _within_if_better(between: Design) -> Design:
    """Units are compared with themselves if most of what is asked about varies within them."""
    within = replace(between, within=True)
    return within if _share_left(within, between) > 0.5 else between


def _check_units(design: Design, number: int, what: str, question: Question) -> None:
    count, enough = _rows(design).units(number)
    if not enough:
        raise InputError(
            f"{what} rests on {count} units"
            f"{' that are compared with themselves' * design.within}. Chance can be ruled out "
            f"only with {MIN_IN_GROUP} in each group, or {MIN_UNITS} for pairs or a slope. "
            + _more_units(question)
        )


def _interactions(plain: list[Test], measured: Columns, name: str) -> list[Test]:
    """Each contrast by the number `name`, or by each of its categories against the first."""
    question, design = measured.question, plain[0].design
    place = f"{question.key('interaction')}: '{name}'"
    if (values := measured.amounts("interaction", name)) is None:
        values, names = pd.factorize(measured.groups("interaction", name), sort=True)
        steps, n_groups = [f"{name} {each} against {names[0]}" for each in names[1:]], len(names)
    else:
        steps, n_groups = [f"each unit of {name}"], 0
    if not np.ptp(values):
        raise InputError(f"{place} is the same for every document. Take it out.")
    if n_groups * MIN_UNITS > len(values):
        raise InputError(f"{place} has {n_groups} categories, too many for these documents.")
    other = _within_if_better(Design(design.unit, values, n_groups, np.empty((len(values), 0))))
    tests = []
    for (test, step), between in zip(product(plain, steps), products(design, other), strict=True):
        if between.unexplained(0) < TINY:
            raise InputError(
                f"{place} does not vary enough at each '{question.by}' for an interaction to be "
                "told apart. Take it out, or add documents."
            )
        each, contrast = _within_if_better(between), f"({test.about['contrast']}) x ({step})"
        _check_units(each, 0, f"{question.key('interaction')}: '{contrast}'", question)
        if not _rows(each).has_room():
            raise InputError(f"{place} needs more units, or fewer covariates.")
        tests.append(Test(test.about | {"contrast": contrast, "interaction": step}, each, 0))
    return tests


def _sides(measured: Columns, every: Columns) -> tuple[np.ndarray | None, pd.Series]:
    """The measured documents' amounts, if `by` is one, and every document's group or half."""
    question = every.question
    by = every.given("by", question.by)
    if question.reference or (amounts := measured.amounts("by", question.by)) is None:
        measured.groups("by", question.by)
        return None, by
    numbers = as_numbers(by)
    middle = numbers.median()
    higher = numbers > middle if middle < numbers.max() else numbers == middle
    half = higher.map({False: f"lower {question.by}", True: f"higher {question.by}"})
    return amounts, half.where(numbers.notna(), "")


def _repeats(documents: pd.DataFrame, by: pd.Series) -> pd.Series:
    """Which documents were left out for repeating a text. No text may count twice."""
    texts = documents.assign(by=by)[(documents["digest"] != "") & (by != "")]
    texts = texts[texts["digest"].duplicated(keep=False) & (texts["words"] >= texts["length"])]
    twice = [
        " and ".join(f"{label} ({group})" for label, group in same["by"].items())
        for _, same in texts.groupby("digest", sort=False)
        if same["by"].nunique() > 1 or (same["excerpts"] > 0).sum() > 1
    ]
    if twice:
        raise InputError(
            f"The same text stands twice in the comparison, under the '{by.name}' in brackets: "
            f"{some_of(twice)}. Keep each text once, where it belongs."
        )
    return documents.duplicated(["corpus", "digest"]) & (documents["digest"] != "")


def _levels(level: pd.Series, units: pd.Series, question: Question) -> list[str]:
    """In sorted order, but for the reference. A group without excerpts is refused too."""
    levels = sorted(set(level) - {""}, key=str.casefold)
    if len(levels) == 1:
        corpora = " To compare the corpora with one another, set `by: corpus`."
        raise InputError(
            f"{question.key('by')}: '{question.by}' is '{levels[0]}' for every document, so there "
            f"is nothing to compare.{corpora * (not question.in_python)}"
        )
    reference = question.reference or levels[0]
    if reference not in levels:
        raise InputError(
            f"{question.key('reference')}: no document's '{question.by}' is '{reference}'. "
            + suggest(reference, levels)
        )
    counts = units.groupby(level).nunique()
    for name in levels:
        if (count := counts.get(name, 0)) < MIN_UNITS:
            raise InputError(
                f"{question.key('by')}: a group needs {MIN_IN_GROUP} measured units "
                f"({MIN_UNITS} if they are paired), and '{name}' has {count} (its documents: "
                f"{some_of(list(level.index[level == name]))}). The groups are {some_of(levels)}. "
                f"If one is misspelt, correct it. {_more_units(question)}"
            )
    return [reference, *(name for name in levels if name != reference)]


def _more_units(question: Question) -> str:
    return f"Add documents, lower `{question.key('words')}`, or check `{question.key('unit')}`."


def _rows(design: Design) -> Design:
    """The rows that are fitted where no value is missing."""
    rows, _ = design.averaged()
    return rows.of(rows.usable(np.ones(len(rows.unit), bool)))


def _share_left(adjusted: Design, before: Design) -> float:
    """How much an adjustment leaves of the variance of `by`, in the contrast that it hits most."""
    contrasts = range(before.contrasts.shape[1])
    return min(adjusted.unexplained(each) / before.unexplained(each) for each in contrasts)


def _with_covariate(design: Design, measured: Columns, name: str) -> tuple[Design, list[str]]:
    """The design with one more covariate, a number or categories, and any warnings about it."""
    question, cells, notes = measured.question, measured.complete("covariates", name), []
    columns, count = measured.amounts("covariates", name), cells.nunique()
    if columns is None:
        columns = pd.get_dummies(measured.groups("covariates", name)).to_numpy(float)[:, 1:]
        if count > 2 and fold(name) not in map(fold, question.categories):
            notes.append(f"'{name}' holds no plain numbers, so it counts as {count} categories.")
    if count == 1 or design.centred(columns).std() < TINY * columns.std():
        among = "a unit's documents" if design.within else "the documents"
        return design, [f"'{name}' does not vary among {among}, so it changes nothing."]
    adjusted = design.adjusted_for((columns - columns.mean(axis=0)) / columns.std(axis=0))
    if not _rows(adjusted).has_room():
        raise InputError(
            f"{question.key('covariates')}: there are too few units to adjust for '{name}' too, "
            f"which has {count} values, such as '{cells.iloc[0]}'. Take a covariate out, or write "
            "it as numbers."
        )
    if (left := _share_left(adjusted, design)) < TINY:
        raise InputError(
            f"{question.key('covariates')}: '{name}' is wholly confounded with '{question.by}', "
            "alone or with the covariates before it, so their effects cannot be told apart. Take "
            "it out."
        )
    if left < 0.5:
        notes.append(
            f"'{name}' is confounded with '{question.by}': it accounts for {1 - left:.0%} of its "
            "variance. The adjusted estimates are less certain, and rest on a straight-line effect."
        )
    return adjusted, notes


def _about_lengths(documents: pd.DataFrame, length: int, question: Question) -> Iterator[Note]:
    if len(short := documents[documents["excerpts"] == 0]):
        counts = short["level"].replace("", "unknown").value_counts().sort_index()
        groups = ", ".join(
            f"{group_title(str(level), question.by)}: {count}" for level, count in counts.items()
        )
        note = f"Documents too short for an excerpt, or not measured, are left out ({groups})."
        yield note, some_of(list(short.index), NAMED)
    for corpus, rows in () if question.in_python else documents.groupby("corpus"):
        if (possible := (rows["words"] // length).sum()) > rows["excerpts"].sum():
            note = (
                f"To stay within compare.max_excerpts, no document of {corpus} gives more than its "
                f"first {rows['excerpts'].max() * length:,} words. A limit of {possible} would let "
                "in every excerpt."
            )
            yield note, ""


def _about_units(design: Design, units: pd.Series, measured: Columns) -> Iterator[Note]:
    question = measured.question
    rows = pd.DataFrame({"unit": units.to_numpy(), "by": design.by}).drop_duplicates()
    if (lone := ~rows["unit"].duplicated(keep=False) & design.within).any():
        note = (
            f"Each unit is compared with itself, so those that were measured at only one "
            f"'{question.by}' are left out ({lone.sum()})."
        )
        yield note, some_of(list(rows.loc[lone, "unit"]), NAMED)
    together = "corpus" in measured.cells and measured.cells["corpus"].nunique() > 1
    if together and question.unit not in (None, "document") and units.is_unique:
        yield f"No two documents have the same '{question.unit}', so none is paired.", ""

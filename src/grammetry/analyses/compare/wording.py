"""A comparison's answer in sentences. The report opens with them, and `print` gives the same.

Each paragraph begins with its point, in bold. An estimate that is no finding is called so.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from grammetry.analyses.compare import CELL, MEAN
from grammetry.analyses.compare.columns import Question
from grammetry.analyses.compare.shown import (
    ALPHA,
    SAME_TTR,
    findings,
    group_title,
    holds_at_same_ttr,
    like,
)
from grammetry.analyses.reporting import (
    counted,
    decimals,
    interval,
    layers_title,
    listed,
    measure_title,
    number,
    p_value,
    strong,
    words_title,
)
from grammetry.analyses.resampling import MIN_UNITS
from grammetry.config.study import Compare

_NAMED = 4
"""The most outcomes that the count of findings goes on to name."""

_NOT_RULED_OUT = "This is no finding, but it does not rule out an effect within the interval."

_NULLS = {
    "shuffled_words": ("word order", "With the words shuffled"),
    "untrained": ("training", "With random weights"),
    "unknown": ("what the null model lacks", "In the null model"),
}
_NEEDS = {
    "shared": "The {} does not need {}.",
    "weaker": "The {} needs {} in part.",
    "needed": "The {} needs {}.",
    "unclear": "Whether the {} needs {} is unclear.",
}


@dataclass(frozen=True, kw_only=True)
class Answer:
    """One model's rows of each table, in one comparison. A stored study may lack some tables."""

    tests: pd.DataFrame
    """As `completed` gives them."""
    curves: pd.DataFrame
    reliability: pd.DataFrame | None
    prediction: pd.DataFrame | None
    flow: pd.DataFrame | None
    settings: Compare | Question
    title: str = ""
    nulls: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """The tests of its null models, by their kind."""

    @property
    def by(self) -> str:
        return self.settings.by

    @property
    def unit(self) -> str:
        return self.settings.unit or "document"

    @cached_property
    def levels(self) -> list[str]:
        return list(self.curves["level"].unique())

    @cached_property
    def is_slope(self) -> bool:
        return bool((self.tests["level"] == "").all())

    @property
    def effect(self) -> str:
        return "slope" if self.is_slope else "difference"

    def group(self, level: str) -> str:
        """A group's name in a sentence."""
        name = group_title(level, self.by)
        return f"“{level}”" if name == level else name

    def contrast(self, row: pd.Series) -> str:
        """As in "“patient” minus “control”"."""
        plain = f"{self.group(row['level'])} minus {self.group(self.levels[0])}"
        plain = f"the slope on {self.by}" if self.is_slope else plain
        return f"the change in {plain} for {row['interaction']}" if row["interaction"] else plain

    def units(self, count: int) -> str:
        if self.unit == "document":
            return counted(count, "document")
        return f"{counted(count, 'unit')} (one for each {self.unit})"


def question(answer: Answer) -> str:
    groups = listed(map(answer.group, answer.levels))
    does = f"change with {answer.by}" if answer.is_slope else f"differ between {groups}"
    further = (
        f", and does that depend on {answer.settings.interaction}"
        if answer.settings.interaction
        else ""
    )
    return f"Does the geometry of words {does}{further}?"


def paragraphs(answer: Answer) -> list[str]:
    """What differs and by how much, in whom, what may account for it, and what else was found."""
    where = f"In {answer.title}, " if answer.title else ""
    if (rows := leading(answer.tests)).empty:
        return [_bold(f"{where}nothing could be tested: too few units have a value.")]
    first, primary = rows.iloc[0], bool(rows["primary"].any())
    results = [_result(answer, row) for row in _each(rows)]
    if not primary and findings(rows).empty:
        fixed = f"Take {outcome(first)}, averaged over layers."
        sizes = " ".join(_size(answer, row) for row in _each(rows))
        results = [(f"no {answer.effect} is shown.", f"{fixed} {sizes} {_NOT_RULED_OUT}")]
    said = [f"{_bold(where * (n == 0) + point)} {size}" for n, (point, size) in enumerate(results)]
    said += [_basis(answer, rows), _repetition(answer, rows), *_controls(answer, findings(rows))]
    said += [_reliability(answer, first), _beyond_surface(answer), _others(answer, primary)]
    return list(filter(None, said))


def leading(tests: pd.DataFrame) -> pd.DataFrame:
    """The primary outcome; or else the strongest finding; or else one outcome fixed beforehand."""
    if tests["primary"].any():
        rows = tests[tests["primary"]]
        return rows.sort_values("p_corrected", key=lambda p: ~(p < ALPHA), kind="stable")
    if len(found := findings(tests)):
        return like(found, found.iloc[0], CELL).sort_index()
    means = tests[(tests["layer"] == MEAN) & tests["p"].notna()]
    fixed = means.query("measure == 'cid' and grouping == 'all'")
    return fixed if len(fixed) or means.empty else like(means, means.iloc[0], CELL)


def outcome(row: pd.Series) -> str:
    """As in "the cID of verbs"."""
    return f"the {measure_title(row['measure'])} of {words_title(row['grouping'], row['group'])}"


def estimate(row: pd.Series, ending: str = "") -> str:
    """With its interval, as a table shows it."""
    middle, low, high = (row[name + ending] for name in ("estimate", "low", "high"))
    return interval(middle, low, high, decimals(low, high))


def base(row: pd.Series) -> str:
    """To as many decimals as a difference from it, or to three digits for a slope."""
    return number(row["base"], decimals(row["low"], row["high"]) if row["level"] else "#.3g")


def standardised(row: pd.Series) -> str:
    return interval(row["standardised"], row["standardised_low"], row["standardised_high"], ".2f")


def note(warning: str, about: object) -> str:
    return f"{warning} They are: {about}" if isinstance(about, str) and about else warning


def with_p(row: pd.Series, ending: str = "") -> str:
    shown = estimate(row, ending).replace("(", "(95% interval ")
    p = row["p_corrected" + ending]
    return shown if pd.isna(p) else f"{shown[:-1]}; corrected {p_value(p, 'p')})"


def _each(rows: pd.DataFrame) -> Iterator[pd.Series]:
    return (row for _, row in rows.iterrows())


def _bold(point: str) -> str:
    return strong(point[0].upper() + point[1:])


def _result(answer: Answer, row: pd.Series) -> tuple[str, str]:
    """A test's point, and its size."""
    layers = "averaged over layers" if row["layer"] == MEAN else f"at layer {row['layer']}"
    what = f"{outcome(row)} ({'the primary outcome, ' * bool(row['primary'])}{layers})"
    pair = answer.group(row["level"]), answer.group(answer.levels[0])
    if pd.isna(row["p"]):
        return f"{what} could not be tested.", f"It has too few values for {answer.contrast(row)}."
    found, up = row["p_corrected"] < ALPHA, row["estimate"] > 0
    if row["interaction"]:
        does = "shows an interaction" if found else "shows no clear interaction"
    elif answer.is_slope:
        does = ("rises" if up else "falls") if found else "is not shown to change"
        does += f" with {answer.by}"
    elif found:
        does = f"is {'higher' if up else 'lower'} in {pair[0]} than in {pair[1]}"
    else:
        does = f"is not shown to differ between {pair[0]} and {pair[1]}"
    return f"{what} {does}.", _size(answer, row) + f" {_NOT_RULED_OUT}" * (not found)


def _size(answer: Answer, row: pd.Series) -> str:
    """The estimate, against the base value and against the spread of the units."""
    contrast, mean = answer.contrast(row), base(row)
    if row["interaction"]:
        said = f"T{contrast[1:]} is {with_p(row)}"
    elif answer.is_slope:
        said = f"The slope is {with_p(row)} for each step of 1 in {answer.by}"
        said += f", around a mean of {mean}" * bool(mean)
    else:
        share = f"or {abs(row['estimate']) / row['base']:.1%} of" if row["base"] > 0 else "against"
        said = f"The difference, {contrast}, is {with_p(row)}"
        said += f", {share} the mean of {mean} in {answer.group(answer.levels[0])}" * bool(mean)
    step = f" for one standard deviation of {answer.by}" * answer.is_slope
    size = standardised(row)
    return f"{said}." + f" That is {size} standard deviations{step}." * bool(size)


def _basis(answer: Answer, rows: pd.DataFrame) -> str:
    """In how many people, and adjusted for what."""
    row, counts = rows.iloc[0], like(answer.curves, rows.iloc[0], CELL)
    total, who = int(row["n_units"]), ""
    if len(answer.levels) > 2 and len(counts):  # one contrast has only two of the groups
        total = int(rows["n_units"].max() if row["paired"] else counts["n_units"].sum())
    if row["paired"]:
        who = ", each compared with itself"
    elif len(counts) and not answer.is_slope:
        sizes = (
            f"{each.n_units:,} in {answer.group(str(each.level))}" for each in counts.itertuples()
        )
        who = f": {listed(sizes)}"
    said = strong(f"This rests on {answer.units(total)}") + f"{who}."
    if answer.flow is not None:
        everyone = answer.flow[answer.flow["overall"]]
        lost = everyone[everyone["reason"] != "tested"]
        tested = everyone[everyone["reason"] == "tested"].iloc[0]
        if tested["documents"] > tested["units"]:
            said += f" In all, {tested['documents']:,} documents were tested."
        if lost["units"].sum():
            noun = "document" if answer.unit == "document" else "unit"
            said += f" The study began with {counted(everyone['units'].sum(), noun)}, "
            said += f"and left out {lost['units'].sum():,}."
    said += f" Estimates are adjusted for {listed(answer.settings.covariates) or 'no covariate'}."
    return (
        said
        + f" The main {answer.effect} is averaged over {answer.settings.interaction}."
        * bool(answer.settings.interaction)
    )


def _of(answer: Answer, row: pd.Series) -> str:
    """Names the contrast only if there are several."""
    return (
        answer.contrast(row) if answer.tests["contrast"].nunique() > 1 else f"the {answer.effect}"
    )


def _repetition(answer: Answer, rows: pd.DataFrame) -> str:
    if (tested := rows[rows["p" + SAME_TTR].notna()]).empty:
        return strong("The repetition of words could not be allowed for.")
    found, holds = tested["p_corrected"] < ALPHA, holds_at_same_ttr(tested)
    if not found.any():
        point = "The repetition of words was allowed for too."
    elif holds[found].all():
        point = "The repetition of words does not account for all of it."
    else:
        point = (
            f"The repetition of words may account for {'some of ' * bool(holds[found].any())}it."
        )
    sizes = (
        f"{_of(answer, row)} is {with_p(row, SAME_TTR)}"
        + ", which is no finding" * (not row["p_corrected" + SAME_TTR] < ALPHA)
        for row in _each(tested[found | holds] if found.any() else tested)
    )
    return f"{strong(point)} At the same type-token ratio, {'; '.join(sizes)}."


def _controls(answer: Answer, found: pd.DataFrame) -> Iterator[str]:
    """What each null model makes of the findings. It has no findings of its own."""
    for row in _each(found):
        for kind, tests in answer.nulls.items():
            lacks, how = _NULLS[kind]
            for null in _each(like(tests[tests["p"].notna()], row, [*CELL, "contrast"])):
                shows = null["p_corrected"] < ALPHA and null["estimate"] * row["estimate"] > 0
                fate = null.get("control", "shared" if shows else "unclear")
                said = f"{how}, {_of(answer, row)} is {with_p(null)}."
                if pd.notna(null.get("gap")):
                    gap = null[["gap", "gap_low", "gap_high", "gap_p_corrected"]]
                    gap.index = pd.Index(["estimate", "low", "high", "p_corrected"])
                    said += f" The real estimate minus this one is {with_p(gap)}."
                effect = "interaction" if row["interaction"] else answer.effect
                yield f"{strong(_NEEDS[fate].format(effect, lacks))} {said}"
    if len(found) and not answer.nulls.keys() - {"untrained"}:
        point = strong("Whether it needs word order was not tested:")
        yield f"{point} no model read the words shuffled."


def _reliability(answer: Answer, row: pd.Series) -> str:
    if answer.reliability is None or (rows := like(answer.reliability, row, CELL[:-1])).empty:
        return ""
    if pd.isna((own := rows.iloc[0])["icc"]):
        point = strong("Its reliability is unknown:")
        return f"{point} under {MIN_UNITS} units have a second excerpt."
    icc = interval(own["icc"], own["low"], own["high"], ".2f")
    averaged = ", averaged over layers," * (row["layer"] != MEAN)
    said = strong(f"Its reliability (ICC){averaged} is {icc}")
    said += f" in one excerpt of {number(own['words'])} words"
    if own["excerpts"] > 1 and own["icc"] > 0:
        said += f", and {own['icc_as_tested']:.2f} as tested, with about {own['excerpts']:,.1f} "
        said += "excerpts"
    if pd.isna(own["words_for_80"]):
        return f"{said}. No length is shown to reach 0.8."
    return f"{said}. It would be 0.8 with {number(own['words_for_80'])} words behind each value."


def _beyond_surface(answer: Answer) -> str:
    if answer.prediction is None or (rows := answer.prediction.dropna(subset="value")).empty:
        return ""
    surface, both, gain = (
        rows.set_index("features").loc[name] for name in ("surface", "both", "gain")
    )
    features = ["lexical diversity", "text length", "word length", *answer.settings.covariates]
    adds = "adds" if gain["low"] > 0 else "is not shown to add"
    return (
        strong(f"Geometry {adds} to cheap features.")
        + f" In units that were held out, {listed(features)} predict {answer.by} with an "
        f"{'R²' if answer.is_slope else 'AUC'} of {number(surface['value'], '.2f')}. With the "
        f"geometry of all, function and content words it is {number(both['value'], '.2f')}, a "
        "gain of "
        f"{interval(gain['value'], gain['low'], gain['high'], '.3f')}."
    )


def _others(answer: Answer, primary: bool) -> str:
    """The count of all findings but the primary outcome's, and the strongest of them by name."""
    rows = answer.tests[~answer.tests["primary"]]
    found, tested = findings(rows), counted(int(rows["p"].count()), "other " * primary + "test")
    count = f"{len(found):,}" if len(found) else "none"
    said = [
        strong(
            f"{'Exploratory' if primary else 'In all'}: {count} of {tested} "
            f"{'have' if len(found) > 1 else 'has'} a corrected p under {ALPHA}."
        )
    ]
    if len(found):
        outcomes = [own for _, own in found.groupby([*CELL[:-1], "contrast"], sort=False)]
        more = ", among others" * (len(outcomes) > _NAMED)
        said.append(
            f"They are in {listed(_named(answer, own) for own in outcomes[:_NAMED])}{more}."
        )
    only = ((rows["p_corrected" + SAME_TTR] < ALPHA) & ~(rows["p_corrected"] < ALPHA)).sum()
    if rows["p" + SAME_TTR].notna().any() and (len(found) or only):
        remain = f"{_so_many(holds_at_same_ttr(found).sum(), 'remain')}, and " * bool(len(found))
        said.append(
            f"At the same type-token ratio, {remain}{_so_many(only, 'appear')} that did not before."
        )
    if len(found) and not primary:
        said.append(
            "No primary outcome was named, so the one above was picked for being the strongest, "
            "which may overstate its size."
        )
    return " ".join(said)


def _so_many(count: int, verb: str) -> str:
    return f"{count:,} {verb}{'s' if count == 1 else ''}" if count else f"none {verb}s"


def _named(answer: Answer, rows: pd.DataFrame) -> str:
    """As in "the cID of verbs (lower at layers 3 to 5)"."""
    row, parts = rows.iloc[0], []
    words = ("positive", "negative") if row["interaction"] else ("higher", "lower")
    words = ("rising", "falling") if answer.is_slope and not row["interaction"] else words
    for word, sign in zip(words, (1, -1), strict=True):
        layers = set(rows.loc[rows["estimate"] * sign > 0, "layer"])
        if MEAN in layers:
            parts.append(f"{word} on average")
        elif layers:
            parts.append(f"{word} at {layers_title(map(int, layers))}")
    several = answer.tests["contrast"].nunique() > 1
    return f"{outcome(row)} ({f'{answer.contrast(row)}: ' * several}{', '.join(parts)})"

"""A comparison's question and answer in sentences, from the rows of comparison.csv."""

from math import floor, log10

import pandas as pd

from grammetry.analyses.compare import CELL, MEAN
from grammetry.analyses.reporting import counted, interval, listed, number


def _slope_on(rows: pd.DataFrame) -> str:
    """The number that a slope is on, or nothing if groups are compared."""
    contrast = str(rows["contrast"].iloc[0])
    return contrast.removeprefix("slope on ") if contrast.startswith("slope on ") else ""


def question(table: pd.DataFrame, curves: pd.DataFrame) -> str:
    if by := _slope_on(table):
        return f"Does the geometry of words change with {by}?"
    return f"Does the geometry of words differ between {listed(curves['level'].unique())}?"


def verdict(rows: pd.DataFrame) -> str:
    """One model's answer. It counts all tests, rather than quote the strongest."""
    tested, found = counted(int(rows["p"].count()), "test"), rows[rows["p_corrected"] < 0.05]
    effect = "slope" if _slope_on(rows) else "difference"
    if rows["p"].isna().all():
        return "nothing could be tested: too few units have a value."
    if found.empty:
        return (
            f"no {effect} is shown: none of {tested} has a corrected p under 0.05. That does not "
            "rule one out."
        )
    shows = f"yes: a {effect} shows in {len(found):,} of {tested} (corrected p under 0.05)"
    if rows["p_at_same_ttr"].isna().all():
        return f"{shows}. The repetition of words could not be allowed for."
    remain = _agree(found["estimate"], found, "_at_same_ttr")
    return f"{shows}, and in {remain} of these once the repetition of words is allowed for."


def control(rows: pd.DataFrame, null: pd.DataFrame, title: str) -> str:
    """How many of a model's findings its null model has too. It has no findings of its own."""
    found = rows.loc[rows["p_corrected"] < 0.05, [*CELL, "contrast", "estimate"]]
    both = found.merge(null, on=[*CELL, "contrast"], suffixes=("_found", ""))
    if found.empty:
        return ""
    return (
        f"As a control, its null model {title} shows {_agree(both['estimate_found'], both, '')} of "
        f"these {len(found):,} too. A finding that it shares does not depend on the training or "
        "the word order that it lacks."
    )


def _agree(estimate: pd.Series, rows: pd.DataFrame, ending: str) -> str:
    """How many of the rows are findings with the sign of `estimate`."""
    count = (
        (estimate * rows["estimate" + ending] > 0) & (rows["p_corrected" + ending] < 0.05)
    ).sum()
    return f"{count:,}" if count else "none"


def sizes(rows: pd.DataFrame) -> str:
    """One estimate that was fixed beforehand, for each contrast."""
    fixed = rows.query("measure == 'cid' and group == 'all' and p.notna()")
    found = [
        f"{in_words(row['contrast'])} is {estimate_and_p(row, '')[0]}"
        + (f", or {same} with repetition allowed for" if same else "")
        for _, row in fixed[fixed["layer"] == MEAN].iterrows()
        for same in estimate_and_p(row, "_at_same_ttr")[:1]
    ]
    return bool(found) * (
        f"For the cID of all words, averaged over layers, {'; '.join(found)}. The intervals are "
        "95%, and not corrected."
    )


def in_words(contrast: object) -> str:
    return str(contrast).replace(" - ", " minus ")


def estimate_and_p(row: pd.Series, ending: str) -> tuple[str, str]:
    middle, low, high, p = (
        row[name + ending] for name in ("estimate", "low", "high", "p_corrected")
    )
    # Enough decimals to show the interval's width to two significant digits.
    digits = max(1 - floor(log10(high - low)), 0) if high > low else 3
    return interval(middle, low, high, f".{digits}f"), number(p, ".2g")


def note(warning: str, about: object) -> str:
    return f"{warning} They are: {about}" if isinstance(about, str) and about else warning

"""A comparison's question and answer in sentences, from the rows of comparison.csv."""

from collections.abc import Iterator
from math import floor, log10

import pandas as pd

from grammetry.analyses.compare import CELL, MEAN, WORDS
from grammetry.analyses.reporting import counted, interval, listed, number
from grammetry.geometry.measures import MEASURES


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


_CONTROL = {
    "shared": "shows it too, so it does not need what that model lacks",
    "weaker": "shows it too, but less strongly",
    "needed": "does not show it, and is shown to differ, so it needs what that model lacks",
    "unclear": "does not show it, but is not shown to differ from the real model either",
}


def printed(
    table: pd.DataFrame, curves: pd.DataFrame, reliability: pd.DataFrame, prediction: pd.DataFrame
) -> Iterator[str]:
    """What `grammetry.compare` prints, of one real model and perhaps its null model."""
    real, null = table[table["like"].isna()], table[table["like"].notna()]
    primary, model = real[real["primary"]], real["model"].iloc[0]
    yield question(table, curves)
    if primary.empty:
        said = verdict(real)
        yield said[0].upper() + said[1:]
        yield control(real, null, "of the same texts") if len(null) else ""
        yield sizes(real)
        measure, group = "cid", "all"
    else:
        measure, group = primary.iloc[0][["measure", "group"]]
        yield from _of_primary(primary, null[null["primary"]])
        yield "Among the exploratory tests, " + verdict(real[~real["primary"]]).removeprefix(
            "yes: "
        )
    rows = reliability[reliability["model"] == model].dropna(subset="icc")
    for _, row in rows[(rows["measure"] == measure) & (rows["group"] == group)].iterrows():
        enough = f" About {row['words_for_80']:,.0f} words a unit would give 0.8."
        yield (
            f"One excerpt's {_outcome(row)} has a reliability (ICC) of "
            f"{interval(row['icc'], row['low'], row['high'], '.2f')}.{enough * (row['icc'] > 0)}"
        )
    scores = prediction[prediction["model"] == model].set_index("features")
    if len(scores):
        gain, surface = scores.loc["gain"], scores.loc["surface"]
        yield (
            f"For new units, cheap features give an {'AUC' if gain['metric'] == 'auc' else 'R²'} "
            f"of {number(surface['value'], '.2f')}, and geometry adds "
            f"{interval(gain['value'], gain['low'], gain['high'], '.2f')}."
        )


def _of_primary(rows: pd.DataFrame, null: pd.DataFrame) -> Iterator[str]:
    outcome = f"the primary outcome, the {_outcome(rows.iloc[0])} averaged over layers"
    if rows["p"].isna().all():
        yield f"Too few units have a value of {outcome}, so it could not be tested."
    elif (rows["p_corrected"] < 0.05).any():
        yield f"Yes, in {outcome}."
    else:
        yield f"Nothing is shown in {outcome}. That does not rule an effect out."
    controls = dict(zip(null["contrast"], null["control"], strict=True))
    for _, row in rows.dropna(subset="p").iterrows():
        (size, p), (same, its_p) = estimate_and_p(row, ""), estimate_and_p(row, "_at_same_ttr")
        effect = (row[f"standardised{end}"] for end in ("", "_low", "_high"))
        found = _CONTROL.get(controls.get(row["contrast"], ""))
        yield (
            f"In {row['n_units']:,} units, {in_words(row['contrast'])} is {size} from a base of "
            f"{number(row['base'], '.3g')}, with p = {p}. Standardised, that is "
            f"{interval(next(effect), next(effect), next(effect), '.2f')}."
            + f" At the same type-token ratio it is {same}, with p = {its_p}." * bool(its_p)
            + f" The null model {found}." * bool(found)
        )


def _outcome(row: pd.Series) -> str:
    known = MEASURES.get(row["measure"])
    words = WORDS[row["group"]].lower() if row["group"] in WORDS else row["group"]
    return f"{known.title if known else row['measure']} of {words}"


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

"""A verdict in plain words: its statistic, what the controls made of it, and why.

A `row` is of the claims or the survival table, and `trials` are one claim's rows of the latter.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from grammetry.analyses.claims.curves import MIN_DOCUMENTS
from grammetry.analyses.claims.evidence import NULL_MODELS
from grammetry.analyses.claims.scorecard import CLAIMS
from grammetry.analyses.controls.wording import CONTROLS
from grammetry.analyses.reporting import listed, number, strong

VERDICT_RULE = f"""\
Each claim of the paper has a statistic, with a 95% interval from resampling documents. The claim
{strong("holds")} if the whole interval meets its threshold, {strong("does not hold")} if none of
it does, and is otherwise {strong("inconclusive")}. A claim that holds then faces the controls that
bear on it, and its overall outcome is the worst among those that were run."""

AGAINST_NULL = ", against the null band"
"""In a stored study of format 1 or 2, this ends the threshold of a row whose `low` and `high` are
what shuffled tags give."""

_OUTCOMES = {
    "does not survive": "but fails {}",
    "inconclusive": "but is unclear {}",
    "not testable": "but cannot be tested {}",
    "survives": "and survives every control that was run",
    "not run": "but faced no control",
}
_PLAINER = {
    AGAINST_NULL: ", counted from the edge of what shuffled tags give",
    "lie in mixed bands": "repeat as often as some word of the other class,",
    " -": " −",
    "(-": "(−",
}
_THRESHOLDS = {(p.meaning, str(p.threshold)): p.threshold for c in CLAIMS for p in c.parts}


def scope(paper_model: bool, paper_corpus: bool) -> str:
    """What a verdict can say of the paper."""
    if not paper_model:
        return "Not the paper's model: it extends the paper, and neither replicates nor refutes it."
    if not paper_corpus:
        return "The paper's model on another corpus: it tests whether the claims carry over."
    return "The paper's model on the paper's corpus: it tests whether the claims replicate."


def statistic(row: Any) -> str:
    """With its bounds, which are named, since those of shuffled tags are no interval around it."""
    if "p-value" in str(row.meaning):
        return number(row.statistic, ".3g")
    if AGAINST_NULL in str(row.threshold):
        return with_interval(row, "shuffled tags give")
    return with_interval(row)


def with_interval(row: Any, kind: str = "95% interval") -> str:
    value, low, high = (number(each, ".3g") for each in (row.statistic, row.low, row.high))
    return f"{value} ({kind} {low} to {high})" if value and low else value


def plainer(cell: Any) -> str:
    """A threshold or a note from the tables, with its technical terms in plain words."""
    text = "" if pd.isna(cell) else cell
    for term, words in _PLAINER.items():
        text = text.replace(term, words)
    return text


def outcome(row: Any, trials: Sequence[Any]) -> str:
    """What its controls made of a claim that holds, as in "but fails on unseen documents"."""
    deciding = [CONTROLS[trial.control].when for trial in trials if trial.outcome == row.survives]
    return _OUTCOMES[row.survives].format(listed(deciding)) if row.verdict == "holds" else ""


def why(row: Any, trials: Sequence[Any]) -> str:
    if row.verdict == "not run":
        return f"The claim was not tested: {plainer(row.note)}."
    found = f"{row.meaning}: {statistic(row) or 'undefined'}"
    needs = f"{found}, where the claim needs {plainer(row.threshold)}."
    if row.verdict == "holds":
        controlled = f"The claim holds, {outcome(row, trials)}{_suspects(trials)}."
        return " ".join([controlled, needs, *_causes(row, trials)])
    if row.verdict == "does not hold":
        return f"The claim does not hold, since its whole interval misses the threshold. {needs}"
    if row.n_documents < MIN_DOCUMENTS:
        reason = f"a verdict needs {MIN_DOCUMENTS} documents"
    elif pd.isna(row.low):
        reason = "the statistic is too often undefined to have an interval"
    else:
        reason = "the interval reaches both sides of the threshold"
    return f"The test is inconclusive, since {reason}. {needs}"


def _suspects(trials: Sequence[Any]) -> str:
    failed = [CONTROLS[t.control].cause for t in trials if t.outcome == "does not survive"]
    return f": it may come from {', or from '.join(dict.fromkeys(failed))}" if failed else ""


def _causes(row: Any, trials: Sequence[Any]) -> Iterator[str]:
    """The control that leaves least of the effect, if its whole interval leaves under half.

    A cause is not named if another control for the same cause leaves more.
    """
    threshold = _THRESHOLDS.get((row.meaning, row.threshold))
    none = 1 if threshold and threshold.ratio else 0
    if not threshold or threshold.is_met(none):  # then the statistic is not the size of an effect
        return
    left = [
        (max((end - none) / (row.statistic - none) for end in (trial.low, trial.high)), trial)
        for trial in trials
        if (trial.meaning, trial.threshold) == (row.meaning, row.threshold)
        and trial.control not in NULL_MODELS
        and pd.notna(trial.low)
    ]
    disputed = {CONTROLS[trial.control].cause for share, trial in left if share >= 0.5}
    left = [pair for pair in left if CONTROLS[pair[1].control].cause not in disputed]
    if left:
        _, trial = min(left, key=lambda pair: pair[0])
        control, note = CONTROLS[trial.control], plainer(trial.note).partition(";")[0]
        without = f" and {note}" if note.startswith("without") else ""
        yield (
            f"Most of this effect is {control.cause}: {control.when}{without}, the statistic is "
            f"{number(trial.statistic, '.3g')}, where {none} is no effect."
        )

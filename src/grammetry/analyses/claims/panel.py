"""The panel that a verdict opens: its reason, its tests, and the curves or scores behind it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from grammetry.analyses.claims.explain import outcome, plainer, statistic, why, with_interval
from grammetry.analyses.claims.rule import Claim
from grammetry.analyses.claims.scorecard import CLAIMS, KEY, WORDING
from grammetry.analyses.controls.wording import CONTROLS
from grammetry.analyses.reporting import Results, counted, laid_out, listed
from grammetry.analyses.role.section import score_charts
from grammetry.config.paper import paper_model
from grammetry.typeset import ShownTable

_TASKS = {"role-binary": "binary", "role-tag": "pos"}
"""The classifiers' task behind each claim about them."""


@dataclass(frozen=True)
class Explained:
    """One claim in one model and corpus, with all that bears on it."""

    row: Any
    """Of the claims table."""
    id: str
    wording: str
    outcome: str
    """Of its controls, if it holds."""
    why: str
    evidence: ShownTable
    panels: list[str]
    """The curves that it rests on, as verdicts.js names them. Those that the study lacks too."""
    scores: list[dict[str, Any]]
    """The charts of the classifier that it rests on."""


def verdicts(results: Results) -> dict[str, list[Explained]]:
    """By claim. The rows for paper models that the study lacks are left out."""
    trials, readings, found = defaultdict(list), defaultdict(list), defaultdict(list)
    for trial in results.tables["controls/survival"].itertuples(index=False):
        trials[trial.claim, trial.corpus, trial.model].append(trial)
    for reading in _other_readings(results):
        readings[reading.claim, reading.corpus, reading.model].append(reading)
    claims = results.tables["claims"]
    for row in claims[claims["model"].isin(results.trained)].itertuples(index=False):
        key = tuple(getattr(row, name) for name in KEY)
        task = _TASKS.get(row.claim) if row.verdict != "not run" else None
        verdict = Explained(
            row=row,
            id=".".join(key),
            wording=WORDING[row.claim],
            outcome=outcome(row, trials[key]),
            why=" ".join([why(row, trials[key]), *_changes(readings[key])]),
            evidence=_evidence(row, trials[key], readings[key], _claim(row, results)),
            panels=list(_panels(row, trials[key], results)),
            scores=score_charts(results, row.corpus, row.model, task) if task else [],
        )
        found[row.claim].append(verdict)
    return found


def _claim(row: Any, results: Results) -> Claim:
    """The claim as it reads for this row's model."""
    kind = paper_model(results.study.define.models[row.model]) or results.family(row.model)
    forms = [claim for claim in CLAIMS if claim.id == row.claim]
    return next((claim for claim in forms if kind in claim.models), forms[0])


def _other_readings(results: Results) -> Iterator[Any]:
    """The verdicts with a neighbour of another form, and those that a variant changes."""
    if (table := results.tables.get("controls/other_form")) is not None:
        run = table[table["verdict"] != "not run"]
        yield from run.assign(when="with a neighbour of another form").itertuples(index=False)
    if (table := results.tables.get("controls/sensitivity")) is not None:
        changed = table.query("changed == True")
        when = [f"under the variant “{name}”" for name in changed["variant"]]
        yield from changed.assign(when=when).itertuples(index=False)


def _changes(readings: Sequence[Any]) -> Iterator[str]:
    changed = defaultdict(list)
    for reading in readings:
        if reading.changed:
            changed[reading.verdict].append(reading.when)
    for verdict, whens in changed.items():
        verb = "is inconclusive" if verdict == "inconclusive" else verdict
        yield f"The verdict depends on the method: {listed(whens)}, the claim {verb}."


def _evidence(row: Any, trials: Sequence[Any], readings: Sequence[Any], claim: Claim) -> ShownTable:
    """The paper's test, each control that was run, and then the method's other readings."""
    tests = [("as in the paper", row.verdict, row)] + [
        (CONTROLS[trial.control].when, trial.outcome if row.verdict == "holds" else "", trial)
        for trial in trials
        if trial.outcome != "not run"
    ]
    rows = []
    for name, result, test in tests:
        other = "" if test.meaning == row.meaning else f"The statistic here: {test.meaning}"
        fewer = pd.notna(gap := row.n_documents - test.n_documents) and gap > 0
        basis = f"from {counted(int(test.n_documents), 'document')}" if fewer else ""
        note = "; ".join(filter(None, [other, plainer(test.note), basis]))
        rows.append([name, result, statistic(test), plainer(test.threshold), note])
    # Their tables do not say which of a claim's several statistics decided.
    needed, note = plainer(row.threshold), "another reading of the method, and no control"
    if len(claim.parts) > 1:
        needed, note = "", f"{note}; another of the claim's statistics may have decided"
    for reading in readings:
        rows.append([reading.when, reading.verdict, with_interval(reading), needed, note])
    caption = f"{row.meaning}."
    if pd.notna(row.n_documents):
        caption += f" From {counted(int(row.n_documents), 'document')}."
    if row.verdict != "holds" and len(tests) > 1:
        caption += " The controls decide nothing, since the claim is not established."
    if skipped := [CONTROLS[t.control].when for t in trials if t.outcome == "not run"]:
        caption += f" Not tested {', nor '.join(skipped)}."
    own = row._asdict() | {"control": "none", "outcome": row.verdict}
    columns = list(trials[0]._fields if trials else row._fields)
    others = [r._asdict() | {"control": r.variant, "outcome": r.verdict} for r in readings]
    data = pd.DataFrame([own, *(trial._asdict() for trial in trials), *others], columns=columns)
    return laid_out(data, ["Tested", "Outcome", "Statistic", "Needed", "Note"], rows, caption)


def _panels(row: Any, trials: Sequence[Any], results: Results) -> Iterator[str]:
    """Each measure that the claim reads: as it is, under each control, and in each null model."""
    study, entries = results.study, results.study.define.models
    reads = _claim(row, results).reads
    named = re.match(r"curves of ([\w-]+)", plainer(row.note))
    controls = [trial.control for trial in trials if trial.outcome != "not run"]
    nulls = [
        m for m in study.models if entries[m].like == row.model and entries[m].control in controls
    ]
    for measure in reads if reads != ("classification",) else ():
        corpus = named[1] if named and measure != "accuracy" else row.corpus
        grouping = "class" if measure == "accuracy" and "cid" not in reads else "upos"
        yield f"{corpus}/{row.model}/{grouping}/{measure}"
        for control in [*controls, "other_form"]:
            own = "class" if control == "pooled" else grouping  # its clouds have no tags
            for curves in ("as_many", control) if control == "once_each" else (control,):
                yield f"{corpus}/{row.model}/{own}/{measure}.{curves}"
        yield from (f"{corpus}/{model}/{grouping}/{measure}" for model in nulls)

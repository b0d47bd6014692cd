"""The scorecard in the report: in words, at a glance, with its evidence and its controls."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from grammetry.analyses.claims import is_aside
from grammetry.analyses.claims.curves import MIN_DOCUMENTS
from grammetry.analyses.claims.explain import VERDICT_RULE as VERDICT_RULE
from grammetry.analyses.claims.explain import outcome, plainer, scope, statistic, why
from grammetry.analyses.claims.scorecard import CLAIMS, KEY, WORDING
from grammetry.analyses.controls.wording import CONTROLS
from grammetry.analyses.reporting import Results, counted, interval, laid_out, listed
from grammetry.config.paper import MODELS, paper_model
from grammetry.typeset import ShownTable

_OUTCOMES = ("survives", "does not survive", "inconclusive", "not testable", "not run")
_VERBS = {
    "holds": ("holds", "hold"),
    "does not hold": ("does not hold", "do not hold"),
    "inconclusive": ("is inconclusive", "are inconclusive"),
    "not run": ("was not run", "were not run"),
}


@dataclass(frozen=True)
class Summary:
    """What one model made of the claims."""

    title: str
    sentences: list[str]
    scopes: list[str]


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


def answer(results: Results) -> Iterator[str]:
    if not is_aside(results.study):
        yield from overview(results)


def overview(results: Results) -> Iterator[str]:
    claims = _own(results)
    yield (
        "Does a word's grammatical role shape its path through a transformer? This study tests the "
        "claims of “The Changing Geometry of Grammar” (Vallisa, Ravenda et al.) on "
        f"{results.sample('curves')}."
    )
    yield f"**Of {_tally(claims, 'claim' if claims['claim'].is_unique else 'test')}**"
    tested = claims[claims["verdict"] != "not run"]
    always = (tested["survives"] == "survives").groupby(tested["claim"], sort=False).all()
    if always.any():
        wordings = " ".join(f"“{WORDING[claim]}”" for claim in always.index[always])
        yield f"These hold in every model tested, and survive each control that was run: {wordings}"


def in_brief(results: Results) -> Iterator[str]:
    if is_aside(results.study):
        return
    for (model, corpus), rows in _own(results).groupby(["model", "corpus"], sort=False):
        lines = (f"  {row.verdict:15}{WORDING[row.claim]}" for row in rows.itertuples())
        yield "\n".join([f"{results.titles[model]} on {corpus}:", *lines])


def summaries(results: Results) -> list[Summary]:
    claims = results.tables["claims"]
    by_model = {key: claims[claims["model"] == key] for key in results.trained}
    return [Summary(results.titles[m], _sentences(r), _scopes(r)) for m, r in by_model.items()]


def verdicts(results: Results) -> dict[str, list[Explained]]:
    """By claim."""
    trials, found = defaultdict(list), defaultdict(list)
    for trial in results.tables["controls/survival"].itertuples(index=False):
        trials[trial.claim, trial.corpus, trial.model].append(trial)
    for row in _own(results).itertuples(index=False):
        own = trials[row.claim, row.corpus, row.model]
        verdict = Explained(
            row=row,
            id=".".join(getattr(row, key) for key in KEY),
            wording=WORDING[row.claim],
            outcome=outcome(row, own),
            why=why(row, own),
            evidence=_evidence(row, own),
            panels=list(_panels(row, own, results)),
        )
        found[row.claim].append(verdict)
    return found


def _own(results: Results) -> pd.DataFrame:
    """The verdicts on the study's models, without the rows for paper models that it lacks."""
    claims = results.tables["claims"]
    return claims[claims["model"].isin(results.trained)]


def _evidence(row: Any, trials: Sequence[Any]) -> ShownTable:
    """The paper's test, and then each control that was run."""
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
    caption = f"{row.meaning}."
    if pd.notna(row.n_documents):
        caption += f" From {counted(int(row.n_documents), 'document')}."
    if row.verdict != "holds" and len(tests) > 1:
        caption += " The controls decide nothing, since the claim is not established."
    if skipped := [CONTROLS[t.control].when for t in trials if t.outcome == "not run"]:
        caption += f" Not tested {', nor '.join(skipped)}."
    own = row._asdict() | {"control": "none", "outcome": row.verdict}
    columns = list(trials[0]._fields if trials else row._fields)
    data = pd.DataFrame([own, *(trial._asdict() for trial in trials)], columns=columns)
    return laid_out(data, ["Tested", "Outcome", "Statistic", "Needed", "Note"], rows, caption)


def _panels(row: Any, trials: Sequence[Any], results: Results) -> Iterator[str]:
    """Each measure that the claim reads: as it is, under each control, and in each null model."""
    study, entries = results.study, results.study.define.models
    kind = paper_model(entries[row.model]) or results.provenance["models"][row.model]["family"]
    readings = [claim for claim in CLAIMS if claim.id == row.claim]
    reads = next((claim for claim in readings if kind in claim.models), readings[0]).reads
    named = re.match(r"curves of ([\w-]+)", plainer(row.note))
    controls = [trial.control for trial in trials if trial.outcome != "not run"]
    nulls = [
        m for m in study.models if entries[m].like == row.model and entries[m].control in controls
    ]
    for measure in reads if reads != ("classification",) else ():
        corpus = named[1] if named and measure != "accuracy" else row.corpus
        grouping = "class" if measure == "accuracy" and "cid" not in reads else "upos"
        measures = [measure, *(f"{measure}.{control}" for control in controls)]
        yield from (f"{corpus}/{row.model}/{grouping}/{each}" for each in measures)
        yield from (f"{corpus}/{model}/{grouping}/{measure}" for model in nulls)


def _sentences(claims: pd.DataFrame) -> list[str]:
    """The claims are counted together unless some were put to several corpora."""
    if claims["claim"].is_unique:
        sentences = [f"Of {_tally(claims)}"]
    else:
        corpora = claims.groupby("corpus", sort=False)
        sentences = [f"On {corpus}, of {_tally(rows)}" for corpus, rows in corpora]
    if (claims["n_documents"] < MIN_DOCUMENTS).any():
        sentences.append(
            f"A verdict on fewer than {MIN_DOCUMENTS} documents is always inconclusive."
        )
    return sentences


def _tally(claims: pd.DataFrame, noun: str = "claim") -> str:
    counts = Counter(claims["verdict"])
    parts = [f"{n} {verbs[n != 1]}" for key, verbs in _VERBS.items() if (n := counts[key])]
    text = f"{counted(len(claims), noun)}, {listed(parts)}."
    outcomes = claims.loc[claims["verdict"] == "holds", "survives"]
    if outcomes.empty:
        return text
    untried = int((outcomes == "not run").sum())
    if untried == len(outcomes):
        return f"{text} No control was run."
    n = int((outcomes == "survives").sum())
    survive = f"{n or 'none'} {'survives' if n <= 1 else 'survive'}"
    if untried:
        survive = f"{untried} faced no control, and of the rest {survive}"
    return f"{text} Of those that hold, {survive} every control that was run."


def _scopes(claims: pd.DataFrame) -> list[str]:
    corpora: dict[str, list[str]] = {}
    for corpus, rows in claims.groupby("corpus", sort=False):
        said = scope(rows["paper_model"].all(), rows["paper_corpus"].all())
        corpora.setdefault(said, []).append(str(corpus))
    if len(corpora) == 1:
        return list(corpora)
    return [f"{listed(names)}. {said}" for said, names in corpora.items()]


def _trials_of_held(results: Results) -> pd.DataFrame:
    held = results.tables["claims"].query("verdict == 'holds'")[["claim", "corpus", "model"]]
    return results.tables["controls/survival"].merge(held)


def controls_faced(results: Results) -> list[str]:
    """The controls that were run on some claim that holds."""
    run = set(_trials_of_held(results).query("outcome != 'not run'")["control"])
    return [control.doing for name, control in CONTROLS.items() if name in run]


def outcome_table(results: Results) -> ShownTable:
    held = _trials_of_held(results)
    counts = Counter(zip(held["control"], held["outcome"], strict=True))
    rows = [
        [control.when, control.doing, *(counts[name, each] for each in _OUTCOMES)]
        for name, control in CONTROLS.items()
        if name in set(results.tables["controls/survival"]["control"])
    ]
    header = ["Tested", "The claim must survive", *map(str.capitalize, _OUTCOMES)]
    return laid_out(held, header, rows, "What each control made of the verdicts that hold.")


def variant_table(results: Results) -> ShownTable:
    table, main = results.tables["controls/sensitivity"], dict(results.study.method)
    rows = []
    for name, method in results.study.variants.items():
        own = table[table["variant"] == name]
        compared = (own["verdict"] != "not run") & (own["baseline_verdict"] != "not run")
        changes = listed(f"{key}: {value}" for key, value in method if value != main[key])
        rows.append([name, changes, compared.sum(), own["changed"].sum()])
    header = ["Variant", "Setting", "Verdicts compared", "Changed"]
    return laid_out(table, header, rows, "How many verdicts depend on each open choice.")


def change_table(results: Results) -> ShownTable:
    changed = results.tables["controls/sensitivity"].query("changed == True")
    return _beside_baseline(changed, results, "The verdicts that change.")


def other_form_table(results: Results) -> ShownTable:
    table = results.tables["controls/other_form"].assign(variant="another form")
    caption = (
        "The claims about cII when a word's neighbour must have another form, while its repeats "
        "still count as rivals. This is an option of the authors' code, and no control."
    )
    return _beside_baseline(table[table["verdict"] != "not run"], results, caption)


def _beside_baseline(table: pd.DataFrame, results: Results, caption: str) -> ShownTable:
    rows = [
        [
            *(row.variant, WORDING[row.claim], results.titles[row.model], row.corpus),
            *(row.baseline_verdict, row.verdict, interval(row.statistic, row.low, row.high, ".3g")),
        ]
        for row in table.itertuples()
    ]
    header = [
        "Variant",
        "Claim",
        "Model",
        "Corpus",
        "Baseline",
        "Verdict",
        "Statistic (95% interval)",
    ]
    return laid_out(table, header, rows, caption)


def absent(results: Results) -> dict[str, str]:
    lacking = {}
    if "encoder" not in results.families:
        lacking["encoder"] = (
            "The study has no encoder, so the claims about encoders and the topic probe "
            "(Figures 2 and 3) are absent."
        )
    if "decoder" not in results.families:
        lacking["decoder"] = "The study has no decoder, so the claims about decoders are absent."
    others = set(results.tables["claims"]["model"]) - set(results.trained)
    if models := [model.name for key, model in MODELS.items() if key in others]:
        lacking["models"] = (
            f"The study lacks {listed(models)}, and a claim about one model's layers is not run "
            "on another."
        )
    if not (results.tables["claims"]["verdict"] == "holds").any():
        lacking["held"] = "None of the paper's claims holds, so none faced a control."
    if not results.study.variants:
        lacking["variants"] = (
            "The study has no variants, so it does not show which verdicts depend on a choice "
            "that the paper leaves open."
        )
    return lacking


def methods(results: Results) -> Iterator[str]:
    study = results.study
    yield (
        "Each claim was judged by a fixed threshold on a 95% interval from resampling documents "
        f"(seed {study.seed})."
    )
    if controls := controls_faced(results):
        yield f"The claims that held faced these controls: {'; '.join(controls)}."
    else:
        yield "No claim faced a control."
    if study.variants:
        yield f"The verdicts were reached again under {counted(len(study.variants), 'variant')}."

"""The scorecard in the report: each model's tally, and what the controls and variants did."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from grammetry.analyses.claims import is_aside
from grammetry.analyses.claims.curves import MIN_DOCUMENTS
from grammetry.analyses.claims.explain import VERDICT_RULE as VERDICT_RULE
from grammetry.analyses.claims.explain import scope
from grammetry.analyses.claims.findings import findings as findings
from grammetry.analyses.claims.panel import verdicts as verdicts
from grammetry.analyses.claims.scorecard import WORDING
from grammetry.analyses.controls.wording import CONTROLS
from grammetry.analyses.reporting import Results, counted, interval, laid_out, listed
from grammetry.config.paper import MODELS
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
    family: str
    sentences: list[str]
    scopes: list[str]


def answer(results: Results) -> Iterator[str]:
    if not is_aside(results.study):
        yield from findings(results)


def summaries(results: Results) -> list[Summary]:
    claims = results.tables["claims"]
    by_model = {key: claims[claims["model"] == key] for key in results.trained}
    return [
        Summary(results.titles[model], results.family(model), _sentences(rows), _scopes(rows))
        for model, rows in by_model.items()
    ]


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


def _tally(claims: pd.DataFrame) -> str:
    counts = Counter(claims["verdict"])
    parts = [f"{n} {verbs[n != 1]}" for key, verbs in _VERBS.items() if (n := counts[key])]
    text = f"{counted(len(claims), 'claim')}, {listed(parts)}."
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

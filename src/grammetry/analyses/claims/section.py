"""The scorecard in the report: in words, at a glance, with its evidence and its controls."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from grammetry.analyses.claims.curves import MIN_DOCUMENTS
from grammetry.analyses.claims.page import EVIDENCE, evidence_cells, in_words, scope
from grammetry.analyses.claims.page import VERDICT_RULE as VERDICT_RULE
from grammetry.analyses.claims.scorecard import KEY, WORDING
from grammetry.analyses.claims.survival import CONTROLS
from grammetry.analyses.reporting import Results, counted, interval, laid_out, listed
from grammetry.config.paper import MODELS
from grammetry.typeset import Table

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
    evidence: Table


def summaries(results: Results) -> list[Summary]:
    claims = results.tables["claims"]
    by_model = {title: claims[claims["model"] == key] for key, title in results.trained.items()}
    return [
        Summary(title, _sentences(rows), _scopes(rows), _evidence(rows, title))
        for title, rows in by_model.items()
    ]


def verdicts(results: Results) -> pd.DataFrame:
    """Those of the study's own models, with the `wording` and the `deciding` controls in words."""
    claims, trials = results.tables["claims"], results.tables["controls/survival"]
    names = trials["control"].map(CONTROLS)
    deciding = names.groupby([trials[key] for key in (*KEY, "outcome")]).agg(listed).to_dict()
    keys = claims[[*KEY, "survives"]].itertuples(index=False)
    claims = claims.assign(deciding=[deciding.get(tuple(key), "") for key in keys])
    return claims[claims["model"].isin(results.trained)].assign(
        wording=claims["claim"].map(WORDING)
    )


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
    if (outcomes == "not run").all():
        return f"{text} No control was run."
    n = int((outcomes == "survives").sum())
    survive = f"{n or 'none'} {'survives' if n <= 1 else 'survive'}"
    return f"{text} Of those that hold, {survive} every control that was run."


def _scopes(claims: pd.DataFrame) -> list[str]:
    corpora: dict[str, list[str]] = {}
    for corpus, rows in claims.groupby("corpus", sort=False):
        said = scope(rows["paper_model"].all(), rows["paper_corpus"].all())
        corpora.setdefault(said, []).append(str(corpus))
    if len(corpora) == 1:
        return list(corpora)
    return [f"{listed(names)}. {said}" for said, names in corpora.items()]


def _evidence(claims: pd.DataFrame, title: str) -> Table:
    header = ["Claim", "Corpus", "Verdict", *EVIDENCE]
    rows = [
        [row.claim, row.corpus, row.verdict, *evidence_cells(row)[:-1], _note(row)]
        for row in claims.itertuples()
    ]
    return laid_out(claims, header, rows, f"The statistic that decided each verdict for {title}.")


def _note(row: Any) -> str:
    note, skipped = ("" if pd.isna(cell) else cell for cell in (row.note, row.controls_not_run))
    return "; ".join(filter(None, [note, skipped and f"controls not run: {skipped}"]))


def outcome_table(results: Results) -> Table:
    trials = results.tables["controls/survival"]
    keys = ["claim", "corpus", "model"]
    held = trials.merge(results.tables["claims"].query("verdict == 'holds'")[keys])
    counts = Counter(zip(held["control"], held["outcome"], strict=True))
    outcomes = _OUTCOMES if counts else ()
    rows = [
        [control, meaning, *(counts[control, outcome] for outcome in outcomes)]
        for control, meaning in CONTROLS.items()
    ]
    header = ["Control", "The claim must survive", *map(str.capitalize, outcomes)]
    caption = "What each control made of the verdicts that hold." if counts else "The controls."
    return laid_out(held, header, rows, caption)


def trial_table(results: Results, model: str) -> Table:
    trials = results.tables["controls/survival"].query("model == @model and outcome != 'not run'")
    rows = [
        [row.claim, row.corpus, row.control, in_words(row.outcome), *evidence_cells(row)]
        for row in trials.itertuples()
    ]
    caption = (
        "Every control that was run. For permuted_tags the interval is the range that shuffled "
        "tags give."
    )
    return laid_out(trials, ["Claim", "Corpus", "Control", "Outcome", *EVIDENCE], rows, caption)


def variant_table(results: Results) -> Table:
    table, main = results.tables["controls/sensitivity"], dict(results.study.method)
    rows = []
    for name, method in results.study.variants.items():
        own = table[table["variant"] == name]
        compared = (own["verdict"] != "not run") & (own["baseline_verdict"] != "not run")
        changes = listed(f"{key}: {value}" for key, value in method if value != main[key])
        rows.append([name, changes, compared.sum(), own["changed"].sum()])
    header = ["Variant", "Setting", "Verdicts compared", "Changed"]
    return laid_out(table, header, rows, "How many verdicts depend on each open choice.")


def change_table(results: Results) -> Table:
    changed = results.tables["controls/sensitivity"].query("changed == True")
    rows = [
        [
            *(row.variant, row.claim, results.titles[row.model], row.corpus),
            *(row.baseline_verdict, row.verdict, interval(row.statistic, row.low, row.high, ".3g")),
        ]
        for row in changed.itertuples()
    ]
    header = ["Variant", "Claim", "Model", "Corpus", "Baseline", "Verdict", EVIDENCE[0]]
    return laid_out(changed, header, rows, "The verdicts that change.")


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
    if not results.study.variants:
        lacking["variants"] = (
            "The study has no variants, so it does not show which verdicts depend on a choice "
            "that the paper leaves open."
        )
    return lacking


def methods(results: Results) -> Iterator[str]:
    study = results.study
    controls = "and then put to its controls" if study.controls else "with the controls off"
    yield (
        "Each claim was judged by a fixed threshold on a 95% interval from resampling documents "
        f"(seed {study.seed}), {controls}."
    )
    if study.variants:
        yield f"The verdicts were reached again under {counted(len(study.variants), 'variant')}."

"""The scorecard: a verdict on each claim for each model, and what its controls made of it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from grammetry.analyses.claims import about_curves, about_layers, about_probes
from grammetry.analyses.claims.evidence import Controls, Evidence, Resampled, Source
from grammetry.analyses.claims.rule import (
    Claim,
    Finding,
    judge,
)
from grammetry.analyses.claims.survival import (
    Outcome,
    overall,
    testable_groups,
    try_control,
    under_controls,
)

CLAIMS: tuple[Claim, ...] = (
    about_curves.EXPAND_EARLIER,
    about_curves.COLLAPSE_SOONER,
    about_curves.SPREAD_NARROWS,
    about_curves.ENCODER_COUPLING,
    about_curves.DECODER_COUPLING,
    about_curves.ENCODER_SATURATION,
    about_curves.DECODER_SATURATION,
    about_curves.ENCODER_FUNCTION_STABLE,
    about_curves.DECODER_FUNCTION_DETACH,
    about_curves.PROPN_STABLE,
    about_layers.MODERNBERT_DET_16,
    about_layers.BIGBIRD_PEAK_13,
    about_layers.GEMMA_PEAKS,
    about_layers.LLAMA_PEAKS,
    about_probes.ROLE_BINARY,
    about_probes.ROLE_TAG,
    *about_probes.ABSORPTION,
    about_probes.COINCIDES_TO_FIRST,
    about_probes.COINCIDES_TO_LAST,
    about_probes.COMPRESSION_INFORMATIVE,
)
"""A claim appears once for each way that it reads; at most one of them applies to any model."""

WORDING = {claim.id: claim.wording for claim in CLAIMS}

KEY = ["claim", "corpus", "model"]
_FIGURES = ["statistic", "low", "high"]
CLAIM_COLUMNS = [
    *KEY,
    *_FIGURES,
    *("verdict", "survives", "threshold", "meaning", "n_documents"),
    *("paper_model", "paper_corpus", "controls_not_run", "note"),
]
SURVIVAL_COLUMNS = [
    *KEY,
    "control",
    *_FIGURES,
    *("outcome", "threshold", "meaning", "n_documents", "note"),
]

SENSITIVITY_COLUMNS = [
    *KEY,
    *("variant", "statistic", "low", "high", "verdict", "baseline_verdict", "changed"),
]

Row = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Scorecard:
    claims: pd.DataFrame
    """`CLAIM_COLUMNS`, with one row for each `KEY`."""
    survival: pd.DataFrame
    """`SURVIVAL_COLUMNS`, with one row for each `KEY` and control. A claim not run has none."""


def scorecard(cases: Iterable[tuple[Evidence, Controls]], *, seed: int) -> Scorecard:
    """Judge every claim that applies to each corpus and model, reading one case at a time.

    Cases of one model may share the corpus of their classifiers or topic probe. Its claims then
    appear once, from the first case that can run them. A claim about the layers of a paper model
    that no case has appears once, as not run.
    """
    found: dict[tuple[str, ...], tuple[Row, list[Row]]] = {}
    corpora = []
    for evidence, controls in cases:
        corpora.append(Source(evidence.corpus, evidence.paper_corpus))
        for row, trials in _score(evidence, controls, seed):
            key = tuple(row[column] for column in KEY)
            if key not in found or found[key][0]["verdict"] == "not run":
                found[key] = row, trials
    rows = [row for row, _ in found.values()]
    if corpora:
        named = {row["claim"] for row in rows}
        rows += [
            _absent(c, corpora[0]) for c in CLAIMS if _needs_one_model(c) and c.id not in named
        ]
    survival = [trial for _, trials in found.values() for trial in trials]
    return Scorecard(_table(rows, CLAIM_COLUMNS), _table(survival, SURVIVAL_COLUMNS))


def _score(evidence: Evidence, controls: Controls, seed: int) -> Iterable[tuple[Row, list[Row]]]:
    resampled = Resampled.of(evidence, seed)
    altered, testable = (
        under_controls(resampled, evidence, controls, seed),
        testable_groups(controls),
    )
    for claim in CLAIMS:
        if (evidence.paper_model or evidence.family) not in claim.models:
            continue
        finding, source = judge(claim, resampled), _source(claim, evidence)
        key = {"claim": claim.id, "corpus": source.corpus, "model": evidence.model}
        trials = []
        for control in claim.controls if finding.verdict != "not run" else ():
            trial = try_control(claim, control, altered.get(control), testable)
            judged = finding.verdict == "holds" or trial.outcome == "not run"
            outcome: Outcome = trial.outcome if judged else "nothing to survive"
            result = {"control": control, "outcome": outcome, "threshold": trial.condition}
            trials.append(key | _cells(trial.finding) | result)
        row = key | _verdict(finding, source, evidence.paper_model is not None, trials)
        if source.corpus != evidence.corpus and len(claim.reads) > 1:
            row["note"] = "; ".join([f"curves of {evidence.corpus}", *finding.notes])
        yield row, trials


def _source(claim: Claim, evidence: Evidence) -> Source:
    """The corpus that a row names. It is the paper's only if every corpus that it reads is."""
    curves = Source(evidence.corpus, evidence.paper_corpus)
    if "classification" in claim.reads:
        return evidence.role_source or curves
    if "accuracy" not in claim.reads:
        return curves
    topic = evidence.topic_source or curves
    alone = len(claim.reads) == 1
    return Source(topic.corpus, topic.paper_corpus and (alone or curves.paper_corpus))


def _needs_one_model(claim: Claim) -> bool:
    """Whether the claim is about one of the paper's models, and no other."""
    return claim.layers_of is not None and sum(other.id == claim.id for other in CLAIMS) == 1


def _absent(claim: Claim, source: Source) -> Row:
    finding = Finding("not run", claim.parts[0], notes=("the study lacks this model",))
    key = {"claim": claim.id, "corpus": source.corpus, "model": claim.layers_of}
    return key | _verdict(finding, source, True, [])


def _verdict(finding: Finding, source: Source, paper_model: bool, trials: Sequence[Row]) -> Row:
    outcomes = [trial["outcome"] for trial in trials]
    nothing = finding.verdict in ("does not hold", "inconclusive")
    return _cells(finding) | {
        "verdict": finding.verdict,
        "survives": "nothing to survive" if nothing else overall(outcomes),
        "paper_model": paper_model,
        "paper_corpus": source.paper_corpus,
        "controls_not_run": ", ".join(t["control"] for t in trials if t["outcome"] == "not run"),
    }


def _cells(finding: Finding) -> Row:
    return asdict(finding.estimate) | {
        "threshold": str(finding.part.threshold),
        "meaning": finding.part.meaning,
        "n_documents": finding.n_documents,
        "note": "; ".join(finding.notes),
    }


def _table(rows: Sequence[Row], columns: list[str]) -> pd.DataFrame:
    order = list(WORDING)
    ordered = sorted(rows, key=lambda row: order.index(row["claim"]))
    types = dict.fromkeys(_FIGURES, "float64") | {"n_documents": "Int64"}
    return pd.DataFrame(ordered, columns=columns).astype(types)


def sensitivity(tables: Mapping[str, pd.DataFrame], *, baseline: str) -> pd.DataFrame:
    """Each variant's verdicts beside the baseline's, given their claims tables by name.

    A row is `changed` if the verdicts differ and both were run. A row that the baseline lacks
    counts as not run there.
    """
    base = tables[baseline][[*KEY, "verdict"]].rename(columns={"verdict": "baseline_verdict"})
    variants = [table.assign(variant=name) for name, table in tables.items() if name != baseline]
    if not variants:
        return pd.DataFrame(columns=SENSITIVITY_COLUMNS)
    rows = pd.concat(variants).merge(base, on=KEY, how="left", validate="many_to_one")
    rows["baseline_verdict"] = rows.baseline_verdict.fillna("not run")
    run = (rows.verdict != "not run") & (rows.baseline_verdict != "not run")
    return rows.assign(changed=run & (rows.verdict != rows.baseline_verdict))[SENSITIVITY_COLUMNS]

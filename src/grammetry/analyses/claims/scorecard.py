"""The scorecard: a verdict on each claim for each model, and what its controls made of it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from grammetry.analyses.claims import about_curves, about_layers, about_probes
from grammetry.analyses.claims.cases import CorpusUsed
from grammetry.analyses.claims.evidence import Evidence, resample, under_control
from grammetry.analyses.claims.rule import Claim, Finding, judge, not_run
from grammetry.analyses.claims.survival import overall, try_control
from grammetry.analyses.controls.wording import CONTROLS

CLAIMS = [*about_curves.CLAIMS, *about_layers.CLAIMS, *about_probes.CLAIMS]
"""A claim appears once for each way that it reads; at most one of them applies to any model."""

WORDING = {claim.id: claim.wording for claim in CLAIMS}

OF_RANKS = {claim.id for claim in CLAIMS if {"to_first", "to_last"} & set(claim.reads)}

KEY = ["claim", "corpus", "model"]
_FIGURES = ["statistic", "low", "high"]
_BASIS = ["threshold", "meaning", "n_documents"]
CLAIM_COLUMNS = [*KEY, *_FIGURES, "verdict", "survives", *_BASIS]
CLAIM_COLUMNS += ["paper_model", "paper_corpus", "controls_not_run", "note"]
SURVIVAL_COLUMNS = [*KEY, "control", *_FIGURES, "outcome", *_BASIS, "note"]
SENSITIVITY_COLUMNS = [*KEY, "variant", *_FIGURES, "verdict", "baseline_verdict", "changed"]

Cells = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Scorecard:
    claims: pd.DataFrame
    """`CLAIM_COLUMNS`, with one row for each `KEY`."""
    survival: pd.DataFrame
    """`SURVIVAL_COLUMNS`, with one row for each `KEY` and control. A claim not run has none."""


def scorecard(cases: Iterable[Evidence], *, seed: int) -> Scorecard:
    """Judge every claim that applies to each corpus and model, reading one case at a time.

    Cases of one model may share the corpus of their classifiers or topic probe. Its claims then
    appear once, from the first case that can run them. A claim about the layers of a paper model
    that no case has appears once, as not run.
    """
    found: dict[tuple[str, ...], tuple[Cells, list[Cells]]] = {}
    corpora = []
    for evidence in cases:
        corpora.append(evidence.sources["curves"])
        for row, trials in _score(evidence, seed):
            name = tuple(row[column] for column in KEY)
            if name not in found or found[name][0]["verdict"] == "not run":
                found[name] = row, trials
    rows = [row for row, _ in found.values()]
    named = {row["claim"] for row in rows}
    for claim in about_layers.CLAIMS:
        if corpora and claim.id not in named:
            key = {"claim": claim.id, "corpus": corpora[0].corpus, "model": claim.layers_of}
            finding = not_run(claim, "the study lacks this model")
            rows.append(key | _verdict(finding, corpora[0], True, []))
    survival = [trial for _, trials in found.values() for trial in trials]
    return Scorecard(_table(rows, CLAIM_COLUMNS), _table(survival, SURVIVAL_COLUMNS))


def _score(evidence: Evidence, seed: int) -> Iterable[tuple[Cells, list[Cells]]]:
    resampled, curves = resample(evidence, seed), evidence.sources["curves"].corpus
    altered = {control: under_control(control, resampled, evidence, seed) for control in CONTROLS}
    for claim in CLAIMS:
        if (evidence.paper_model or evidence.family) not in claim.models:
            continue
        finding, source = judge(claim, resampled), _source(claim, evidence.sources)
        key = {"claim": claim.id, "corpus": source.corpus, "model": evidence.model}
        trials = []
        for control in claim.controls if finding.verdict != "not run" else ():
            outcome, found, needed = try_control(claim, control, altered[control])
            if finding.verdict != "holds" and outcome != "not run":
                outcome = "nothing to survive"
            result = {"control": control, "outcome": outcome, "threshold": needed}
            trials.append(key | _cells(found) | result)
        row = key | _verdict(finding, source, evidence.paper_model is not None, trials)
        if source.corpus != curves and len(claim.reads) > 1:
            row["note"] = "; ".join([f"curves of {curves}", *finding.notes])
        yield row, trials


def _source(claim: Claim, sources: Mapping[str, CorpusUsed]) -> CorpusUsed:
    """The corpus that a row names. It is the paper's only if every corpus that it reads is."""
    experiments = {"classification": "role", "accuracy": "topic"}
    read = [sources.get(experiments.get(name, "curves"), sources["curves"]) for name in claim.reads]
    return CorpusUsed(read[0].corpus, all(source.paper_corpus for source in read))


def _verdict(
    finding: Finding, source: CorpusUsed, paper_model: bool, trials: Sequence[Cells]
) -> Cells:
    outcomes = [trial["outcome"] for trial in trials]
    nothing = finding.verdict in ("does not hold", "inconclusive")
    return _cells(finding) | {
        "verdict": finding.verdict,
        "survives": "nothing to survive" if nothing else overall(outcomes),
        "paper_model": paper_model,
        "paper_corpus": source.paper_corpus,
        "controls_not_run": ", ".join(t["control"] for t in trials if t["outcome"] == "not run"),
    }


def _cells(finding: Finding) -> Cells:
    return asdict(finding.estimate) | {
        "threshold": str(finding.part.threshold),
        "meaning": finding.part.meaning,
        "n_documents": finding.n_documents,
        "note": "; ".join(finding.notes),
    }


def _table(rows: Sequence[Cells], columns: list[str]) -> pd.DataFrame:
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

"""Whether a claim survives the controls that bear on it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

import numpy as np
from scipy.stats import false_discovery_control

from grammetry.analyses.claims.about_probes import CONTROL_PARTS
from grammetry.analyses.claims.evidence import NULL_MODELS, Resampled
from grammetry.analyses.claims.rule import (
    Claim,
    Estimate,
    Finding,
    Part,
    Threshold,
    Verdict,
    judge,
    not_run,
)
from grammetry.analyses.curves.layer_order import ordered_p

Outcome = Literal[
    "survives", "does not survive", "inconclusive", "not testable", "not run", "nothing to survive"
]

_OUTCOMES: dict[Verdict, Outcome] = {
    "holds": "survives",
    "does not hold": "does not survive",
    "inconclusive": "inconclusive",
    "not run": "not run",
}
_IN_NULL_MODEL: dict[Verdict, Outcome] = {
    **_OUTCOMES,
    "holds": "does not survive",
    "does not hold": "survives",
}
_WORST_FIRST: tuple[Outcome, ...] = ("does not survive", "inconclusive", "not testable", "survives")


def try_control(
    claim: Claim, control: str, resampled: Resampled | None
) -> tuple[Outcome, Finding, str]:
    """Put a claim to a control, given the evidence as that control alters it.

    The text that is returned says what the statistic must do for the claim to survive.
    """
    if resampled is None:
        return "not run", not_run(claim, "the study lacks this control"), ""
    if (claim.id, control) in CONTROL_PARTS:
        claim = replace(claim, parts=[CONTROL_PARTS[claim.id, control]])
    elif control == "layer_order":
        claim = replace(claim, parts=[_ordered_part(claim)])
    finding = judge(claim, resampled)
    if control in NULL_MODELS:
        return _IN_NULL_MODEL[finding.verdict], finding, finding.part.threshold.opposite
    if resampled.baseline:
        return _beside_baseline(claim, finding, resampled.baseline)
    return _OUTCOMES[finding.verdict], finding, str(finding.part.threshold)


def _beside_baseline(
    claim: Claim, finding: Finding, baseline: Resampled
) -> tuple[Outcome, Finding, str]:
    """A smaller cloud can lose a claim by its size alone, and then repetition is not to blame."""
    if finding.verdict == "not run":  # a tag has too few forms
        return "not testable", finding, ""
    at_random = judge(replace(claim, parts=[finding.part]), baseline)
    note = f"as many words at random give {at_random.estimate}"
    testable = "holds" in (finding.verdict, at_random.verdict)
    outcome = _OUTCOMES[finding.verdict] if testable else "not testable"
    return outcome, replace(finding, notes=[*finding.notes, note]), str(finding.part.threshold)


def overall(outcomes: Iterable[Outcome]) -> Outcome:
    """The worst outcome among the controls that were run."""
    found = set(outcomes)
    return next((outcome for outcome in _WORST_FIRST if outcome in found), "not run")


def _ordered_part(claim: Claim) -> Part:
    def smallest_p(resampled: Resampled) -> Estimate:
        assert claim.correlates is not None
        x, y = claim.correlates(resampled)
        pairs = zip(x[:, 0], y[:, 0], strict=True)
        p = np.array([ordered_p(a, b, method=m) for a, b in pairs for m in claim.methods])
        p = p[np.isfinite(p)]
        return Estimate(*[float(false_discovery_control(p).min())] * 3) if len(p) else Estimate()

    meaning = "Smallest corrected p-value that respects the order of layers"
    return Part(meaning, smallest_p, Threshold("at most", 0.05))

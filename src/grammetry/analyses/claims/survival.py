"""Whether a claim survives the controls that bear on it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.stats import false_discovery_control

from grammetry.analyses.claims.claim import NULL_MODELS, Claim, Finding, Part, judge
from grammetry.analyses.claims.resampled import Resampled
from grammetry.analyses.claims.role import CONTROL_PARTS
from grammetry.analyses.claims.rule import Estimate, Threshold, Verdict
from grammetry.analyses.controls.layer_order import ordered_p

Outcome = Literal[
    "survives", "does not survive", "inconclusive", "not testable", "not run", "nothing to survive"
]

CONTROLS = {
    "count_matched": "Words are compared with words that repeat about as often.",
    "permuted_tags": "Tags are permuted among word types that repeat about as often.",
    "barred": "Other occurrences of the same word are barred as neighbours.",
    "surface": "Geometry must add to a word's count, pieces and position.",
    "document_split": "No document is in both the training and the test words.",
    "word_type_split": "No word type is in both the training and the test words.",
    "standardised": "The topic probe is standardised and run to convergence.",
    "layer_order": "The p-values respect the order of layers.",
    "without_last": "The last layer, where to-last cII is fixed, is left out.",
    "untrained": "The claim must not hold in the same model with random weights.",
    "shuffled_words": "The claim must not hold when each document's words are shuffled.",
}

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


@dataclass(frozen=True)
class Trial:
    """What one control made of one claim."""

    outcome: Outcome
    finding: Finding
    condition: str
    """What the statistic must do for the claim to survive."""


def try_control(
    claim: Claim, control: str, resampled: Resampled | None, testable: Collection[str]
) -> Trial:
    """Put a claim to a control, given the evidence as that control alters it."""
    if resampled is None:
        lacking = Finding("not run", claim.parts[0], notes=("the study lacks this control",))
        return Trial("not run", lacking, "")
    if control in ("count_matched", "permuted_tags"):
        return _within_bands(claim, control, resampled, testable)
    if control in NULL_MODELS:
        finding = judge(claim, resampled)
        return Trial(_IN_NULL_MODEL[finding.verdict], finding, finding.part.threshold.opposite)
    if (claim.id, control) in CONTROL_PARTS:
        claim = replace(claim, parts=(CONTROL_PARTS[claim.id, control],))
    elif control == "layer_order":
        claim = replace(claim, parts=(_ordered_part(claim),))
    finding = judge(claim, resampled)
    return Trial(_OUTCOMES[finding.verdict], finding, str(finding.part.threshold))


def overall(outcomes: Iterable[Outcome]) -> Outcome:
    """The worst outcome among the controls that were run."""
    found = set(outcomes)
    return next((outcome for outcome in _WORST_FIRST if outcome in found), "not run")


def _within_bands(
    claim: Claim, control: str, resampled: Resampled, testable: Collection[str]
) -> Trial:
    needed = ("function", "content", *claim.tags)
    if thin := [group for group in needed if group not in testable]:
        note = f"under half the words lie in mixed bands for {', '.join(thin)}"
        return Trial("not testable", Finding("not run", claim.parts[0], notes=(note,)), "")
    permuted = control == "permuted_tags"
    finding = judge(claim, resampled, Threshold.against_null if permuted else Threshold.verdict)
    if finding.verdict == "not run":
        return Trial("not testable", finding, "")
    condition = f"{finding.part.threshold}{', against the null band' if permuted else ''}"
    return Trial(_OUTCOMES[finding.verdict], finding, condition)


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

"""Whether a claim survives the controls that bear on it."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Literal, NamedTuple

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
from grammetry.analyses.controls.layer_order import ordered_p

Outcome = Literal[
    "survives", "does not survive", "inconclusive", "not testable", "not run", "nothing to survive"
]


class Control(NamedTuple):
    """A control in plain words, which are all that the scorecard's pages know of it."""

    when: str
    """Completes "the claim fails ..."."""
    doing: str
    """Completes "the claim must survive ..."."""
    cause: str
    """Completes "if it fails, it may come from ..."."""


CONTROLS = {
    "count_matched": Control(
        "among words that repeat equally often",
        "comparing words that repeat about equally often",
        "how often words repeat",
    ),
    "permuted_tags": Control(
        "against shuffled tags",
        "shuffling the tags among words that repeat about equally often",
        "how often words repeat",
    ),
    "barred": Control(
        "with a word's own repeats set aside",
        "setting a word's own repeats aside as its neighbours",
        "a word's neighbour being another copy of itself",
    ),
    "without_outliers": Control(
        "without the words that have huge vectors",
        "leaving out the few words that have huge vectors, and measuring the rest again",
        "a few words with huge vectors",
    ),
    "surface": Control(
        "beside a word's count, pieces and position",
        "allowing for a word's count, pieces and position",
        "a word's count, pieces and position",
    ),
    "document_split": Control(
        "on unseen documents",
        "testing the classifier on documents that it never saw",
        "the classifier's memory of particular documents",
    ),
    "word_type_split": Control(
        "on unseen word types",
        "testing the classifier on word types that it never saw",
        "the classifier's memory of particular words",
    ),
    "standardised": Control(
        "with a standardised probe",
        "standardising the topic probe and letting it converge",
        "a probe that stops before it has converged",
    ),
    "layer_order": Control(
        "once the order of layers is allowed for",
        "allowing for the order of layers in the p-values",
        "the chance likeness of two smooth curves",
    ),
    "without_last": Control(
        "without the last layer",
        "leaving out the last layer (where to-last cII is fixed)",
        "the last layer, where to-last cII is fixed",
    ),
    "untrained": Control(
        "against a model with random weights",
        "checking that it fails in the same model with random weights",
        "the model's architecture, with no training",
    ),
    "shuffled_words": Control(
        "against words in random order",
        "checking that it fails when each document's words are shuffled",
        "the words themselves, whatever their order",
    ),
}
"""By their names in the tables."""

AGAINST_NULL = ", against the null band"
"""Ends the threshold of a row whose `low` and `high` are what shuffled tags give."""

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
    claim: Claim, control: str, resampled: Resampled | None, testable: Collection[str]
) -> tuple[Outcome, Finding, str]:
    """Put a claim to a control, given the evidence as that control alters it.

    The text that is returned says what the statistic must do for the claim to survive.
    """
    if resampled is None:
        return "not run", not_run(claim, "the study lacks this control"), ""
    in_bands, permuted = control in ("count_matched", "permuted_tags"), control == "permuted_tags"
    thin = [group for group in ("function", "content", *claim.tags) if group not in testable]
    if in_bands and thin:
        note = f"under half the words lie in mixed bands for {', '.join(thin)}"
        return "not testable", not_run(claim, note), ""
    if (claim.id, control) in CONTROL_PARTS:
        claim = replace(claim, parts=[CONTROL_PARTS[claim.id, control]])
    elif control == "layer_order":
        claim = replace(claim, parts=[_ordered_part(claim)])
    finding = judge(claim, resampled, Threshold.against_null if permuted else Threshold.verdict)
    if control in NULL_MODELS:
        return _IN_NULL_MODEL[finding.verdict], finding, finding.part.threshold.opposite
    if in_bands and finding.verdict == "not run":
        return "not testable", finding, ""
    condition = f"{finding.part.threshold}{AGAINST_NULL if permuted else ''}"
    return _OUTCOMES[finding.verdict], finding, condition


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

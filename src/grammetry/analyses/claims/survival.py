"""Whether a claim survives the controls that bear on it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from grammetry.analyses.claims.about_probes import CONTROL_PARTS
from grammetry.analyses.claims.curves import (
    Curves,
)
from grammetry.analyses.claims.evidence import (
    Controls,
    Evidence,
    Resampled,
    resample_curves,
    topic_accuracy,
)
from grammetry.analyses.claims.rule import (
    NULL_MODELS,
    Claim,
    Estimate,
    Finding,
    Part,
    Threshold,
    Verdict,
    judge,
)
from grammetry.analyses.controls.layer_order import ordered_p
from grammetry.analyses.controls.repetition import CONTROLLED

Outcome = Literal[
    "survives", "does not survive", "inconclusive", "not testable", "not run", "nothing to survive"
]


class Control(NamedTuple):
    name: str
    """Completes "the claim does not survive ..."."""
    meaning: str


CONTROLS = {
    "count_matched": Control(
        "comparing words that repeat equally often",
        "Words are compared with words that repeat about as often.",
    ),
    "permuted_tags": Control(
        "comparing with shuffled tags",
        "Tags are shuffled among word types that repeat about as often.",
    ),
    "barred": Control(
        "setting a word's own repeats aside",
        "Other occurrences of the same word may not be its neighbour.",
    ),
    "surface": Control(
        "allowing for a word's count, pieces and position",
        "Geometry must add to a word's count, pieces and position.",
    ),
    "document_split": Control(
        "testing on unseen documents", "No document is in both the training and the test words."
    ),
    "word_type_split": Control(
        "testing on unseen words", "No word type is in both the training and the test words."
    ),
    "standardised": Control(
        "standardising the probe", "The topic probe is standardised and run to convergence."
    ),
    "layer_order": Control(
        "allowing for the order of layers", "The p-values respect the order of layers."
    ),
    "without_last": Control(
        "leaving out the last layer", "The last layer, where to-last cII is fixed, is left out."
    ),
    "untrained": Control(
        "comparing with random weights",
        "The claim must not hold in the same model with random weights.",
    ),
    "shuffled_words": Control(
        "comparing with shuffled words",
        "The claim must not hold when each document's words are shuffled.",
    ),
}
"""By the name that the tables give them."""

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


def under_controls(
    resampled: Resampled, evidence: Evidence, controls: Controls, seed: int
) -> dict[str, Resampled]:
    """What each control judges, by its name. A control that lacks its data is absent."""
    altered = {
        "surface": resampled,
        "layer_order": resampled,
        "document_split": replace(resampled, split="document"),
        "word_type_split": replace(resampled, split="word_type"),
        "standardised": replace(resampled, accuracy=topic_accuracy(evidence, "standardised", seed)),
        "without_last": replace(
            resampled,
            cid=resampled.cid.without_last(),
            to_last=resampled.to_last.without_last(),
            accuracy=resampled.accuracy.without_last(),
        ),
    }
    if (barred := _filled(controls.barred)) is not None:
        cii = resample_curves(barred, evidence, seed)
        altered["barred"] = replace(resampled, to_first=cii["to_first"], to_last=cii["to_last"])
    banded = {}
    if (matched := _filled(controls.matched)) is not None:
        banded["count_matched"] = resample_curves(matched, evidence, seed)
    if (rows := _filled(controls.permuted)) is not None:
        banded["permuted_tags"] = {m: Curves.permuted(rows[rows.measure == m]) for m in CONTROLLED}
    for control, curves in banded.items() if _filled(controls.shares) is not None else ():
        cid, to_first, to_last = (curves[m].only(testable_groups(controls)) for m in CONTROLLED)
        altered[control] = replace(resampled, cid=cid, to_first=to_first, to_last=to_last)
    if controls.untrained is not None:
        altered["untrained"] = Resampled.of(controls.untrained, seed)
    if controls.shuffled_words is not None:
        altered["shuffled_words"] = Resampled.of(controls.shuffled_words, seed)
    return altered


def testable_groups(controls: Controls) -> set[str]:
    """The tags and classes with enough of their words in mixed bands."""
    shares = _filled(controls.shares)
    return set() if shares is None else set(shares.group[shares.testable])


def _filled(table: pd.DataFrame | None) -> pd.DataFrame | None:
    return None if table is None or table.empty else table

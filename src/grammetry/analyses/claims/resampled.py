"""One model's evidence, resampled and ready for the claims' statistics."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from grammetry.analyses.claims.curves import Curves, Resamples
from grammetry.analyses.claims.evidence import Evidence
from grammetry.config.classes import Classes


@dataclass(frozen=True, eq=False)
class Resampled:
    """What a statistic reads. A control replaces some of it, and the claim is judged again."""

    classes: Classes
    cid: Curves
    to_first: Curves
    to_last: Curves
    accuracy: Curves
    """Of the topic probe."""
    classification: pd.DataFrame | None
    role_documents: int | None
    split: str = "random"

    @classmethod
    def of(cls, evidence: Evidence, seed: int) -> Self:
        resamples = curve_resamples(evidence, seed)
        return cls(
            classes=evidence.classes,
            cid=resamples.curves(evidence.cid, "cid"),
            to_first=resamples.curves(evidence.cii, "to_first"),
            to_last=resamples.curves(evidence.cii, "to_last"),
            accuracy=topic_accuracy(evidence, "default", seed),
            classification=evidence.classification,
            role_documents=evidence.role_documents,
        )


def curve_resamples(evidence: Evidence, seed: int) -> Resamples:
    """The draws that cID, cII and their controls share."""
    return Resamples.of([evidence.cid, evidence.cii], [seed, 0])


def topic_accuracy(evidence: Evidence, probe: str, seed: int) -> Curves:
    """A probe's accuracy by group and layer, drawn independently of the curves."""
    if evidence.topic is None:
        return Curves()
    predictions = evidence.topic[evidence.topic.probe == probe]
    return Resamples.of([predictions], [seed, 1]).curves(predictions, "correct")

"""The resampled evidence as each control alters it."""

from dataclasses import replace

import pandas as pd

from grammetry.analyses.claims.curves import from_permutations
from grammetry.analyses.claims.evidence import Controls, Evidence
from grammetry.analyses.claims.resampled import Resampled, curve_resamples, topic_accuracy
from grammetry.analyses.controls.rates import MEASURES


def alterations(
    resampled: Resampled, evidence: Evidence, controls: Controls, seed: int
) -> dict[str, Resampled]:
    """What each control judges, by its name. A control that lacks its data is absent."""
    resamples = curve_resamples(evidence, seed)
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
        to_first, to_last = (resamples.curves(barred, name) for name in ("to_first", "to_last"))
        altered["barred"] = replace(resampled, to_first=to_first, to_last=to_last)
    if _filled(controls.shares) is not None:
        testable = testable_groups(controls)
        if (matched := _filled(controls.matched)) is not None:
            cid, to_first, to_last = (resamples.curves(matched, m).only(testable) for m in MEASURES)
            altered["count_matched"] = replace(
                resampled, cid=cid, to_first=to_first, to_last=to_last
            )
        if (permuted := _filled(controls.permuted)) is not None:
            cid, to_first, to_last = (
                from_permutations(permuted, m).only(testable) for m in MEASURES
            )
            altered["permuted_tags"] = replace(
                resampled, cid=cid, to_first=to_first, to_last=to_last
            )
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

"""The sample as each control alters it."""

from dataclasses import replace

import pandas as pd

from grammetry.claims.curves import from_permutations
from grammetry.claims.evidence import Controls, Evidence
from grammetry.claims.sample import Sample, curve_resamples, topic_accuracy
from grammetry.controls.rates import MEASURES


def altered_samples(
    sample: Sample, evidence: Evidence, controls: Controls, seed: int
) -> dict[str, Sample]:
    """The sample that each control judges, by its name. A control that lacks its data is absent."""
    resamples = curve_resamples(evidence, seed)
    samples = {
        "surface": sample,
        "layer_order": sample,
        "document_split": replace(sample, split="document"),
        "word_type_split": replace(sample, split="word_type"),
        "standardised": replace(sample, accuracy=topic_accuracy(evidence, "standardised", seed)),
        "without_last": replace(
            sample,
            cid=sample.cid.without_last(),
            to_last=sample.to_last.without_last(),
            accuracy=sample.accuracy.without_last(),
        ),
    }
    if (barred := _filled(controls.barred)) is not None:
        to_first, to_last = (resamples.curves(barred, name) for name in ("to_first", "to_last"))
        samples["barred"] = replace(sample, to_first=to_first, to_last=to_last)
    if _filled(controls.shares) is not None:
        testable = testable_groups(controls)
        if (matched := _filled(controls.matched)) is not None:
            cid, to_first, to_last = (resamples.curves(matched, m).only(testable) for m in MEASURES)
            samples["count_matched"] = replace(sample, cid=cid, to_first=to_first, to_last=to_last)
        if (permuted := _filled(controls.permuted)) is not None:
            cid, to_first, to_last = (
                from_permutations(permuted, m).only(testable) for m in MEASURES
            )
            samples["permuted_tags"] = replace(sample, cid=cid, to_first=to_first, to_last=to_last)
    if controls.untrained is not None:
        samples["untrained"] = Sample.of(controls.untrained, seed)
    if controls.shuffled_words is not None:
        samples["shuffled_words"] = Sample.of(controls.shuffled_words, seed)
    return samples


def testable_groups(controls: Controls) -> set[str]:
    """The tags and classes with enough of their words in mixed bands."""
    shares = _filled(controls.shares)
    return set() if shares is None else set(shares.group[shares.testable])


def _filled(table: pd.DataFrame | None) -> pd.DataFrame | None:
    return None if table is None or table.empty else table

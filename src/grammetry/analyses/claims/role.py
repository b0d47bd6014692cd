"""The claims that a word's geometry gives away its grammatical role."""

from grammetry.analyses.claims.claim import NULL_MODELS, Claim, Part
from grammetry.analyses.claims.curves import Lacking
from grammetry.analyses.claims.resampled import Resampled
from grammetry.analyses.claims.rule import Estimate, Threshold

_MARGIN = Threshold("at least", 0.05)


def _difference(resampled: Resampled, task: str, features: str) -> Estimate:
    """A paired difference of accuracies, without PROPN, as the classifiers estimated it."""
    table = resampled.classification
    if table is None or table.empty:
        raise Lacking("there are no classifier results")
    rows = table[
        (table.task == task)
        & (table.propn == "no")
        & (table.features == features)
        & (table.split == resampled.split)
        & (table.metric == "accuracy")
    ]
    if rows.empty:
        raise Lacking(f"the classifiers have no '{features}' on the {resampled.split} split")
    return Estimate(*(float(rows[column].item()) for column in ("mean", "low", "high")))


def _part(meaning: str, task: str, features: str, threshold: Threshold) -> Part:
    return Part(meaning, lambda resampled: _difference(resampled, task, features), threshold)


def _over_majority(task: str) -> Part:
    return _part("Accuracy above that of the commonest class", task, "gain_over_majority", _MARGIN)


def _role(name: str, wording: str, task: str) -> Claim:
    return Claim(
        id=name,
        wording=wording,
        reads=("classification",),
        parts=(
            _part("Accuracy above that of shuffled features", task, "gain_over_shuffled", _MARGIN),
            _over_majority(task),
        ),
        controls=("surface", "document_split", "word_type_split", *NULL_MODELS),
    )


ROLE_BINARY = _role("role-binary", "Geometry tells function words from content words.", "binary")
ROLE_TAG = _role("role-tag", "Geometry tells a word's part of speech.", "pos")

_GAIN = "Accuracy that geometry adds to a word's count, pieces and position"
CONTROL_PARTS = {
    (claim.id, control): part
    for claim, task in ((ROLE_BINARY, "binary"), (ROLE_TAG, "pos"))
    for control, part in {
        "surface": _part(_GAIN, task, "gain", Threshold("at least", 0.01)),
        "document_split": _over_majority(task),
        "word_type_split": _over_majority(task),
    }.items()
}
"""What each control of the classifiers asks of each claim."""

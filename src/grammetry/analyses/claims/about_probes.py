"""The claims that geometry tells a word's role, and that function words take up the topic."""

from dataclasses import replace
from functools import partial

import numpy as np

from grammetry.analyses.claims.curves import MissingEvidence, paired
from grammetry.analyses.claims.evidence import NULL_MODELS, Resampled
from grammetry.analyses.claims.rule import ENCODERS, Claim, Estimate, Part, Threshold
from grammetry.analyses.statistics import correlation, ratio
from grammetry.geometry.result import Floats

_MARGIN = Threshold("at least", 0.05)


def _difference(resampled: Resampled, task: str, features: str) -> Estimate:
    """A paired difference of accuracies, without PROPN, as the classifiers estimated it."""
    table = resampled.classification
    rows = table[
        (table.task == task)
        & (table.propn == "no")
        & (table.features == features)
        & (table.split == resampled.split)
        & (table.metric == "accuracy")
    ]
    if rows.empty:
        raise MissingEvidence(
            f"the classifiers have no '{features}' on the {resampled.split} split"
        )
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
        parts=[
            _part("Accuracy above that of shuffled features", task, "gain_over_shuffled", _MARGIN),
            _over_majority(task),
        ],
        controls=("surface", "document_split", "word_type_split", *NULL_MODELS),
    )


_GAIN = "Accuracy that geometry adds to a word's count, pieces and position"
CONTROL_PARTS = {
    (claim, control): part
    for claim, task in (("role-binary", "binary"), ("role-tag", "pos"))
    for control, part in {
        "surface": _part(_GAIN, task, "gain", Threshold("at least", 0.01)),
        "document_split": _over_majority(task),
        "word_type_split": _over_majority(task),
    }.items()
}
"""What each control of the classifiers asks of each claim."""


# The topic probe.

PAPER_WINDOW = range(16, 23)
"""Layer 19, give or take three."""


def _rise(resampled: Resampled, window: range | None) -> tuple[Floats, Floats, Floats]:
    """Function words' accuracy just before the window, their best in it, and content words' best.

    With no window given, it is the last third of the layers.
    """
    depth = resampled.accuracy.depth
    layers = window or range(2 * depth // 3 + 1, depth + 1)
    function, content = resampled.accuracy.states("function"), resampled.accuracy.states("content")
    return function[:, layers.start - 1], function[:, layers].max(-1), content[:, layers].max(-1)


def _share(part: Floats, whole: Floats) -> Floats:
    """part / whole, or 0 if there is no gap or rise to take a share of."""
    return np.where(whole <= 0, 0, ratio(part, whole))


def _gap_closed(resampled: Resampled, window: range | None) -> Floats:
    start, best, content = _rise(resampled, window)
    return _share(best - start, content - start)


def _late_rise(resampled: Resampled, window: range | None) -> Floats:
    start, best, _ = _rise(resampled, window)
    return _share(best - start, best - resampled.accuracy.states("function")[:, 0])


def _with_gap(resampled: Resampled, cii: Floats) -> tuple[Floats, Floats]:
    gap = resampled.accuracy.layers("content") - resampled.accuracy.layers("function")
    return np.broadcast_to(gap, cii.shape), cii


def _gap_and_det(resampled: Resampled) -> tuple[Floats, Floats]:
    return _with_gap(resampled, resampled.to_first.stack(["DET"]))


def _gap_and_function(resampled: Resampled) -> tuple[Floats, Floats]:
    return _with_gap(resampled, resampled.to_last.stack(resampled.classes.function))


def _accuracy_and_cid(resampled: Resampled) -> tuple[Floats, Floats]:
    return paired(resampled.accuracy, resampled.cid, resampled.classes.function)


def _function_minus_content(resampled: Resampled) -> Floats:
    content = correlation(*paired(resampled.accuracy, resampled.cid, resampled.classes.content))
    return correlation(*_accuracy_and_cid(resampled)).mean(axis=0) - content.mean(axis=0)


def _absorption(model: str, window: range | None) -> Claim:
    return Claim(
        id="absorption",
        wording="In the late layers (near 19 in the paper's encoders), function words abruptly "
        "come to tell the topic almost as well as content words.",
        models=(model,),
        layers_of=model if window else None,
        reads=("accuracy",),
        parts=[
            Part(
                "Share of the gap to content words that function words close in the late layers",
                partial(_gap_closed, window=window),
                Threshold("at least", 2 / 3),
            ),
            Part(
                "Share of function words' rise that comes in the late layers",
                partial(_late_rise, window=window),
                Threshold("at least", 0.5),
            ),
        ],
        controls=("standardised", *NULL_MODELS),
    )


_COINCIDES = Claim(
    id="absorption-coincides",
    wording="Function words catch up on the topic at the layers where their neighbours change.",
    models=("modernbert",),
    reads=("accuracy", "to_first"),
    parts=[
        Part(
            "Correlation of the accuracy gap with DET's to-first cII",
            lambda resampled: correlation(*_gap_and_det(resampled)).mean(axis=0),
            Threshold("at most", -0.4),
        )
    ],
    correlates=_gap_and_det,
    controls=("standardised", "once_each", "layer_order", "without_outliers", *NULL_MODELS),
)


CLAIMS = [
    _role("role-binary", "Geometry tells function words from content words.", "binary"),
    _role("role-tag", "Geometry tells a word's part of speech.", "pos"),
    _absorption("modernbert", PAPER_WINDOW),
    _absorption("bigbird", PAPER_WINDOW),
    _absorption("encoder", None),
    _COINCIDES,
    replace(
        _COINCIDES,
        models=("bigbird", "encoder"),
        reads=("accuracy", "to_last"),
        parts=[
            Part(
                "Mean correlation of the accuracy gap with the function tags' to-last cII",
                lambda resampled: correlation(*_gap_and_function(resampled)).mean(axis=0),
                Threshold("at least", 0.4),
            )
        ],
        correlates=_gap_and_function,
        controls=(
            "standardised",
            "once_each",
            "layer_order",
            "without_last",
            "without_outliers",
            *NULL_MODELS,
        ),
    ),
    Claim(
        id="compression-informative",
        wording="A tag tells the topic best where its cID is lowest, and function tags most of "
        "all.",
        models=ENCODERS,
        reads=("accuracy", "cid"),
        parts=[
            Part(
                "Mean correlation of topic accuracy with cID, over the function tags",
                lambda resampled: correlation(*_accuracy_and_cid(resampled)).mean(axis=0),
                Threshold("at most", -0.4),
            ),
            Part(
                "Mean correlation of topic accuracy with cID, function minus content",
                _function_minus_content,
                Threshold("below", 0),
            ),
        ],
        correlates=_accuracy_and_cid,
        controls=("standardised", "layer_order", "without_outliers", *NULL_MODELS),
    ),
]

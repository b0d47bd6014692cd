"""The claims that function words take up their document's topic."""

from dataclasses import replace
from functools import partial

import numpy as np

from grammetry.analyses.claims.claim import ENCODERS, NULL_MODELS, Claim, Part
from grammetry.analyses.claims.resampled import Resampled
from grammetry.analyses.claims.rule import Threshold
from grammetry.analyses.claims.shapes import paired
from grammetry.analyses.controls.rates import ratio
from grammetry.analyses.curves.correlation import correlation
from grammetry.geometry.result import Floats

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
    """With nothing to cover, nothing is covered."""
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
        parts=(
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
        ),
        controls=("standardised", *NULL_MODELS),
    )


ABSORPTION = (
    _absorption("modernbert", PAPER_WINDOW),
    _absorption("bigbird", PAPER_WINDOW),
    _absorption("encoder", None),
)

COINCIDES_TO_FIRST = Claim(
    id="absorption-coincides",
    wording="Function words catch up on the topic at the layers where their neighbours change.",
    models=("modernbert",),
    reads=("accuracy", "to_first"),
    parts=(
        Part(
            "Correlation of the accuracy gap with DET's to-first cII",
            lambda resampled: correlation(*_gap_and_det(resampled)).mean(axis=0),
            Threshold("at most", -0.4),
        ),
    ),
    correlates=_gap_and_det,
    controls=("standardised", "barred", "layer_order", *NULL_MODELS),
)

COINCIDES_TO_LAST = replace(
    COINCIDES_TO_FIRST,
    models=("bigbird", "encoder"),
    reads=("accuracy", "to_last"),
    parts=(
        Part(
            "Mean correlation of the accuracy gap with the function tags' to-last cII",
            lambda resampled: correlation(*_gap_and_function(resampled)).mean(axis=0),
            Threshold("at least", 0.4),
        ),
    ),
    correlates=_gap_and_function,
    controls=("standardised", "barred", "layer_order", "without_last", *NULL_MODELS),
)

COMPRESSION_INFORMATIVE = Claim(
    id="compression-informative",
    wording="A tag tells the topic best where its cID is lowest, and function tags most of all.",
    models=ENCODERS,
    reads=("accuracy", "cid"),
    parts=(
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
    ),
    correlates=_accuracy_and_cid,
    controls=("standardised", "layer_order", *NULL_MODELS),
)

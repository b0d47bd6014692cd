"""The claims about the course of cID, and its tie to cII."""

from collections.abc import Callable

import numpy as np

from grammetry.analyses.claims.claim import DECODERS, ENCODERS, NULL_MODELS, Claim, Part
from grammetry.analyses.claims.resampled import Resampled
from grammetry.analyses.claims.rule import Threshold
from grammetry.analyses.claims.shapes import collapse, paired, peak, stretch
from grammetry.analyses.controls.rates import ratio
from grammetry.analyses.curves.correlation import METHODS, correlation
from grammetry.geometry.result import Floats, Ints

_CONTROLS = ("count_matched", "permuted_tags", *NULL_MODELS)


def _lead(resampled: Resampled, event: Callable[[Floats], Ints]) -> Floats:
    """By how many layers an event of cID comes sooner in function tags than in content tags."""
    content = event(resampled.cid.stack(resampled.classes.content)).mean(axis=0)
    return content - event(resampled.cid.stack(resampled.classes.function)).mean(axis=0)


def _late_spread(resampled: Resampled) -> Floats:
    spread = resampled.cid.stack(resampled.classes.tags).std(axis=0)
    return ratio(stretch(spread, "3/4", "1").mean(-1), stretch(spread, "1/4", "3/4").mean(-1))


def _function_to_last(resampled: Resampled) -> tuple[Floats, Floats]:
    return paired(resampled.cid, resampled.to_last, resampled.classes.function)


def _all_to_first(resampled: Resampled) -> tuple[Floats, Floats]:
    return paired(resampled.cid, resampled.to_first, resampled.classes.tags)


def _size(x: Floats, y: Floats) -> Floats:
    """The absolute correlation, averaged over tags and methods."""
    return np.abs([correlation(x, y, method) for method in METHODS]).mean(axis=(0, 1))


EXPAND_EARLIER = Claim(
    id="expand-earlier",
    wording="Function words reach their highest cID at an earlier layer than content words.",
    reads=("cid",),
    parts=(
        Part(
            "Layers by which function words peak first",
            lambda resampled: _lead(resampled, peak),
            Threshold("at least", 0.5),
        ),
    ),
    controls=_CONTROLS,
)

COLLAPSE_SOONER = Claim(
    id="collapse-sooner",
    wording="Function words' cID falls from its peak at an earlier layer than content words'.",
    reads=("cid",),
    parts=(
        Part(
            "Layers by which function words are first to fall half-way",
            lambda resampled: _lead(resampled, collapse),
            Threshold("at least", 0.5),
        ),
    ),
    controls=_CONTROLS,
)

SPREAD_NARROWS = Claim(
    id="spread-narrows",
    wording="The tags' cID curves draw together in the last layers.",
    reads=("cid",),
    parts=(
        Part(
            "Spread between tags in the last quarter, divided by that in the middle half",
            _late_spread,
            Threshold("at most", 0.95, ratio=True),
        ),
    ),
    controls=_CONTROLS,
)

_COUPLING = "cID moves with cII: to the last layer in encoders, and to the first in decoders."

ENCODER_COUPLING = Claim(
    id="coupling",
    wording=_COUPLING,
    models=ENCODERS,
    reads=("cid", "to_last"),
    parts=(
        Part(
            "Mean size of the correlation of cID with to-last cII, over the function tags",
            lambda resampled: _size(*_function_to_last(resampled)),
            Threshold("at least", 0.4),
        ),
    ),
    correlates=_function_to_last,
    methods=METHODS,
    controls=("barred", "layer_order", "without_last", *NULL_MODELS),
)

DECODER_COUPLING = Claim(
    id="coupling",
    wording=_COUPLING,
    models=DECODERS,
    reads=("cid", "to_first"),
    parts=(
        Part(
            "Mean size of the correlation of cID with to-first cII, over all tags",
            lambda resampled: _size(*_all_to_first(resampled)),
            Threshold("at least", 0.4),
        ),
    ),
    correlates=_all_to_first,
    methods=METHODS,
    controls=("barred", "layer_order", *NULL_MODELS),
)

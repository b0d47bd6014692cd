"""The claims about the course of cID and cII in any encoder or decoder."""

from collections.abc import Callable, Sequence

import numpy as np

from grammetry.analyses.claims.curves import collapse, paired, peak, stretch
from grammetry.analyses.claims.evidence import NULL_MODELS, Resampled
from grammetry.analyses.claims.rule import DECODERS, ENCODERS, Claim, Part, Quantity, Threshold
from grammetry.analyses.statistics import METHODS, correlation, ratio
from grammetry.config.study import Classes
from grammetry.geometry.result import Floats, Ints

_OF_TAGS = ("once_each", "without_outliers", *NULL_MODELS)
_OF_CLASSES = ("once_each", "pooled", "without_outliers", *NULL_MODELS)
"""A pooled cloud has the two classes, and too few forms of any one tag."""
_THIRDS = (("0", "1/3"), ("1/3", "2/3"), ("2/3", "1"))


def _lead(resampled: Resampled, event: Callable[[Floats], Ints]) -> Floats:
    """By how many layers an event of cID comes sooner in function tags than in content tags."""
    content = event(resampled.cid.stack(resampled.classes.content)).mean(axis=0)
    return content - event(resampled.cid.stack(resampled.classes.function)).mean(axis=0)


def _late_spread(resampled: Resampled) -> Floats:
    spread = resampled.cid.stack(resampled.classes.tags).std(axis=0)
    return ratio(stretch(spread, "3/4", "1").mean(-1), stretch(spread, "1/4", "3/4").mean(-1))


def _coupling(
    models: tuple[str, ...], cii: Quantity, over: str, tags: Callable[[Classes], Sequence[str]]
) -> Claim:
    def pair(resampled: Resampled) -> tuple[Floats, Floats]:
        return paired(resampled.cid, getattr(resampled, cii), tags(resampled.classes))

    def size(resampled: Resampled) -> Floats:
        return np.abs([correlation(*pair(resampled), way) for way in METHODS]).mean(axis=(0, 1))

    meaning = f"Mean size of the correlation of cID with {cii.replace('_', '-')} cII, over {over}"
    without_last = ["without_last"] if cii == "to_last" else []
    return Claim(
        id="coupling",
        wording="cID moves with cII: to the last layer in encoders, and to the first in decoders.",
        models=models,
        reads=("cid", cii),
        parts=[Part(meaning, size, Threshold("at least", 0.4))],
        correlates=pair,
        methods=METHODS,
        controls=("layer_order", *without_last, *_OF_CLASSES),
    )


def _early_share(resampled: Resampled) -> Floats:
    tags = resampled.to_first.present(resampled.classes.tags)
    curve = np.mean([resampled.to_first.states(tag) for tag in tags], axis=0)
    floor, layers = np.nanmin(curve, axis=-1), curve[:, 1:]
    return ratio(stretch(layers, "0", "1/4").max(-1) - floor, layers.max(-1) - floor)


def _against_content(resampled: Resampled, tags: Sequence[str], start: str, stop: str) -> Floats:
    """The tags' mean to-first cII over a stretch of layers, divided by the content tags'."""
    own, content = (
        stretch(resampled.to_first.stack(members), start, stop).mean(axis=(0, 2))
        for members in (tags, resampled.classes.content)
    )
    return ratio(own, content)


def _propn_at_worst(resampled: Resampled) -> Floats:
    return np.max([_against_content(resampled, ["PROPN"], *third) for third in _THIRDS], axis=0)


def _saturation(models: tuple[str, ...], threshold: Threshold) -> Claim:
    meaning = "Share of its range that to-first cII reaches in the first quarter"
    return Claim(
        id="saturation",
        wording="Words lose their input neighbours at once in encoders, and gradually in decoders.",
        models=models,
        reads=("to_first",),
        parts=[Part(meaning, _early_share, threshold)],
        controls=("once_each", "pooled", "without_outliers"),
    )


CLAIMS = [
    Claim(
        id="expand-earlier",
        wording="Function words reach their highest cID at an earlier layer than content words.",
        reads=("cid",),
        parts=[
            Part(
                "Layers by which function words peak first",
                lambda resampled: _lead(resampled, peak),
                Threshold("at least", 0.5),
            )
        ],
        controls=_OF_CLASSES,
    ),
    Claim(
        id="collapse-sooner",
        wording="Function words' cID falls from its peak at an earlier layer than content words'.",
        reads=("cid",),
        parts=[
            Part(
                "Layers by which function words are first to fall half-way",
                lambda resampled: _lead(resampled, collapse),
                Threshold("at least", 0.5),
            )
        ],
        controls=_OF_CLASSES,
    ),
    Claim(
        id="spread-narrows",
        wording="The tags' cID curves draw together in the last layers.",
        reads=("cid",),
        parts=[
            Part(
                "Spread between tags in the last quarter, divided by that in the middle half",
                _late_spread,
                Threshold("at most", 0.95, ratio=True),
            )
        ],
        controls=_OF_TAGS,
    ),
    _coupling(ENCODERS, "to_last", "the function tags", lambda classes: classes.function),
    _coupling(DECODERS, "to_first", "all tags", lambda classes: classes.tags),
    _saturation(ENCODERS, Threshold("at least", 2 / 3)),
    _saturation(DECODERS, Threshold("at most", 2 / 3)),
    Claim(
        id="encoder-function-stable",
        wording="In encoders, function words keep their input neighbours better than content "
        "words.",
        models=ENCODERS,
        reads=("to_first",),
        parts=[
            Part(
                "To-first cII over all layers, function divided by content",
                lambda resampled: _against_content(resampled, resampled.classes.function, "0", "1"),
                Threshold("at most", 0.95, ratio=True),
            )
        ],
        controls=_OF_CLASSES,
    ),
    Claim(
        id="decoder-function-detach",
        wording="In decoders' middle layers, function words keep their input neighbours worse than "
        "content words.",
        models=DECODERS,
        reads=("to_first",),
        parts=[
            Part(
                "To-first cII over the middle third, function divided by content",
                lambda resampled: _against_content(
                    resampled, resampled.classes.function, "1/3", "2/3"
                ),
                Threshold("at least", 1.05, ratio=True),
            )
        ],
        controls=_OF_CLASSES,
    ),
    Claim(
        id="propn-stable",
        wording="Proper nouns keep their input neighbours at every depth.",
        reads=("to_first",),
        tags=("PROPN",),
        parts=[
            Part(
                "To-first cII, PROPN divided by content, in the third where that is largest",
                _propn_at_worst,
                Threshold("at most", 0.95, ratio=True),
            )
        ],
        controls=_OF_TAGS,
    ),
]

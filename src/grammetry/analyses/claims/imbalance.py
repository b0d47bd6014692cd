"""The claims about which words keep their input neighbours, as to-first cII measures it."""

from collections.abc import Sequence

import numpy as np

from grammetry.analyses.claims.claim import DECODERS, ENCODERS, NULL_MODELS, Claim, Part
from grammetry.analyses.claims.resampled import Resampled
from grammetry.analyses.claims.rule import Threshold
from grammetry.analyses.claims.shapes import stretch
from grammetry.analyses.controls.rates import ratio
from grammetry.geometry.result import Floats

_CONTROLS = ("count_matched", "permuted_tags", "barred", *NULL_MODELS)
_THIRDS = (("0", "1/3"), ("1/3", "2/3"), ("2/3", "1"))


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
        parts=(Part(meaning, _early_share, threshold),),
        controls=("barred",),
    )


ENCODER_SATURATION = _saturation(ENCODERS, Threshold("at least", 2 / 3))
DECODER_SATURATION = _saturation(DECODERS, Threshold("at most", 2 / 3))

ENCODER_FUNCTION_STABLE = Claim(
    id="encoder-function-stable",
    wording="In encoders, function words keep their input neighbours better than content words.",
    models=ENCODERS,
    reads=("to_first",),
    parts=(
        Part(
            "To-first cII over all layers, function divided by content",
            lambda resampled: _against_content(resampled, resampled.classes.function, "0", "1"),
            Threshold("at most", 0.95, ratio=True),
        ),
    ),
    controls=_CONTROLS,
)

DECODER_FUNCTION_DETACH = Claim(
    id="decoder-function-detach",
    wording="In decoders' middle layers, function words keep their input neighbours worse than "
    "content words.",
    models=DECODERS,
    reads=("to_first",),
    parts=(
        Part(
            "To-first cII over the middle third, function divided by content",
            lambda resampled: _against_content(resampled, resampled.classes.function, "1/3", "2/3"),
            Threshold("at least", 1.05, ratio=True),
        ),
    ),
    controls=_CONTROLS,
)

PROPN_STABLE = Claim(
    id="propn-stable",
    wording="Proper nouns keep their input neighbours at every depth.",
    reads=("to_first",),
    tags=("PROPN",),
    parts=(
        Part(
            "To-first cII, PROPN divided by content, in the third where that is largest",
            _propn_at_worst,
            Threshold("at most", 0.95, ratio=True),
        ),
    ),
    controls=_CONTROLS,
)

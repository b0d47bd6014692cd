"""The claims that name layers of one of the paper's models."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from grammetry.analyses.claims.curves import local_peaks, peak, slope
from grammetry.analyses.claims.evidence import NULL_MODELS, Resampled
from grammetry.analyses.claims.rule import Claim, Part, Threshold
from grammetry.geometry.result import Floats

TOLERANCE = 1
"""By how many layers an event may miss the paper's."""

_TAGS = ("NOUN", "VERB", "ADJ", "ADV", "PROPN", "DET", "PRON", "ADP")
_NEAR = Threshold("at most", TOLERANCE)
_MOST = Threshold("at least", 0.75)
_CONTROLS = ("once_each", "without_outliers", *NULL_MODELS)


def _step_from_16(states: Floats) -> Floats:
    """How far from 16 is the layer, among 7 to 18, that rises most over the one before."""
    return np.abs(7.0 + np.diff(states[:, 6:19]).argmax(axis=-1) - 16)


def _dip_from_19(resampled: Resampled) -> Floats:
    """How far from 19 the nearest local dip of DET's cID is; L if it has none."""
    depth = resampled.cid.depth
    distance = np.abs(np.arange(1.0, depth + 1) - 19)
    return np.where(local_peaks(-resampled.cid.layers("DET")), distance, depth).min(axis=-1)


def _early_slope(resampled: Resampled) -> Floats:
    tags = ("DET", "PRON", "PROPN")
    return np.max([slope(resampled.cid.layers(tag)[:, :11]) for tag in tags], axis=0)


def _found(resampled: Resampled, events: Mapping[tuple[int, int], Sequence[str]]) -> list[Any]:
    """For each span of layers and each of its tags, whether cID has a local peak near it."""
    named = {tag for tags in events.values() for tag in tags}
    peaks = {tag: local_peaks(resampled.cid.layers(tag)) for tag in sorted(named)}
    return [
        peaks[tag][:, first - 1 - TOLERANCE : last + TOLERANCE].any(axis=-1)
        for (first, last), tags in events.items()
        for tag in tags
    ]


def _bigbird_events(resampled: Resampled) -> Floats:
    return np.mean(_found(resampled, {(13, 13): _TAGS}), axis=0)


def _gemma_events(resampled: Resampled) -> Floats:
    early = ("DET", "PRON", "ADP", "ADV", "VERB")
    late = [peak(resampled.cid.layers(tag)) > 13 for tag in ("NOUN", "ADJ")]
    return np.mean(_found(resampled, {(6, 6): early, (11, 13): early}) + late, axis=0)


def _llama_events(resampled: Resampled) -> Floats:
    events = {
        (4, 4): ("ADP",),
        (9, 9): ("PRON", "ADV", "DET"),
        (15, 15): _TAGS,
        (19, 19): ("PRON", "DET"),
    }
    return np.mean(_found(resampled, events), axis=0)


CLAIMS = [
    Claim(
        id="modernbert-det-16",
        wording="In ModernBERT, determiners' cID drops at layer 16, as their to-first cII jumps, "
        "and dips again at 19.",
        models=("modernbert",),
        layers_of="modernbert",
        reads=("cid", "to_first"),
        tags=("DET",),
        parts=[
            Part(
                "Layers from 16 to the largest fall of DET's cID",
                lambda resampled: _step_from_16(-resampled.cid.states("DET")),
                _NEAR,
            ),
            Part(
                "Layers from 16 to the largest rise of DET's to-first cII",
                lambda resampled: _step_from_16(resampled.to_first.states("DET")),
                _NEAR,
            ),
            Part("Layers from 19 to the nearest dip of DET's cID", _dip_from_19, _NEAR),
        ],
        controls=_CONTROLS,
    ),
    Claim(
        id="bigbird-peak-13",
        wording="In BigBird, the cID of DET, PRON and PROPN falls at first, and every tag peaks at "
        "layer 13.",
        models=("bigbird",),
        layers_of="bigbird",
        reads=("cid",),
        tags=_TAGS,
        parts=[
            Part(
                "Largest slope of DET's, PRON's and PROPN's cID over layers 1 to 11",
                _early_slope,
                Threshold("below", 0),
            ),
            Part("Share of the eight tags with a local peak near layer 13", _bigbird_events, _MOST),
        ],
        controls=_CONTROLS,
    ),
    Claim(
        id="gemma-peaks",
        wording="In Gemma, cID peaks at layers 6 and 11-13 for function words, ADV and VERB, and "
        "later for NOUN and ADJ.",
        models=("gemma",),
        layers_of="gemma",
        reads=("cid",),
        tags=tuple(tag for tag in _TAGS if tag != "PROPN"),
        parts=[Part("Share found of the 12 peaks that the paper lists", _gemma_events, _MOST)],
        controls=_CONTROLS,
    ),
    Claim(
        id="llama-peaks",
        wording="In Llama, cID peaks at layers 4 (ADP), 9 (PRON, ADV, DET), 15 (every tag) and 19 "
        "(PRON, DET).",
        models=("llama",),
        layers_of="llama",
        reads=("cid",),
        tags=_TAGS,
        parts=[Part("Share found of the 14 peaks that the paper lists", _llama_events, _MOST)],
        controls=_CONTROLS,
    ),
]

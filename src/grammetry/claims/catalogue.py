"""All the claims, in the order of the scorecard."""

import pandas as pd

from grammetry.claims import dimension, imbalance, landmarks, role, topic
from grammetry.claims.claim import Claim

CLAIMS: tuple[Claim, ...] = (
    dimension.EXPAND_EARLIER,
    dimension.COLLAPSE_SOONER,
    dimension.SPREAD_NARROWS,
    dimension.ENCODER_COUPLING,
    dimension.DECODER_COUPLING,
    imbalance.ENCODER_SATURATION,
    imbalance.DECODER_SATURATION,
    imbalance.ENCODER_FUNCTION_STABLE,
    imbalance.DECODER_FUNCTION_DETACH,
    imbalance.PROPN_STABLE,
    landmarks.MODERNBERT_DET_16,
    landmarks.BIGBIRD_PEAK_13,
    landmarks.GEMMA_PEAKS,
    landmarks.LLAMA_PEAKS,
    role.ROLE_BINARY,
    role.ROLE_TAG,
    *topic.ABSORPTION,
    topic.COINCIDES_TO_FIRST,
    topic.COINCIDES_TO_LAST,
    topic.COMPRESSION_INFORMATIVE,
)
"""A claim appears once for each way that it reads; at most one of them applies to any model."""

WORDING = {claim.id: claim.wording for claim in CLAIMS}


def describe_claims() -> pd.DataFrame:
    """One row a claim: claim, wording, and `meaning`, which gives its statistics and thresholds."""
    rules: dict[str, dict[str, None]] = {name: {} for name in WORDING}
    for claim in CLAIMS:
        split = any(other.id == claim.id and _rule(other) != _rule(claim) for other in CLAIMS)
        scope = f"For {', '.join(map(_model_name, claim.models))}. " if split else ""
        rules[claim.id][scope + _rule(claim)] = None
    rows = [(name, WORDING[name], " ".join(rules[name])) for name in WORDING]
    return pd.DataFrame(rows, columns=["claim", "wording", "meaning"])


def _rule(claim: Claim) -> str:
    return " ".join(f"{part.meaning}: {part.threshold}." for part in claim.parts)


def _model_name(model: str) -> str:
    return f"other {model}s" if model in ("encoder", "decoder") else model

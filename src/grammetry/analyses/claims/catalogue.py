"""All the claims, in the order of the scorecard."""

from grammetry.analyses.claims import dimension, imbalance, landmarks, role, topic
from grammetry.analyses.claims.claim import Claim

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

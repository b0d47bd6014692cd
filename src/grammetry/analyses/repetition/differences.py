"""Three differences between function words and content words, and the rule that judges them."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from grammetry.analyses.claims.curves import MIN_DOCUMENTS, CurveDraws, stretch
from grammetry.analyses.claims.rule import MIN_LAYERS, Estimate, Threshold
from grammetry.analyses.statistics import ratio
from grammetry.engine.pooled import CLASSES

CLOUDS = {
    "as_many": "Words at random",
    "once_each": "Each word once",
    "pooled": "Pooled across texts",
}
"""Their titles. The first keeps the repetition of real text, and the others are the designs."""


@dataclass(frozen=True)
class Difference:
    """Function words' mean over some layers, divided by content words'."""

    wording: str
    """Completes "function words ..."."""
    title: str
    measure: str
    layers: tuple[str, str]
    """From and to which fraction of the model's depth."""
    threshold: Threshold


DIFFERENCES = {
    "higher_early": Difference(
        "spread in more directions than content words in the early layers",
        "cID, first quarter of the layers",
        "cid",
        ("0", "1/4"),
        Threshold("at least", 1.05, ratio=True),
    ),
    "lower_late": Difference(
        "spread in fewer directions than content words in the late layers",
        "cID, last quarter of the layers",
        "cid",
        ("3/4", "1"),
        Threshold("at most", 0.95, ratio=True),
    ),
    "keep_neighbours": Difference(
        "keep their first neighbours better than content words",
        "To-first cII, all layers",
        "to_first",
        ("0", "1"),
        Threshold("at most", 0.95, ratio=True),
    ),
}


def judge_differences(curves: Mapping[str, CurveDraws]) -> Iterator[dict[str, Any]]:
    """From one cloud's curves by measure: difference, ratio, low, high, verdict, n_documents."""
    for name, difference in DIFFERENCES.items():
        draws, estimate, verdict = curves[difference.measure], Estimate(), "not run"
        if set(CLASSES) <= draws.groups.keys() and draws.depth >= MIN_LAYERS:
            means = (stretch(draws.layers(c), *difference.layers).mean(axis=-1) for c in CLASSES)
            estimate = Estimate.of(ratio(*means))
            enough = draws.n_documents >= MIN_DOCUMENTS
            verdict = difference.threshold.verdict(estimate) if enough else "inconclusive"
        figures = dict(zip(("ratio", "low", "high"), asdict(estimate).values(), strict=True))
        yield {"difference": name, **figures, "verdict": verdict, "n_documents": draws.n_documents}


def class_curves(curves: Mapping[str, CurveDraws]) -> pd.DataFrame:
    """measure, group, layer, mean, low and high."""
    rows = [
        (measure, group, layer, states[0, layer], *np.quantile(states[1:, layer], [0.025, 0.975]))
        for measure, draws in curves.items()
        for group, states in draws.groups.items()
        for layer in np.flatnonzero(np.isfinite(states[0]))
    ]
    return pd.DataFrame(rows, columns=["measure", "group", "layer", "mean", "low", "high"])

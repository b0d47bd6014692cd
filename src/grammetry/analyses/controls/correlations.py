"""The correlation of cID with cII, with intervals, and p-values that respect the layers' order."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import betainc

from grammetry.analyses.curves.layer_order import ordered_p
from grammetry.analyses.statistics import (
    METHODS,
    CorrelationMethod,
    by_document,
    correlation,
    resampled_means,
)
from grammetry.geometry.result import Floats

KEYS = ("group", "direction", "method", "layers")
VALUES = ("r", "p", "p_ordered", "low", "high")


def controlled_correlations(
    values: pd.DataFrame,
    *,
    groups: Sequence[str],
    direction: str,
    resamples: int,
    seed: int,
) -> pd.DataFrame:
    """Correlate each group's mean curves, from one model's per-document table: `KEYS`, `VALUES`.

    `layers` is `all` (1..L) or, for `to_last`, also `without_last`, since cII is 2/N there by
    construction. `p` treats layers as independent and `p_ordered` does not. `low` and `high` are
    the 2.5th and 97.5th percentiles of r when documents are drawn with replacement.
    """
    documents = pd.Index(np.unique(values["document"]))
    depth = int(values["layer"].to_numpy().max(initial=0))
    spans = {"all": slice(None)} | ({"without_last": slice(-1)} if direction == "to_last" else {})
    rows = []
    for group in groups:
        own = values[values["group"] == group]
        pair = [by_document(own[own["measure"] == m], documents, depth) for m in ("cid", direction)]
        curves = np.stack(pair, axis=1)[..., 1:]
        several = np.isfinite(curves).any(axis=2).sum(axis=0).min() > 1
        x, y = resampled_means(curves, resamples if several else 0, seed).swapaxes(0, 1)
        rows += [
            (group, direction, method, name, *_statistics(x[:, span], y[:, span], method))
            for method in METHODS
            for name, span in spans.items()
        ]
    return pd.DataFrame(rows, columns=[*KEYS, *VALUES]).astype(dict.fromkeys(VALUES, float))


def _statistics(x: Floats, y: Floats, method: CorrelationMethod) -> tuple[float, ...]:
    """`VALUES`, from the observed curves in row 0 and the resampled ones below."""
    r = correlation(x, y, method)
    if np.isnan(r[0]):
        return (np.nan,) * len(VALUES)
    freedom = np.isfinite(x[0] + y[0]).sum() - 2
    p = betainc(freedom / 2, 0.5, 1 - r[0] ** 2)  # both tails of Student's t
    resampled = r[1:][np.isfinite(r[1:])]
    low, high = np.quantile(resampled, [0.025, 0.975]) if len(resampled) else (np.nan, np.nan)
    return r[0], p, ordered_p(x[0], y[0], method=method), low, high

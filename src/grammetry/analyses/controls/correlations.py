"""The correlation of cID with cII, with p-values and intervals that the layers can bear."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import betainc

from grammetry.analyses.controls.layer_order import ordered_p
from grammetry.analyses.curves.correlation import METHODS, CorrelationMethod, correlation
from grammetry.analyses.curves.resampling import document_weights
from grammetry.geometry.result import Floats

KEYS = ("group", "direction", "method", "layers")
VALUES = ("r", "p", "p_ordered", "low", "high")


def controlled_correlations(
    cid: pd.DataFrame,
    cii: pd.DataFrame,
    *,
    groups: Sequence[str],
    direction: str,
    resamples: int,
    seed: int,
) -> pd.DataFrame:
    """Correlate each group's mean curves, from one model's per-document tables: `KEYS`, `VALUES`.

    `layers` is `all` (1..L) or, for `to_last`, also `without_last`, since cII is 2/N there by
    construction. `p` treats layers as independent and `p_ordered` does not. `low` and `high` are
    the 2.5th and 97.5th percentiles of r when documents are drawn with replacement.
    """
    documents = pd.Index(sorted({*cid.document, *cii.document}))
    layers = sorted({*cid.layer, *cii.layer} - {0})
    spans = {"all": slice(None)} | ({"without_last": slice(-1)} if direction == "to_last" else {})
    weights = document_weights(len(documents), resamples, np.random.default_rng(seed))
    rows = []
    for group in groups:
        x = _by_document(cid[cid.group == group], "cid", documents, layers)
        y = _by_document(cii[cii.group == group], direction, documents, layers)
        several = min(np.isfinite(values).any(axis=1).sum() for values in (x, y)) > 1
        draws = weights if several else weights[:1]
        x, y = _means(x, draws), _means(y, draws)
        rows += [
            (group, direction, method, name, *_statistics(x[:, span], y[:, span], method))
            for method in METHODS
            for name, span in spans.items()
        ]
    return pd.DataFrame(rows, columns=[*KEYS, *VALUES]).astype(dict.fromkeys(VALUES, float))


def with_corrected_p(table: pd.DataFrame) -> pd.DataFrame:
    """Add `p_corrected`: `p_ordered` under Holm's correction across groups and models.

    A family is the rows of one method and one choice of layers (and one corpus, if the table
    names any) that have a p-value. Its i-th smallest of m becomes max_{j<=i} (m - j + 1) p_j.
    """
    family = [column for column in ("corpus", "method", "layers") if column in table]
    corrected = table.groupby(family).p_ordered.transform(lambda p: _holm(p.to_numpy(float)))
    return table.assign(p_corrected=corrected.to_numpy(float))


def _holm(p: Floats) -> Floats:
    order = np.argsort(p)[: np.isfinite(p).sum()]
    corrected = np.full(len(p), np.nan)
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)


def _by_document(
    table: pd.DataFrame, column: str, documents: pd.Index, layers: list[int]
) -> Floats:
    wide = table.pivot(index="document", columns="layer", values=column)
    return wide.reindex(index=documents, columns=layers).to_numpy(float)


def _means(values: Floats, weights: Floats) -> Floats:
    """One curve for each row of weights: the mean of the values that are not missing."""
    known = np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return (weights @ np.where(known, values, 0)) / (weights @ known)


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

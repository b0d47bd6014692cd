"""Models' paired differences over the same documents, a batch of documents at a time.

Models of unequal depth are compared only at layers that lie at the same share of their depth, as
layer 3 of 6 and layer 6 of 12 do. Nothing is interpolated, since a curve can jump between layers.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.stats import t

from grammetry.analyses.compare import MEAN
from grammetry.analyses.resampling import (
    MIN_UNITS,
    RESAMPLES,
    Resampled,
    corrected,
    signs,
    strength,
)
from grammetry.analyses.values import mean_over_documents
from grammetry.tables import concat

COLUMNS = [
    *("measure", "grouping", "group", "layer", "reference_layer"),
    *("estimate", "low", "high", "p", "p_corrected", "n_documents"),
]
_CURVE = ["measure", "grouping", "group"]
_CELL = [*_CURVE, "layer"]
_OF_MEAN = -1  # stands for MEAN while layers are numbers

Differences = tuple[pd.DataFrame, Resampled]
"""One model's rows, still without `p_corrected`, and the resamples of those that are tested."""


def paired_differences(
    values: Iterable[pd.DataFrame],
    reference: Iterable[pd.DataFrame],
    depths: tuple[int, int],
    seed: Sequence[int],
) -> Differences:
    """The mean of value minus reference, with a paired t-test, by layer and over the layers.

    Both are batches of the long table, in the order of documents. `depths` are those of the two
    models. A resample gives each document's differences a random sign, as if the models had
    changed places. With one `seed`, a document has the same signs for every model.
    """
    depth, reference_depth = depths
    layers = {n: n * reference_depth // depth for n in range(depth + 1)}
    layers = {n: other for n, other in layers.items() if other * depth == n * reference_depth}
    flipped: dict[tuple[object, ...], np.ndarray] = {}

    def differences() -> Iterator[pd.DataFrame]:
        for pair in _same_documents(values, reference):
            rows = _differences(*pair, layers)
            for cell, totals in _flipped_totals(rows, seed):
                flipped[cell] = flipped.get(cell, 0) + totals
            yield rows

    table = mean_over_documents(differences(), _CELL)
    estimate, se, n = (table[name].to_numpy(float) for name in ("mean", "se", "n_documents"))
    se = np.where(se > 1e-9 * np.abs(estimate), se, np.nan)  # no spread, so no test
    half = t.ppf(0.975, n - 1) * se
    table = table.assign(estimate=estimate, low=estimate - half, high=estimate + half)
    table["p"] = 2 * t.sf(np.abs(estimate / se), n - 1)
    of_mean, tested = (table["layer"] == _OF_MEAN).to_numpy(), _tested(table)
    cells = table.loc[tested, _CELL].itertuples(index=False, name=None)
    totals = np.reshape([flipped[cell] for cell in cells], (-1, RESAMPLES)).T
    estimate, se, n = estimate[tested], se[tested], n[tested]
    # Signs leave the sum of squares as it is, so a resample's t follows from its total.
    share = np.minimum(totals**2 / (n**2 * (estimate**2 + (n - 1) * se**2)), 1 - 1e-12)
    by_chance = strength((n - 1) * share / (1 - share), n - 1).astype(np.float32)
    table["reference_layer"] = table["layer"].map({n: str(other) for n, other in layers.items()})
    table["layer"] = table["layer"].astype(str)
    table.loc[of_mean, ["layer", "reference_layer"]] = MEAN
    observed = strength((estimate / se) ** 2, n - 1)
    return table, Resampled(observed, by_chance[None], of_mean[tested])


def corrected_together(found: Sequence[Differences]) -> list[pd.DataFrame]:
    """The tables with their `COLUMNS`, and one correction for all of their tests."""
    tables = []
    for (table, _), p in zip(found, corrected([each for _, each in found]), strict=True):
        p_corrected = np.maximum(table.loc[_tested(table), "p"], p)
        tables.append(table.assign(p_corrected=p_corrected)[COLUMNS])
    return tables


def _tested(table: pd.DataFrame) -> np.ndarray:
    return (table["p"].notna() & (table["n_documents"] >= MIN_UNITS)).to_numpy(bool)


def _flipped_totals(
    rows: pd.DataFrame, seed: Sequence[int]
) -> Iterator[tuple[tuple[object, ...], np.ndarray]]:
    """Each cell, and the sum of these documents' differences in each resample."""
    cells = rows.dropna(subset="value").pivot(index=_CELL, columns="document", values="value")
    flips = [signs(np.random.default_rng([*seed, int(number)]), 1) for number in cells.columns]
    return zip(
        cells.index, cells.fillna(0).to_numpy() @ np.reshape(flips, (-1, RESAMPLES)), strict=True
    )


def _same_documents(
    values: Iterable[pd.DataFrame], reference: Iterable[pd.DataFrame]
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Each batch of values with the reference's rows of its documents, however those are cut."""
    batches, held = iter(reference), pd.DataFrame({"document": []})
    for batch in values:
        last = batch["document"].max()
        while not (held["document"] >= last).any() and (more := next(batches, None)) is not None:
            held = concat([held, more])
        if len(held):
            yield batch, held
            held = held[held["document"] > last]


def _differences(
    rows: pd.DataFrame, reference: pd.DataFrame, layers: dict[int, int]
) -> pd.DataFrame:
    """A document's mean over layers needs them all, and leaves out the embedding output."""
    keys = ["document", *_CURVE]
    rows = rows.loc[rows["layer"].isin(layers), [*keys, "layer", "value"]].astype({"layer": int})
    other = reference[[*keys, "layer", "value"]].rename(columns={"layer": "at", "value": "other"})
    pairs = rows.assign(at=rows["layer"].map(layers)).merge(other, on=[*keys, "at"])
    pairs["value"] -= pairs["other"]
    means = pairs[pairs["layer"] > 0].groupby(keys, as_index=False)["value"].mean(skipna=False)
    return concat([pairs[[*keys, "layer", "value"]], means.assign(layer=_OF_MEAN)])

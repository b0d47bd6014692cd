"""Two models' paired differences over the same documents, a batch of documents at a time.

Models of unequal depth are compared only at layers that lie at the same share of their depth, as
layer 3 of 6 and layer 6 of 12 do. Nothing is interpolated, since a curve can jump between layers.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from scipy.stats import t

from grammetry.analyses.compare import MEAN
from grammetry.analyses.statistics import holm
from grammetry.analyses.values import mean_over_documents
from grammetry.tables import concat

COLUMNS = [
    *("measure", "grouping", "group", "layer", "reference_layer"),
    *("estimate", "low", "high", "p", "p_corrected", "n_documents"),
]
_CURVE = ["measure", "grouping", "group"]
_OF_MEAN = -1  # stands for MEAN while layers are numbers


def paired_differences(
    values: Iterable[pd.DataFrame], reference: Iterable[pd.DataFrame], depths: tuple[int, int]
) -> pd.DataFrame:
    """The mean of value minus reference, with a paired t-test, by layer and over the layers.

    Both are batches of the long table, in the order of documents. `depths` are those of the two
    models. Holm's correction runs over all layers and groups of one measure and grouping, and
    apart from these over the groups' means over layers.
    """
    depth, reference_depth = depths
    layers = {n: n * reference_depth // depth for n in range(depth + 1)}
    layers = {n: other for n, other in layers.items() if other * depth == n * reference_depth}
    differences = (_differences(*pair, layers) for pair in _same_documents(values, reference))
    table = mean_over_documents(differences, [*_CURVE, "layer"])
    estimate, se, n = (table[name].to_numpy(float) for name in ("mean", "se", "n_documents"))
    se = np.where(se > 1e-9 * np.abs(estimate), se, np.nan)  # no spread, so no test
    half = t.ppf(0.975, n - 1) * se
    table = table.assign(estimate=estimate, low=estimate - half, high=estimate + half)
    table["p"] = 2 * t.sf(np.abs(estimate / se), n - 1)
    of_mean = table["layer"] == _OF_MEAN
    families = table.groupby(["measure", "grouping", of_mean])["p"]
    table["p_corrected"] = families.transform(holm)
    table["reference_layer"] = table["layer"].map({n: str(other) for n, other in layers.items()})
    table["layer"] = table["layer"].astype(str)
    table.loc[of_mean, ["layer", "reference_layer"]] = MEAN
    return table[COLUMNS]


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

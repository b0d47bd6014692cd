"""The two classes' curves over many pooled clouds, with the resamples that give their intervals."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from grammetry.analyses.values import PAPER_MEASURES
from grammetry.config.study import Pooled
from grammetry.engine.pooled import CLASSES, draw_cloud
from grammetry.geometry.result import Floats, Geometry, Ints, inner_share

DRAWS = 40
"""The clouds that are drawn and measured."""

RESAMPLES = 25
"""Of the pairs of forms, in each cloud."""


def resampled_curves(
    words: pd.DataFrame, measure_rows: Callable[[Ints], Geometry], how: Pooled, seed: int
) -> pd.DataFrame:
    """From the `reserve` of words: resample, measure, layer, group, value and n_documents.

    Resample 0 is the mean over the clouds. Each other is of a single cloud, whose pairs of forms
    are resampled too, since another choice of forms would have given other values.
    """
    rng, n_pairs = np.random.default_rng([seed, 3]), words["pair"].max() + 1
    found = []
    for draw in range(DRAWS):
        cloud = words.iloc[rows := draw_cloud(words, how, seed, draw)]
        counts = rng.multinomial(n_pairs, np.full(n_pairs, 1 / n_pairs), RESAMPLES)
        weights = np.vstack([np.ones(n_pairs), counts])[:, cloud["pair"]]
        in_class = cloud["class"].to_numpy()[:, None] == CLASSES
        found.append(class_values(measure_rows(rows), weights[..., None] * in_class))
    every = np.array(found)
    mean = np.ma.masked_invalid(every[:, 0]).mean(axis=0).filled(np.nan)
    values = np.concatenate([[mean], *every[:, 1:]])
    axes = [range(len(values)), PAPER_MEASURES, range(values.shape[2]), CLASSES]
    cells = pd.MultiIndex.from_product(axes, names=["resample", "measure", "layer", "group"])
    table = pd.DataFrame({"value": values.ravel()}, cells).reset_index()
    table = table.query("measure != 'cid' or layer > 0")
    return table.assign(n_documents=words["document"].nunique())


def class_values(geometry: Geometry, weights: Floats) -> Floats:
    """cID and cII as (resamples, measures, layers, classes), for (resamples, words, classes).

    These are the usual estimators, with each word counted as often as its weight says.
    """
    is_first_copy = geometry.point == np.arange(geometry.n_words)
    sum_a, sum_b = ((counts * is_first_copy) @ weights for counts in (geometry.k_a, geometry.k_b))
    cid = np.log(inner_share(sum_a, sum_b)) / np.log(geometry.tau)[:, None]
    shares = weights / weights.sum(axis=1, keepdims=True)
    return np.stack([cid, *(geometry.imbalance(name) @ shares for name in PAPER_MEASURES[1:])], 1)


def with_intervals(resampled: pd.DataFrame) -> pd.DataFrame:
    """measure, group, layer, mean, low, high and n_documents."""
    keys, is_mean = ["measure", "group", "layer"], resampled["resample"] == 0
    others = resampled[~is_mean].groupby(keys)["value"]
    means = resampled[is_mean].set_index(keys).sort_index().rename(columns={"value": "mean"})
    table = means.assign(low=others.quantile(0.025), high=others.quantile(0.975))
    return table[["mean", "low", "high", "n_documents"]].reset_index()

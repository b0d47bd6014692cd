"""Which of a document's points lie together in its cloud. pooled.py draws across documents."""

import zlib
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grammetry.config.load import checked
from grammetry.config.study import Estimator, Method
from grammetry.errors import InputError

UNEQUAL_CLOUDS = (
    "The excerpts have equally many words, but with these points, tags or repeats their clouds "
    "differ in size, and cID and cII move with a cloud's size. The column n of the documents' "
    "values shows whether your groups differ in it."
)


def asked_method(choices: Mapping[str, Any], tags: Any, seed: Any) -> Method:
    """A caller's keywords, checked as a config's keys are. A single tag needs no list."""
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(f"seed is {seed!r}. Give a whole number from 0.")
    return checked(Method, {}, **choices, tags=[tags] if isinstance(tags, str) else tags)


def why_left_out(points: pd.DataFrame, estimator: Estimator) -> NDArray[np.str_]:
    """For each point, the first reason that keeps it out of the cloud, or an empty string."""
    tags = points["upos"].to_numpy(str)
    is_mark = (tags == "PUNCT") & (not estimator.punctuation)
    unchosen = ~np.isin(tags, estimator.tags) & bool(estimator.tags)
    reasons = np.select([is_mark, unchosen], ["punctuation", "tag_not_chosen"], "")
    if estimator.draw is not None:
        repeats = np.zeros(len(points), bool)
        repeats[reasons == ""] = _not_drawn(
            points[reasons == ""], estimator.draw, estimator.as_many
        )
        reasons = np.where(repeats, "repeat", reasons)
    return reasons


def _not_drawn(points: pd.DataFrame, seed: int, as_many: bool) -> NDArray[np.bool_]:
    """Each occurrence draws a lot by its form and place, so all models keep the same words.

    The lowest lot of each form stays or, for `as_many`, as many of the lowest of all.
    """
    forms = points["form"].str.lower().to_numpy()
    lots = [
        np.random.default_rng([seed, zlib.crc32(form.encode()), start]).random()
        for form, start in zip(forms, points["start"], strict=True)
    ]
    if as_many:
        return (pd.Series(lots, dtype=float).rank(method="first") > len(set(forms))).to_numpy()
    return (pd.Series(lots, dtype=float).groupby(forms).rank(method="first") > 1).to_numpy()

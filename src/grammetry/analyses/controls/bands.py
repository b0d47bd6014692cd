"""How often each word occurs in its document, in log2 bands."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grammetry.config.classes import Classes
from grammetry.geometry.result import Ints

MIN_SHARE = 0.5
"""A group with less of its words in mixed bands is not testable."""


def bands(words: pd.DataFrame) -> Ints:
    """Each word's band: floor(log2 count), over the words of its lower-cased form."""
    forms, _ = pd.factorize(words.form.str.lower())
    return np.log2(np.bincount(forms)[forms]).astype(np.int64)


def band_name(band: int) -> str:
    """The counts that a band holds: 1, 2-3, 4-7, ..."""
    return f"{2**band}-{2 ** (band + 1) - 1}" if band else "1"


def in_mixed_band(words: pd.DataFrame, classes: Classes) -> NDArray[np.bool_]:
    """Whether each word's band holds both a function word and a content word."""
    band = bands(words)
    function, content = words.upos.isin(classes.function), words.upos.isin(classes.content)
    return np.isin(band, np.intersect1d(band[function], band[content]))


def mixed_counts(words: pd.DataFrame, classes: Classes) -> pd.DataFrame:
    """For each tag and class of one document: group, n_words, n_mixed."""
    groups: dict[str, tuple[str, ...]] = {tag: (tag,) for tag in classes.tags}
    groups |= {"content": classes.content, "function": classes.function}
    members = np.array([words.upos.isin(tags) for tags in groups.values()])
    mixed = members & in_mixed_band(words, classes)
    return pd.DataFrame(
        {"group": list(groups), "n_words": members.sum(axis=1), "n_mixed": mixed.sum(axis=1)}
    )


def mixed_shares(counts: pd.DataFrame) -> pd.DataFrame:
    """Pool documents' `mixed_counts`: group, n_words, n_mixed, share, testable."""
    pooled = counts.groupby("group", sort=False)[["n_words", "n_mixed"]].sum().reset_index()
    share = pooled.n_mixed / pooled.n_words.where(pooled.n_words > 0)
    return pooled.assign(share=share, testable=share >= MIN_SHARE)

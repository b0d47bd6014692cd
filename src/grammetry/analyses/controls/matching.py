"""cID and cII with each word set against the words that repeat as often as it does."""

import numpy as np
import pandas as pd

from grammetry.analyses.controls.bands import bands, in_mixed_band
from grammetry.analyses.controls.rates import MEASURES, Terms, estimates, ratio, terms
from grammetry.config.classes import Classes
from grammetry.geometry.measured import Measured
from grammetry.geometry.result import Floats


def count_matched(document: Measured, classes: Classes) -> pd.DataFrame:
    """One document's matched values: layer, group, cid, to_first, to_last.

    Over the words of mixed bands, a tag's rate is (observed / expected) x pooled. A word is
    expected to have its band's rate, and `pooled` is the expected rate of both classes' words.
    """
    words, geometry = document.words, document.geometry
    tags, mixed, band = words.upos.to_numpy(), in_mixed_band(words, classes), bands(words)
    in_tag = ((tags[:, None] == np.array(classes.tags, dtype=object)) & mixed[:, None]) * 1.0
    function, content = (
        (words.upos.isin(members).to_numpy() & mixed)[:, None] * 1.0
        for members in (classes.function, classes.content)
    )
    term = terms(geometry)
    in_band = np.eye(band.max() + 1)[band]
    expected = (
        term.denominator * _band_rates(term, in_band * function, in_band * content)[..., band]
    )
    pooled = ratio(expected @ (function + content), term.denominator @ (function + content))
    rate = ratio(term.numerator @ in_tag, expected @ in_tag) * pooled
    values = estimates(rate, term.size @ in_tag, geometry.tau)
    keys = pd.MultiIndex.from_product([geometry.layers, classes.tags], names=["layer", "group"])
    return pd.DataFrame(values.reshape(len(MEASURES), -1).T, keys, list(MEASURES)).reset_index()


def _band_rates(term: Terms, function: Floats, content: Floats) -> Floats:
    """The mean of the two classes' rates in each band; they are given as (words, bands) masks.

    The classes weigh equally, so the commoner one does not absorb a true difference between them.
    """
    rates = np.stack([ratio(term.numerator @ m, term.denominator @ m) for m in (function, content)])
    return np.nansum(rates, axis=0) / np.maximum(np.isfinite(rates).sum(axis=0), 1)

"""The curves again, with the repetition of words held fixed or set aside, and without outliers.

Words are put into bands by how often their form occurs in the document: once, 2-3 times, 4-7, and
so on. A band is mixed if it holds both a function word and a content word. The controls are

- `by_band`: the plain estimators within each band;
- `count_matched`: each word set against the words of its band;
- `barred`: cII with a word's own repeats barred from being its neighbour;
- `other_form`: cII with that same neighbour, but the repeats still counting as its rivals;
- `without_outliers`: the plain estimators, on the document as measured without its outliers.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grammetry.analyses.statistics import form_numbers, ratio, tag_numbers
from grammetry.analyses.values import COLUMNS, mean_over_documents
from grammetry.config.study import Classes
from grammetry.geometry.measures import MEASURES
from grammetry.geometry.result import (
    MIN_GROUP,
    Floats,
    Geometry,
    Ints,
    Measured,
    group_means,
    inner_share,
)

CONTROLLED = ("cid", "to_first", "to_last")
"""The measures that the controls take."""

MIN_SHARE = 0.5
"""A group with less of its words in mixed bands is not testable."""

VALUE_COLUMNS = {"control": "string", "band": "int8"} | {
    name: COLUMNS[name] for name in ("document", "group", "layer", "measure", "value")
}
CURVE_COLUMNS = ["control", "band", "measure", "layer", "group", "mean", "se", "n_documents"]

_ALL_BANDS = -1
_CONTROLS = pd.Index(["by_band", "count_matched", "barred", "other_form", "without_outliers"])


def controlled_values(document: Measured, classes: Classes) -> pd.DataFrame:
    """One document's values under each control, with `VALUE_COLUMNS`."""
    geometry, n_tags = document.geometry, len(classes.tags)
    tag, band = tag_numbers(document.words, classes.tags), bands(form_numbers(document.words))
    pair, n_bands = np.where(tag >= 0, band * n_tags + tag, -1), band.max() + 1
    by_band = [MEASURES[m].of_groups(geometry, pair, n_bands * n_tags).value for m in CONTROLLED]

    # The axes are measure, layer, part and tag. A part is a band, or another control.
    values = np.full((len(CONTROLLED), len(geometry.layers), n_bands + 4, n_tags), np.nan)
    values[:, :, :-4] = np.reshape(by_band, values[:, :, :-4].shape)
    kept = np.isfinite(values)
    values[:, :, -4], kept[:, :, -4] = _count_matched(geometry, tag, band, classes), True
    for (place, control), n in product([(-3, "barred"), (-2, "other_form")], (1, 2)):
        if (ranks := getattr(geometry, f"{control}_{CONTROLLED[n]}")) is not None:
            values[n, :, place], kept[n, :, place] = group_means(ranks, tag, n_tags).value, True
    if rest := document.without_outliers:
        of_rest = rest.geometry, tag_numbers(rest.words, classes.tags), n_tags
        values[:, :, -1] = [MEASURES[m].of_groups(*of_rest).value for m in CONTROLLED]
        kept[:, :, -1] = True
    kept[0, geometry.layers == 0] = False  # the curves of cID leave out state 0 too
    measure, layer, part, group = np.nonzero(kept)
    columns = (
        _CONTROLS[(part - n_bands + 1).clip(0)],
        np.where(part < n_bands, part, _ALL_BANDS),
        document.document,
        pd.Index(classes.tags)[group],
        geometry.layers[layer],
        pd.Index(CONTROLLED)[measure],
        values[kept],
    )
    return pd.DataFrame(dict(zip(VALUE_COLUMNS, columns, strict=True)))


def controlled_curves(batches: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Means of `controlled_values`, with `CURVE_COLUMNS`; the first five are the key."""
    curves = mean_over_documents(batches, CURVE_COLUMNS[:5]).dropna(subset="mean")
    curves = curves.sort_values("control", key=_CONTROLS.get_indexer, kind="stable")
    return curves.assign(band=[_band_name(band) for band in curves["band"]])


def bands(form: Ints) -> Ints:
    """Each word's band, from `form_numbers`: floor(log2 count), over the words of its form."""
    return np.log2(np.bincount(form)[form]).astype(np.int64)


def _band_name(band: int) -> str:
    """The counts that a band holds: 1, 2-3, 4-7, ..."""
    if band == _ALL_BANDS:
        return "all"
    return f"{2**band}-{2 ** (band + 1) - 1}" if band else "1"


def _members(tag: Ints, band: Ints, classes: Classes) -> tuple[NDArray[np.bool_], ...]:
    """Two (words, groups) masks, over the tags, content and function: all, and in mixed bands."""
    groups = [*([name] for name in classes.tags), classes.content, classes.function]
    has_tag = np.array([[name in group for group in groups] for name in (*classes.tags, None)])
    members = has_tag[tag]
    in_content, in_function = (np.bincount(band, members[:, n]) > 0 for n in (-2, -1))
    return members, members & (in_content & in_function)[band, None]


def mixed_counts(words: pd.DataFrame, classes: Classes) -> Ints:
    """One document's words of each group, and those in mixed bands. Documents' counts add up."""
    tag, band = tag_numbers(words, classes.tags), bands(form_numbers(words))
    return np.sum(_members(tag, band, classes), axis=1)


def mixed_shares(counts: Ints, classes: Classes) -> pd.DataFrame:
    """From the sum of documents' `mixed_counts`: group, n_words, n_mixed, share, testable."""
    groups, share = [*classes.tags, "content", "function"], ratio(counts[1], counts[0])
    table = pd.DataFrame({"group": groups, "n_words": counts[0], "n_mixed": counts[1]})
    return table.assign(share=share, testable=share >= MIN_SHARE)


@dataclass(frozen=True)
class Terms:
    """cID and cII as ratios of sums over words, so that a matrix product gives any group's value.

    The arrays are (measures, layers, words), in the order of `CONTROLLED`.
    A group's rate is sum(numerator) / sum(denominator): sum kA / sum kB for cID, and the mean rank
    over N/2 for cII. In cID a point counts once, in the group of its first word.
    """

    numerator: Floats
    denominator: Floats
    size: Floats
    """1 if the word counts towards its group's size, else 0."""


def terms(geometry: Geometry) -> Terms:
    first = (geometry.point == np.arange(geometry.n_words)).astype(np.float64)
    every = np.ones_like(first)
    to_first, to_last = geometry.imbalance("to_first"), geometry.imbalance("to_last")
    return Terms(
        numerator=np.stack([first * geometry.k_a, to_first, to_last]),
        denominator=np.stack([first * geometry.k_b, every, every]),
        size=np.stack([first, every, every]),
    )


def estimates(rate: Floats, denominator: Floats, size: Floats, tau: Floats) -> Floats:
    """From (measures, layers, groups) rates: cID = ln rate / ln tau, and cII is the rate itself.

    A value is NaN where the plain estimator's would be missing.
    """
    values = np.where(size >= MIN_GROUP, rate, np.nan)
    share = inner_share(values[0] * denominator[0], denominator[0])
    values[0] = np.log(share) / np.log(tau)[:, None]
    return values


def _count_matched(geometry: Geometry, tag: Ints, band: Ints, classes: Classes) -> Floats:
    """One document's matched values, as (measures, layers, tags).

    Over the words of mixed bands, a tag's rate is (observed / expected) x pooled. A word is
    expected to have its band's rate, and `pooled` is the expected rate of both classes' words.
    """
    in_tag, content, function = np.hsplit(_members(tag, band, classes)[1] * 1.0, [-2, -1])
    term, in_band = terms(geometry), np.eye(band.max() + 1)[band]
    expected = (
        term.denominator * _band_rates(term, in_band * function, in_band * content)[..., band]
    )
    pooled = ratio(expected @ (function + content), term.denominator @ (function + content))
    rate = ratio(term.numerator @ in_tag, expected @ in_tag) * pooled
    return estimates(rate, term.denominator @ in_tag, term.size @ in_tag, geometry.tau)


def _band_rates(term: Terms, function: Floats, content: Floats) -> Floats:
    """The mean of the two classes' rates in each band; they are given as (words, bands) masks.

    The classes weigh equally, so the commoner one does not absorb a true difference between them.
    """
    rates = np.stack([ratio(term.numerator @ m, term.denominator @ m) for m in (function, content)])
    return np.nansum(rates, axis=0) / np.maximum(np.isfinite(rates).sum(axis=0), 1)

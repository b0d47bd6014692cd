"""The curves again, with the repetition of words held fixed or set aside.

Words are put into bands by how often their form occurs in the document: once, 2-3 times, 4-7, and
so on. A band is mixed if it holds both a function word and a content word. The three controls are

- `by_band`: the plain estimators within each band;
- `count_matched`: each word set against the words of its band;
- `barred`: cII with a word's own repeats barred from being its neighbour.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grammetry.analyses.statistics import ratio
from grammetry.analyses.values import COLUMNS, document_values, mean_over_documents
from grammetry.config.study import Classes
from grammetry.corpus.groupings import grouping
from grammetry.geometry.measures import MEASURES, Measure, mean_over_words
from grammetry.geometry.result import MIN_GROUP, Floats, Geometry, Ints, Measured
from grammetry.tables import concat

CONTROLLED = ("cid", "to_first", "to_last")
"""The measures that the controls take."""

MIN_SHARE = 0.5
"""A group with less of its words in mixed bands is not testable."""

VALUE_COLUMNS = {"control": "string", "band": "int8"} | {
    name: COLUMNS[name] for name in ("document", "group", "layer", "measure", "value")
}
CURVE_COLUMNS = ["control", "band", "measure", "layer", "group", "mean", "se", "n_documents"]

_ALL_BANDS = -1
_BARRED = {
    name: Measure(name, mean_over_words(attrgetter(f"barred_{name}"))) for name in CONTROLLED[1:]
}


def controlled_values(document: Measured, classes: Classes) -> pd.DataFrame:
    """One document's values under each control, with `VALUE_COLUMNS`."""
    parts = [
        _by_band(document, classes).assign(control="by_band"),
        count_matched(document, classes).assign(control="count_matched", band=_ALL_BANDS),
    ]
    if document.geometry.barred_to_first is not None:
        barred = document_values(document, {"upos": grouping("upos", classes)}, _BARRED)
        parts.append(barred.assign(control="barred", band=_ALL_BANDS))
    return concat(part[list(VALUE_COLUMNS)] for part in parts)


def controlled_curves(batches: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Means of `controlled_values`, with `CURVE_COLUMNS`; the first five are the key."""
    curves = mean_over_documents(batches, CURVE_COLUMNS[:5]).dropna(subset="mean")
    order = {"by_band": 0, "count_matched": 1, "barred": 2}
    curves = curves.sort_values("control", key=lambda names: names.map(order), kind="stable")
    return curves.assign(band=[_band_name(band) for band in curves["band"]])


def bands(words: pd.DataFrame) -> Ints:
    """Each word's band: floor(log2 count), over the words of its lower-cased form."""
    forms, _ = pd.factorize(words.form.str.lower())
    return np.log2(np.bincount(forms)[forms]).astype(np.int64)


def _band_name(band: int) -> str:
    """The counts that a band holds: 1, 2-3, 4-7, ..."""
    if band == _ALL_BANDS:
        return "all"
    return f"{2**band}-{2 ** (band + 1) - 1}" if band else "1"


def in_mixed_band(words: pd.DataFrame, classes: Classes) -> NDArray[np.bool_]:
    """Whether each word's band holds both a function word and a content word."""
    band = bands(words)
    function, content = words.upos.isin(classes.function), words.upos.isin(classes.content)
    return np.isin(band, np.intersect1d(band[function], band[content]))


def mixed_counts(words: pd.DataFrame, classes: Classes) -> pd.DataFrame:
    """One document's `n_words` and `n_mixed`, indexed by tag and class, so that they add up."""
    groups: dict[str, tuple[str, ...]] = {tag: (tag,) for tag in classes.tags}
    groups |= {"content": classes.content, "function": classes.function}
    members = np.array([words.upos.isin(tags) for tags in groups.values()])
    mixed = members & in_mixed_band(words, classes)
    counts = {"n_words": members.sum(axis=1), "n_mixed": mixed.sum(axis=1)}
    return pd.DataFrame(counts, pd.Index(groups, name="group"))


def mixed_shares(counts: pd.DataFrame) -> pd.DataFrame:
    """From the sum of documents' `mixed_counts`: group, n_words, n_mixed, share, testable."""
    share = counts.n_mixed / counts.n_words.where(counts.n_words > 0)
    return counts.assign(share=share, testable=share >= MIN_SHARE).reset_index()


def _by_band(document: Measured, classes: Classes) -> pd.DataFrame:
    """The plain estimators, with a group for each pair of a tag and a band."""
    tags = pd.Index(classes.tags)
    tag = tags.get_indexer(document.words.upos)
    pair = pd.Series(np.where(tag >= 0, bands(document.words) * len(tags) + tag, np.nan))
    measures = {name: MEASURES[name] for name in CONTROLLED}
    table = document_values(document, {"band": lambda _: pair}, measures).dropna(subset="value")
    band, tag = np.divmod(table["group"].to_numpy(np.int64), len(tags))
    return table.assign(band=band, group=tags[tag])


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


def estimates(rate: Floats, size: Floats, tau: Floats) -> Floats:
    """From (measures, layers, groups) rates: cID = ln rate / ln tau, and cII is the rate itself.

    A value is NaN where the plain estimator's would be missing.
    """
    values = np.where(size >= MIN_GROUP, rate, np.nan)
    share = np.where((values[0] > 0) & (values[0] < 1), values[0], np.nan)
    values[0] = np.log(share) / np.log(tau)[:, None]
    return values


def count_matched(document: Measured, classes: Classes) -> pd.DataFrame:
    """One document's matched values: document, measure, layer, group, value.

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
    axes = {"measure": CONTROLLED, "layer": geometry.layers, "group": classes.tags}
    return long_table(axes, value=values).assign(document=document.document)


def long_table(axes: Mapping[str, Any], **arrays: NDArray[Any]) -> pd.DataFrame:
    """Arrays over the named axes, as columns. cID at state 0 is left out, as from the curves."""
    keys = pd.MultiIndex.from_product(list(axes.values()), names=list(axes))
    table = pd.DataFrame({name: a.ravel() for name, a in arrays.items()}, keys).reset_index()
    return table[(table.measure != "cid") | (table.layer > 0)].reset_index(drop=True)


def _band_rates(term: Terms, function: Floats, content: Floats) -> Floats:
    """The mean of the two classes' rates in each band; they are given as (words, bands) masks.

    The classes weigh equally, so the commoner one does not absorb a true difference between them.
    """
    rates = np.stack([ratio(term.numerator @ m, term.denominator @ m) for m in (function, content)])
    return np.nansum(rates, axis=0) / np.maximum(np.isfinite(rates).sum(axis=0), 1)

"""The curves again, with the repetition of words held fixed or barred."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from grammetry.analyses.controls.bands import band_name, bands, mixed_counts, mixed_shares
from grammetry.analyses.controls.matching import count_matched
from grammetry.analyses.controls.rates import MEASURES, ratio
from grammetry.config.classes import Classes
from grammetry.geometry.measured import Measured
from grammetry.geometry.result import MIN_GROUP

CURVE_COLUMNS = ["control", "band", "measure", "layer", "group", "mean", "se", "n_documents"]
_KEYS = ["document", "layer", "group"]


@dataclass(frozen=True)
class Repetition:
    """The per-document tables of one corpus and model."""

    by_band: pd.DataFrame
    """document, layer, group, band, cid, to_first, to_last"""
    matched: pd.DataFrame
    """document, layer, group, cid, to_first, to_last"""
    barred: pd.DataFrame
    """document, layer, group, to_first, to_last; empty if the geometry has no barred ranks"""
    shares: pd.DataFrame
    """group, n_words, n_mixed, share, testable; for each tag and class, over all documents"""


def repetition_tables(documents: Iterable[Measured], *, classes: Classes) -> Repetition:
    """Read the documents once, and keep only their groups' values."""
    by_band, matched, barred, counts = [], [], [], []
    for document in documents:
        by_band.append(_by_band(document, classes).assign(document=document.document))
        matched.append(count_matched(document, classes).assign(document=document.document))
        barred.append(_barred(document, classes).assign(document=document.document))
        counts.append(mixed_counts(document.words, classes))
    return Repetition(
        by_band=_stack(by_band, [*_KEYS, "band", *MEASURES]),
        matched=_stack(matched, [*_KEYS, *MEASURES]),
        barred=_stack(barred, [*_KEYS, "to_first", "to_last"]),
        shares=mixed_shares(_stack(counts, ["group", "n_words", "n_mixed"])),
    )


def repetition_curves(tables: Repetition) -> pd.DataFrame:
    """Means across documents, with `CURVE_COLUMNS`; the first five are the key.

    `control` is by_band, count_matched or barred, and `band` is `all` for the last two.
    """
    controls = {
        "by_band": tables.by_band,
        "count_matched": tables.matched.assign(band=-1),
        "barred": tables.barred.assign(band=-1),
    }
    curves = [_across(table).assign(control=name) for name, table in controls.items() if len(table)]
    return _stack(curves, CURVE_COLUMNS)


def _across(table: pd.DataFrame) -> pd.DataFrame:
    values = table.melt([*_KEYS, "band"], var_name="measure").dropna()
    values = values[(values.measure != "cid") | (values.layer > 0)]
    cells = values.groupby(["band", "measure", "layer", "group"]).value
    curves = cells.agg(mean="mean", se="sem", n_documents="count").reset_index()
    return curves.assign(band=[band_name(band) if band >= 0 else "all" for band in curves.band])


def _by_band(document: Measured, classes: Classes) -> pd.DataFrame:
    """The plain estimators, with a group for each pair of a tag and a band."""
    tags = pd.Index(classes.tags)
    tag = tags.get_indexer(document.words.upos)
    cell = np.where(tag >= 0, bands(document.words) * len(tags) + tag, np.nan)
    geometry = document.geometry
    table = geometry.cii(cell).assign(cid=geometry.cid(cell).cid)
    table = table[table.n >= MIN_GROUP]
    band, tag = np.divmod(table.group.to_numpy(np.int64), len(tags))
    return table.assign(band=band, group=tags[tag])


def _barred(document: Measured, classes: Classes) -> pd.DataFrame:
    """Each tag's mean barred rank, over those of its words that have one."""
    geometry = document.geometry
    if geometry.barred_to_first is None or geometry.barred_to_last is None:
        return pd.DataFrame()
    in_tag = np.column_stack([document.words.upos == tag for tag in classes.tags]) * 1.0
    ranks = np.stack([geometry.barred_to_first, geometry.barred_to_last])
    size = np.isfinite(ranks) @ in_tag
    means = np.where(size >= MIN_GROUP, ratio(np.nan_to_num(ranks) @ in_tag, size), np.nan)
    keys = pd.MultiIndex.from_product([geometry.layers, classes.tags], names=["layer", "group"])
    return pd.DataFrame(means.reshape(2, -1).T, keys, ["to_first", "to_last"]).reset_index()


def _stack(tables: Sequence[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    filled = [table[columns] for table in tables if len(table)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame(columns=columns)

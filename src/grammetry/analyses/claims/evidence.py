"""What one model's verdicts rest on: its tables, their resampled curves, and each control's."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from grammetry.analyses.claims.cases import CorpusUsed
from grammetry.analyses.claims.curves import CurveDraws
from grammetry.analyses.controls.repetition import CONTROLLED
from grammetry.config.study import Classes

NULL_MODELS = ("untrained", "shuffled_words")


@dataclass(frozen=True, kw_only=True, eq=False)
class Evidence:
    """One model's tables. A claim or control whose table is missing or empty is not run."""

    model: str
    family: str
    paper_model: str | None
    """Which of the paper's models this is, if any."""
    classes: Classes
    sources: Mapping[str, CorpusUsed]
    """The corpus of the `curves`, and those of `role` and `topic` if they were run."""
    values: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The tags' rows of the per-document table: document, layer, group, measure, value"""
    classification: pd.DataFrame = field(default_factory=pd.DataFrame)
    """task, propn, features, split, metric, mean, low, high, n_documents"""
    topic: pd.DataFrame = field(default_factory=pd.DataFrame)
    """probe, layer, group, document, correct"""
    controls: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """`permuted_tags`, and those that are like `values`: `count_matched`, `barred` and
    `without_outliers`."""
    testable: Collection[str] = ()
    """The tags and classes with enough words that repeat as often as some of the other class."""
    nulls: Mapping[str, "Evidence"] = field(default_factory=dict)
    """By the names in `NULL_MODELS`."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Resampled:
    """What a statistic reads. A control replaces some of it, and the claim is judged again."""

    classes: Classes
    cid: CurveDraws
    to_first: CurveDraws
    to_last: CurveDraws
    accuracy: CurveDraws
    """Of the topic probe."""
    classification: pd.DataFrame
    split: str = "random"


def resample(evidence: Evidence, seed: int) -> Resampled:
    cid, to_first, to_last = _curves(evidence.values, evidence, seed)
    return Resampled(
        classes=evidence.classes,
        cid=cid,
        to_first=to_first,
        to_last=to_last,
        accuracy=_accuracy(evidence, "default", seed),
        classification=evidence.classification,
    )


def under_control(
    control: str, plain: Resampled, evidence: Evidence, seed: int
) -> Resampled | None:
    """The evidence as a control alters it, or None if the study lacks that control."""
    table = evidence.controls.get(control, pd.DataFrame())
    match control:
        case "surface" | "layer_order":  # these ask another question of the same evidence
            return plain
        case "document_split" | "word_type_split":
            return replace(plain, split=control.removesuffix("_split"))
        case "standardised":
            return replace(plain, accuracy=_accuracy(evidence, control, seed))
        case "without_last":
            cid, last, accuracy = map(
                CurveDraws.without_last, (plain.cid, plain.to_last, plain.accuracy)
            )
            return replace(plain, cid=cid, to_last=last, accuracy=accuracy)
        case "barred" if len(table):
            _, first, last = _curves(table, evidence, seed)
            return replace(plain, to_first=first, to_last=last)
        case "without_outliers" if len(table):
            cid, first, last = _curves(table, evidence, seed)
            return replace(plain, cid=cid, to_first=first, to_last=last)
        case "count_matched" if len(table):
            curves = _curves(table, evidence, seed)
        case "permuted_tags" if len(table):
            curves = [CurveDraws.permuted(table[table.measure == name]) for name in CONTROLLED]
        case _:
            return resample(evidence.nulls[control], seed) if control in evidence.nulls else None
    cid, first, last = (each.only(evidence.testable) for each in curves)
    return replace(plain, cid=cid, to_first=first, to_last=last)


def _curves(table: pd.DataFrame, evidence: Evidence, seed: int) -> list[CurveDraws]:
    """Those of each measure. cID, cII and their controls share the draws of documents."""
    if evidence.values.empty:
        return [CurveDraws()] * len(CONTROLLED)
    documents = pd.Index(np.unique(evidence.values["document"]))
    return [
        CurveDraws.resampled(table[table.measure == m], documents, [seed, 0]) for m in CONTROLLED
    ]


def _accuracy(evidence: Evidence, probe: str, seed: int) -> CurveDraws:
    """A topic probe's accuracy by group and layer, drawn independently of the curves."""
    if evidence.topic.empty:
        return CurveDraws()
    rows = evidence.topic[evidence.topic.probe == probe].rename(columns={"correct": "value"})
    return CurveDraws.resampled(rows, pd.Index(np.unique(rows["document"])), [seed, 1])

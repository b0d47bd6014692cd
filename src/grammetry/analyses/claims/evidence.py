"""What one model's verdicts rest on: its tables, their resampled curves, and each control's."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from grammetry.analyses.claims.cases import CorpusUsed
from grammetry.analyses.claims.curves import CurveDraws
from grammetry.analyses.values import PAPER_MEASURES
from grammetry.config.load import AS_MANY
from grammetry.config.study import Classes

NULL_MODELS = ("untrained", "shuffled_words")

_TWO_CLASSES = Classes(function=("function",), content=("content",), other=())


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
    """The resampled curves of `pooled`, and tables like `values` for `once_each`, `as_many` and
    `without_outliers`."""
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
    baseline: "Resampled | None" = None
    """For `once_each`, the same with as many words drawn at random."""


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
        case "without_outliers" if len(table):
            return _with_curves(plain, _curves(table, evidence, seed))
        case "once_each" if len(table):
            once, as_many = (
                _curves(evidence.controls[c], evidence, seed) for c in (control, AS_MANY)
            )
            same_tags = [each.only(own.groups) for each, own in zip(as_many, once, strict=True)]
            return replace(_with_curves(plain, once), baseline=_with_curves(plain, same_tags))
        case "pooled" if len(table):
            curves = [CurveDraws.of_resamples(table[table.measure == m]) for m in PAPER_MEASURES]
            return replace(_with_curves(plain, curves), classes=_TWO_CLASSES)
    return resample(evidence.nulls[control], seed) if control in evidence.nulls else None


def _with_curves(plain: Resampled, curves: list[CurveDraws]) -> Resampled:
    return replace(plain, cid=curves[0], to_first=curves[1], to_last=curves[2])


def _curves(table: pd.DataFrame, evidence: Evidence, seed: int) -> list[CurveDraws]:
    """Those of each measure. cID, cII and their controls share the draws of documents."""
    if evidence.values.empty:
        return [CurveDraws()] * len(PAPER_MEASURES)
    documents = pd.Index(np.unique(evidence.values["document"]))
    return [
        CurveDraws.resampled(table[table.measure == m], documents, [seed, 0])
        for m in PAPER_MEASURES
    ]


def _accuracy(evidence: Evidence, probe: str, seed: int) -> CurveDraws:
    """A topic probe's accuracy by group and layer, drawn independently of the curves."""
    if evidence.topic.empty:
        return CurveDraws()
    rows = evidence.topic[evidence.topic.probe == probe].rename(columns={"correct": "value"})
    return CurveDraws.resampled(rows, pd.Index(np.unique(rows["document"])), [seed, 1])

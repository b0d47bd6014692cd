"""What one model's verdicts rest on, as tables and as resampled curves."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd

from grammetry.analyses.claims.curves import Curves
from grammetry.analyses.controls.repetition import CONTROLLED
from grammetry.config.classes import Classes

Family = Literal["encoder", "decoder"]


@dataclass(frozen=True)
class Source:
    """The corpus of an experiment."""

    corpus: str
    paper_corpus: bool


@dataclass(frozen=True, kw_only=True, eq=False)
class Evidence:
    """The tables of one corpus and model. A claim whose table is None or empty is not run."""

    corpus: str
    model: str
    family: Family
    paper_model: str | None
    """Which of the paper's models this is, if any."""
    paper_corpus: bool
    classes: Classes

    values: pd.DataFrame | None = None
    """The tags' rows of the per-document table: document, layer, group, measure, value"""

    classification: pd.DataFrame | None = None
    """This model's rows: task, propn, features, split, metric, mean, low, high"""
    role_source: Source | None = None
    """The classifiers' corpus, if it is not that of the curves."""
    role_documents: int | None = None
    """How many documents the classifiers drew from, if known."""

    topic: pd.DataFrame | None = None
    """probe, layer, group, document, correct"""
    topic_source: Source | None = None
    """The topic probe's corpus, if it is not that of the curves."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Controls:
    """The further tables that controls need. A control whose table is None or empty is not run."""

    matched: pd.DataFrame | None = None
    """Like `Evidence.values`, among words that repeat equally often; it needs `shares` too."""
    barred: pd.DataFrame | None = None
    """Like `Evidence.values`, with a word's own repeats set aside."""
    shares: pd.DataFrame | None = None
    """The table of `mixed_shares`."""
    permuted: pd.DataFrame | None = None
    """The table of `permuted_curves`; it needs `shares` too."""
    untrained: Evidence | None = None
    """The same model with random weights."""
    shuffled_words: Evidence | None = None
    """The same model on documents whose words are shuffled."""


@dataclass(frozen=True, eq=False)
class Resampled:
    """What a statistic reads. A control replaces some of it, and the claim is judged again."""

    classes: Classes
    cid: Curves
    to_first: Curves
    to_last: Curves
    accuracy: Curves
    """Of the topic probe."""
    classification: pd.DataFrame | None
    role_documents: int | None
    split: str = "random"

    @classmethod
    def of(cls, evidence: Evidence, seed: int) -> Self:
        curves = resample_curves(evidence.values, evidence, seed)
        return cls(
            classes=evidence.classes,
            cid=curves["cid"],
            to_first=curves["to_first"],
            to_last=curves["to_last"],
            accuracy=topic_accuracy(evidence, "default", seed),
            classification=evidence.classification,
            role_documents=evidence.role_documents,
        )


def resample_curves(table: pd.DataFrame | None, evidence: Evidence, seed: int) -> dict[str, Curves]:
    """A table's curves by measure. cID, cII and their controls share the draws of documents."""
    if table is None or evidence.values is None:
        return dict.fromkeys(CONTROLLED, Curves())
    documents = pd.Index(np.unique(evidence.values["document"]))
    return {
        name: Curves.resampled(table[table["measure"] == name], documents, [seed, 0])
        for name in CONTROLLED
    }


def topic_accuracy(evidence: Evidence, probe: str, seed: int) -> Curves:
    """A probe's accuracy by group and layer, drawn independently of the curves."""
    if evidence.topic is None:
        return Curves()
    rows = evidence.topic[evidence.topic.probe == probe].rename(columns={"correct": "value"})
    return Curves.resampled(rows, pd.Index(np.unique(rows["document"])), [seed, 1])

"""What one model's verdicts rest on."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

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

    cid: pd.DataFrame | None = None
    """document, layer, group, cid"""
    cii: pd.DataFrame | None = None
    """document, layer, group, to_first, to_last"""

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
    """`Repetition.matched`; it needs `shares` too."""
    barred: pd.DataFrame | None = None
    """`Repetition.barred`"""
    shares: pd.DataFrame | None = None
    """`Repetition.shares`"""
    permuted: pd.DataFrame | None = None
    """The table of `permuted_curves`; it needs `shares` too."""
    untrained: Evidence | None = None
    """The same model with random weights."""
    shuffled_words: Evidence | None = None
    """The same model on documents whose words are shuffled."""

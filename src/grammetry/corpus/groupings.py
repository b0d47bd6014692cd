"""The ways to put a document's words into groups."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from grammetry.config.study import Classes
from grammetry.corpus.rows import read_labels

Grouping = Callable[[pd.DataFrame], pd.Series]
"""Gives each word its group, or a missing value if it is in none."""


def grouping(name: str, classes: Classes) -> Grouping:
    """The grouping that the config calls `name`."""
    column, _, key = name.partition(".")
    if name == "upos":
        return lambda words: words["upos"].where(words["upos"].isin(classes.tags))
    if name == "class":
        return lambda words: words["upos"].map(classes.class_of)
    if name == "all":
        return lambda words: pd.Series("all", words.index)
    if name == "head_direction":
        return head_direction
    if name == "form":
        return lambda words: words["form"].str.lower()
    if name.startswith("file:"):
        groups = read_labels(Path(name.removeprefix("file:")).expanduser(), "form", "group")
        lowered = {form.lower(): group for form, group in groups.items()}
        return lambda words: words["form"].str.lower().map(lowered)
    if key:
        return lambda words: words[column].map(lambda cell: _attribute(cell, key))
    return lambda words: words[name].astype(str).replace("", None)


def head_direction(words: pd.DataFrame) -> pd.Series:
    """Whether a word's syntactic head comes before or after it. Punctuation is in neither."""
    head = words["head"].to_numpy()
    side = pd.Series(np.where(head < np.arange(len(words)), "head_before", "head_after"))
    return side.where((head >= 0) & (words["upos"] != "PUNCT").to_numpy())


def _attribute(cell: str, key: str) -> str | None:
    pairs = (item.partition("=") for item in cell.split("|"))
    return next((value for name, _, value in pairs if name == key), None)

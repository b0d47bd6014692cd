"""Pooled clouds: words of many documents, with as many forms and occurrences in each class.

Which words are taken follows from the words alone, so it is known before any model runs.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from grammetry.config.limits import POOLED_RESERVE
from grammetry.config.study import FEWEST_FORMS, Classes, Pooled
from grammetry.errors import InputError
from grammetry.geometry.result import Ints

CLASSES = ("function", "content")

ALIKE = 1.25
"""Two forms are of like frequency if neither is over this many times as common as the other."""


@dataclass(frozen=True)
class Pairs:
    """The forms of a pooled cloud. Each function form is paired with a content form."""

    forms: pd.DataFrame
    """A row for each form: form, class, frequency and pair."""
    words: pd.DataFrame
    """Every occurrence of those forms: document, word, class and pair."""
    matching: dict[str, float]
    """How well the classes match, as the columns of pooled_forms.csv."""


def pair_forms(
    documents: Mapping[int, pd.DataFrame], classes: Classes, how: Pooled, within: int | None = None
) -> Pairs:
    """From each document's table of word, form and upos.

    A form must occur in enough of the first `within` documents, so that a null model which reads
    only those can have the same forms as the others.
    """
    words = pd.concat(
        pd.DataFrame({"document": number, "word": each["word"], "form": each["form"].str.lower()})
        .assign(**{"class": each["upos"].map(classes.class_of)})
        .dropna()
        for number, each in documents.items()
    )
    # A form that is used in both classes, such as "up", counts only in its commoner one.
    forms = words.groupby(["form", "class"]).size().rename("frequency").reset_index()
    forms = forms.sort_values("frequency", ascending=False, kind="stable").drop_duplicates("form")
    early = words if within is None else words[words["document"] < within]
    spread = early.groupby(["form", "class"])["document"].nunique()
    forms = forms.merge(spread[spread >= how.occurrences].index.to_frame(index=False))
    function, content = (forms[forms["class"] == name] for name in CLASSES)
    if (fewest := min(len(function), len(content))) < FEWEST_FORMS:
        raise InputError(
            f"A pooled cloud needs {FEWEST_FORMS} forms of each class that each occur in "
            f"{how.occurrences} documents, and one class has only {fewest} in the "
            f"{min(len(documents), within or np.inf)} documents that every model reads. Take more "
            "documents, or lower `occurrences`."
        )
    rows = _match(function["frequency"].to_numpy(), content["frequency"].to_numpy(), how.forms)
    sides = [side.iloc[own] for side, own in zip((function, content), rows.T, strict=True)]
    forms = pd.concat([side.assign(pair=range(len(rows))) for side in sides], ignore_index=True)
    ratio = sides[0]["frequency"].to_numpy() / sides[1]["frequency"].to_numpy()
    alike = int((np.maximum(ratio, 1 / ratio) <= ALIKE).sum())
    matching: dict[str, float] = {"forms": len(rows), "alike": alike}
    for name, side in zip(CLASSES, sides, strict=True):
        matching[f"{name}_frequency"] = side["frequency"].median()
        matching[f"{name}_share"] = side["frequency"].sum() / (words["class"] == name).sum()
    return Pairs(forms, words.merge(forms)[["document", "word", "class", "pair"]], matching)


def _match(function: Ints, content: Ints, count: int) -> Ints:
    """The rows of up to `count` pairs, from each class's frequencies in falling order.

    Each function form in turn takes the nearest free content form, if that is of like frequency.
    Should that give too few pairs, the nearest of those that remain are added.
    """
    apart = np.maximum(function[:, None] / content, content / function[:, None])
    pairs: list[tuple[int, int]] = []

    def take(row: int) -> None:
        pairs.append((row, int(apart[row].argmin())))
        apart[row], apart[:, pairs[-1][1]] = np.inf, np.inf

    for row in range(len(function)):
        if len(pairs) < count and apart[row].min() <= ALIKE:
            take(row)
    while len(pairs) < min(count, *apart.shape):
        take(int(apart.min(axis=1).argmin()))
    return np.array(pairs)


def reserve(words: pd.DataFrame, how: Pooled, seed: int) -> pd.DataFrame:
    """Those of the pairs' `words` from which all clouds are drawn: of a form, one in a document."""
    rng = np.random.default_rng([seed, 1])
    once = words.sample(frac=1, random_state=rng).drop_duplicates(["document", "class", "pair"])
    once = once.sample(frac=1, random_state=rng)  # again, or long documents would come first
    kept = once.groupby(["class", "pair"]).head(POOLED_RESERVE * how.occurrences)
    return kept.sort_values(["document", "word"], ignore_index=True)


def draw_cloud(words: pd.DataFrame, how: Pooled, seed: int, draw: int) -> Ints:
    """The rows of the `reserve` that form one cloud.

    Each draw gives the documents new random weights (Rubin's Bayesian bootstrap), and takes a
    form's occurrences in proportion to them. An ordinary bootstrap would lose a third of the
    documents, and with them forms, but cID and cII move with the number of points.
    """
    rng = np.random.default_rng([seed, 2, draw])
    document, numbers = pd.factorize(words["document"])
    lots = rng.exponential(size=len(words)) / rng.exponential(size=len(numbers))[document]
    place = words.assign(lot=lots).groupby(["class", "pair"])["lot"].rank(method="first")
    return np.flatnonzero(place <= how.occurrences)

"""`pool`: one cloud from the words of many documents, as a study's `pooled` draws it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grammetry.config.load import checked
from grammetry.config.study import Classes, Pooled
from grammetry.engine.pooled import draw_cloud, pair_forms, reserve
from grammetry.errors import InputError
from grammetry.geometry.request import words_of


@dataclass(frozen=True, repr=False)
class PooledCloud:
    """Words of many documents, which `measure` takes. Row i of `words` is `states[:, i]`."""

    words: pd.DataFrame
    """A row for each word: its `document`, its number `word` there, form, upos, class, the `pair`
    that its form belongs to, and that form's `frequency` in all the documents."""
    states: NDArray[np.float32]
    """(states, words, width)."""
    matching: dict[str, float]
    """How well the classes match in frequency, as in a study's table pooled_forms.csv."""

    def __repr__(self) -> str:
        return (
            f"PooledCloud({len(self.words)} words, {self.matching['forms']} forms of each class, "
            f"{self.matching['alike']} of them paired with one of like frequency)"
        )


def pool(
    documents: Iterable[Any],
    *,
    forms: int = 50,
    occurrences: int = 8,
    classes: Mapping[str, Sequence[str]] | None = None,
    seed: int = 0,
    draw: int = 0,
) -> PooledCloud:
    """Draw a cloud in which function words and content words repeat equally often.

    Then `measure(cloud).cid("class")` sets the two classes side by side.

    Args:
        documents: What `embed` returned for each text, or the documents of an opened study, all
            of one model.
        forms: The most forms of each class. They are paired by frequency.
        occurrences: Of each form, every one from a different document.
        classes: The tags of function words and of content words, as in a config.
        seed: Decides the words from which all draws are made.
        draw: Which draw to make. A study with this seed averages the draws 0 to 39.
    """
    how = checked(Pooled, {"forms": forms, "occurrences": occurrences})
    for name, number in (("seed", seed), ("draw", draw)):
        if not isinstance(number, Integral) or number < 0:
            raise InputError(f"{name} is {number!r}. Give a whole number from 0.")
    given = list(documents) if isinstance(documents, Iterable) else []
    tables = [words_of(each) for each in given]
    usable = {n: t for n, t in enumerate(tables) if t is not None and t["word"].is_unique}
    if not given or len(usable) < len(given):
        raise InputError("Give a list of documents from `embed`, with words as their points.")
    if len({each.states.shape[::2] for each in given}) > 1:
        raise InputError("The documents' states differ in shape. Embed them all with one model.")
    pairs = pair_forms(usable, checked(Classes, classes or {}), how)
    words = reserve(pairs.words, how, int(seed))
    words = words.iloc[draw_cloud(words, how, int(seed), int(draw))]
    about, states = [], []
    for number, own in words.groupby("document"):
        rows = pd.Index(usable[number]["word"]).get_indexer(own["word"])
        about.append(own.assign(**usable[number].iloc[rows][["form", "upos"]].to_dict("list")))
        states.append(given[number].states[:, rows])
    table = pd.concat(about).merge(pairs.forms.drop(columns="form"))
    return PooledCloud(table, np.concatenate(states, axis=1), pairs.matching)

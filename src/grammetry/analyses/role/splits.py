"""Three ways to hold words out: by word, by document and by word type."""

from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grammetry.geometry.result import Ints

Split = Literal["random", "document", "word_type"]

TEST_SHARE = 0.2


def hold_out(
    words: pd.DataFrame, target: Ints, split: Split, rng: np.random.Generator
) -> NDArray[np.bool_]:
    """Mark the test words: those of a fifth of the units, so that no unit is on both sides.

    A unit is a word, a document or a lower-cased form. Words and forms are stratified by their
    commonest class. A stratum of one unit stays in training; a larger one gives at least one.
    """
    if split == "random":
        unit = np.arange(len(words))
    else:
        unit = pd.factorize(words.document if split == "document" else words.form.str.lower())[0]
    shape = (unit.max() + 1, target.max() + 1)
    votes = np.bincount(unit * shape[1] + target, minlength=shape[0] * shape[1]).reshape(shape)
    stratum = np.zeros(len(votes), int) if split == "document" else votes.argmax(axis=1)

    held = np.zeros(len(stratum), bool)
    for each in np.unique(stratum):
        members = np.flatnonzero(stratum == each)
        if len(members) > 1:
            size = max(1, round(TEST_SHARE * len(members)))
            held[rng.choice(members, size, replace=False)] = True
    return held[unit]

"""One document's words beside their geometry: what every later stage reads."""

from dataclasses import dataclass

import pandas as pd

from grammetry.geometry.result import Geometry


@dataclass(frozen=True)
class Measured:
    """Row i of `words` is column i of every array of `geometry`.

    `words` holds the measured words alone, in order: `word` (its index among all the document's
    words, which is the same for every model), `form`, `upos`, `start`, `end`, `sentence`, `deprel`,
    `feats`, `misc`, `head` (a row of this table; -1 for a root, or if there is none to point at),
    `pieces` and `shared`.
    """

    document: int
    words: pd.DataFrame
    geometry: Geometry

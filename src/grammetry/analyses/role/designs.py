"""Which rows of the classification table belong to the paper, and which to the controls."""

from collections.abc import Mapping
from typing import Literal, cast

from grammetry.analyses.role.features import FeatureSet
from grammetry.analyses.role.splits import Split

Design = Literal["paper", "controls"]

DIFFERENCES: Mapping[str, tuple[FeatureSet, FeatureSet]] = {
    "gain": ("surface+id+ii", "surface"),
    "gain_over_shuffled": ("id+ii", "shuffled"),
    "gain_over_majority": ("id+ii", "majority"),
}
"""Rows that hold the first set's score minus the second's, on the same held-out words."""

_WITHOUT_GEOMETRY = ("majority", "count", "surface")
_UNSEEN = ("id+ii", *_WITHOUT_GEOMETRY, "surface+id+ii", "gain", "gain_over_majority")

ROWS: Mapping[Design, Mapping[Split, tuple[str, ...]]] = {
    "paper": {
        "random": ("id+ii", "ii", "id", "shuffled", "gain_over_shuffled", "gain_over_majority")
    },
    "controls": {
        "random": (*_WITHOUT_GEOMETRY, "surface+id+ii", "log(id+ii)", "gain"),
        "document": _UNSEEN,
        "word_type": _UNSEEN,
    },
}


def fitted_for(row: str) -> tuple[FeatureSet, ...]:
    """The one or two feature sets that a row needs."""
    return DIFFERENCES.get(row) or (cast(FeatureSet, row),)

"""The measures that a study takes of each group of words, in each document and layer.

An entry here is written to the per-document table, averaged into curves and offered in the
report's chart. For a measure that every word has, such as local ID, it is one line:

    "local_id": Measure("Local ID", mean_over_words(lambda geometry: geometry.local_id)),
"""

from collections.abc import Callable
from dataclasses import dataclass

from grammetry.geometry.result import Floats, Geometry, GroupValues, Ints, group_cid, group_means

Estimator = Callable[[Geometry, Ints, int], GroupValues]
"""Is given each word's group as a number (-1 for none), and the number of groups."""


@dataclass(frozen=True)
class Measure:
    title: str
    of_groups: Estimator
    first_layer: int = 0
    """State 0, the embedding output, is left out of a measure that starts at 1."""


def mean_over_words(values: Callable[[Geometry], Floats]) -> Estimator:
    """A group's mean of the (layers, words) values that the function gives."""
    return lambda geometry, group, n_groups: group_means(values(geometry), group, n_groups)


def _cii(direction: str) -> Estimator:
    return mean_over_words(lambda geometry: geometry.imbalance(direction))


MEASURES = {
    "cid": Measure("cID", group_cid, first_layer=1),
    "to_first": Measure("cII, layer to first", _cii("to_first")),
    "to_last": Measure("cII, layer to last", _cii("to_last")),
    "from_first": Measure("cII, first to layer", _cii("from_first")),
    "from_last": Measure("cII, last to layer", _cii("from_last")),
}

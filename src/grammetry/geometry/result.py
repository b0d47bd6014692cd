"""The geometry of one document's words, and the group-bys that give cID and cII."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grammetry.errors import InputError, suggest

MIN_GROUP = 10
"""A group with fewer words (cII) or points (cID) has no estimate."""

DIRECTIONS = ("to_first", "to_last", "from_first", "from_last")

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True, repr=False)
class Geometry:
    """What `measure` found. Arrays are (layers, words), but for `layers` and `tau`.

    A missing integer is -1 and a missing float is NaN. The barred arrays leave out words of the
    same lower-cased form; they are None unless `measure` was given the forms.
    """

    layers: Ints
    """The state that each row holds."""
    tau: Floats
    """The ratio of ABIDE's two radii; NaN where the layer has no cID."""
    point: Ints
    """The index of the word's first copy."""
    k_a: Ints
    k_b: Ints
    local_id: Floats
    neighbour: Ints
    rank_to_first: Ints
    """The rank, in the first state, of this layer's nearest neighbour."""
    rank_to_last: Ints
    rank_from_first: Ints
    """The rank, in this layer, of the first state's nearest neighbour."""
    rank_from_last: Ints
    barred_neighbour: Ints | None = None
    barred_to_first: Floats | None = None
    """The rank among words not barred, over half their number."""
    barred_to_last: Floats | None = None

    def __repr__(self) -> str:
        return f"Geometry({len(self.layers)} layers, {self.n_words} words)"

    @property
    def n_words(self) -> int:
        return int(self.point.shape[1])

    def imbalance(self, direction: str) -> Floats:
        """Each word's rank over N/2: to_first, to_last, from_first or from_last."""
        if direction not in DIRECTIONS:
            hint = suggest(str(direction), DIRECTIONS)
            raise InputError(f"There is no direction {direction!r}. {hint}")
        ranks: Ints = getattr(self, f"rank_{direction}")
        return ranks / (self.n_words / 2)

    def cid(self, labels: Any) -> pd.DataFrame:
        """Conditional intrinsic dimension: layer, group, n, cid, se.

        `labels` has one entry a word; a word whose label is missing is in no group.
        `n` counts the distinct points that the group's words sit on.
        """
        return group_cid(self, labels).drop(columns="missing")

    def cii(self, labels: Any) -> pd.DataFrame:
        """Conditional information imbalance: layer, group, n and the four directions."""
        return group_cii(self, labels)[["layer", "group", "n", *DIRECTIONS]]


def group_cid(geometry: Geometry, labels: Any) -> pd.DataFrame:
    """The cID of every group and layer, with the reason for each value that is `missing`.

    d = ln(mean kA / mean kB) / ln tau, and SE^2 = (tau^-d - 1) / (n mean kB ln^2 tau), over the
    group's points (Vallisa, Ravenda et al., appendix A.1).
    """
    codes, groups = _encode(labels, geometry.n_words)
    cells = len(geometry.layers) * len(groups)
    layer, word = np.nonzero(np.broadcast_to(codes >= 0, geometry.point.shape))
    cell = layer * len(groups) + codes[word]
    _, once = np.unique(cell * geometry.n_words + geometry.point[layer, word], return_index=True)
    layer, word, cell = layer[once], word[once], cell[once]

    n = np.bincount(cell, minlength=cells)
    sum_a = np.bincount(cell, geometry.k_a[layer, word], cells)
    sum_b = np.bincount(cell, geometry.k_b[layer, word], cells)
    log_tau = np.repeat(np.log(geometry.tau), len(groups))
    missing = np.select(
        [np.isnan(log_tau), n < MIN_GROUP, sum_a == 0, sum_a >= sum_b],
        ["no_layer_estimate", "small_group", "empty_inner_ball", "full_inner_ball"],
        "",
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        share = np.where(missing == "", sum_a / sum_b, np.nan)
        cid = np.log(share) / log_tau
        se = np.sqrt((1 / share - 1) / (sum_b * log_tau**2))
    return _table(geometry, groups, {"n": n, "cid": cid, "se": se, "missing": missing})


def group_cii(geometry: Geometry, labels: Any) -> pd.DataFrame:
    """The cII of every group and layer: the mean of its words' ranks, over N/2 (appendix A.2).

    Beside each direction, `<direction>_se` is the standard error across the group's words.
    """
    codes, groups = _encode(labels, geometry.n_words)
    n = np.bincount(codes[codes >= 0], minlength=len(groups))
    columns: dict[str, NDArray[Any]] = {"n": np.tile(n, len(geometry.layers))}
    for direction in DIRECTIONS:
        values = geometry.imbalance(direction)
        mean, se = np.full((2, len(geometry.layers), len(groups)), np.nan)
        for code in np.flatnonzero(n >= MIN_GROUP):
            members = np.ascontiguousarray(values[:, codes == code])
            mean[:, code] = members.mean(axis=1)
            se[:, code] = members.std(axis=1, ddof=1) / np.sqrt(n[code])
        columns |= {direction: mean.ravel(), f"{direction}_se": se.ravel()}
    return _table(geometry, groups, columns)


def per_word(values: Any, n_words: int, noun: str, column: str) -> NDArray[np.object_]:
    """A caller's labels or forms as an array. They go by position, whatever their index."""
    array = np.asarray(values, dtype=object)
    if array.shape != (n_words,):
        raise InputError(
            f"{noun}s have shape {array.shape}, but there are {n_words} words. "
            f"Give one {noun} a word, in order, such as doc.words.{column}."
        )
    if isinstance(values, pd.Series) and values.index.dtype.kind in "iu":
        index, rows = values.index.to_numpy(), np.arange(n_words)
        if (index != rows).any() and (np.sort(index) == rows).all():
            raise InputError(
                f"The index of the {noun}s shows that they were reordered. Restore the words' "
                "order with .sort_index() or, if the states are in this order too, .to_numpy()."
            )
    return array


def _encode(labels: Any, n_words: int) -> tuple[Ints, NDArray[Any]]:
    """Each word's group as a number (-1 for none), and the groups in sorted order."""
    values = per_word(labels, n_words, "label", "upos")
    codes, groups = pd.factorize(values, sort=True)
    return codes, np.asarray(groups)


def _table(geometry: Geometry, groups: NDArray[Any], columns: dict[str, Any]) -> pd.DataFrame:
    keys = {
        "layer": np.repeat(geometry.layers, len(groups)),
        "group": np.tile(groups, len(geometry.layers)),
    }
    return pd.DataFrame(keys | columns).infer_objects()

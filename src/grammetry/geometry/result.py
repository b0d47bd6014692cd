"""The geometry of one document's words, and the group-bys that give cID and cII."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grammetry.errors import InputError, suggest
from grammetry.geometry.further import FURTHER, OfPoints, with_scales

MIN_GROUP = 10
"""A group with fewer words (cII) or points (cID) has no estimate."""

OUTLIER = 5
"""An outlier's norm is, at some state, over this many times that state's median."""

DIRECTIONS = ("to_first", "to_last", "from_first", "from_last")

ALWAYS = ("cid", *DIRECTIONS, "local_id", "norm")
"""The measures that need not be asked for."""

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True, repr=False)
class Geometry:
    """What `measure` found. Arrays are (layers, words), but for `layers` and `tau`.

    A missing integer is -1 and a missing float is NaN. The barred and other-form arrays are None
    unless `measure` was given the forms. Version 1 of a study stored no norms or other-form ranks.
    """

    layers: Ints
    """The state that each row holds."""
    tau: Floats
    """The ratio of ABIDE's two radii; NaN where the layer has no cID."""
    point: Ints
    """The index of the word's first copy."""
    k_a: Ints
    """The word's neighbours within ABIDE's inner radius."""
    k_b: Ints
    """Its neighbours within the outer radius."""
    local_id: Floats
    """The dimension around this one word."""
    neighbour: Ints
    """The index of the nearest word."""
    rank_to_first: Ints
    """The rank, in the first state, of this layer's nearest neighbour."""
    rank_to_last: Ints
    """The same, in the last state."""
    rank_from_first: Ints
    """The rank, in this layer, of the first state's nearest neighbour."""
    rank_from_last: Ints
    """The same, of the last state's nearest neighbour."""
    barred_neighbour: Ints | None = None
    """The nearest word of another lower-cased form."""
    barred_to_first: Floats | None = None
    """Its rank in the first state among the words of other forms, over half their number."""
    barred_to_last: Floats | None = None
    """The same, in the last state."""
    other_form_to_first: Floats | None = None
    """Its rank in the first state among all words, over N/2."""
    other_form_to_last: Floats | None = None
    """The same, in the last state."""
    norm: Floats | None = None
    """The Euclidean length of the word's vector."""
    values: Mapping[str, Floats] = field(default_factory=dict)
    """Each of the further `measures` that were asked for, by name. One that gives a single number
    for the cloud has the shape (layers,)."""
    words: pd.DataFrame | None = None
    """A row for each word, if `measure` was given a document."""

    def __repr__(self) -> str:
        return f"Geometry({len(self.layers)} layers, {self.n_words} words)"

    @property
    def n_words(self) -> int:
        """The number of words, or other points, that were measured."""
        return int(self.point.shape[1])

    def imbalance(self, direction: str) -> Floats:
        """Each word's rank over N/2: to_first, to_last, from_first or from_last."""
        if direction not in DIRECTIONS:
            hint = suggest(str(direction), DIRECTIONS)
            raise InputError(f"There is no direction {direction!r}. {hint}")
        ranks: Ints = getattr(self, f"rank_{direction}")
        return ranks / (self.n_words / 2)

    def cid(self, labels: Any = None) -> pd.DataFrame:
        """Conditional intrinsic dimension: layer, group, n, cid, se.

        `labels` has one entry a word, and a word whose label is missing is in no group. It may also
        be "all", or the name of a column of `words`. By default the groups are the words' tags or,
        if there are none, all the words. `n` counts a group's distinct points.
        """
        return self._table("cid", labels).rename(columns={"value": "cid"})

    def cii(self, labels: Any = None) -> pd.DataFrame:
        """Conditional information imbalance: layer, group, n and the four directions."""
        tables = {direction: self._table(direction, labels) for direction in DIRECTIONS}
        keys = tables["to_first"][["layer", "group", "n"]]
        return keys.assign(**{direction: table["value"] for direction, table in tables.items()})

    def by_group(self, name: str, labels: Any = None) -> pd.DataFrame:
        """Any one measure, for each group: layer, group, n, value, se, and `scale` if it has any.

        A measure of the whole cloud has only the group `all`, whatever the labels are.
        """
        if not isinstance(name, str):
            raise InputError("Name the measure first, as in by_group('local_id', labels).")
        known = (*ALWAYS, *self.values)
        if name in known:
            return self._table(name, labels)
        if not (scales := [each for each in with_scales([name]) if each in known]):
            built_in = with_scales([name])[0] in FURTHER
            cure = (
                f"Pass measures=[{name!r}] to `measure`." if built_in else suggest(str(name), known)
            )
            raise InputError(f"{name!r} was not measured. {cure}")
        tables = (self._table(each, labels).assign(scale=FURTHER[each].scale) for each in scales)
        return pd.concat(tables, ignore_index=True)

    def to_frame(self) -> pd.DataFrame:
        """A row for each layer and word, with the word's form and tag and all that it measured.

        The four directions are the word's share of cII. `neighbour` is a value of `row`, the word's
        place in the arrays. Measures of the whole cloud are no word's, and are left to `by_group`.
        """
        layer, row = np.indices(self.point.shape).reshape(2, -1)
        about = pd.DataFrame(index=range(self.n_words)) if self.words is None else self.words
        table = about.iloc[row].reset_index(drop=True)
        table.insert(0, "layer", self.layers[layer])
        table.insert(1, "row", row)
        arrays = {name: _of_words(name, self) for name in (*ALWAYS[1:], "neighbour", *self.values)}
        for name, array in arrays.items():
            if array is not None and array.ndim == 2:
                table[f"measure_{name}" if name in table else name] = array.ravel()
        return table

    def _repr_html_(self) -> str:
        """For a notebook: each layer's values over all the words."""
        names = dict.fromkeys(("cid", "to_first", "to_last", *self.values))
        columns = {name: self._table(name, "all")["value"].to_numpy() for name in names}
        table = pd.DataFrame(columns, pd.Index(self.layers, name="layer"))
        return (
            f"<p>The geometry of {self.n_words:,} words, over all of them. <code>cid()</code>, "
            "<code>cii()</code> and <code>by_group(name)</code> give it for each group, and "
            "<code>to_frame()</code> for each word.</p>"
        ) + table.to_html(float_format="{:.3g}".format, na_rep="")

    def _table(self, name: str, labels: Any) -> pd.DataFrame:
        labels = self._labels("all" if is_of_cloud(name, self) else labels)
        group, names = number_groups(labels, self.n_words)
        found = group_values(name, self, group, len(names))
        keys = {"layer": self.layers.repeat(len(names)), "group": np.tile(names, len(self.layers))}
        columns = {"n": found.n.ravel(), "value": found.value.ravel(), "se": found.se.ravel()}
        return pd.DataFrame(keys | columns).infer_objects()

    def _labels(self, labels: Any) -> Any:
        if labels is not None and not isinstance(labels, str):
            return labels
        words = pd.DataFrame(index=range(self.n_words)) if self.words is None else self.words
        columns = words.assign(all="all").astype(object).replace("", None)
        if labels is None:
            labels = "upos" if "upos" in columns and columns["upos"].notna().any() else "all"
        if labels not in columns:
            hint = suggest(labels, map(str, columns))
            raise InputError(f"The words have no column {labels!r}. {hint} Or give a label a word.")
        return columns[labels].to_numpy()


def huge(norm: Floats) -> NDArray[np.bool_]:
    """From (states, words) norms, where a word's is that of an outlier."""
    return norm > OUTLIER * np.median(norm, axis=1, keepdims=True)


@dataclass(frozen=True)
class Measured:
    """One document's words beside their geometry: what every analysis reads.

    Row i of `words` is column i of every array of `geometry`.
    `words` holds the measured words alone, in order: `word` (its index among all the document's
    words, which is the same for every model), `form`, `upos`, `start`, `end`, `sentence`, `deprel`,
    `feats`, `misc`, `head` (a row of this table; -1 for a root, or if there is none to point at),
    `pieces` and `shared`.
    """

    document: int
    words: pd.DataFrame
    geometry: Geometry
    without_outliers: "Measured | None" = None
    """The other words measured again, if the study did so: only what cID, and cII to the first
    and the last state, need."""


@dataclass(frozen=True)
class GroupValues:
    """A measure of one document's groups of words. Arrays are (layers, groups)."""

    value: Floats
    n: Ints
    se: Floats
    missing: NDArray[np.str_]
    """Why there is no value, or `at_the_limit` beside a cID that rests on half a count."""


def is_of_cloud(name: str, geometry: Geometry) -> bool:
    """Whether a measure gave one number for the cloud, which belongs to the group `all` alone."""
    return name in geometry.values and geometry.values[name].ndim == 1


def _of_words(name: str, geometry: Geometry) -> Any:
    if name in geometry.values:
        return geometry.values[name]
    return geometry.imbalance(name) if name in DIRECTIONS else getattr(geometry, name)


def group_values(name: str, geometry: Geometry, group: Ints, n_groups: int) -> GroupValues:
    """A measure of every group and layer, given each word's group as a number (-1 for none).

    It is the mean over the group's words, unless the measure says how to estimate it from them.
    """
    if name == "cid":
        return group_cid(geometry, group, n_groups)
    if (values := _of_words(name, geometry)) is None:
        raise InputError(f"This study did not store {name!r}. Run the study again to add it.")
    if is_of_cloud(name, geometry):
        assert n_groups == 1, "A cloud's number is no smaller group's."
        value = np.where(np.isfinite(values), values, np.nan)[:, None].astype(float)
        missing = np.where(np.isnan(value), "no_layer_estimate", "")
        return GroupValues(value, np.full(value.shape, geometry.n_words), value * np.nan, missing)
    if name in FURTHER and (of_points := FURTHER[name].of_points):
        return _group_estimates(of_points, values, geometry, group, n_groups)
    return group_means(values, group, n_groups)


def _group_estimates(
    of_points: OfPoints, values: Floats, geometry: Geometry, group: Ints, n_groups: int
) -> GroupValues:
    """Each group's estimate from the values of its distinct points."""
    layer, word, cell = group_points(geometry, group, n_groups)
    n = np.bincount(cell, minlength=len(values) * n_groups).reshape(len(values), n_groups)
    once, found = np.full(values.shape, np.nan), np.full((2, *n.shape), np.nan)
    once[layer, word] = values[layer, word]
    with np.errstate(divide="ignore", invalid="ignore"):
        for each in np.flatnonzero(n.max(axis=0) >= MIN_GROUP):
            found[:, :, each] = of_points(once[:, group == each])
    reasons = [n < MIN_GROUP, ~np.isfinite(found[0])]
    missing = np.select(reasons, ["small_group", "no_layer_estimate"], "")
    value, se = np.where(missing == "", found, np.nan)
    return GroupValues(value, n, se, missing)


def group_cid(geometry: Geometry, group: Ints, n_groups: int) -> GroupValues:
    """The cID of every group and layer, given each word's group as a number (-1 for none).

    d = ln(mean kA / mean kB) / ln tau, and SE^2 = (tau^-d - 1) / (n mean kB ln^2 tau), over the
    group's points (Vallisa, Ravenda et al., appendix A.1).

    If no neighbour lies within the inner radius, or all do, d would be infinite or zero. To leave
    such values out would bias a mean, so the sum of kA is kept half a count away from both ends.
    """
    shape = len(geometry.layers), n_groups
    layer, word, cell = group_points(geometry, group, n_groups)
    n, sum_a, sum_b = (
        np.bincount(cell, weights, shape[0] * shape[1]).reshape(shape)
        for weights in (None, geometry.k_a[layer, word], geometry.k_b[layer, word])
    )
    log_tau = np.log(geometry.tau)[:, None]
    missing = np.select(
        [np.isnan(log_tau), n < MIN_GROUP, (sum_a == 0) | (sum_a >= sum_b)],
        ["no_layer_estimate", "small_group", "at_the_limit"],
        "",
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        share = np.where(n >= MIN_GROUP, inner_share(sum_a, sum_b), np.nan)
        cid = np.log(share) / log_tau
        se = np.sqrt((1 / share - 1) / (sum_b * log_tau**2))
    return GroupValues(cid, n, se, missing)


def inner_share(sum_a: Floats | Ints, sum_b: Floats | Ints) -> Floats:
    """The share of a group's neighbours that lie within the inner radius, never 0 or 1."""
    return np.clip(sum_a, 0.5, sum_b - 0.5) / np.where(sum_b > 0, sum_b, np.nan)


def group_points(geometry: Geometry, group: Ints, n_groups: int) -> tuple[Ints, Ints, Ints]:
    """For each layer, group and point of its words: the row, a word, and the flat cell."""
    layer, word = np.nonzero(np.broadcast_to(group >= 0, geometry.point.shape))
    cell = layer * n_groups + group[word]
    _, once = np.unique(cell * geometry.n_words + geometry.point[layer, word], return_index=True)
    return layer[once], word[once], cell[once]


def group_means(values: Floats, group: Ints, n_groups: int) -> GroupValues:
    """Each group's mean of (layers, words) values, over those of its words that have one.

    cII is this mean of the words' ranks over N/2 (appendix A.2).
    """
    layer, word = np.nonzero(np.isfinite(values) & (group >= 0))
    cell, members = layer * n_groups + group[word], values[layer, word].astype(float)

    def total(weights: Floats | None) -> Any:
        return np.bincount(cell, weights, len(values) * n_groups).reshape(len(values), n_groups)

    n = total(None)
    enough = np.where(n >= MIN_GROUP, n, np.nan)
    mean = total(members) / enough
    se = np.sqrt(total((members - mean.flat[cell]) ** 2) / (enough * (enough - 1)))
    return GroupValues(mean, n, se, np.where(n >= MIN_GROUP, "", "small_group"))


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


def number_groups(labels: Any, n_words: int) -> tuple[Ints, NDArray[Any]]:
    """Each word's group as a number (-1 for none), and the groups in sorted order."""
    values = per_word(labels, n_words, "label", "upos")
    codes, groups = pd.factorize(values, sort=True)
    return codes, np.asarray(groups)

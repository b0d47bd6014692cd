"""Mean curves over many resamples of the documents at once, and the features of their shape."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.signal import find_peaks

from grammetry.analyses.statistics import by_document, resampled_means
from grammetry.geometry.result import Floats, Ints

RESAMPLES = 1000
MIN_DOCUMENTS = 10

PROMINENCE = 0.02
"""A local peak stands out by at least this share of its curve's range."""


class MissingEvidence(Exception):
    """A statistic needs something that the study did not produce. The message says what."""


@dataclass(frozen=True, eq=False)
class CurveDraws:
    """One measure's curves: for each group, a (draws, states) array over states 0 to L.

    Draw 0 is the corpus as observed, and the others are resamples of it.
    """

    groups: Mapping[str, Floats] = field(default_factory=dict)
    n_documents: int = 0
    fewest: Mapping[str, int] = field(default_factory=dict)
    """For each group, the fewest documents that have a value at any one layer."""

    @classmethod
    def resampled(cls, rows: pd.DataFrame, documents: pd.Index, seed: Sequence[int]) -> Self:
        """From one measure's document, layer, group and value, with `RESAMPLES` draws.

        Tables that are given the same documents and seed are resampled in pairs.
        """
        if rows.empty or documents.empty:
            return cls()
        depth = int(rows["layer"].max())
        values = {str(g): by_document(own, documents, depth) for g, own in rows.groupby("group")}
        known = {group: np.isfinite(own) for group, own in values.items()}
        n_documents = int(np.any(list(known.values()), axis=(0, 2)).sum())
        fewest = {group: int(own.sum(axis=0)[1:].min()) for group, own in known.items()}
        covered = [group for group in values if _is_covered(fewest[group], n_documents)]
        if not covered:
            return cls({}, n_documents, fewest)
        means = resampled_means(np.stack([values[g] for g in covered], axis=1), RESAMPLES, seed)
        # The rare draw that has no value at some layer takes the observed mean there.
        means = np.where(np.isnan(means), means[0], means)
        return cls(dict(zip(covered, means.swapaxes(0, 1), strict=True)), n_documents, fewest)

    @classmethod
    def of_resamples(cls, rows: pd.DataFrame) -> Self:
        """From one measure's rows of the pooled clouds, which come with their own resamples."""
        draws, n_documents = pd.RangeIndex(rows["resample"].max() + 1), rows["n_documents"].max()
        rows = rows.rename(columns={"resample": "document"})
        groups = {
            str(group): by_document(own, draws, rows["layer"].max())
            for group, own in rows.groupby("group")
        }
        return cls(groups, int(n_documents), dict.fromkeys(groups, int(n_documents)))

    @property
    def depth(self) -> int:
        return int(next(iter(self.groups.values())).shape[1]) - 1

    def states(self, group: str) -> Floats:
        """A group's curve over states 0 to L."""
        if group not in self.groups:
            raise MissingEvidence(f"too few documents have {group}")
        return self.groups[group]

    def layers(self, group: str) -> Floats:
        """A group's curve over layers 1 to L."""
        return self.states(group)[:, 1:]

    def present(self, tags: Sequence[str]) -> list[str]:
        """Those of the tags that have a curve; at least one must."""
        if found := [tag for tag in tags if tag in self.groups]:
            return found
        raise MissingEvidence(f"too few documents have any of {', '.join(tags)}")

    def stack(self, tags: Sequence[str]) -> Floats:
        """A (tags, draws, layers) array of the tags that are present."""
        return np.stack([self.layers(tag) for tag in self.present(tags)])

    def only(self, groups: Collection[str]) -> Self:
        return replace(self, groups={g: curve for g, curve in self.groups.items() if g in groups})

    def without_last(self) -> Self:
        return replace(self, groups={g: curve[:, :-1] for g, curve in self.groups.items()})


def _is_covered(fewest: int, n_documents: int) -> bool:
    """Whether a group has enough documents at every layer."""
    return bool(fewest >= max(min(MIN_DOCUMENTS, n_documents / 2), 1))


# Features of curves. The last axis of every array runs over layers 1 to L.


def stretch(curves: Floats, start: str, stop: str) -> Floats:
    """The layers l with start < l / L <= stop, given as fractions such as "1/4"."""
    depth = curves.shape[-1]
    return curves[..., int(Fraction(start) * depth) : int(Fraction(stop) * depth)]


def peak(curves: Floats) -> Ints:
    """The layer at which each curve is highest."""
    return curves.argmax(axis=-1) + 1


def collapse(curves: Floats) -> Ints:
    """The first layer at or below half-way from the peak to the later minimum; L + 1 if none."""
    depth, top = curves.shape[-1], curves.max(axis=-1, keepdims=True)
    later = np.where(np.arange(1, depth + 1) > peak(curves)[..., None], curves, np.inf)
    fallen = (later <= (top + later.min(axis=-1, keepdims=True)) / 2) & (later < top)
    return np.where(fallen.any(axis=-1), fallen.argmax(axis=-1) + 1, depth + 1)


def local_peaks(curves: Floats) -> NDArray[np.bool_]:
    """Whether each layer of a (draws, layers) array is a local peak."""
    # One search serves all the curves, end to end, with a wall between each and the next.
    walled = np.pad(curves, [(0, 0), (0, 1)], constant_values=np.inf)
    least = np.repeat(PROMINENCE * np.ptp(curves, axis=1), walled.shape[1])
    found = np.zeros(walled.shape, dtype=bool)
    peaks, _ = find_peaks(walled.ravel(), height=(None, np.finfo(float).max), prominence=least)
    found.flat[peaks] = True
    return found[:, :-1]


def slope(curves: Floats) -> Floats:
    """The least-squares change per layer."""
    layer = np.arange(curves.shape[-1]) - (curves.shape[-1] - 1) / 2
    return curves @ layer / (layer @ layer)


def paired(x: CurveDraws, y: CurveDraws, tags: Sequence[str]) -> tuple[Floats, Floats]:
    """Two measures' (tags, draws, layers) arrays, for those of the tags that both have."""
    shared = y.present(x.present(tags))
    return x.stack(shared), y.stack(shared)

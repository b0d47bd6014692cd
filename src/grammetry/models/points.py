"""A point is a set of a text's pieces: those of a word, those of a sentence, or a single one.

A table of points has `word`, the index of the point's first word, its number of `pieces`, and
whether one of them is `shared`. Unless the points are words, it also has their own `start`, `end`
and `form`, and a piece has its number as `piece`. Nothing here needs torch.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from grammetry.config.study import Points
from grammetry.corpus.document import keep_words

if TYPE_CHECKING:
    from grammetry.models.pieces import Pieces

_SPAN = {"start": "int32", "end": "int32", "form": "string"}
OWN_COLUMNS = {"words": {}, "pieces": _SPAN | {"piece": "int32"}, "sentences": _SPAN}


@dataclass(frozen=True)
class Alignment:
    """Every pair of a point and one of its pieces, ordered by point and then by piece."""

    point: NDArray[np.int64]
    piece: NDArray[np.int64]

    @property
    def kept(self) -> NDArray[np.int64]:
        """The points that have a piece."""
        return np.unique(self.point)

    @property
    def counts(self) -> NDArray[np.int64]:
        """The number of pieces of each kept point."""
        return np.unique(self.point, return_counts=True)[1]

    @property
    def shared(self) -> NDArray[np.bool_]:
        """Whether each kept point has a piece in common with another."""
        return np.isin(self.kept, self.point[np.bincount(self.piece)[self.piece] > 1])

    def totals(self, of_pieces: NDArray[Any]) -> NDArray[np.float64]:
        """Each kept point's sum of its pieces' amounts, so that no amount is counted twice or lost.

        A shared piece is divided equally. A piece of no point, such as a line break, counts with
        the next piece that has one, or else with the last.
        """
        held, nth, sharers = np.unique(self.piece, return_inverse=True, return_counts=True)
        carrier = np.searchsorted(held, np.arange(len(of_pieces))).clip(max=len(held) - 1)
        amounts = np.bincount(carrier, of_pieces) / sharers
        return np.bincount(self.point, amounts[nth])[self.kept].astype(np.float64)


def align(pieces: "Pieces", start: ArrayLike, end: ArrayLike) -> Alignment:
    """A piece belongs to every stretch of the text whose characters it overlaps."""
    solid = pieces.end > pieces.start
    members = [
        np.flatnonzero(solid & (pieces.start < stop) & (pieces.end > first))
        for first, stop in zip(np.asarray(start), np.asarray(end), strict=True)
    ]
    point = np.repeat(np.arange(len(members)), [len(row) for row in members])
    return Alignment(point, np.concatenate([np.empty(0, np.int64), *members]))


def find_points(
    kind: Points, text: str, words: pd.DataFrame, pieces: "Pieces", of_words: Alignment
) -> tuple[pd.DataFrame, Alignment]:
    """The table of the points that have a piece, and their pieces. `of_words` has the words'."""
    if kind == "words" or not len(of_words.piece):
        return _table(of_words.kept, of_words), of_words
    if kind == "sentences":
        spans = words.assign(word=np.arange(len(words))).groupby("sentence")
        first, start, end = spans["word"].min(), spans["start"].min(), spans["end"].max()
        alignment = align(pieces, start, end)
        first, start, end = (each.to_numpy()[alignment.kept] for each in (first, start, end))
        return _table(first, alignment).assign(**_spans(text, start, end)), alignment
    number = np.arange(len(pieces.ids))
    held, first, sharers = np.unique(of_words.piece, return_index=True, return_counts=True)
    word = of_words.point[first][np.searchsorted(held, number).clip(max=len(held) - 1)]
    end = np.where(pieces.end > pieces.start, pieces.end, [*pieces.start[1:], len(text)])
    table = _table(word, alignment := Alignment(number, number))
    table["shared"] = np.isin(number, held[sharers > 1])
    return table.assign(**_spans(text, pieces.start, end), piece=number), alignment


def _table(word: NDArray[np.int64], alignment: Alignment) -> pd.DataFrame:
    return pd.DataFrame({"word": word, "pieces": alignment.counts, "shared": alignment.shared})


def _spans(text: str, start: Any, end: Any) -> dict[str, Any]:
    """Without the spaces around each, unless it is nothing else."""
    covered = [text[first:stop] for first, stop in zip(start, end, strict=True)]
    forms = [each.strip() or each for each in covered]
    start = start + [each.index(form) for each, form in zip(covered, forms, strict=True)]
    return {"start": start, "end": start + [len(form) for form in forms], "form": forms}


def with_tags(points: Any, words: pd.DataFrame | pa.Table) -> pd.DataFrame:
    """The points with their words' tags, and with heads as rows of this table.

    A piece also gets its `word_form`. A sentence has no tag, and nor has a piece between words.
    """
    table = keep_words(words, points)
    if "form" not in points:
        return table
    untagged = np.ones(len(table), bool)
    if "piece" in points:
        own = keep_words(words, {"word": points["word"]})
        untagged = ((table["end"] <= own["start"]) | (table["start"] >= own["end"])).to_numpy()
        untagged = untagged | (table["form"].str.strip() == "").to_numpy()
        table["word_form"] = own["form"]
    table.loc[untagged, ["upos", "deprel", "feats", "misc"]] = ""
    table.loc[untagged, "head"] = -1
    return table

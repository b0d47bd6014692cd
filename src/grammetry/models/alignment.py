"""Which pieces make up each word, and how they are pooled into its vector."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray

from grammetry.models.pieces import Pieces


@dataclass(frozen=True)
class Alignment:
    """Every overlap of a word and a piece, ordered by word and then by piece."""

    word: NDArray[np.int64]
    piece: NDArray[np.int64]

    @property
    def kept(self) -> NDArray[np.int64]:
        """The words that have a piece."""
        return np.unique(self.word)

    @property
    def counts(self) -> NDArray[np.int64]:
        """The number of pieces of each kept word."""
        return np.unique(self.word, return_counts=True)[1]

    @property
    def shared(self) -> NDArray[np.bool_]:
        """Whether each kept word has a piece in common with another word."""
        return np.isin(self.kept, self.word[np.bincount(self.piece)[self.piece] > 1])


def align(pieces: Pieces, start: ArrayLike, end: ArrayLike) -> Alignment:
    """A piece belongs to every word whose characters it overlaps."""
    solid = pieces.end > pieces.start
    members = [
        np.flatnonzero(solid & (pieces.start < stop) & (pieces.end > first))
        for first, stop in zip(np.asarray(start), np.asarray(end), strict=True)
    ]
    word = np.repeat(np.arange(len(members)), [len(row) for row in members])
    return Alignment(word, np.concatenate([np.empty(0, np.int64), *members]))


def pool(
    states: list[torch.Tensor], alignment: Alignment, pooling: Literal["mean", "first", "last"]
) -> torch.Tensor:
    """Float32 vectors (states, kept words, width) from each state's (pieces, width)."""
    counts, device = alignment.counts, states[0].device
    piece, firsts = alignment.piece, np.cumsum(counts) - counts
    if pooling != "mean":
        piece = piece[firsts if pooling == "first" else firsts + counts - 1]
        firsts = np.arange(len(piece))
    bags, offsets = torch.tensor(piece, device=device), torch.tensor(firsts, device=device)
    pooled = states[0].new_empty(
        (len(states), len(counts), states[0].shape[1]), dtype=torch.float32
    )
    for out, state in zip(pooled, states, strict=True):
        rows = state.to(device, torch.float32)
        out.copy_(torch.nn.functional.embedding_bag(bags, rows, offsets, mode="mean"))
    return pooled


def shuffled_order(alignment: Alignment, n_pieces: int, rng: np.random.Generator) -> NDArray:
    """The pieces in an order that shuffles the words, each keeping exactly its own pieces.

    Words that share a piece move together, and a whitespace piece moves with what follows it.
    """
    joined = np.ones(n_pieces, dtype=bool)  # to the next piece
    joined[alignment.piece] = False
    same_word = alignment.word[1:] == alignment.word[:-1]
    joined[alignment.piece[:-1][same_word]] = True
    units = np.split(np.arange(n_pieces), np.flatnonzero(~joined[:-1]) + 1)
    return np.concatenate([units[i] for i in rng.permutation(len(units))])

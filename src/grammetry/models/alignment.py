"""How the states of a point's pieces become its vector, and how a null model reorders them."""

from typing import Literal

import numpy as np
import torch
from numpy.typing import NDArray

from grammetry.models.points import Alignment


def pool(
    states: list[torch.Tensor], alignment: Alignment, pooling: Literal["mean", "first", "last"]
) -> torch.Tensor:
    """Float32 vectors (states, kept points, width) from each state's (pieces, width)."""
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
    same_word = alignment.point[1:] == alignment.point[:-1]
    joined[alignment.piece[:-1][same_word]] = True
    units = np.split(np.arange(n_pieces), np.flatnonzero(~joined[:-1]) + 1)
    return np.concatenate([units[i] for i in rng.permutation(len(units))])

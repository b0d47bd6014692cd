"""Neighbourhood overlap between one state and the next."""

import numpy as np

from grammetry.geometry.layer import Array, Layer

TITLE = "Overlap with the layer before"
FIRST_LAYER = 1


def overlap(layer: Layer) -> Array:
    """The share of a word's neighbours that it also had at the state before."""
    if layer.previous_neighbours is None:
        return np.full(len(layer.neighbours), np.nan)
    return shared(layer.neighbours, layer.previous_neighbours)


def shared(neighbours: Array, others: Array) -> Array:
    """For each word, the share of its neighbours that the other list has too."""
    both = np.sort(np.hstack([neighbours, others]))
    return np.asarray((both[:, 1:] == both[:, :-1]).sum(axis=1) / neighbours.shape[1])

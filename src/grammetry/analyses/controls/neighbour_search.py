"""A document's nearest neighbours, and the candidates that each was chosen from."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grammetry.geometry.measured import Measured
from grammetry.geometry.result import Ints

NEIGHBOURS = ("plain", "barred")


@dataclass(frozen=True)
class Search:
    """One document under one kind of neighbour. Arrays have one entry a word."""

    found: Ints
    """(layers, words): the nearest neighbour."""
    bar: Ints
    """A word's candidates are the words whose `bar` differs from its own."""
    form: Ints
    tag: Ints
    tags: list[str]
    position: Ints
    sentence: Ints
    head: Ints

    def words_of(self, group: str) -> Ints:
        """The group's words, but for any that lack a neighbour."""
        if group not in self.tags:
            return np.empty(0, int)
        return np.flatnonzero((self.tag == self.tags.index(group)) & (self.found >= 0).all(axis=0))

    def n_candidates(self, words: Ints) -> Ints:
        return len(self.bar) - np.bincount(self.bar)[self.bar[words]]

    def is_candidate(self, words: Ints, others: Ints) -> NDArray[np.bool_]:
        return (others >= 0) & (self.bar[others] != self.bar[words])

    def at(self, words: Ints, offsets: Ints) -> Ints:
        """(offsets, words): the word that lies so far along the text, or -1."""
        wanted = self.position[words] + offsets[:, None]
        rows = np.searchsorted(self.position, wanted).clip(max=len(self.position) - 1)
        return np.where(self.position[rows] == wanted, rows, -1)


def searches(document: Measured) -> Iterator[tuple[str, Search]]:
    """The document under each of `NEIGHBOURS` that its geometry has."""
    words, geometry = document.words, document.geometry
    _, form = np.unique(np.array([f.lower() for f in words.form], object), return_inverse=True)
    tags, tag = np.unique(words.upos.to_numpy(object), return_inverse=True)
    position, sentence, head = (words[name].to_numpy(int) for name in ("word", "sentence", "head"))
    shared = form, tag, list(tags), position, sentence, head
    yield "plain", Search(geometry.neighbour, np.arange(len(words)), *shared)
    if geometry.barred_neighbour is not None:
        yield "barred", Search(geometry.barred_neighbour, form, *shared)

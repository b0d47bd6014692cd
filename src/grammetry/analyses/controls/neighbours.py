"""Who a word's nearest neighbour is, by layer and tag, and who it would be by chance."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grammetry.geometry.result import MIN_GROUP, Floats, Ints, Measured

NEIGHBOURS = ("plain", "barred")
"""The nearest other word, and the nearest word of another form."""

RELATIONS = ("same_form", "head", "dependent", "adjacent")
MATCHES = ("offset", "offset+tag")
VALUES = ("mean", "se", "n_documents", "chance", "excess", "excess_se")

Share = tuple[Floats, Floats | float]
"""One document's share at each layer, and its chance level."""


@dataclass(frozen=True)
class Neighbourhood:
    """One document under one kind of neighbour. Arrays have one entry a word."""

    found: Ints
    """(layers, words): the nearest neighbour."""
    identity: Ints
    """Words that share it cannot be neighbours: the word's own number, or that of its form."""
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
        return len(self.identity) - np.bincount(self.identity)[self.identity[words]]

    def is_candidate(self, words: Ints, others: Ints) -> NDArray[np.bool_]:
        return (others >= 0) & (self.identity[others] != self.identity[words])

    def at(self, words: Ints, offsets: Ints) -> Ints:
        """(offsets, words): the word that lies so far along the text, or -1."""
        wanted = self.position[words] + offsets[:, None]
        rows = np.searchsorted(self.position, wanted).clip(max=len(self.position) - 1)
        return np.where(self.position[rows] == wanted, rows, -1)


def neighbourhoods(document: Measured) -> Iterator[tuple[str, Neighbourhood]]:
    """The document under each of `NEIGHBOURS` that its geometry has."""
    words, geometry = document.words, document.geometry
    _, form = np.unique(np.array([f.lower() for f in words.form], object), return_inverse=True)
    tags, tag = np.unique(words.upos.to_numpy(object), return_inverse=True)
    position, sentence, head = (words[name].to_numpy(int) for name in ("word", "sentence", "head"))
    shared = form, tag, list(tags), position, sentence, head
    yield "plain", Neighbourhood(geometry.neighbour, np.arange(len(words)), *shared)
    if geometry.barred_neighbour is not None:
        yield "barred", Neighbourhood(geometry.barred_neighbour, form, *shared)


@dataclass(frozen=True)
class NeighbourTables:
    """Means across documents. Each table has neighbour, layer, group and `VALUES`.

    `excess` is `mean` minus `chance`, and `excess_se` the error of that paired difference.
    """

    relations: pd.DataFrame
    """The share of the group's words whose neighbour stands in each `relation` to them."""
    tags: pd.DataFrame
    """The share whose neighbour has each `tag`."""
    heads: pd.DataFrame
    """The share of heads that are the neighbour; `chance` is that of non-heads `matched` to them
    on signed offset, or on their tag too. `compared` is the share of heads that have a match."""


def neighbour_tables(documents: Iterable[Measured], *, groups: Sequence[str]) -> NeighbourTables:
    """Tabulate one corpus and model in one pass.

    A word's candidates are all other words or, for the barred neighbour, those of another form.
    Chance is a uniform draw among them. A document counts for a group if it has `MIN_GROUP` of
    its words, and for `head` and `dependent` only if it has a tree.
    """
    relations, tags, heads, compared = Sums(), Sums(), Sums(), Sums()
    layers: Ints = np.empty(0, int)
    seen: set[str] = set()
    for document in documents:
        layers = document.geometry.layers
        for neighbour, near in neighbourhoods(document):
            seen.update(near.tags)
            for group in groups:
                words = near.words_of(group)
                if len(words) < MIN_GROUP:
                    continue
                for relation, share in relation_shares(near, words).items():
                    relations.add((neighbour, group, relation), share)
                for tag, share in tag_shares(near, words).items():
                    tags.add((neighbour, group, tag), share)
                for matched, share, coverage in head_contrasts(near, words):
                    heads.add((neighbour, group, matched), share)
                    compared.add((neighbour, group, matched), (np.full(len(layers), coverage), 0))
    for neighbour, group, tag in product(NEIGHBOURS, groups, seen):
        # In a document that lacks the tag, its share is zero rather than missing.
        tags.pad((neighbour, group, tag), relations.count((neighbour, group, "adjacent")), layers)
    keys: dict[str, Sequence[str]] = {"neighbour": NEIGHBOURS, "group": groups}
    head_keys = keys | {"matched": MATCHES}
    return NeighbourTables(
        relations.table(keys | {"relation": RELATIONS}, layers),
        tags.table(keys | {"tag": sorted(seen)}, layers),
        heads.table(head_keys, layers).assign(compared=compared.table(head_keys, layers)["mean"]),
    )


def relation_shares(near: Neighbourhood, words: Ints) -> dict[str, Share]:
    """Chance is the mean over words of (candidates in the relation) / (candidates)."""
    found, head = near.found[:, words], near.head
    everyone = np.arange(len(head))
    is_linked = near.is_candidate(everyone, head)
    cases = {
        "same_form": (
            near.form[found] == near.form[words],
            np.bincount(near.form)[near.form] - np.bincount(near.identity)[near.identity],
        ),
        "adjacent": (
            np.abs(near.position[found] - near.position[words]) == 1,
            near.is_candidate(everyone, near.at(everyone, np.array([-1, 1]))).sum(axis=0),
        ),
    }
    if (head >= 0).any():
        cases["head"] = found == head[words], is_linked
        cases["dependent"] = head[found] == words, np.bincount(head[is_linked], None, len(head))
    return {
        relation: (hit.mean(axis=1), np.mean(related[words] / near.n_candidates(words)))
        for relation, (hit, related) in cases.items()
    }


def tag_shares(near: Neighbourhood, words: Ints) -> dict[str, Share]:
    """Chance is the mean over words of (candidates with the tag) / (candidates)."""
    found, n_candidates = near.tag[near.found[:, words]], near.n_candidates(words)
    shares: dict[str, Share] = {}
    for code, tag in enumerate(near.tags):
        tagged = near.tag == code
        candidates = tagged.sum() - np.bincount(near.identity, tagged)[near.identity[words]]
        shares[tag] = (found == code).mean(axis=1), np.mean(candidates / n_candidates)
    return shares


def head_contrasts(near: Neighbourhood, words: Ints) -> Iterator[tuple[str, Share, float]]:
    """For each of `MATCHES`: heads against matched non-heads, and the share of heads compared.

    Pair each word with the candidates in its sentence, and sort the pairs into strata. In stratum
    s, H_s pairs hold the head and O_s do not; h_s and o_s of them hold the neighbour. Over the
    strata with O_s > 0, the share is sum(h_s) / sum(H_s) and chance sum(H_s o_s / O_s) / sum(H_s).
    """
    head = near.head[words]
    is_linked = near.is_candidate(words, head)
    offsets = np.unique((near.position[head] - near.position[words])[is_linked])
    there = near.at(words, offsets)
    in_sentence = near.sentence[there] == near.sentence[words]
    offset, word = np.nonzero(near.is_candidate(words, there) & (in_sentence | (there == head)))
    other = there[offset, word]
    is_head, is_found = other == head[word], near.found[:, words[word]] == other
    strata = offset, offset * len(near.tags) + near.tag[other]
    for matched, stratum in zip(MATCHES, strata, strict=True):
        n_heads, n_others = (np.bincount(stratum, kind)[stratum] for kind in (is_head, ~is_head))
        is_compared = is_head & (n_others > 0)
        if total := is_compared.sum():
            share = is_found[:, is_compared].sum(axis=1) / total
            chance = is_found[:, ~is_head] @ (n_heads[~is_head] / n_others[~is_head]) / total
            yield matched, (share, chance), total / is_head.sum()


class Sums:
    """For each key and layer, running sums of 1, share, share^2, chance and (share - chance)^2."""

    def __init__(self) -> None:
        self._sums: dict[tuple[str, ...], Floats] = {}

    def add(self, key: tuple[str, ...], value: Share) -> None:
        share, chance = value
        terms = np.broadcast_arrays(1, share, share**2, chance, (share - chance) ** 2)
        self._sums[key] = self._sums.get(key, 0) + np.array(terms)

    def count(self, key: tuple[str, ...]) -> int:
        return int(self._sums[key][0, 0]) if key in self._sums else 0

    def pad(self, key: tuple[str, ...], count: int, layers: Ints) -> None:
        """Add zeros until the key has `count` documents."""
        self._sums.setdefault(key, np.zeros((5, len(layers))))[0] = count

    def table(self, keys: dict[str, Any], layers: Ints) -> pd.DataFrame:
        """A row for every combination of the keys and layers."""
        index = pd.MultiIndex.from_product([*keys.values(), layers], names=[*keys, "layer"])
        sums = [self._sums.get(key, np.zeros((5, len(layers)))) for key in product(*keys.values())]
        n, *totals = np.hstack([np.empty((5, 0)), *sums])
        mean, square, chance, excess_square = totals / np.where(n > 0, n, np.nan)
        excess, freedom = mean - chance, np.where(n > 1, n - 1, np.nan)
        se = np.sqrt(np.maximum(square - mean**2, 0) / freedom)
        excess_se = np.sqrt(np.maximum(excess_square - excess**2, 0) / freedom)
        values = mean, se, n.astype(int), chance, excess, excess_se
        return pd.DataFrame(dict(zip(VALUES, values, strict=True)), index).reset_index()

"""Who a word's nearest neighbour is, by layer and tag, and who it would be by chance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grammetry.analyses.statistics import form_numbers, ratio, tag_numbers
from grammetry.geometry.result import MIN_GROUP, Floats, Ints, Measured

NEIGHBOURS = ("plain", "barred")
"""The nearest other word, and the nearest word of another form."""

RELATIONS = ("same_form", "head", "dependent", "adjacent")
MATCHES = ("offset", "offset+tag")
VALUES = ("mean", "se", "n_documents", "chance", "excess", "excess_se")

Share = tuple[tuple[str, str], Floats, Floats]
"""A table's column and a value of it; then one document's share and chance, as (layers, groups).
The share is NaN where the document does not count."""


@dataclass(frozen=True)
class Neighbourhood:
    """One document under one kind of neighbour. Arrays have one entry a word."""

    found: Ints
    """(layers, words): the nearest neighbour."""
    identity: Ints
    """Words that share it cannot be neighbours: the word's own number, or that of its form."""
    member: NDArray[np.bool_]
    """(words, groups). A word that lacks a neighbour is in none, and a small group is empty."""
    form: Ints
    tag: Ints
    tags: Sequence[str]
    position: Ints
    sentence: Ints
    head: Ints

    def mean(self, values: NDArray) -> Floats:
        """Each group's mean, over the last axis."""
        return ratio(values @ self.member.astype(float), self.member.sum(axis=0))

    def chance(self, n_related: NDArray) -> Floats:
        """Each group's mean of (a word's candidates that are related) / (its candidates)."""
        n_candidates = len(self.identity) - np.bincount(self.identity)[self.identity]
        return self.mean(n_related / np.maximum(n_candidates, 1))

    def is_candidate(self, others: Ints) -> NDArray[np.bool_]:
        return (others >= 0) & (self.identity[others] != self.identity)

    def at(self, offsets: Ints) -> Ints:
        """(offsets, words): the word that lies so far along the text, or -1."""
        row_at = np.full(self.position.max() + 2, -1)
        row_at[self.position] = np.arange(len(self.position))
        return row_at[(self.position + offsets[:, None]).clip(-1, len(row_at) - 1)]


def relation_shares(near: Neighbourhood) -> Iterator[Share]:
    found, head = near.found, near.head
    cases = {
        "same_form": (
            near.form[found] == near.form,
            np.bincount(near.form)[near.form] - np.bincount(near.identity)[near.identity],
        ),
        "adjacent": (
            np.abs(near.position[found] - near.position) == 1,
            near.is_candidate(near.at(np.array([-1, 1]))).sum(axis=0),
        ),
    }
    if (head >= 0).any():
        is_linked, words = near.is_candidate(head), np.arange(len(head))
        cases["head"] = found == head, is_linked
        cases["dependent"] = head[found] == words, np.bincount(head[is_linked], None, len(head))
    for relation, (hit, n_related) in cases.items():
        yield ("relation", relation), near.mean(hit), near.chance(n_related)


def tag_shares(near: Neighbourhood) -> Iterator[Share]:
    codes = np.arange(len(near.tags))[:, None]
    barred = np.zeros((len(codes), len(near.tag)))
    np.add.at(barred, (near.tag, near.identity), 1)
    chances = near.chance(np.bincount(near.tag)[:, None] - barred[:, near.identity])
    shares = near.mean(near.tag[near.found] == codes[:, None])
    return zip((("tag", tag) for tag in near.tags), shares, chances, strict=True)


def head_contrasts(near: Neighbourhood) -> Iterator[Share]:
    """For each of `MATCHES`: heads against matched non-heads, and the share of heads compared.

    Pair each word with the candidates in its sentence, and sort the pairs into strata. In stratum
    s, H_s pairs hold the head and O_s do not; h_s and o_s of them hold the neighbour. Over the
    strata with O_s > 0, the share is sum(h_s) / sum(H_s) and chance sum(H_s o_s / O_s) / sum(H_s).
    """
    group, is_member = near.member.argmax(axis=1), near.member.any(axis=1)
    has_head = near.is_candidate(near.head) & is_member
    offsets = np.unique((near.position[near.head] - near.position)[has_head])
    if not len(offsets):
        return
    shape = near.member.shape[1], len(offsets), len(near.tags)

    def pair_with(others: Ints) -> tuple[Ints, NDArray[np.bool_]]:
        """Each pair's group, offset and tag as one number, and whether it rivals a head's."""
        offset = near.position[others] - near.position
        place = np.searchsorted(offsets, offset).clip(max=len(offsets) - 1)
        is_rival = near.is_candidate(others) & is_member & (others != near.head)
        is_rival &= (near.sentence[others] == near.sentence) & (offsets[place] == offset)
        return np.ravel_multi_index((group, place, near.tag[others]), shape), is_rival

    (of_head, _), (of_found, found_rival) = pair_with(near.head), pair_with(near.found)
    of_other, is_rival = pair_with(near.at(offsets))
    for matched, merged in zip(MATCHES, (len(near.tags), 1), strict=True):
        n_heads = np.bincount(of_head[has_head] // merged, minlength=np.prod(shape))
        n_others = np.bincount(of_other[is_rival] // merged, minlength=np.prod(shape))
        is_compared = has_head & (n_others[of_head // merged] > 0)
        compared = near.mean(is_compared)
        share = ratio(near.mean(is_compared & (near.found == near.head)), compared)
        chance = near.mean(found_rival * (n_heads / np.maximum(n_others, 1))[of_found // merged])
        yield ("matched", matched), share, ratio(chance, compared)
        coverage = np.where(np.isnan(share), np.nan, ratio(compared, near.mean(has_head)))
        yield ("compared", matched), coverage, np.zeros(1)


class Neighbours:
    """Running sums over the documents of one corpus and model.

    A word's candidates are all other words or, for the barred neighbour, those of another form.
    Chance is a uniform draw among them. A document counts for a group if it has `MIN_GROUP` of
    its words, and for `head` and `dependent` only if it has a tree.
    """

    def __init__(self, groups: Sequence[str]) -> None:
        self._groups = groups
        self._layers: Ints = np.empty(0, int)
        self._sums: dict[tuple[str, str, str], Floats] = {}
        """By neighbour, column and value: 1, share, share^2, chance and (share - chance)^2."""

    def add(self, document: Measured) -> None:
        words, geometry = document.words, document.geometry
        form, (tag, tags) = form_numbers(words), pd.factorize(words["upos"].to_numpy(object))
        places = [words[name].to_numpy(int) for name in ("word", "sentence", "head")]
        in_group = tag_numbers(words, self._groups)[:, None] == np.arange(len(self._groups))
        kinds = (geometry.neighbour, np.arange(len(form))), (geometry.barred_neighbour, form)
        self._layers = geometry.layers
        for neighbour, (found, identity) in zip(NEIGHBOURS, kinds, strict=True):
            if found is None:
                continue
            member = in_group & (found.min(axis=0) >= 0)[:, None]
            member &= member.sum(axis=0) >= MIN_GROUP
            near = Neighbourhood(found, identity, member, form, tag, tags, *places)
            for shares in relation_shares, tag_shares, head_contrasts:
                for what, share, chance in shares(near):
                    terms = np.empty((5, *share.shape))
                    terms[0], terms[1], terms[2] = 1, share, share**2
                    terms[3], terms[4] = chance, (share - chance) ** 2
                    key = neighbour, *what
                    self._sums[key] = self._sums.get(key, 0) + np.where(np.isnan(share), 0, terms)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Means across documents. Each table has neighbour, group, layer and `VALUES`.

        - `relations`: the share of the group's words whose neighbour stands in each `relation`.
        - `tags`: the share whose neighbour has each `tag`.
        - `heads`: the share of heads that are the neighbour. `chance` is that of non-heads
          `matched` to them on signed offset, or on their tag too, and `compared` is the share of
          heads that have a match.

        `excess` is `mean` minus `chance`, and `excess_se` the error of that paired difference.
        """
        tags = sorted({value for _, column, value in self._sums if column == "tag"})
        compared = self._table("compared", MATCHES)["mean"]
        return {
            "relations": self._table("relation", RELATIONS),
            "tags": self._table("tag", tags),
            "heads": self._table("matched", MATCHES).assign(compared=compared),
        }

    def _table(self, column: str, values: Sequence[str]) -> pd.DataFrame:
        axes = {"neighbour": NEIGHBOURS, "group": self._groups, column: values}
        sums = np.zeros((5, *map(len, axes.values()), len(self._layers)))
        for i, neighbour in enumerate(NEIGHBOURS):
            for j, value in enumerate(values):
                own = sums[:, i, :, j].mT
                own += self._sums.get((neighbour, column, value), 0)
                if column == "tag" and (neighbour, "relation", "adjacent") in self._sums:
                    # In a document that lacks the tag, its share is zero rather than missing.
                    own[0] = self._sums[neighbour, "relation", "adjacent"][0]
        n, *totals = sums.reshape(5, -1)
        mean, square, chance, excess_square = ratio(np.array(totals), n)
        excess = mean - chance
        se = np.sqrt(ratio(np.maximum(square - mean**2, 0), n - 1))
        excess_se = np.sqrt(ratio(np.maximum(excess_square - excess**2, 0), n - 1))
        index = pd.MultiIndex.from_product([*axes.values(), self._layers], names=[*axes, "layer"])
        columns = mean, se, n.astype(int), chance, excess, excess_se
        return pd.DataFrame(dict(zip(VALUES, columns, strict=True)), index).reset_index()

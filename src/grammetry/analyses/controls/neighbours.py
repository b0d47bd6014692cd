"""Who a word's nearest neighbour is, by layer and tag, and who it would be by chance."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from grammetry.analyses.controls.neighbour_search import NEIGHBOURS, searches
from grammetry.analyses.controls.neighbour_shares import (
    MATCHES,
    RELATIONS,
    head_contrasts,
    relation_shares,
    tag_shares,
)
from grammetry.analyses.controls.neighbour_sums import Sums
from grammetry.geometry.measured import Measured
from grammetry.geometry.result import MIN_GROUP, Ints


@dataclass(frozen=True)
class NeighbourTables:
    """Means across documents. Each table has neighbour, layer, group and the sums' `VALUES`.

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
        for neighbour, search in searches(document):
            seen.update(search.tags)
            for group in groups:
                words = search.words_of(group)
                if len(words) < MIN_GROUP:
                    continue
                for relation, share in relation_shares(search, words).items():
                    relations.add((neighbour, group, relation), share)
                for tag, share in tag_shares(search, words).items():
                    tags.add((neighbour, group, tag), share)
                for matched, share, coverage in head_contrasts(search, words):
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

"""In one document, the share of some words whose neighbour is of a kind, and its chance level."""

from collections.abc import Iterator

import numpy as np

from grammetry.analyses.controls.neighbour_search import Search
from grammetry.geometry.result import Floats, Ints

RELATIONS = ("same_form", "head", "dependent", "adjacent")
MATCHES = ("offset", "offset+tag")

Share = tuple[Floats, Floats | float]
"""One document's share at each layer, and its chance level."""


def relation_shares(search: Search, words: Ints) -> dict[str, Share]:
    """Chance is the mean over words of (candidates in the relation) / (candidates)."""
    found, head = search.found[:, words], search.head
    everyone = np.arange(len(head))
    is_linked = search.is_candidate(everyone, head)
    cases = {
        "same_form": (
            search.form[found] == search.form[words],
            np.bincount(search.form)[search.form] - np.bincount(search.bar)[search.bar],
        ),
        "adjacent": (
            np.abs(search.position[found] - search.position[words]) == 1,
            search.is_candidate(everyone, search.at(everyone, np.array([-1, 1]))).sum(axis=0),
        ),
    }
    if (head >= 0).any():
        cases["head"] = found == head[words], is_linked
        cases["dependent"] = head[found] == words, np.bincount(head[is_linked], None, len(head))
    return {
        relation: (hit.mean(axis=1), np.mean(related[words] / search.n_candidates(words)))
        for relation, (hit, related) in cases.items()
    }


def tag_shares(search: Search, words: Ints) -> dict[str, Share]:
    """Chance is the mean over words of (candidates with the tag) / (candidates)."""
    found, n_candidates = search.tag[search.found[:, words]], search.n_candidates(words)
    shares: dict[str, Share] = {}
    for code, tag in enumerate(search.tags):
        tagged = search.tag == code
        candidates = tagged.sum() - np.bincount(search.bar, tagged)[search.bar[words]]
        shares[tag] = (found == code).mean(axis=1), np.mean(candidates / n_candidates)
    return shares


def head_contrasts(search: Search, words: Ints) -> Iterator[tuple[str, Share, float]]:
    """For each of `MATCHES`: heads against matched non-heads, and the share of heads compared.

    Pair each word with the candidates in its sentence, and sort the pairs into strata. In stratum
    s, H_s pairs hold the head and O_s do not; h_s and o_s of them hold the neighbour. Over the
    strata with O_s > 0, the share is sum(h_s) / sum(H_s) and chance sum(H_s o_s / O_s) / sum(H_s).
    """
    head = search.head[words]
    is_linked = search.is_candidate(words, head)
    offsets = np.unique((search.position[head] - search.position[words])[is_linked])
    there = search.at(words, offsets)
    in_sentence = search.sentence[there] == search.sentence[words]
    offset, word = np.nonzero(search.is_candidate(words, there) & (in_sentence | (there == head)))
    other = there[offset, word]
    is_head, is_found = other == head[word], search.found[:, words[word]] == other
    strata = offset, offset * len(search.tags) + search.tag[other]
    for matched, stratum in zip(MATCHES, strata, strict=True):
        n_heads, n_others = (np.bincount(stratum, kind)[stratum] for kind in (is_head, ~is_head))
        is_compared = is_head & (n_others > 0)
        if total := is_compared.sum():
            share = is_found[:, is_compared].sum(axis=1) / total
            chance = is_found[:, ~is_head] @ (n_heads[~is_head] / n_others[~is_head]) / total
            yield matched, (share, chance), total / is_head.sum()

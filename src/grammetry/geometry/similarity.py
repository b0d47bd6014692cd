"""`similarity`: how alike two representations of the same words are, layer by layer."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from grammetry.config.limits import MIN_WORDS
from grammetry.errors import InputError, suggest
from grammetry.geometry.cpu.cloud import Cloud
from grammetry.geometry.cpu.copies import distinct_cloud
from grammetry.geometry.cpu.layer import nearest_on_cpu
from grammetry.geometry.cpu.ranks import nearest, ranks
from grammetry.geometry.further.overlap import shared
from grammetry.geometry.plain import Metric
from grammetry.geometry.request import Request, make_request, read_state, words_of
from grammetry.geometry.result import Floats, Ints

_BLOCK = 8_000_000
"""The most entries of a representation's Gram matrices that CKA holds at one time."""


def similarity(
    a: Any,
    b: Any,
    measure: Literal["cka", "imbalance", "overlap"] = "cka",
    *,
    metric: Metric = "cosine",
) -> pd.DataFrame:
    """Compare each layer of `a` (the rows) with each layer of `b` (the columns).

    Args:
        a, b: Two results of `embed` for one text, which are compared on the words that both have.
            Or two arrays, as `measure` takes them, whose rows are the same words. Their widths and
            their numbers of layers may differ.
        measure: "cka" is linear centred kernel alignment (Kornblith et al. 2019), from 0 to 1 for
            the same shape. "imbalance" is the information imbalance from `a` to `b`: near 0 if
            a's nearest neighbours are b's too, and near 1 if they say nothing about b's. "overlap"
            is the share of a word's 30 nearest neighbours that both have.
        metric: The distance for imbalance and overlap, "cosine" or "euclidean".
    """
    if measure not in _MEASURES:
        raise InputError(f"There is no similarity {measure!r}. {suggest(str(measure), _MEASURES)}")
    left, right = (make_request(each, metric=metric) for each in _aligned(a, b))
    if left.words != right.words:
        raise InputError(
            f"a has {left.words} words and b has {right.words}. Give the same words in the same "
            "order, or two results of `embed`, which are aligned for you."
        )
    found = _MEASURES[measure](left, right)
    return pd.DataFrame(found).rename_axis(index="layer of a", columns="layer of b")


def _aligned(a: Any, b: Any) -> tuple[Any, Any]:
    """Of two documents, the states of the points that cover the same characters in both."""
    of_a, of_b = words_of(a), words_of(b)
    if of_a is None or of_b is None or a.states is None or b.states is None:
        return a, b
    if a.text != b.text:
        raise InputError("a and b were made from different texts. Give `embed` one text for both.")
    both = _places(of_a).merge(_places(of_b), on=["start", "end", "nth"])
    if 2 * len(both) < max(len(of_a), len(of_b), 2 * MIN_WORDS):
        raise InputError(
            f"a has {len(of_a)} points and b has {len(of_b)}, and only {len(both)} cover the same "
            "characters in both. Give `embed` the same `tagger` for both, and let it take words."
        )
    return np.asarray(a.states)[:, both["row_x"]], np.asarray(b.states)[:, both["row_y"]]


def _places(words: pd.DataFrame) -> pd.DataFrame:
    """Several words can have one place, as the two of Spanish "del" do."""
    places = words[["start", "end"]]
    return places.assign(nth=places.groupby(["start", "end"]).cumcount(), row=range(len(places)))


def _cka(a: Request, b: Request) -> Floats:
    """<K, L> / (|K| |L|), where K and L are the Gram matrices of the centred vectors."""
    x, y = _centred(a), _centred(b)
    step = max(1, _BLOCK // (a.words * max(len(x), len(y))))
    inner, squares = np.zeros((len(x), len(y))), [np.zeros(len(x)), np.zeros(len(y))]
    for top in range(0, a.words, step):
        rows = [(z[:, top : top + step] @ z.swapaxes(1, 2)).reshape(len(z), -1) for z in (x, y)]
        inner += rows[0] @ rows[1].T
        for total, part in zip(squares, rows, strict=True):
            total += np.einsum("ij,ij->i", part, part)
    with np.errstate(invalid="ignore"):  # a layer whose vectors are all one has no shape
        return np.asarray(inner / np.sqrt(np.outer(*squares)))


def _centred(request: Request) -> Floats:
    x = np.empty((len(request.layers), request.words, request.width))
    for layer in request.layers:
        state = read_state(request, layer)
        x[layer] = np.ldexp(state.x, -np.frexp(state.peak)[1])  # exact, and safe to square twice
        x[layer] -= x[layer, 0].copy()
    x -= x.mean(axis=1, keepdims=True)
    return x


def _imbalance(a: Request, b: Request) -> Floats:
    """The mean rank in b of each word's nearest neighbour in a, over N/2."""
    every = np.arange(a.words)
    targets = np.stack([nearest(_cloud(a, layer), every) for layer in a.layers])
    found = [ranks(_cloud(b, layer), every, targets).mean(axis=1) for layer in b.layers]
    return np.column_stack(found) / (a.words / 2)


def _cloud(request: Request, layer: int) -> Cloud:
    return distinct_cloud(*read_state(request, layer).under(request.cii_metric)[:2])


def _overlap(a: Request, b: Request) -> Floats:
    def lists(request: Request) -> list[Ints]:
        return [nearest_on_cpu(request, layer)[0] for layer in request.layers]

    of_b = lists(b)
    return np.array([[shared(left, right).mean() for right in of_b] for left in lists(a)])


_MEASURES = {"cka": _cka, "imbalance": _imbalance, "overlap": _overlap}

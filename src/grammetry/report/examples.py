"""The sample documents behind the curves: which are taken, and what the page holds of them."""

from collections.abc import Mapping, Sequence
from typing import Any

from grammetry.report.packing import pack_json, rounded
from grammetry.report.results import Example

SHORTEST, LONGEST = 100, 2000
"""In words: enough for local ID, and few enough to read."""


def choose_document(lengths: Mapping[int, int]) -> int:
    """The first document of a convenient length, or else the one that is nearest to it."""
    return min(sorted(lengths), key=lambda n: max(SHORTEST - lengths[n], lengths[n] - LONGEST, 0))


def packed_examples(examples: Sequence[Example], *, room: int) -> dict[tuple[str, str], str]:
    """By corpus and model, each example that still fits into `room` bytes."""
    packed = {}
    for example in examples:
        content = pack_json(_content(example))
        if len(content) <= room:
            packed[example.corpus, example.model] = content
            room -= len(content)
    return packed


def _content(example: Example) -> dict[str, Any]:
    """Lists by word; a measure has a list by layer for each. Heads and neighbours are rows."""
    words, geometry = example.measured.words, example.measured.geometry
    before = zip([0, *words["end"]], words["start"], strict=False)
    measures = ("neighbour", "barred_neighbour", "rank_to_first", "rank_to_last")
    return {
        "id": example.id,
        "before": [example.text[end:start] for end, start in before],
        "after": example.text[words["end"].max() :],
        **{name: words[name].tolist() for name in ("word", "form", "upos", "head", "deprel")},
        **{name: getattr(geometry, name).T.tolist() for name in measures},
        "local_id": [rounded(layers, 3) for layers in geometry.local_id.T],
    }

"""Overlapping windows over a document that is longer than a model's context."""

from itertools import pairwise


def windows(n_pieces: int, room: int, *, causal: bool) -> list[tuple[slice, slice]]:
    """For each window, the pieces that it reads and, counted within it, those that it keeps.

    Windows overlap by at least half. A piece is kept from the window in which it is most
    central or, for a causal model, in which it has most before it.
    """
    if n_pieces <= room:
        return [(slice(0, n_pieces), slice(0, n_pieces))]
    starts = [*range(0, n_pieces - room, max(room // 2, 1)), n_pieces - room]
    cuts = [a + room if causal else (a + room + b) // 2 for a, b in pairwise(starts)]
    return [
        (slice(start, start + room), slice(first - start, stop - start))
        for start, (first, stop) in zip(starts, pairwise([0, *cuts, n_pieces]), strict=True)
    ]

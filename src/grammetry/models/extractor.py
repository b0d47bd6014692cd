"""One document's word vectors at every state of a model."""

import zlib
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from grammetry.errors import InputError
from grammetry.models.alignment import Alignment, align, pool, shuffled_order
from grammetry.models.inspection import inspect_model, inspect_network
from grammetry.models.network import Network
from grammetry.models.pieces import Pieces, Splitter
from grammetry.models.vectors import Card, Settings, Vectors

_LONG_DOCUMENT = 4096
"""The pieces that a GPU keeps room for. The paper's longest documents have 1,500 words."""


class Extractor:
    """A loaded model. Documents go through one at a time, so padding never touches a state."""

    def __init__(
        self,
        model: Path | Network,
        settings: Settings,
        gpus: Sequence[int] = (),
        *,
        card: Card | None = None,
        tokenizer: Any = None,
    ) -> None:
        """`card` is what `inspect_model` gave for a folder; without it the model is inspected."""
        self.settings = settings
        if isinstance(model, Network):
            self.network, self.split = model, Splitter(tokenizer)
            self.card = inspect_network(self.network, self.split)
            return
        self.card = card or inspect_model(
            model, tokenizer=tokenizer, allow_pickle=settings.allow_pickle
        )
        self.split = Splitter(tokenizer or model)
        self.network = Network.load(
            model,
            gpus=gpus,
            reserve=_bytes_for_a_pass(self.card),
            dtype=settings.dtype,
            allow_pickle=settings.allow_pickle,
            untrained_seed=settings.seed if settings.control == "untrained" else None,
        )

    @property
    def device(self) -> str:
        """Where the states are returned: `cpu` or `cuda:N`."""
        return str(self.network.device)

    def count_pieces(self, text: str) -> int:
        """The text's length with its special tokens, which is what `card.context` limits."""
        return self.split(text).length

    def __call__(self, text: str, words: pd.DataFrame) -> Vectors:
        """The vectors of the words, which give their `start` and `end` in the text."""
        return self.prepare(text, words)()

    def prepare(self, text: str, words: pd.DataFrame) -> Callable[[], Vectors]:
        """Do the CPU's part now, and return the forward pass, which another thread may make."""
        pieces = self.split(text)
        if not self.settings.windows:
            pieces.check_fits(self.card.context, "The text", "Cut it, or pass windows=True.")
        return partial(self.forward, text, pieces, align(pieces, words["start"], words["end"]))

    @torch.no_grad()  # not inference mode, whose tensors a caller's model could cache and train on
    def forward(self, text: str, pieces: Pieces, alignment: Alignment) -> Vectors:
        kept = pd.DataFrame(
            {"word": alignment.kept, "pieces": alignment.counts, "shared": alignment.shared}
        )
        counts = {"pieces": len(pieces.ids), "unknown_pieces": pieces.unknown}
        if kept.empty:
            return Vectors(torch.empty(self.card.layers + 1, 0, self.card.width), kept, counts)
        ids = pieces.ids
        if self.settings.control == "shuffled_words":
            rng = np.random.default_rng([self.settings.seed, zlib.crc32(text.encode())])
            order = shuffled_order(alignment, len(ids), rng)
            ids, alignment = ids[order], Alignment(alignment.word, order.argsort()[alignment.piece])
        states, notes = self._piece_states(ids.tolist(), pieces)
        pooled = pool(states, alignment, self.settings.pooling)
        if not torch.isfinite(pooled.sum()):
            raise InputError(
                f"The model {self.network.name} gave NaN or infinity in {self.network.dtype}. "
                "Run it in float32."
            )
        return Vectors(pooled, kept, notes | counts)

    def _piece_states(self, ids: list[int], pieces: Pieces) -> tuple[list[Any], dict[str, Any]]:
        room = (self.card.context or pieces.length) - (pieces.length - len(ids))
        parts = []
        for read, keep in windows(len(ids), room, causal=self.card.family == "decoder"):
            states = self.network.states(pieces.framed(ids[read]), self.card.stack)
            parts.append([state[len(pieces.prefix) :][keep] for state in states])
        notes = {"windows": len(parts), "attention": self.network.attention}
        if len(parts) == 1:
            return parts[0], notes
        return [torch.cat(state) for state in zip(*parts, strict=True)], notes


def _bytes_for_a_pass(card: Card) -> int:
    """Every state of a long document in float32, as pieces and as words, and one layer's work."""
    pieces = min(card.context or _LONG_DOCUMENT, _LONG_DOCUMENT)
    return 2 * (card.layers + 1) * pieces * card.width * 4 + 2**30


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

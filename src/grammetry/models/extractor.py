"""One document's word vectors at every state of a model."""

import gc
import zlib
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from grammetry.errors import InputError
from grammetry.models.alignment import Alignment, align, pool, shuffled_order
from grammetry.models.inspection import inspect_model
from grammetry.models.memory import Planner, free_bytes
from grammetry.models.network import Network, Places
from grammetry.models.pieces import Pieces, Splitter
from grammetry.models.vectors import Card, Settings, Vectors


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
        longest: int = 0,
        device: str = "cuda",
    ) -> None:
        """`model` is a folder, or a network that is already loaded and comes with its `card`.

        `tokenizer` is a folder or a `Splitter`, if it is not in the model's folder. The `gpus`
        keep room for a document of `longest` pieces. `device` is what the user asked for: with
        `auto`, a model that does not fit on the GPUs runs on the CPU instead of being refused.
        """
        self.settings, self._model, self._asked = settings, model, device
        self._planner: Planner | None = None
        self._places: Places | None = None
        self._longest = longest
        if isinstance(model, Network):
            assert card, "a loaded model is inspected by open_model"
            self.network, self.card, self.split = model, card, tokenizer
            return
        self.card = card or inspect_model(
            model, tokenizer=tokenizer, allow_pickle=settings.allow_pickle
        )
        self.split = Splitter(tokenizer or model)
        if gpus:
            self._planner = Planner(model, self.card, settings.dtype, free_bytes(gpus))
            self._places = self._planner.places(longest, device)
        self.network = self._load()

    def _load(self) -> Network:
        assert isinstance(self._model, Path)
        return Network.load(
            self._model,
            places=self._places,
            dtype=self.settings.dtype,
            allow_pickle=self.settings.allow_pickle,
            untrained_seed=self.settings.seed if self.settings.control == "untrained" else None,
        )

    network = cached_property(_load)  # so that a load which failed is tried again

    def make_room(self, pieces: int) -> None:
        """Move weights off the GPUs if a document of so many pieces needs their room.

        Every pass does this for itself. To learn at once of a document that cannot fit, and to
        load the weights only once, give the longest one first.
        """
        if self._planner and self._places and pieces > self._longest:
            places, self._longest = self._planner.places(pieces, self._asked), pieces
            if places != self._places:
                self._places = places
                del self.network
                gc.collect()  # accelerate's hooks and their modules refer to each other
                self.network = self._load()

    @property
    def device(self) -> str:
        """Where the states are returned: `cpu` or `cuda:N`."""
        return str(self.network.device)

    @property
    def hardware(self) -> str:
        """What really runs the model, for the provenance: `cpu`, or the names of the GPUs."""
        devices = {weight.device for weight in self.network.module.parameters()}
        gpus = sorted(device.index for device in devices if device.type == "cuda")
        if not gpus:
            return self.device
        names = " and ".join(torch.cuda.get_device_name(index) for index in gpus)
        return names + ", with some weights held in main memory" * (len(gpus) < len(devices))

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
        self.make_room(pieces.length)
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

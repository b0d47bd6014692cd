"""The vectors of one document's points at every state of a model."""

import gc
import zlib
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from grammetry.errors import InputError
from grammetry.models.alignment import pool, shuffled_order
from grammetry.models.inspection import inspect_model
from grammetry.models.memory import Planner, free_bytes
from grammetry.models.network import Network, Places
from grammetry.models.pieces import Pieces, Splitter
from grammetry.models.points import Alignment, align, find_points
from grammetry.models.states import read_states
from grammetry.models.surprisal import Head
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
            card.check_surprisal(settings.surprisal, model.name)
            return
        self.card = card or inspect_model(
            model, tokenizer=tokenizer, allow_pickle=settings.allow_pickle
        )
        self.card.check_surprisal(settings.surprisal, f"in {model}")
        self.split = Splitter(tokenizer or model)
        if gpus:
            free = free_bytes(gpus)
            self._planner = Planner(model, self.card, settings.dtype, free, head=settings.surprisal)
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
            head=self.settings.surprisal,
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
        """The vectors of the points. The words give their `start` and `end` in the text."""
        return self.prepare(text, words)()

    def prepare(self, text: str, words: pd.DataFrame) -> Callable[[], Vectors]:
        """Do the CPU's part now, and return the forward pass, which another thread may make."""
        pieces = self.split(text)
        if not self.settings.windows:
            pieces.check_fits(self.card.context, "The text", "Cut it, or pass windows=True.")
        of_words = align(pieces, words["start"], words["end"])
        points, alignment = find_points(self.settings.points, text, words, pieces, of_words)
        notes: dict[str, Any] = {"pieces": len(pieces.ids), "unknown_pieces": pieces.unknown}
        if self.settings.points != "words":
            lost = np.setdiff1d(np.arange(len(words)), of_words.kept).tolist()
            notes |= {"points": self.settings.points, "words": len(words), "without_piece": lost}
        order = np.arange(len(pieces.ids))
        if self.settings.control == "shuffled_words" and len(points):
            rng = np.random.default_rng([self.settings.seed, zlib.crc32(text.encode())])
            order = shuffled_order(of_words, len(order), rng)
        return partial(self.forward, pieces, order, alignment, points, notes)

    @torch.no_grad()  # not inference mode, whose tensors a caller's model could cache and train on
    def forward(
        self,
        pieces: Pieces,
        order: NDArray[np.int64],
        alignment: Alignment,
        points: pd.DataFrame,
        notes: dict[str, Any],
    ) -> Vectors:
        """The model reads the pieces in this `order`."""
        if points.empty:
            return Vectors(torch.empty(self.card.layers + 1, 0, self.card.width), points, notes)
        self.make_room(pieces.length)
        states, surprisal, how = self._read(pieces.ids[order].tolist(), pieces)
        place = order.argsort()
        as_read = Alignment(alignment.point, place[alignment.piece])
        pooled = pool(states, as_read, self.settings.pooling)
        if not torch.isfinite(pooled.sum()):
            raise InputError(
                f"The model {self.network.name} gave NaN or infinity in {self.network.dtype}. "
                "Run it in float32."
            )
        if surprisal:
            points = points.assign(surprisal=alignment.totals(np.concatenate(surprisal)[place]))
        return Vectors(pooled, points, how | notes)

    def _read(self, ids: list[int], pieces: Pieces) -> tuple[list[Any], list[Any], dict[str, Any]]:
        """The pieces' states, their surprisal in each window if it is asked for, and notes."""
        network, settings, skipped = self.network, self.settings, len(pieces.prefix)
        head = Head(network.whole, network.name) if settings.surprisal else None
        room = (self.card.context or pieces.length) - (pieces.length - len(ids))
        parts, surprisal = [], []
        for read, keep in windows(len(ids), room, causal=self.card.family == "decoder"):
            framed, own = pieces.framed(ids[read]), range(skipped + keep.start, skipped + keep.stop)
            with ExitStack() as hooks:
                held = hooks.enter_context(head.holding_back()) if head else []
                states, modules = read_states(network, framed, self.card.stack, settings)
            parts.append([state[own.start : own.stop] for state in states])
            if head:
                surprisal.append(head.surprisal(held[0], framed, own).numpy())
        notes = {"windows": len(parts), "attention": network.attention}
        if len(parts) > 1:
            parts = [[torch.cat(state) for state in zip(*parts, strict=True)]]
        return parts[0], surprisal, notes | ({"modules": modules} if modules else {})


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

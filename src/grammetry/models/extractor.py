"""One document's word vectors at every state of a model."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from grammetry.errors import InputError
from grammetry.models.alignment import Alignment, align, pool, shuffled_order
from grammetry.models.attention import reset_attention
from grammetry.models.card import read_card
from grammetry.models.loading import load_network
from grammetry.models.pieces import Pieces, Splitter
from grammetry.models.settings import Settings
from grammetry.models.vectors import Vectors
from grammetry.models.windows import windows


class Extractor:
    """A loaded model. Documents go through one at a time, so padding never touches a state."""

    def __init__(self, folder: Path, settings: Settings, gpus: Sequence[int] = ()) -> None:
        self.folder, self.settings = folder, settings
        self.card, self.split = read_card(folder), Splitter(folder)
        self.network = load_network(
            folder,
            gpus=gpus,
            dtype=settings.dtype,
            allow_pickle=settings.allow_pickle,
            untrained_seed=settings.seed if settings.control == "untrained" else None,
        )
        self._attention = getattr(self.network, "attention_type", None)

    @torch.inference_mode()
    def __call__(self, text: str, words: pd.DataFrame) -> Vectors:
        """The vectors of the words, which give their `start` and `end` in the text."""
        pieces = self.split(text)
        if not self.settings.windows:
            pieces.check_fits(self.card.context, "The text", "Cut it, or pass windows=True.")
        alignment = align(pieces, words["start"], words["end"])
        kept = pd.DataFrame(
            {"word": alignment.kept, "pieces": alignment.counts, "shared": alignment.shared}
        )
        if kept.empty:
            return Vectors(torch.empty(self.card.layers + 1, 0, self.card.width), kept, {})
        ids = pieces.ids
        if self.settings.control == "shuffled_words":
            rng = np.random.default_rng([self.settings.seed, zlib.crc32(text.encode())])
            order = shuffled_order(alignment, len(ids), rng)
            ids, alignment = ids[order], Alignment(alignment.word, order.argsort()[alignment.piece])
        states, notes = self._piece_states(ids.tolist(), pieces)
        pooled = pool(states, alignment, self.settings.pooling)
        if not torch.isfinite(pooled.sum()):
            raise InputError(
                f"The model in {self.folder} gave NaN or infinity in {self.settings.dtype}. "
                "Run it in float32."
            )
        return Vectors(pooled, kept, notes)

    def _piece_states(self, ids: list[int], pieces: Pieces) -> tuple[list[Any], dict[str, Any]]:
        room = (self.card.context or pieces.length) - (pieces.length - len(ids))
        parts = []
        for read, keep in windows(len(ids), room, causal=self.card.family == "decoder"):
            states = self._forward([*pieces.prefix, *ids[read], *pieces.suffix])
            parts.append([state[len(pieces.prefix) :][keep] for state in states])
        notes = {"windows": len(parts), "attention": getattr(self.network, "attention_type", None)}
        if len(parts) == 1:
            return parts[0], notes
        return [torch.cat(state) for state in zip(*parts, strict=True)], notes

    def _forward(self, ids: list[int]) -> list[torch.Tensor]:
        reset_attention(self.network, self._attention)
        input_ids = torch.tensor([ids], device=self.network.device)
        options = {"use_cache": False} if self.card.family == "decoder" else {}
        output = self.network(input_ids=input_ids, output_hidden_states=True, **options)
        # BigBird pads its inner states at the end.
        states = [state[0, : len(ids)] for state in output.hidden_states]
        shapes = {tuple(state.shape) for state in states}
        if len(states) != self.card.layers + 1 or shapes != {(len(ids), self.card.width)}:
            raise InputError(
                f"The model in {self.folder} changes the length or width of its states between "
                "layers, so a word cannot be followed through it. Choose another model."
            )
        return states

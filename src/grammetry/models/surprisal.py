"""How surprised a decoder is by each piece, from the pass that gives its states."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch

from grammetry.errors import InputError
from grammetry.models.hooks import without_callers_hooks
from grammetry.models.network import run_once

ROWS = 256
"""The pieces whose scores over the whole vocabulary are held at one time."""


class Head:
    """The part of a language model that turns its last state into scores for the next piece.

    Many models scale or cap these scores in code of their own. So the scores always come from a
    call of the whole model, and we only choose which rows its last projection is given.
    """

    def __init__(self, model: Any, name: str) -> None:
        self.model, self._name = model, name
        self._projection = model.get_output_embeddings()
        if self._projection is None:
            raise InputError(
                f"The model {name} has no language-model head, which surprisal needs. "
                "Load it with AutoModelForCausalLM."
            )

    @contextmanager
    def holding_back(self) -> Iterator[list[torch.Tensor]]:
        """During a pass, collect what enters the projection, and let only one row through."""
        held: list[torch.Tensor] = []

        def hold(given: torch.Tensor) -> torch.Tensor:
            held.append(given)
            return given[:, :1]

        with self._feeding(hold):
            yield held
        if [each.ndim for each in held] != [3]:
            raise InputError(
                f"The model {self._name} does not score the next piece by one plain projection, "
                "so its surprisal cannot be read. Leave surprisal out, or choose another model."
            )

    def surprisal(self, held: torch.Tensor, ids: list[int], wanted: range) -> torch.Tensor:
        """Minus the natural logarithm of each wanted piece's probability. Piece 0 has none."""
        found = torch.full((len(ids),), torch.nan)
        for first in range(max(wanted.start, 1), wanted.stop, ROWS):
            stop = min(first + ROWS, wanted.stop)
            scores = self._scores(held[:, first - 1 : stop - 1], ids[0]).float()
            targets = torch.tensor(ids[first:stop], device=scores.device)
            found[first:stop] = torch.nn.functional.cross_entropy(scores, targets, reduction="none")
        return found[wanted.start : wanted.stop]

    def _scores(self, rows: torch.Tensor, piece: int) -> torch.Tensor:
        """The layers read a single piece, whose state is then replaced by these rows."""
        one = torch.tensor([[piece]], device=rows.device)
        with without_callers_hooks(self.model.base_model), self._feeding(lambda _: rows):
            scores: torch.Tensor = run_once(self.model, one).logits[0]
        return scores

    def _feeding(self, change: Callable[[torch.Tensor], torch.Tensor]) -> Any:
        def hook(_: Any, given: tuple[Any, ...]) -> tuple[Any, ...]:
            return change(given[0]), *given[1:]

        return self._projection.register_forward_pre_hook(hook, prepend=True)

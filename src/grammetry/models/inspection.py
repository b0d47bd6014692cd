"""What kind of model a folder holds, found by running it on a few pieces.

Nothing is taken from the name of an architecture. What cannot be established is refused.
"""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
import torch

from grammetry.errors import InputError
from grammetry.models.hooks import watching
from grammetry.models.network import Network, quietly, rows
from grammetry.models.pieces import Pieces, Splitter
from grammetry.models.vectors import Card

_HALF = 5
"""The pieces in each half of the trial text."""
_CONTEXT_KEYS = (
    *("max_position_embeddings", "n_positions", "max_seq_len"),
    "max_encoder_position_embeddings",
)


@quietly()
def inspect_model(
    folder: Path, *, tokenizer: Path | None = None, allow_pickle: bool = False
) -> Card:
    """Run the model on the CPU with its weights as stored, so that they stay mapped from disk."""
    network = Network.load(folder, dtype="auto", allow_pickle=allow_pickle)
    split = Splitter(tokenizer or folder)
    _, ids = _trial(network, split)
    if network.dtype == torch.float16 and not _finite(network.reported_states(ids)):
        # bfloat16 has the range of float32, so it does not overflow where float16 does.
        network = Network.load(folder, dtype="bfloat16", allow_pickle=allow_pickle)
    return inspect_network(network, split)


def _trial(network: Network, split: Splitter) -> tuple[Pieces, list[int]]:
    """Pieces of the vocabulary, since a sentence of ours could be all unknown to it."""
    vocabulary = split.vocabulary()
    network.check_pieces(vocabulary)
    trial = replace(split("a"), ids=np.random.default_rng(0).choice(vocabulary, 3 * _HALF))
    return trial, trial.framed(trial.ids[: 2 * _HALF].tolist())


@quietly()
def inspect_network(network: Network, split: Splitter) -> Card:
    trial, ids = _trial(network, split)
    stack = _find_stack(network, ids)
    states = network.states(ids, stack)
    if not _finite(states):
        raise InputError(
            f"The model {network.name} gives NaN or infinity on a few ordinary pieces. "
            "Its weights may be damaged: choose another checkpoint."
        )
    _check_weights(network, stack, ids, states)
    return Card(
        family=_family(network, stack, trial),
        layers=len(states) - 1,
        width=states[0].shape[1],
        parameters=sum(p.numel() for p in network.module.parameters()) / 1e6,
        context=_context(network),
        stack=stack,
    )


def _find_stack(network: Network, ids: list[int]) -> str:
    """The list of layers that the states pass through.

    The states that the model reports must be those that were seen to enter the list's layers.
    They may start with what enters layer 1 or, as in Mamba, with what leaves it.
    """
    entered: dict[str, list[torch.Tensor]] = {}

    def keep(name: str, state: torch.Tensor) -> None:
        entered.setdefault(name, []).append(rows(state, len(ids)).clone())

    with ExitStack() as hooks:
        for name, layers in network.module.named_modules():
            if isinstance(layers, torch.nn.ModuleList):
                hooks.enter_context(watching(layers.children(), partial(keep, name)))
        reported = network.reported_states(ids)
    if {state.shape for state in reported} != {(len(ids), reported[0].shape[-1])}:
        raise _not_a_stack(network, "its states are not one vector of one width for each piece")
    for skipped in (0, 1):
        for name, states in entered.items():
            fits = len(states) == len(reported) - 1 > 0 and states[0].shape == reported[0].shape
            if fits and all(map(_same, states[skipped:], reported)):
                return name
    raise _not_a_stack(network, "the states that it reports are not those that enter its layers")


def _check_weights(
    network: Network, stack: str, ids: list[int], states: list[torch.Tensor]
) -> None:
    """A tensor that the files lack must lie outside the layers, and spoiling it must do nothing.

    Inside a layer it could belong to an expert that these few pieces do not call on.
    """
    layers = network.module.get_submodule(stack).state_dict(keep_vars=True)
    inside = set(map(id, layers.values()))
    held = set(map(id, network.module.state_dict(keep_vars=True).values()))
    missing = {name: tensor for name, tensor in network.missing.items() if id(tensor) in held}
    needed = [name for name, tensor in missing.items() if id(tensor) in inside]
    if missing and not needed:
        for tensor in missing.values():
            tensor.data.fill_(torch.nan if tensor.is_floating_point() else 0)
        if not all(map(torch.equal, network.states(ids, stack), states)):
            needed = list(missing)
    if needed:
        raise InputError(
            f"The weights {network.name} lack {needed[0]} and {len(needed) - 1} more tensors, "
            "which would be random. Fetch a complete checkpoint. If the model was saved while "
            "compiled or wrapped, its tensors' names have a prefix: save it again unwrapped."
        )


def _family(network: Network, stack: str, pieces: Pieces) -> Literal["encoder", "decoder"]:
    """Change one half of a text, and see how far the states of the other half move."""
    first, second, other = pieces.ids.reshape(3, _HALF).tolist()
    plain, later_changed, earlier_changed = (
        torch.stack(network.states(pieces.framed(ids), stack))[:, len(pieces.prefix) :].float()
        for ids in (first + second, first + other, other + second)
    )
    size = plain.norm(dim=2).clamp(min=1e-30)
    backward = ((later_changed - plain).norm(dim=2) / size)[:, :_HALF].mean()
    forward = ((earlier_changed - plain).norm(dim=2) / size)[:, _HALF : 2 * _HALF].mean()
    if not forward > 0:
        raise _not_a_stack(network, "no piece affects the pieces after it")
    # Experts take pieces in batches, so even in a decoder a later piece can change the rounding.
    rounding = torch.finfo(network.dtype).eps ** 0.5
    return "encoder" if backward > rounding * forward else "decoder"


def _context(network: Network) -> int | None:
    """As the model states it: too many pieces need not make it fail, so no trial can tell."""
    stated = next(filter(None, (getattr(network.config, key, 0) for key in _CONTEXT_KEYS)), 0)
    if stated <= 0:
        return None
    # RoBERTa and its kin number their positions from just past the padding index.
    positions = getattr(getattr(network.module, "embeddings", None), "position_embeddings", None)
    padding = getattr(positions, "padding_idx", None)
    return stated if padding is None else stated - padding - 1


def _finite(states: list[torch.Tensor]) -> bool:
    return all(state.isfinite().all() for state in states)


def _same(one: torch.Tensor, other: torch.Tensor) -> bool:
    return one.shape == other.shape and bool(((one == other) | other.isnan()).all())


def _not_a_stack(network: Network, reason: str) -> InputError:
    return InputError(
        f"The model {network.name} is not a plain stack of layers over text: {reason}. "
        "A word cannot be followed through it, so choose another model."
    )

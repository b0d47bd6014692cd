"""Which of a network's tensors are the states."""

import re
from fnmatch import fnmatchcase
from typing import Any

import torch

from grammetry.errors import InputError
from grammetry.models.hooks import callers_hooks, recording
from grammetry.models.network import Network, rows
from grammetry.models.vectors import Settings


def read_states(
    network: Network, ids: list[int], stack: str, settings: Settings
) -> tuple[list[torch.Tensor], list[str]]:
    """The states of one pass, each (pieces, width), and the modules' names if any were chosen."""
    network.restore_attention()  # which may put other modules in place
    watched = _named(network, settings.modules)
    if not settings.final_norm:
        watched = dict(list(network.module.get_submodule(stack).named_children())[-2:])
    with recording(watched) as outputs:
        states = network.states(ids, stack, head=settings.surprisal)
    if settings.modules:
        return _of_one_width(network, outputs, len(ids)), [name for name, _ in outputs]
    if not settings.final_norm:
        *before, last = _of_one_width(network, outputs[-2:], len(ids))
        # Some layers return only their change to the state. A caller's hook may change it too.
        passed_on = all(torch.equal(each.to(last), states[-2].to(last)) for each in before)
        if not passed_on and not callers_hooks(network.module):
            raise InputError(
                f"In the model {network.name}, what leaves a layer is not what enters the next, "
                "so its state before the final norm is unknown. Leave out final_norm."
            )
        states[-1] = last
    return states, []


def _named(network: Network, patterns: tuple[str, ...]) -> dict[str, Any]:
    """A star stands for one part of a name. A name may begin as it does in a model with a head."""
    every = dict(network.module.named_modules()) if patterns else {}
    chosen: dict[str, Any] = {}
    for pattern in patterns:
        short = pattern.removeprefix(f"{network.whole.base_model_prefix}.")
        names = [name for name in every if name and _matches(name, pattern, short)]
        if not names:
            offered = (name for name in every if name and _can_run(every[name]))
            starred = dict.fromkeys(re.sub(r"(?<![^.])\d+(?![^.])", "*", name) for name in offered)
            raise InputError(
                f"No module of the model {network.name} is called {pattern!r}. "
                f"Choose from: {', '.join(starred)}."
            )
        chosen |= {name: every[name] for name in names}
    return chosen


def _matches(name: str, *patterns: str) -> bool:
    return any(name.count(".") == p.count(".") and fnmatchcase(name, p) for p in patterns)


def _can_run(module: Any) -> bool:
    return not isinstance(module, torch.nn.ModuleList | torch.nn.ModuleDict | torch.nn.Dropout)


def _of_one_width(network: Network, outputs: list[tuple[str, Any]], n: int) -> list[torch.Tensor]:
    if not outputs:
        raise InputError(
            f"The model {network.name} never runs these modules by themselves. "
            "Choose the modules inside them, or the one around them."
        )
    states: list[torch.Tensor] = []
    for name, output in outputs:
        state = None
        if output is not None and output.ndim > 1 and output.is_floating_point():
            state = rows(output, n if network.attention else output.numel())  # BigBird pads
        if state is None or state.ndim != 2 or len(state) != n:
            raise InputError(
                f"The module {name} does not give one vector for each piece. Choose another."
            )
        if states and state.shape != states[0].shape:
            raise InputError(
                f"The module {outputs[0][0]} gives vectors of width {states[0].shape[1]}, and "
                f"{name} of width {state.shape[1]}. Choose modules of one width."
            )
        states.append(state)
    return states

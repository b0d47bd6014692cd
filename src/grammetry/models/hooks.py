"""Hooks on a model: ours, which watch its states, and a caller's, which may change them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch.nn.modules import module as torch_module

_LIBRARIES = ("torch", "transformers", "accelerate", "peft", "grammetry")
"""Their hooks are part of the model: they collect its states, or compute its pruned weights."""


@contextmanager
def watching(layers: Iterable[Any], see: Callable[[torch.Tensor], None]) -> Iterator[None]:
    """Show `see` the state that enters one of these layers, each time that one is run."""

    def hook(_: Any, arguments: tuple, keywords: dict[str, Any]) -> None:
        given: tuple[Any, ...] = (*arguments, keywords.get("hidden_states"), *keywords.values())
        if states := [x for x in given if torch.is_tensor(x) and x.is_floating_point()]:
            see(states[0])

    with ExitStack() as hooks:
        for layer in layers:
            hooks.enter_context(layer.register_forward_pre_hook(hook, with_kwargs=True))
        yield


@contextmanager
def recording(modules: Mapping[str, Any]) -> Iterator[list[tuple[str, Any]]]:
    """Collect each module's name and output, in the order in which they are run.

    Of several outputs it takes the first. It is copied, since the model may go on to change it.
    """
    outputs: list[tuple[str, Any]] = []
    names = {module: name for name, module in modules.items()}

    def hook(module: Any, _: tuple, output: Any) -> None:
        first = output[0] if isinstance(output, tuple | list | dict) else output
        outputs.append((names[module], first.clone() if torch.is_tensor(first) else None))

    with ExitStack() as hooks:
        for module in names:
            hooks.enter_context(module.register_forward_hook(hook))
        yield outputs


def callers_hooks(model: Any) -> list[tuple[dict[int, Any], int, Any]]:
    """Each hook of the caller's that a forward pass would run, after its table and its key there.

    torch has no public way to list hooks, so this reads the tables in which it keeps them.
    """
    tables = [torch_module._global_forward_pre_hooks, torch_module._global_forward_hooks]
    for module in model.modules():
        tables += [module._forward_pre_hooks, module._forward_hooks]
    return [
        (table, key, hook)
        for table in tables
        for key, hook in table.items()
        if str(getattr(hook, "__module__", "")).partition(".")[0] not in _LIBRARIES
    ]


@contextmanager
def without_callers_hooks(model: Any) -> Iterator[None]:
    """Each hook is replaced by one that does nothing, so its place and its handle stay valid."""
    hooks = callers_hooks(model)
    for table, key, _ in hooks:
        table[key] = lambda *_: None
    try:
        yield
    finally:
        for table, key, hook in hooks:
            table[key] = hook

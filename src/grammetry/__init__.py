"""The geometry of words across a transformer's layers, by grammatical role.

The names in `__all__` are the public interface. Every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from grammetry.errors import InputError

if TYPE_CHECKING:
    from grammetry.activations.embed import embed
    from grammetry.geometry.measure import measure

__all__ = ["InputError", "embed", "measure"]
__version__ = "0.1.0"

# Loaded on first use: every cluster job imports this package, and a bare GPU machine lacks spaCy.
_HOMES = {"embed": "grammetry.activations.embed", "measure": "grammetry.geometry.measure"}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'grammetry' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

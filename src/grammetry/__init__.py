"""The geometry of words across a transformer's layers, by grammatical role.

The names in `__all__` are the public interface. Every submodule is internal.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grammetry.errors import InputError

if TYPE_CHECKING:
    from grammetry.analyses.compare.api import compare
    from grammetry.engine.embed import embed
    from grammetry.geometry.similarity import similarity
    from grammetry.notebook import measure
    from grammetry.pooling import pool
    from grammetry.store.study import open_study
    from grammetry.texts import measure_texts

__all__ = [
    "WORKFLOW",
    "InputError",
    "compare",
    "embed",
    "measure",
    "measure_texts",
    "open_study",
    "pool",
    "similarity",
]
__version__ = "0.1.0"

# A wheel carries the workflow inside the package; an editable install leaves it in the checkout.
_SHARE = Path(__file__).resolve().parent / "share"
WORKFLOW = (_SHARE if _SHARE.is_dir() else _SHARE.parents[2]) / "workflow" / "Snakefile"
"""The file that a study's own Snakefile includes."""

# Loaded on first use: every cluster job imports this package, and a bare GPU machine lacks spaCy.
_HOMES = {
    "compare": "grammetry.analyses.compare.api",
    "embed": "grammetry.engine.embed",
    "measure": "grammetry.notebook",
    "measure_texts": "grammetry.texts",
    "open_study": "grammetry.store.study",
    "pool": "grammetry.pooling",
    "similarity": "grammetry.geometry.similarity",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'grammetry' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

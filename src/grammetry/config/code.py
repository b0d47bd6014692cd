"""A fingerprint of the code that a job runs, so that editing it reruns that job and no other."""

import hashlib
import re
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^\s*from grammetry\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
_NEUTRAL = ("config", "atomic", "errors", "progress", "startup", "store.formats", "models.gpus")
"""Code that decides no result. The values of settings are tracked by the workflow itself."""


@cache
def fingerprint(module: str) -> str:
    """A hash of a module of this package and of all that it imports from the package."""
    digest = hashlib.sha256()
    for name in sorted(closure(module)):
        digest.update(_source(name).encode())
    return digest.hexdigest()[:16]


def closure(module: str) -> set[str]:
    seen, pending = set(), [module]
    while pending:
        name = pending.pop()
        if name not in seen and not any(f"{name}.".startswith(f"{n}.") for n in _NEUTRAL):
            seen.add(name)
            for parent, names in _IMPORT.findall(_source(name)):
                inside = [f"{parent}.{child}" for child in re.findall(r"\w+", names)]
                pending += [found for found in (parent, *inside) if _path(found).is_file()]
    return seen


def _path(module: str) -> Path:
    return _PACKAGE / f"{module.replace('.', '/')}.py"


@cache
def _source(module: str) -> str:
    return _path(module).read_text(encoding="utf-8")

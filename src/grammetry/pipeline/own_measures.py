"""The further measures that a config names, with a user's own loaded from their files."""

import runpy
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from grammetry.config.study import Estimator
from grammetry.digests import sha256
from grammetry.errors import InputError, suggest
from grammetry.geometry.measures import Layer, OfWords


def load_measures(estimator: Estimator) -> list[str | OfWords]:
    """As `measure` takes them."""
    return [
        _function(estimator.files[name], digest, name) if digest else name
        for name, digest in estimator.measures.items()
    ]


@cache
def _function(file: str, digest: str, name: str) -> OfWords:
    path = Path(file).expanduser()
    if not path.is_file() or sha256(path) != digest:
        raise InputError(f"{file} changed during this run. Run the same command again.")
    with _blamed(path):
        functions = {k: v for k, v in runpy.run_path(str(path)).items() if callable(v)}
    if name not in functions:
        raise InputError(f"measures: {file} has no function {name}. {suggest(name, functions)}")

    def own(layer: Layer) -> Any:
        with _blamed(path):
            return functions[name](layer)

    own.__name__ = name
    return own


@contextmanager
def _blamed(path: Path) -> Iterator[None]:
    """A fault in a user's code is reported with its line, and is not taken for one of ours."""
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        raise InputError(
            f"{path}{''.join(lines[-1:])}: {type(error).__name__}: {error}. "
            "Mend your measure, and run the same command again."
        ) from None

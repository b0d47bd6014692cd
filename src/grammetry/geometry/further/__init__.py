"""The measures that are taken only when they are named. Each is one file of this folder.

The file NAME.py holds the function NAME, written as a user's own is. It is given a `Layer`, and
returns either a number for each word, or one number for the whole cloud. The file may also define:

- `TITLE`, the measure's name in figures and in the report.
- `FIRST_LAYER = 1`, to leave the embedding output out of tables and figures.
- `of_points`, if a group's value is not the mean over its words. It is given the values of the
  group's distinct points as (layers, words), with NaN for each copy, and returns an estimate and
  its standard error for each layer.
- `SCALES`, to make one measure NAME_SCALE for each. Both functions are then given the `scale`.
"""

import pkgutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

from grammetry.geometry.layer import Array, Layer

OfWords = Callable[[Layer], Any]
OfPoints = Callable[[Array], tuple[Array, Array]]


@dataclass(frozen=True)
class Further:
    file: str
    scale: int | None
    function: OfWords
    of_points: OfPoints | None
    title: str
    first_layer: int


def _measures_in(file: str) -> dict[str, Further]:
    defined, found = vars(import_module(f"{__name__}.{file}")), {}
    for scale in defined.get("SCALES", [None]):
        at = {"scale": scale} if scale else {}
        found[f"{file}_{scale}" if scale else file] = Further(
            file=file,
            scale=scale,
            function=partial(defined[file], **at),
            of_points=partial(defined["of_points"], **at) if "of_points" in defined else None,
            title=defined.get("TITLE", file.replace("_", " ")),
            first_layer=defined.get("FIRST_LAYER", 0),
        )
    return found


FURTHER = {
    name: measure
    for file in pkgutil.iter_modules(__path__)
    for name, measure in _measures_in(file.name).items()
}


def with_scales(names: Iterable[str]) -> list[str]:
    """The names, with that of a measure that has scales replaced by one for each scale."""
    scales = ([own for own, each in FURTHER.items() if each.file == n] or [n] for n in names)
    return [name for each in scales for name in each]

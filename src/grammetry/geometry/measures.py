"""The measures that a study takes of each group of words, in each document and layer.

`MEASURES` are always taken, and further ones when they are named. Each flows to the per-document
table, the curves, comparisons and the report.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from grammetry.errors import InputError, suggest
from grammetry.geometry.further import FURTHER, with_scales
from grammetry.geometry.further import OfWords as OfWords
from grammetry.geometry.result import ALWAYS, Geometry, GroupValues, Ints, group_values


@dataclass(frozen=True)
class Measure:
    title: str
    of_groups: Callable[[Geometry, Ints, int], GroupValues]
    """Is given each word's group as a number (-1 for none), and the number of groups."""
    first_layer: int = 0
    """State 0, the embedding output, is left out of a measure that starts at 1."""


_TITLES = {
    "cid": "cID",
    "to_first": "cII, layer to first",
    "to_last": "cII, layer to last",
    "from_first": "cII, first to layer",
    "from_last": "cII, last to layer",
}


def measure_named(name: str) -> Measure:
    """A user's own is named after its function."""
    of_groups = partial(group_values, name)
    if further := FURTHER.get(with_scales([name])[0]):
        scale = "" if name == further.file else f" at scale {further.scale}"
        return Measure(further.title + scale, of_groups, further.first_layer)
    return Measure(_TITLES.get(name, name.replace("_", " ")), of_groups, int(name == "cid"))


MEASURES = {name: measure_named(name) for name in _TITLES}


def measures_with(further: Iterable[str]) -> dict[str, Measure]:
    return MEASURES | {name: measure_named(name) for name in with_scales(further)}


def word_functions(measures: Any) -> Mapping[str, OfWords]:
    """By name, the functions of a caller's list of names and callables."""
    if isinstance(measures, str | Mapping) or not isinstance(measures, Iterable):
        given = measures if isinstance(measures, str) else "overlap"
        raise InputError(f"measures is {measures!r}. Give a list, such as [{given!r}].")
    files = {each.file for each in FURTHER.values()}
    functions: dict[str, OfWords] = {}
    for each in measures:
        if callable(each):
            found = {_name_of(each, functions): each}
        elif isinstance(each, str) and each in (*files, *FURTHER):
            found = {name: FURTHER[name].function for name in with_scales([each])}
        elif each == "surprisal":
            raise InputError("The model gives surprisal. Pass surprisal=True to `embed`.")
        elif each in ALWAYS:
            raise InputError(f"{each!r} is always measured. Leave it out of `measures`.")
        else:
            raise InputError(f"There is no further measure {each!r}. {suggest(str(each), files)}")
        taken = {*functions, *((*MEASURES, *files, *FURTHER) if callable(each) else ())}
        if twice := sorted(taken & found.keys()):
            raise InputError(
                f"Two measures are called {twice[0]!r}. Leave one out, or rename yours."
            )
        functions |= found
    return functions


def _name_of(function: Any, taken: Mapping[str, Any]) -> str:
    """A function's own name. Any other callable is numbered if its kind comes again: lambda_2."""
    if (name := getattr(function, "__name__", "")).isidentifier():
        return str(name)
    inner = function.func if isinstance(function, partial) else function
    name = re.sub(r"\W", "", getattr(inner, "__name__", type(inner).__name__))
    numbered = (f"{name}_{number}" for number in range(2, len(taken) + 2))
    return next(each for each in (name, *numbered) if each not in taken)

"""The one error that users are meant to see."""

import platform
from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Input that cannot be used. The message names the place, the cause and the cure."""


def suggest(name: str, choices: Iterable[str]) -> str:
    """A sentence that offers the choice nearest to a mistyped name, or else all of them."""
    known = sorted(choices)
    if nearest := get_close_matches(name, known, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {', '.join(known)}."


def check_system(refusal: type[BaseException] = InputError) -> None:
    """Jobs need a Unix shell and its limits and locks, which native Windows lacks."""
    if platform.system() == "Windows":
        raise refusal("grammetry runs on Linux and macOS; on Windows, run it inside WSL.")

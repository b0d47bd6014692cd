"""The one error that users are meant to see, and the parts of its messages."""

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


def some_of(names: list[str], most: int = 20) -> str:
    """As in "a, b and 3 more"."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")


def gist(error: BaseException) -> str:
    """The first line of a library's error, without its last full stop."""
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__


def check_system(refusal: type[BaseException] = InputError) -> None:
    """Jobs need a Unix shell and its limits and locks, which native Windows lacks."""
    if platform.system() == "Windows":
        raise refusal("grammetry runs on Linux and macOS; on Windows, run it inside WSL.")

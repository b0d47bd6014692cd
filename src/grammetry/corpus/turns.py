"""A transcript is a list of turns, each with a speaker and a text, whatever file holds it."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from grammetry.config.limits import MAX_TURNS
from grammetry.errors import InputError

_SENTENCE_END = re.compile(r"[.?!…。？！][\"'”’)\]]*$")


class Turn(NamedTuple):
    speaker: str
    """Empty if the transcript names nobody."""
    text: str
    about: Mapping[str, str] = MappingProxyType({})
    """What else the file says of the turn or its speaker, such as CHAT's age and task."""


def as_turns(pieces: Iterable[tuple[str, str]]) -> list[Turn]:
    """The turns in the lines or captions of a transcript, each given with its speaker.

    A piece that goes on with its speaker's unfinished sentence is joined to it, so that the text
    does not depend on where a program happened to break its lines.
    """
    runs: list[tuple[str, list[str]]] = []
    for speaker, piece in pieces:
        if not (text := " ".join(piece.split())):
            continue
        if runs and runs[-1][0] == speaker and not ends_a_sentence(runs[-1][1][-1]):
            runs[-1][1].append(text)
        else:
            runs.append((speaker, [text]))
    # Speech that is credited to nobody must not pass for that of a speaker who was chosen.
    nobody = "unnamed" if any(speaker for speaker, _ in runs) else ""
    return [Turn(speaker or nobody, " ".join(parts)) for speaker, parts in runs]


def ends_a_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-9:]))


def check_size(file: Path, turns: int) -> None:
    """Refuse a huge transcript. Its turns are counted roughly, before they are parsed."""
    if turns > MAX_TURNS:
        raise InputError(
            f"{file} is over the limit of {MAX_TURNS:,} turns, captions or lines of speech. "
            "Split it into a file for each recording."
        )

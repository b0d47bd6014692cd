"""Transcripts that follow a recording: captions (WebVTT, SRT) and tiers (Praat, ELAN)."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import webvtt
from praatio.utilities.textgrid_io import parseTextgridStr
from rustling.elan import ELAN

from grammetry.corpus.columns import loosely
from grammetry.corpus.turns import Turn, as_turns, check_size
from grammetry.corpus.typed import may_be_a_person, split_label
from grammetry.errors import InputError, gist

CAPTIONS = re.compile(r"WEBVTT\b|\d+[ \t]*\n\d+:\d\d:\d\d[,.]\d+ *-->")
"""How a text of captions starts, whatever its file is called."""

_CUE_TIMES = re.compile(r"^ *[\d:.,]{5,16} *[-–—]+>", re.MULTILINE)
_NO_CUE = re.compile(r"WEBVTT|NOTE|STYLE|REGION")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?(?:\s++([^<>]*+))?>")
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"?')

Interval = tuple[float, float, str]
"""Its start, its end and its text."""


def read_captions(file: Path, text: str) -> list[Turn]:
    """A cue's speaker is in its voice tag, as Teams writes it, or before a colon, as Zoom does."""
    check_size(file, max(text.count("-->"), text.count("\n") // 10))
    cues = [cue.raw_text for cue in _cues(file, text)]
    if any(map(_VOICE.search, cues)):
        return as_turns(piece for cue in cues for piece in _by_voice(cue))
    return as_turns(_by_prefix([_without_tags(cue).split("\n") for cue in cues]))


def _cues(file: Path, text: str) -> list[webvtt.Caption]:
    """The library passes over a broken cue, as a player should. Here that would lose speech."""
    lines, is_vtt = [line.strip() for line in text.split("\n")], text.startswith("WEBVTT")
    for filled, run in groupby(enumerate(lines, 1), key=lambda pair: bool(pair[1])):
        numbers, block = zip(*run, strict=True)
        if is_vtt and filled and not _NO_CUE.match(block[0]) and "-->" not in "".join(block):
            raise InputError(
                f"{file}, line {numbers[0]}: this belongs to no cue. Delete any blank line above "
                "it, or correct the cue's times, which read as 00:01.000 --> 00:04.000 does."
            )
    try:
        cues = webvtt.from_buffer(lines, "vtt" if is_vtt else "srt").captions
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError) as error:
        raise InputError(
            f"{file} is neither WebVTT nor SRT ({gist(error)}). Export the captions again or, if "
            "it is a typed transcript, give it the suffix .txt."
        ) from error
    if lost := len(_CUE_TIMES.findall(text)) - len(cues):
        raise InputError(
            f"{file}: the times of {abs(lost)} cue(s) cannot be read. Write them as those of the "
            "other cues, or export the captions again."
        )
    return cues


def _without_tags(text: str) -> str:
    return html.unescape(webvtt.Caption(text=text).text if "<" in text else text)


def _by_voice(cue: str) -> Iterator[tuple[str, str]]:
    parts = ["", *_VOICE.split(cue)]
    for voice, said in zip(parts[::2], parts[1::2], strict=True):
        yield html.unescape(voice or "").strip(), _without_tags(said)


def _by_prefix(cues: list[list[str]]) -> Iterator[tuple[str, str]]:
    """A speaker goes on until another is named. A colon in speech must not name one."""
    split = [[split_label(line) for line in cue] for cue in cues]
    counts = Counter(loosely(n) for cue in split for n, _ in cue if n and may_be_a_person(n))
    names_every_cue = 10 * sum(bool(cue[0][0]) for cue in split) >= 9 * len(cues)
    has_names = names_every_cue or (counts.total() > 2 and counts.total() > len(counts))
    speaker, spelling = "", dict[str, str]()
    for lines, parts in zip(cues, split, strict=True):
        for number, (line, (name, said)) in enumerate(zip(lines, parts, strict=True)):
            is_expected = names_every_cue and number == 0
            is_known = counts[loosely(name)] > name.islower()  # "thing: ..." must come twice
            if name and has_names and (is_expected or is_known):
                speaker, line = spelling.setdefault(loosely(name), name), said
            yield speaker, line


def read_textgrid(file: Path, text: str) -> list[Turn]:
    """Each tier of a TextGrid is a speaker. A point lasts no time."""
    check_size(file, text.count('"') // 2)
    try:
        tiers = parseTextgridStr(f"{text}\n", includeEmptyIntervals=True)["tiers"]
        # praatio may stop early in silence. The file and each tier start with two quoted names.
        if sum(2 + len(tier["entries"]) for tier in tiers) + 2 != len(_QUOTED.findall(text)):
            raise ValueError("some of its texts cannot be read")
        return _in_order(
            (tier["name"], [(float(e[0]), float(e[-2]), e[-1]) for e in tier["entries"] if e[-1]])
            for tier in tiers
        )
    except Exception as error:  # praatio has no error of its own for much that can be wrong
        raise InputError(
            f"{file} is not a whole TextGrid ({gist(error)}). Open it in Praat, and choose "
            "Save as text file."
        ) from error


def read_elan(file: Path, text: str) -> list[Turn]:
    """Each tier of an ELAN file is a speaker."""
    check_size(file, text.count("<ANNOTATION>"))
    try:
        (tiers,) = ELAN.from_strs([text], parallel=False).tiers()
    except ValueError as error:
        raise InputError(
            f"{file} is not a whole ELAN file ({gist(error)}). Open it in ELAN, and save it again."
        ) from error
    found = []
    for name, tier in tiers.items():
        start, intervals = 0, list[Interval]()
        for each in tier.annotations:  # one that is not aligned keeps its place in its tier
            start = start if each.start_time is None else each.start_time
            intervals.append((start, each.end_time or start, each.value))
        found.append((name, intervals))
    return _in_order(found)


def _in_order(tiers: Iterable[tuple[str, list[Interval]]]) -> list[Turn]:
    """By the time at which they start. No other tier comes between intervals that touch."""
    timed = []
    for tier, (name, intervals) in enumerate(tiers):
        opened, last_end = 0.0, None
        for start, end, text in sorted(intervals, key=lambda interval: interval[0]):
            opened, last_end = opened if start == last_end else start, end
            timed.append((opened, tier, name.strip(), text))
    return as_turns((name, text) for *_, name, text in sorted(timed, key=lambda row: row[:2]))

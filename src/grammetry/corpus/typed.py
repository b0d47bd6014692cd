"""Transcripts that are typed or exported as text, with a label before or above each turn.

These have no standard, and so no library. A file is tried in each of the `_LAYOUTS`, and it is a
transcript only if the labels that one of them finds behave as the speakers of a conversation do.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import NamedTuple

from grammetry.config.limits import MAX_TURNS
from grammetry.corpus.columns import loosely
from grammetry.corpus.turns import Turn, as_turns, check_size, ends_a_sentence

_LONGEST_HEADING = 1000  # characters above the first turn

_TIME = r"(?<!\d)\d{1,3}:\d\d?+(?::\d\d?+)?+(?:[.,-]\d{1,3}+(?!:))?+(?!\d)(?: ?[AP]M\b)?+"
_TIMES = rf"{_TIME}(?:(?: *+(?:-->|[-–]) *+|\t){_TIME})?+"
_STAMP = rf"[\[(#]?{_TIMES}[\])#]?"
_NAME = r"(?P<name>\w[^\t:：\[\]<>*!?;\"“”]{0,59}?)"
# A line's number or bullet, and a time.
_BEFORE = rf"(?:\d{{1,5}}[.)]?\s++|[-–•>]{{1,2}} *+)?(?:{_STAMP}\s*+(?:[-–|] *+)?)?"
_LABEL = rf"{_BEFORE}[*\[]{{0,2}}{_NAME}[*\]]{{0,2}}(?P<time>\s*+(?:[-–|] *+)?{_STAMP})?"
_COLON = r"[:：](?!(?<=\d:)\d|//)\*{0,2}"  # not that of a time or an address

_LAYOUTS = {
    "colon": re.compile(rf"{_LABEL} *+(?:{_COLON}|\t)(?P<said>.*)"),  # Anna: Hello.
    "timed": re.compile(rf"(?=.{{0,80}}\d:\d){_LABEL}(?P<said>)"),  # Anna  0:03, and Hello. below
    "dash": re.compile(  # Anna - Hello. or [Anna] Hello. or Q. Hello.
        rf"{_LABEL}(?: [-–—] |; |(?<=\]) |(?<=\d\)) |(?<=^[QA])\. )(?P<said>.*)"
    ),
    "alone": re.compile(rf"\[?{_NAME}\]?(?P<said>)"),  # Anna, and Hello. below
}

# No-break spaces, and marks of direction and width that cannot be seen, which would hide a label.
_PLAIN = {0xA0: " "} | dict.fromkeys([0x200B, 0x200E, 0x200F, *range(0x202A, 0x202F)])
_NAME_END = re.compile(r"([\w)]|\b([A-Z]|Jr|Sr|Int|Inv)\.)$")
_CUE_NUMBER = re.compile(r"(?:\A|(?<=\n\n))\d{1,6}\n(?=[\d:.,]{4,16} ?-->)")
_LEADING_STAMP = re.compile(rf"{_STAMP}(?:\s++|$)")
_STAMP_IN_SPEECH = re.compile(rf"[\[(#]{_TIMES}[\])#]|^{_STAMP}$")
_RECORDING_TIME = re.compile(r"(?<![\d:])(?:00?:\d\d|\d\d?:\d\d?:\d)")  # unlike a time of day
_SIGN_OFF = re.compile(
    r"(Transcribed by|Meeting ended after) .{1,60}|.{1,60} (started|stopped) transcription"
    r"|\W{0,3}End of (the )?(interview|recording|transcript|audio)\W{0,3}",
    re.IGNORECASE,
)
_ASKER = re.compile(r"q|int|inv|(interview|examin|research)er|(investig|moder|facilit)ator")
_ROLE = re.compile(
    rf"({_ASKER.pattern}|participant|interviewee|respondent|par|chi|speaker)"
    r"( ?\d+|_\d+| [a-z])?|[aipr]"
)
_NOBODY = re.compile(  # the headings and fields of prose, its reported speech, and dates
    r"(note|nb|warning|caution|tip|step|source|image|photo|figure|table|title|author|name|date|time"
    r"|start|end|duration|location|place|id|pro|con|input|output|method|result|ingredient|definition"
    r"|theorem|lemma|proof|update|subject|from|to|re"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)day)s?( \d+)?"
    r"|.*\b(example|said|says|asked|replied|wrote)|.* (19|20)\d\d\b.*"
)


class _Label(NamedTuple):
    line: int
    name: str
    key: str
    """The name as speakers are told apart: in any case."""
    said: str
    """What follows it on its line."""
    is_before_a_time: bool


def read_typed(file: Path, text: str, wanted: Collection[str]) -> list[Turn] | None:
    """The turns of a text, or None if it is prose. The user has said that `wanted` are speakers."""
    lines = list(islice(_lines(text), MAX_TURNS + 1))
    keys = set(map(loosely, wanted))
    found = {layout: list(_candidates(lines, layout)) for layout in _LAYOUTS}
    labels: list[_Label] = []
    for layout, candidates in found.items():
        speakers = _speakers(candidates, layout, keys)
        if len(speakers) > len(labels) and _is_conversation(lines, speakers, layout, keys):
            labels = speakers
    if not labels and not _is_timed(lines):
        return None
    check_size(file, len(lines))
    return as_turns(_pieces(lines, _with_slips(labels, found.values())))


def split_label(caption: str) -> tuple[str, str]:
    """The name before a caption's colon, if there is one, and the rest."""
    match = _LAYOUTS["colon"].fullmatch(caption.translate(_PLAIN))
    return (match["name"].strip(), match["said"]) if match else ("", caption)


def _lines(text: str) -> Iterator[str]:
    text = _CUE_NUMBER.sub("", text)
    stripped = (line[0].translate(_PLAIN).strip() for line in re.finditer(r"[^\n]+", text))
    return (line for line in stripped if line and not _SIGN_OFF.fullmatch(line))


def _candidates(lines: Sequence[str], layout: str) -> Iterator[_Label]:
    for number, line in enumerate(lines):
        if (match := _LAYOUTS[layout].fullmatch(line)) and not _LEADING_STAMP.fullmatch(line):
            name = unicodedata.normalize("NFC", " ".join(match["name"].split()))
            if len(name.split()) <= 6 and _NAME_END.search(name):
                is_timed = bool(match.groupdict().get("time"))
                yield _Label(number, name, loosely(name), match["said"], is_timed)


def _speakers(candidates: list[_Label], layout: str, wanted: set[str]) -> list[_Label]:
    """The labels in one layout, without those that are more likely a part of what was said."""
    found = _below_fields(_headings(candidates) if layout in ("timed", "alone") else candidates)
    counts = Counter(label.key for label in found)
    in_lower_case = all(label.name.islower() for label in found)

    def is_speaker(label: _Label) -> bool:
        if label.key in wanted or _ROLE.fullmatch(label.key):
            return True
        if counts[label.key] > 1 and not _NOBODY.fullmatch(label.key):
            return True
        one_word = in_lower_case and " " not in label.name
        is_marked = layout in ("colon", "timed") or label.is_before_a_time
        return is_marked and (_is_name(label.name) or one_word)

    return list(filter(is_speaker, found))


def _with_slips(labels: list[_Label], others: Iterable[list[_Label]]) -> list[_Label]:
    """Add the lines that have a known speaker in another layout, such as `INT;` for `INT:`."""
    known = {label.key for label in labels if len(label.key) > 1}  # "I - I don't know" is speech
    by_line = {
        label.line: label
        for label in chain.from_iterable(others)
        if label.key in known and (label.line > labels[0].line or ends_a_sentence(label.said))
    }
    return sorted((by_line | {label.line: label for label in labels}).values())


def _headings(found: list[_Label]) -> list[_Label]:
    """The line below a name is speech, even if it is just "Yes", unless it names a speaker too."""
    known, line_above = set(), None
    for label in found:
        if label.line - 1 != line_above or _ROLE.fullmatch(label.key):
            known.add(label.key)
            line_above = label.line
    return [label for label in found if label.key in known]


def _is_name(text: str) -> bool:
    """Whether a few words start and end with one that is not in lower case."""
    words = text.split()
    return len(words) <= 6 and not any(word[0].islower() for word in (words[0], words[-1]))


def _below_fields(found: list[_Label]) -> list[_Label]:
    """Leave out the likes of "Interviewer: Dana Reyes" and "Date: 3 May" at the top of a file."""
    fields: set[str] = set()
    for label in found:
        said = label.said.strip()
        is_value = said[-1:].isalnum() and _is_name(said) and said[0].isascii()
        if label.key in fields or not (is_value or _NOBODY.fullmatch(label.key)):
            break
        fields.add(label.key)
    return found[len(fields) :]


def _is_conversation(
    lines: Sequence[str], labels: list[_Label], layout: str, wanted: set[str]
) -> bool:
    """Any one of four signs is enough. The first is that the user has named one of the labels."""
    if any(label.key in wanted for label in labels):
        return True
    above, size = sum(map(len, lines[: labels[0].line])), sum(map(len, lines))
    labelled = {label.line for label in labels}
    speaking = (label for label in labels if label.said or label.line + 1 not in labelled)
    people = [label for label in speaking if _is_a_person(lines[label.line], label)]
    if not people or above > max(size // 2, _LONGEST_HEADING):
        return False
    is_timed = any(_RECORDING_TIME.search(_head(lines, label)) for label in people)
    stand_by_times = len(people) > 1 and 2 * len(people) >= sum(map(_starts_with_time, lines))
    return (
        (is_timed and stand_by_times)
        or (above <= _LONGEST_HEADING and _are_roles(people, layout, is_timed))
        or _take_turns(lines, people, layout)
    )


def may_be_a_person(name: str) -> bool:
    """Unlike "Note", "Typical salary" and "He said"."""
    return (_is_name(name) or " " not in name) and not _NOBODY.fullmatch(loosely(name))


def _is_a_person(line: str, label: _Label) -> bool:
    is_glued = label.said[:1].strip() and line.endswith(f":{label.said}")  # as in Category:Lakes
    return bool(_ROLE.fullmatch(label.key)) or (may_be_a_person(label.name) and not is_glued)


def _are_roles(people: list[_Label], layout: str, is_timed: bool) -> bool:
    """Whether the labels are such as Interviewer, PAR or Speaker 1."""
    keys = [label.key for label in people if layout != "alone" or len(label.key) > 1]
    has_asker = len(set(keys)) > 1 and any(map(_ASKER.fullmatch, keys))
    return has_asker or sum(bool(_ROLE.fullmatch(key)) for key in keys) >= (1 if is_timed else 2)


def _take_turns(lines: Sequence[str], people: list[_Label], layout: str) -> bool:
    """Whether names come back in turn with sentences to say, or one answers another."""
    counts = Counter(label.key for label in people)
    returning = [label.key for label in people if counts[label.key] > 1]
    changes = sum(one != other for one, other in pairwise(returning))
    below = lines[people[0].line :]
    is_dense = 4 * len(people) >= len(below)
    # Characters, since not every language has spaces. Figures and code have few that are letters.
    letters = sum(map(str.isalpha, " ".join(text for _, text in _pieces(lines, people))))
    if letters < 4 * len(people):
        return False
    if layout in ("dash", "alone"):  # which the headings of recipes and songs have too
        return changes >= 3 and is_dense and any("?" in line for line in below)
    is_all_labelled = len(people) == len(below) and len(returning) > 1
    opens_by_asking = people[0].line < 2 and people[0].said.endswith("?") and len(counts) > 1
    return is_all_labelled or opens_by_asking or changes >= (3 if is_dense else 10)


def _head(lines: Sequence[str], label: _Label) -> str:
    """A label with its times, which may stand on the line above it."""
    above = lines[label.line - 1] if label.line else ""
    head = lines[label.line].removesuffix(label.said)
    return f"{above} {head}" if _LEADING_STAMP.fullmatch(above) else head


def _starts_with_time(line: str) -> bool:
    return bool(_LEADING_STAMP.match(line))


def _is_timed(lines: Sequence[str]) -> bool:
    """Whether the text is a recording's, with times and no speakers."""
    timed = list(filter(_starts_with_time, lines))
    return 3 * len(timed) >= max(len(lines), 4) and bool(_RECORDING_TIME.search(timed[0][:12]))


def _pieces(lines: Sequence[str], labels: list[_Label]) -> Iterator[tuple[str, str]]:
    """Each line's speaker and speech. Above the first label, all but sentences is a heading."""
    at, spelling, speaker = {label.line: label for label in labels}, dict[str, str](), ""
    for number, text in enumerate(lines):
        if labels and number < labels[0].line and not (ends_a_sentence(text) and len(text) > 30):
            continue
        if label := at.get(number):
            speaker, text = spelling.setdefault(label.key, label.name), label.said
        elif stamp := _LEADING_STAMP.match(text):
            is_spoken = labels and not _RECORDING_TIME.search(stamp[0]) and stamp.end() < len(text)
            text = text if is_spoken else text[stamp.end() :]
        yield speaker, _STAMP_IN_SPEECH.sub("", text)

"""The utterances of a CHAT transcript, as the plain text that a typist would have written.

pylangacq takes out the codes, fillers and retraced words. It leaves the marks inside words, such
as `no::` and `ice+cream`, and it passes over a broken line in silence.
"""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import pylangacq

from grammetry.config.limits import MAX_UTTERANCE
from grammetry.corpus.turns import Turn, check_size
from grammetry.errors import InputError

_FIELDS = ("role", "language", "age", "sex", "group", "ses", "education", "custom")
CHAT_COLUMNS = ("speaker", *_FIELDS, "task")
"""What is known of an utterance: its speaker's code, the fields of that speaker's @ID line, and
the task that the last @G line or an open @Bg line names."""

_TIER = re.compile(r"@|[*%][^\s:]+:")
# pylangacq would make words of a numbered overlap, of a time mark that has lost its bullets, and of
# the code that stands for an unknown target word.
_NOT_SPEECH = re.compile(r"[⌈⌉⌊⌋]\d|(?<!\S)[•·]?\d+_\d+[•·]?(?!\S)|\[: x@n\]")
_AGE_IN_YEARS = re.compile(r"^(@ID:(?:[^|\n]*\|){3}\d+)\|", re.MULTILINE)
# It would also take the 0 of 0.5 for the mark of an omitted word, and split 1,000. So a number goes
# through it behind one character of no meaning, and with another for its commas.
_NUMBER = re.compile(r"(?<![^\s<])\d++(?:[.,:]\d++)++")
_SHIELD, _COMMA = "\ue000", "\ue001"
# A stuttered start, stress, and the Greek letters that mark a laugh or a yawn in a Latin word.
_NO_LETTERS = re.compile(r"↫[^↫]*↫|[ˈˌ]|(?<=[A-Za-z])[ἩΫ]|[ἩΫ](?=[A-Za-z])")
_PART_OF_SPEECH = re.compile(r"\$[\w:]+$")
_IN_WORDS = "'’-·.% \u200c\u200d"
_ENDS = tuple(".?!。？！")


def read_chat(file: Path, source: str) -> Iterator[Turn]:
    """Each utterance, with its `CHAT_COLUMNS`."""
    check_size(file, source.count("\n*"))
    _check_lines(file, source)
    source = re.sub(r"^\*.*(?:\n[ \t].*)*+", _readable, source, flags=re.MULTILINE)
    chat = pylangacq.CHAT.from_strs(
        [_AGE_IN_YEARS.sub(r"\1;|", source)], strict=False, mor_tier=None, gra_tier=None
    )
    speakers = {each.code: _about(each) for each in chat.headers()[0].participants}
    tasks = [""]  # that of the last @G, and then that of each @Bg that is open
    for utterance in chat.utterances():
        header = utterance.changeable_header
        if isinstance(header, pylangacq.ChangeableHeader.G):
            tasks = [header.value or ""]
        elif isinstance(header, pylangacq.ChangeableHeader.Bg):
            tasks.append(header.value or "")
        elif isinstance(header, pylangacq.ChangeableHeader.Eg):
            tasks = tasks[:-1] or [""]
        elif speaker := utterance.participant:
            words = [token.word for token in utterance.tokens or []]
            tier = utterance.annotated or ""
            if tier.count("[") != tier.count("]") or re.search("[][<>]", "".join(words)):
                raise InputError(
                    f"{file}: a bracket is not closed in `*{speaker}: {tier[:200]}`. "
                    "Correct it; CLAN's CHECK lists such faults."
                )
            about = speakers.get(speaker) or dict.fromkeys(_FIELDS, "")
            yield Turn(speaker, _as_typed(words), about | {"task": tasks[-1].strip()})


def _readable(utterance: re.Match[str]) -> str:
    spoken = _NOT_SPEECH.sub("", utterance[0])
    return _NUMBER.sub(lambda number: _SHIELD + number[0].replace(",", _COMMA), spoken)


def _check_lines(file: Path, source: str) -> None:
    size = 0
    for number, line in enumerate(source.split("\n"), 1):
        if line[:1].strip():
            size, spoken = 0, line[0] == "*"
            if not _TIER.match(line):
                raise InputError(
                    f"{file}, line {number}: this is not CHAT, whose lines start as `*PAR:`, "
                    "`%com:` or `@Begin` do, or with a tab. Correct the line."
                )
        if (size := size + len(line)) > MAX_UTTERANCE and spoken:
            raise InputError(
                f"{file}, line {number}: the utterance is over the limit of {MAX_UTTERANCE:,} "
                "characters. Split it."
            )


def _about(speaker: pylangacq.Participant) -> dict[str, str]:
    fields = {name: str(getattr(speaker, name) or "").strip() for name in _FIELDS}
    return fields | {"age": f"{round(speaker.age.in_months() / 12, 2):g}" if speaker.age else ""}


def _as_typed(tokens: list[str]) -> str:
    """Words with single spaces, and each comma or full stop against the word before it."""
    text = ""
    for token in tokens:
        if any(map(str.isalnum, word := _word(token))):
            text += f" {word}"
        elif text and token in (",", "„", "‡", "，"):
            text = text.rstrip(",") + ","
        if text and token.endswith(_ENDS):
            text = text.rstrip(",").removesuffix(token[-1]) + token[-1]
    return text.strip()


def _word(token: str) -> str:
    if token.startswith(_SHIELD):
        return token[1:].replace(_COMMA, ",")
    plain = re.sub("[+_]", " ", _NO_LETTERS.sub("", _PART_OF_SPEECH.sub("", token)))
    word = "".join(c for c in plain if unicodedata.category(c)[0] in "LMN" or c in _IN_WORDS)
    return "" if word.rstrip(".") in ("xxx", "yyy", "www") else " ".join(word.split())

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
from grammetry.corpus.text import read_text
from grammetry.errors import InputError

_FIELDS = ("role", "language", "age", "sex", "group", "ses", "education", "custom")
CHAT_COLUMNS = ("speaker", *_FIELDS)
"""What is known of an utterance: its speaker's code, and the fields of that speaker's @ID line."""

_TIER = re.compile(r"@|[*%][^\s:]+:")
_NUMBERED_OVERLAP = re.compile(r"[⌈⌉⌊⌋]\d")
# A stuttered start, stress, and the Greek letters that mark a laugh or a yawn in a Latin word.
_NO_LETTERS = re.compile(r"↫[^↫]*↫|[ˈˌ]|(?<=[A-Za-z])[ἩΫ]|[ἩΫ](?=[A-Za-z])")
_IN_WORDS = "'’-· \u200c\u200d"


def read_chat(file: Path, encoding: str | None) -> Iterator[tuple[str, dict[str, str]]]:
    """Each utterance's text and its `CHAT_COLUMNS`."""
    source = read_text(file, encoding)
    _check_lines(file, source)
    chat = pylangacq.CHAT.from_strs(
        [_NUMBERED_OVERLAP.sub("", source)], strict=False, mor_tier=None, gra_tier=None
    )
    speakers = {each.code: _about(each) for each in chat.headers()[0].participants}
    for utterance in chat.utterances():
        if speaker := utterance.participant:
            words = [token.word for token in utterance.tokens or []]
            tier = utterance.annotated or ""
            if tier.count("[") != tier.count("]") or re.search("[][<>]", "".join(words)):
                raise InputError(
                    f"{file}: a bracket is not closed in `*{speaker}: {tier[:200]}`. "
                    "Correct it; CLAN's CHECK lists such faults."
                )
            about = speakers.get(speaker) or dict.fromkeys(_FIELDS, "")
            yield _as_typed(words), {"speaker": speaker} | about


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
        plain = re.sub("[+_]", " ", _NO_LETTERS.sub("", token))
        word = "".join(c for c in plain if unicodedata.category(c)[0] in "LMN" or c in _IN_WORDS)
        if any(map(str.isalnum, word)):
            text += " " + " ".join(word.split())
        elif text and token in (",", "„", "‡"):
            text = text.rstrip(",") + ","
        elif text and token.endswith((".", "?", "!")):
            text = text.rstrip(",") + token[-1]
    return text.strip()

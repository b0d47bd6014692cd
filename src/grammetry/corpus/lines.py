"""From bytes to lines of text: the one place that knows of encodings and line ends."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from grammetry.corpus.compression import open_bytes
from grammetry.errors import InputError
from grammetry.progress import log

_CURE = "Save the file as UTF-8, or set `encoding` (such as cp1252, cp1251 or shift_jis)."
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",  # before UTF-16, whose mark it starts with
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_SIGNATURES = {
    b"PK\x03\x04": "a zip archive or an Office file",
    b"\xd0\xcf\x11\xe0": "an Office file",
    b"%PDF-": "a PDF file",
    b"{\\rtf": "a rich text file",
    b"PAR1\x15": "a Parquet file",
    b"\x1f\x8b": "a gzip archive",
    b"\xfd7zXZ": "an xz archive",
    b"\x28\xb5\x2f\xfd": "a Zstandard archive",
    b"version https://git-lfs": "a Git LFS pointer",
}
_UNDECODED = re.compile("[\udc80-\udcff]")
# What other code pages look like when they are taken for Windows-1252.
_NOT_WESTERN = re.compile(
    r"[\ufffdðþýÐÞÝ¤¦¨¯¸ˆ˜ƒ]"  # unassigned bytes, Turkish letters, bare accents
    r"|[À-ÿ]{4}"  # Cyrillic, Greek, East Asian
    r"|[a-zÀ-ÿ][¡-¬®-³µ¶¹-¿‚„†‡‰‹›™ŠŒŽŸÀ-Ö][a-zß-ÿ]"  # Central European, DOS, Mac Roman
)


def read_lines(file: Path, encoding: str | None = None) -> Iterator[str]:
    """A file's lines, with every kind of line end as `\\n` and no byte-order mark.

    A byte-order mark decides the encoding, and then `encoding`. With neither, the file is UTF-16
    if its zero bytes say so, or UTF-8, or else Windows-1252 if it reads as Western European.
    """
    with open_bytes(file) as stream:
        codec = _codec(file, stream.peek(4096)[:4096], encoding)
        errors = "strict" if codec else "surrogateescape"
        with io.TextIOWrapper(stream, codec or "utf-8", errors) as text:
            for line in _checked(file, text, codec) if codec else _utf8_or_western(file, text):
                yield line.lstrip("\ufeff").removesuffix("\x1a")  # DOS ends a file with Ctrl-Z


def _codec(file: Path, head: bytes, encoding: str | None) -> str | None:
    for signature, kind in _SIGNATURES.items():
        if head.startswith(signature):
            raise InputError(f"{file} is {kind}, not text. Correct its suffix or save it as text.")
    for mark, codec in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return codec
    if encoding:
        try:
            "a".encode(encoding)
        except LookupError as error:
            raise InputError(f"{file}: there is no encoding '{encoding}'. {_CURE}") from error
        return encoding
    even, odd = head[::2].count(0), head[1::2].count(0)
    if even + odd <= max(1, len(head) // 50):
        return None
    if min(even, odd) * 4 > max(even, odd):
        raise InputError(f"{file}, line 1: this is binary data, not text. {_CURE}")
    return "utf-16-be" if even > odd else "utf-16-le"


def _checked(file: Path, lines: Iterable[str], codec: str) -> Iterator[str]:
    done = 0
    try:
        for line in lines:
            yield line
            done += 1
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            done += error.object[: error.start].decode(codec, "ignore").count("\n")
        raise InputError(f"{file}, line {done + 1}: this is not {codec} text. {_CURE}") from error


def _utf8_or_western(file: Path, lines: Iterable[str]) -> Iterator[str]:
    """UTF-8 or Windows-1252, whichever the first line that is not ASCII is written in."""
    is_utf8 = None
    for number, line in enumerate(lines, 1):
        if line.isascii():
            yield line
            continue
        if is_utf8 is None:
            is_utf8 = not _UNDECODED.search(line)
            if not is_utf8:
                log.warning("Warning: %s is not UTF-8: trying Windows-1252.", file)
        if is_utf8 == bool(_UNDECODED.search(line)):
            raise InputError(f"{file}, line {number}: UTF-8 is mixed with other bytes. {_CURE}")
        yield line if is_utf8 else _as_western(line, f"{file}, line {number}")


def _as_western(line: str, place: str) -> str:
    text = line.encode("utf-8", "surrogateescape").decode("cp1252", "replace")
    if odd := _NOT_WESTERN.search(text):
        raise InputError(f"{place}: not UTF-8, and Windows-1252 would give {odd[0]!r}. {_CURE}")
    return text

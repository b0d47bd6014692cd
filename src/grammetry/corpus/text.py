"""From a file, compressed or not, to its text."""

import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import IO, Any

import chardet

from grammetry.config.corpus_files import COMPRESSIONS, file_format, zip_member
from grammetry.config.limits import MAX_CHARACTERS
from grammetry.errors import InputError
from grammetry.progress import log

if sys.version_info >= (3, 14):
    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError

TOO_LARGE = f"over the limit of {MAX_CHARACTERS:,} characters. Split it into several documents."

_SAVE_AS = "Save the file as UTF-8, or set `encoding` (such as cp1252, cp1251 or shift_jis)."
_MARKED = ("utf-8-sig", "utf-16", "utf-32")
# What Excel and Notepad write. With rarer candidates, chardet misjudges more Windows-1252 files.
_ENCODINGS = (
    *(*_MARKED, "ascii", "utf-8", "utf-16-le", "utf-16-be", "gb18030", "big5"),
    *(f"cp{page}" for page in (*range(1250, 1257), 874, 932, 949)),
)
_CHAT = r"@(UTF8|Begin)\s|@(Font|Window|PID|Languages|Participants):|\*[A-Z0-9]{3}:\t"
_NOT_A_CORPUS_FILE = {  # by how the file starts
    _CHAT: "a CHAT transcript, whose codes would be measured as words. Give it the suffix .cha.",
    r"\{\\rtf": "a rich text file. Export it as plain text.",
    r"version https://git-lfs": "a Git LFS pointer. Fetch the file itself with `git lfs pull`.",
}


def read_text(file: Path, encoding: str | None = None) -> str:
    """A file's whole text, without the blank space around it."""
    text, size = io.StringIO(), 0
    for line in read_lines(file, encoding):
        if (size := size + text.write(line)) > MAX_CHARACTERS:
            raise InputError(f"{file} is {TOO_LARGE}")
    return text.getvalue().strip()


def read_lines(file: Path, encoding: str | None = None) -> Iterator[str]:
    """A file's lines, with every kind of line end as `\\n` and no byte-order mark."""
    codec = _encoding(file, encoding)
    number = 0
    try:
        with open_bytes(file) as stream, io.TextIOWrapper(stream, codec) as text:
            start = text.read(1000).lstrip("\ufeff \t\n")
            for pattern, kind in _NOT_A_CORPUS_FILE.items():
                if re.match(pattern, start) and (pattern, file_format(file)) != (_CHAT, "chat"):
                    raise InputError(f"{file} is {kind}")
            text.seek(0)
            for number, line in enumerate(iter(partial(text.readline, MAX_CHARACTERS + 1), ""), 1):
                if len(line) > MAX_CHARACTERS:
                    raise InputError(f"{file}, line {number}: the line is {TOO_LARGE}")
                yield line.lstrip("\ufeff").removesuffix("\x1a")  # DOS ends a file with Ctrl-Z
    except LookupError as error:
        raise InputError(f"{file}: there is no encoding '{codec}'. {_SAVE_AS}") from error
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            number += error.object[: error.start].decode(codec, "ignore").count("\n")
        raise InputError(
            f"{file}, line {number + 1}: this is not {codec} text. {_SAVE_AS}"
        ) from None


def _encoding(file: Path, named: str | None) -> str:
    """The encoding that a byte-order mark gives, or else the user, or else chardet."""
    with open_bytes(file) as stream:
        found = chardet.detect(
            content := stream.read(MAX_CHARACTERS),
            max_bytes=MAX_CHARACTERS,
            include_encodings=_ENCODINGS,
            no_match_encoding=None,
            compat_names=False,
        )
    codec, kind = found["encoding"], found["mime_type"]
    if codec is None and (kind != "application/octet-stream" or (b"\0" in content and not named)):
        raise InputError(f"{file} is binary data ({kind}), not text. Export its text as UTF-8.")
    if named and codec not in _MARKED:
        return named
    if codec and codec.startswith("utf"):
        return codec
    if codec is None or content.isascii():
        return "utf-8"
    warn_once(f"{file} is not UTF-8, and is read as {codec}. If that is wrong, set `encoding`.")
    return codec


@contextmanager
def open_bytes(file: Path) -> Iterator[IO[bytes]]:
    """Open a file, decompressed as its suffix says. Damage met while reading is an `InputError`."""
    try:
        with _open(file) as stream:
            yield stream
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{file} cannot be opened: {error.strerror}. Check the path.") from error
    except (OSError, EOFError, lzma.LZMAError, zlib.error, ZstdError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{file} is damaged, or not what its suffix says ({error}). Copy or download it again."
        ) from error


def _open(file: Path) -> Any:
    suffix = file.suffix.lower()
    if suffix == ".zip":
        try:
            with zipfile.ZipFile(file) as archive:  # an open member outlives its archive
                return archive.open(zip_member(file))
        except RuntimeError as error:  # a password, or a method that Python lacks
            raise InputError(f"{file} cannot be opened ({error}). Unpack it first.") from error
    if suffix not in COMPRESSIONS:
        return file.open("rb")
    import smart_open  # slow to import

    return smart_open.open(file.absolute(), "rb", compression=suffix)


@cache
def warn_once(message: str) -> None:
    """Warn of something in a file, which may well be read several times."""
    log.warning("Warning: %s", message)

"""Digests of files and of settings, which is how grammetry tells whether they have changed."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

_WORTH_REMEMBERING = 1 << 24
"""In bytes, where opening a file counts as much as reading 64 kB."""

_SETTLED_NS = 2 * 10**9
"""The coarsest tick of a file system's clock. A second write within it would leave no trace."""


def cache_folder() -> Path:
    """Shared by all of a user's studies. Models stay in Hugging Face's own cache."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "grammetry"


def key(*parts: Any) -> str:
    """A short name for any settings or content."""
    text = json.dumps(to_jsonable_python(parts), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def sha256(path: Path) -> str:
    def read() -> str:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    return _remembered("file", [path], read)


def digest_files(files: Sequence[Path], folder: Path) -> str:
    """One digest of the files' contents and of their names within the folder, wherever that is."""

    def read() -> str:
        lines = (f"{sha256(path)} {path.relative_to(folder).as_posix()}\0" for path in files)
        return hashlib.sha256(os.fsencode("".join(lines))).hexdigest()

    return _remembered(f"folder {folder}", files, read)


def _remembered(what: str, files: Sequence[Path], read: Callable[[], str]) -> str:
    """Gigabytes of weights are read again only if the system says that they may have changed.

    That rests on the inode and its time of change, which no copy, move or `touch` can set back.
    """
    states = [path.stat() for path in files]
    cost = sum(state.st_size + (1 << 16) for state in states)
    if (
        cost < _WORTH_REMEMBERING
        or max(s.st_ctime_ns for s in states) > time.time_ns() - _SETTLED_NS
    ):
        return read()
    marks = [(s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in states]
    name = hashlib.sha256(repr([what, [path.absolute() for path in files], marks]).encode())
    memo = cache_folder() / "digests" / name.hexdigest()
    with suppress(OSError):
        if len(digest := memo.read_text()) == 64:
            return digest
    digest = read()
    with suppress(OSError):
        memo.parent.mkdir(parents=True, exist_ok=True)
        memo.write_text(digest)
    return digest

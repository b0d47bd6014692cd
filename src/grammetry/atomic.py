"""Outputs that appear whole or not at all, in folders that can take them."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grammetry.errors import InputError


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path for a file or folder, which becomes `path` if the block succeeds."""
    scratch = partial(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    remove(scratch)
    try:
        with writing(path):
            yield scratch
            if scratch.is_dir():
                remove(path)
            scratch.replace(path)
    finally:
        remove(scratch)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def partial(path: Path) -> Path:
    """Where `path` is while it is written. The name is fixed, so a rerun finds what a kill left."""
    return path.with_name(f".partial.{path.name}")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Name `path` in a system error that names no file, as when a write finds the disk full."""
    try:
        yield
    except OSError as error:
        if error.errno and not error.filename:
            error.filename = str(path)
        raise


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def link(source: str | Path, target: str | Path) -> None:
    """A second name for a file, so that it takes its room once."""
    try:
        os.link(source, target)
    except OSError:  # some shared and removable disks have no hard links
        shutil.copy2(source, target)


def check_writable(folder: Path) -> None:
    """Refuse a folder that cannot be made or written in, without making it."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError(f"{nearest} is not a folder. Choose another place.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"You may not write in {nearest}. Choose another place.")

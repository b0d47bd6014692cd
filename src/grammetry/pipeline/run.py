"""What happens around a run's jobs: before any is planned, as the first starts, and on failure."""

import atexit
import json
import os
import sys
import time
import uuid
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from grammetry.atomic import remove
from grammetry.errors import InputError
from grammetry.progress import log
from grammetry.store import receipts
from grammetry.store.paths import kept_folder

_COSTLY = ("activations", "geometry", "means")
_SHOWN_ERRORS = 3
_locks: list[BaseFileLock] = []


def refuse_unkeyed(study: Path) -> None:
    """Stop before a run would delete work of format 1, which has no keys to be reused by."""
    if (study / receipts.FOLDER).exists() or any(kept_folder(study, s).exists() for s in _COSTLY):
        return
    blocks = {stage: len(list(study.glob(f"{stage}/[!.]*/*/*/[!.]*"))) for stage in _COSTLY}
    if any(blocks.values()):
        held = ", ".join(f"{count} of {stage}" for stage, count in blocks.items() if count)
        raise InputError(
            f"{study} was stored by an earlier grammetry, which did not record what text and "
            "tokenizer each result came from, so none can be checked and reused. A run would "
            f"delete its blocks ({held}), and redo every forward pass and every table.\n"
            "Nothing has been changed, and open_study still reads all of it. To keep it, rename "
            "that folder or give `study` another name; otherwise delete it. Then run again."
        )


class History:
    """Whether Snakemake's records in `.snakemake/` are about these very results.

    Snakemake notices a changed setting only through those records. They are wrong for results
    that were copied, moved or restored from a backup, so each run leaves one mark in both places.
    If the marks differ, `since` is renewed, and every job reruns: the costly ones find their keys.
    """

    def __init__(self, study: Path) -> None:
        records = Path(".snakemake/grammetry", study.name)
        self.since = records / "since"
        self._marks = (records / "last_run", study / receipts.FOLDER / ".last_run")
        if not self.since.exists() or len({_mark(path) for path in self._marks}) > 1:
            records.mkdir(parents=True, exist_ok=True)
            self.since.write_text(uuid.uuid4().hex)

    def mark(self) -> None:
        now = int(time.time())
        content = json.dumps([now, uuid.uuid4().hex])
        for path in self._marks:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content)
            os.utime(path, (now, now))


def _mark(path: Path) -> object:
    """Read a mark. It states its file's time, which shows up a copy that lost its times."""
    try:
        then, token = json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValueError:
        return path
    return token if abs(path.stat().st_mtime - then) <= 2 else path


def lock_study(study: Path) -> BaseFileLock:
    """Hold the folder until the lock is released or this process ends, however it ends."""
    study.mkdir(parents=True, exist_ok=True)
    lock = FileLock(study / ".lock", blocking=False, fallback_to_soft=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another run is working in {study}. Wait for it, or stop it.") from None
    except (OSError, NotImplementedError):
        log.warning("Warning: %s has no file locks: start one run at a time.", study)
    _locks.append(lock)  # or it would be collected, and so released
    return lock


def clear_leftovers(study: Path) -> None:
    """Remove the last run's errors, and the half-written files that no job would write again."""
    for path in [errors_folder(study), *study.glob("*/.kept/*/.partial.*")]:
        remove(path)


def errors_folder(study: Path) -> Path:
    """Where each job that refuses its input leaves its message."""
    return study / "logs" / "errors"


def end_with_errors(study: Path) -> None:
    """Say again why jobs refused their input, after all that Snakemake has to say."""
    files = sorted(errors_folder(study).glob("*"))
    messages = list(dict.fromkeys(path.read_text(encoding="utf-8") for path in files))
    if (more := len(messages) - _SHOWN_ERRORS) > 0:
        first = f"{more} more errors are in {errors_folder(study)}."
        messages = [first, *messages[:_SHOWN_ERRORS]]
    for message in reversed(messages):  # the last that is registered is the first to print
        atexit.register(print, f"\n{message}", file=sys.stderr)

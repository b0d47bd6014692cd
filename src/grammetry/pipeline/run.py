"""What happens around a run's jobs: before any is planned, as the first starts, and on failure."""

import atexit
import sys
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from grammetry.atomic import remove
from grammetry.errors import InputError
from grammetry.progress import log
from grammetry.store.paths import FRESH

_COSTLY = ("activations", "geometry", "means")
_SHOWN_ERRORS = 3
_locks: list[BaseFileLock] = []


def refuse_unkeyed(study: Path) -> None:
    """Stop before a run would delete work of format 1, which has no keys to be reused by."""
    of_later_formats = [study / FRESH, study / ".receipts", *study.glob("*/.kept")]
    if any(path.exists() for path in of_later_formats):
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

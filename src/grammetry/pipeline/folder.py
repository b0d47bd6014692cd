"""Taking over a study's folder, whatever state a killed run left it in."""

import fcntl
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from grammetry.errors import InputError
from grammetry.progress import log


def lock_study(folder: Path) -> None:
    """Hold the folder until this process ends. The system lifts the lock however it ends."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = os.open(folder / ".lock", os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(f"Another run is working in {folder}. Wait for it, or stop it.") from None
    except OSError:
        log.warning("Warning: %s has no file locks: start one run at a time.", folder)


def clear_activations(folder: Path, *, keep: Iterable[Path] | None) -> None:
    """Remove half-written stores and, if `keep` is given, every store that is not in it."""
    kept = None if keep is None else set(keep)
    for store in list(folder.glob("*/*/*/*")):
        unwanted = store.name.startswith(".partial.") or (kept is not None and store not in kept)
        if unwanted and store.is_dir():
            shutil.rmtree(store)

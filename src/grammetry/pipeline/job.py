"""One job in this process: its log, its receipts, and what it tells the user if it fails."""

import ctypes
import errno
import json
import logging
import os
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import validate_call

from grammetry.errors import InputError
from grammetry.pipeline.run import errors_folder
from grammetry.pipeline.worker import importing
from grammetry.progress import log
from grammetry.store.keys import key
from grammetry.store.receipts import Receipt, Receipts, is_costly

_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def run_job(log_file: str, call: dict[str, Any]) -> int:
    """Make the call that `Calls.params` described, and return the exit code."""
    log_path, start = Path(log_file), time.monotonic()
    study = Path(call.get("study", log_path.parent))
    note = errors_folder(study) / key(log_file)
    try:
        _direct_output(log_path, call["label"])
        _reuse_memory()
        with _receipted(study, call.get("inputs", {}), call.get("outputs", {})):
            _run(call["function"], call["arguments"])
        note.unlink(missing_ok=True)  # that of an earlier try
        print("done:", json.dumps(_cost(start)), flush=True)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if (message := _explain(error, log_path)) is None:
            log.exception("This is a fault in grammetry itself.")
            message = f"{call['label']} failed unexpectedly. Please report it, with {log_path}."
        log.error("Error: %s", message)
        if "study" in call:
            with suppress(OSError):
                note.parent.mkdir(parents=True, exist_ok=True)
                note.write_text(f"Error: {message}", encoding="utf-8")
        return 1
    return 0


@contextmanager
def _receipted(study: Path, inputs: dict[str, str], outputs: dict[str, Any]) -> Iterator[None]:
    """Read nothing that was altered or made under another key, and vouch for what is written."""
    receipts = Receipts(study)
    for name, due in inputs.items():
        path, receipt = Path(name), receipts.read(Path(name))
        if receipts.is_altered(path):
            raise InputError(f"{path} has changed since it was made. Delete it and run again.")
        if receipt and receipt.key != due:
            if is_costly(path.relative_to(study)):
                raise InputError(
                    f"{path} was made from other texts, weights or settings than the study now "
                    "has. If they changed during this run, run the same command again. Do not "
                    "use --touch or --rerun-triggers."
                )
            # All tables share one key. Snakemake found that this one did not need to be remade.
            receipts.write(path, replace(receipt, key=due))
    for name in outputs:
        receipts.place(Path(name)).unlink(missing_ok=True)
    yield
    for name, fields in outputs.items():
        receipts.issue(Path(name), Receipt(**fields))


def _explain(error: BaseException | None, log_path: Path) -> str | None:
    """What to tell the user, if the fault is one that they can cure. Libraries may wrap it."""
    if error is None:
        return None
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.errno in _FULL:
        return (
            f"There is no room to write {error.filename or log_path}: {os.strerror(error.errno)}. "
            "Free some space and run the same command again; finished documents are kept."
        )
    if isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError":
        return (
            "The job ran out of memory. Run fewer at once (--cores) or lower max_words. On a GPU, "
            "set `extraction: {dtype: bfloat16}`, or raise `gpus` in the model's entry."
        )
    return _explain(error.__cause__ or error.__context__, log_path)


def _cost(start: float) -> dict[str, float]:
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return {
        "seconds": round(time.monotonic() - start, 1),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_mb": round(usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)),
    }


def _run(function: str, arguments: dict[str, Any]) -> None:
    """Call a job's function; its annotations turn the JSON into paths and settings."""
    module, name = function.rsplit(".", 1)
    with importing():
        job = getattr(import_module(f"grammetry.{module}"), name)
    validate_call(job)(**arguments)


def _direct_output(log_path: Path, label: str) -> None:
    """Send all output to the log, and our own progress and errors to the terminal as well."""
    logging.raiseExceptions = False  # a full disk must not bury its own message
    terminal = logging.StreamHandler(os.fdopen(os.dup(sys.stderr.fileno()), "w"))
    subject = " ".join(word for word in label.split()[1:] if word not in ("main", "all"))
    about = {"about": f"[{subject}] " if subject else ""}
    terminal.setFormatter(logging.Formatter("%(about)s%(message)s", defaults=about))
    log.addHandler(terminal)
    log.setLevel(logging.INFO)
    with log_path.open("w") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    log.addHandler(logging.StreamHandler(sys.stderr))


def _reuse_memory() -> None:
    """Have glibc keep freed arrays, or every layer pays again to map its scratch memory."""
    trim_threshold, mmap_threshold = -1, -3
    with suppress(OSError, AttributeError):
        mallopt = ctypes.CDLL("libc.so.6").mallopt
        mallopt(mmap_threshold, 32 << 20)
        mallopt(trim_threshold, 1 << 30)

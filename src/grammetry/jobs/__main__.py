"""Runs one job: `python -m grammetry.jobs LOG`, with the call as JSON on standard input."""

import ctypes
import errno
import json
import logging
import os
import resource
import sys
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import validate_call

from grammetry.errors import InputError
from grammetry.progress import log
from grammetry.startup import importing


def main() -> int:
    log_path, call = Path(sys.argv[1]), json.load(sys.stdin)
    start = time.monotonic()
    try:
        _direct_output(log_path, call["label"])
        _reuse_memory()
        _run(call["function"], call["arguments"])
    except InputError as error:
        log.error("Error: %s", error)
        return 1
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        log.error(
            "Error: the disk that holds %s is full. Free some space and run the same command "
            "again; finished blocks are kept.",
            error.filename or log_path.parent,
        )
        return 1
    except KeyboardInterrupt:
        return 130
    usage = resource.getrusage(resource.RUSAGE_SELF)
    cost = {
        "seconds": round(time.monotonic() - start, 1),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_mb": round(usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)),
    }
    print("done:", json.dumps(cost))
    return 0


def _run(function: str, arguments: dict[str, Any]) -> None:
    """Call a job's function; its annotations turn the JSON into paths and settings."""
    module, name = function.rsplit(".", 1)
    with importing():
        job = getattr(import_module(f"grammetry.jobs.{module}"), name)
    validate_call(job)(**arguments)


def _direct_output(log_path: Path, label: str) -> None:
    """Send all output to the log, and our own progress and errors to the terminal as well."""
    logging.raiseExceptions = False  # a full disk must not bury its own message
    terminal = logging.StreamHandler(os.fdopen(os.dup(sys.stderr.fileno()), "w"))
    terminal.setFormatter(logging.Formatter("[%(label)s] %(message)s", defaults={"label": label}))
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


if __name__ == "__main__":
    sys.exit(main())

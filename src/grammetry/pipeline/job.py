"""How a rule's call becomes a job: its arguments, its log, and its message if it fails."""

import ctypes
import errno
import gc
import inspect
import json
import logging
import os
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import validate_call

from grammetry.config.load import load_study
from grammetry.config.plan import Plan
from grammetry.digests import key
from grammetry.errors import InputError
from grammetry.pipeline.fresh import changed_during_the_run
from grammetry.pipeline.run import errors_folder
from grammetry.progress import log
from grammetry.store.paths import Paths

_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def run_job(log_file: str, call: dict[str, Any]) -> int:
    """Make the call that `call` in workflow/rules/common.smk described, and give the exit code."""
    log_path, start = Path(log_file), time.monotonic()
    plan = Plan(load_study(call["config"]))
    note = errors_folder(Path(Paths(plan).root)) / key(log_file)
    try:
        _direct_output(log_path, call["wildcards"])
        _reuse_memory()
        if call["started"] and not Path(call["started"]).exists():  # a cluster job has a new digest
            raise changed_during_the_run()
        _call(call, plan)
        note.unlink(missing_ok=True)  # that of an earlier try
        print("done:", json.dumps(_cost(start)), flush=True)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if (message := _explain(error, log_path)) is None:
            log.exception("This is a fault in grammetry itself.")
            message = f"{call['function']} failed unexpectedly. Please report it, with {log_path}."
        log.error("Error: %s", message)
        with suppress(OSError):
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_text(f"Error: {message}", encoding="utf-8")
        return 1
    return 0


def _call(call: dict[str, Any], plan: Plan) -> None:
    """The function gets its settings, and what else it names. Its annotations convert them."""
    module, name = call["function"].rsplit(".", 1)
    with importing():
        function = getattr(import_module(f"grammetry.{module}"), name)
    offered = call["wildcards"] | call["files"] | {"threads": call["threads"], "plan": plan}
    if "sample" in offered and "model" in offered:
        offered["run"] = {name: offered[name] for name in ("variant", "sample", "model")}
    named = {
        name: offered[name] for name in offered if name in inspect.signature(function).parameters
    }
    validate_call(config={"arbitrary_types_allowed": True})(function)(**named | call["settings"])


@contextmanager
def importing() -> Iterator[None]:
    """Keep the garbage collector from walking big libraries while they load, and ever after."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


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


def _direct_output(log_path: Path, wildcards: dict[str, str]) -> None:
    """Send all output to the log, and our own progress and errors to the terminal as well."""
    logging.raiseExceptions = False  # a full disk must not bury its own message
    terminal = logging.StreamHandler(os.fdopen(os.dup(sys.stderr.fileno()), "w"))
    subject = " ".join(word for word in wildcards.values() if word not in ("main", "all"))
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

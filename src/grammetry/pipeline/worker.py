"""A process that imports the big libraries once in a run, and forks a copy of itself for each job.

Importing takes seconds, which is longer than most jobs. A job that is handed over still has a
process of its own, and ends if the command that Snakemake started ends. Jobs on a cluster's nodes
are never told of a worker. This module imports only the standard library until it serves.
"""

import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

_GPU_DRIVERS = ("nvidia*", "kfd", "dxg")
_MODEL = ("grammetry.models.extractor", "transformers.models.auto.tokenization_auto")
_KERNEL = "grammetry.geometry.cpu.kernel"
_IMPORTED_LATE = {
    "pipeline.download.model": _MODEL,
    "pipeline.check.study": _MODEL,
    "pipeline.blocks.extract": _MODEL,
    "pipeline.blocks.means": _MODEL,
    "pipeline.blocks.measure_block": (*_MODEL, _KERNEL),
    "analyses.pooled.jobs.measure_clouds": (_KERNEL,),
}
"""What a job imports only once it needs it, and so would otherwise import in every copy."""

_running: list[subprocess.Popen] = []


@dataclass(frozen=True)
class HandedJob:
    """A job, with what it would have inherited from the command that Snakemake started."""

    log_file: str
    call: dict[str, Any]
    folder: str = field(default_factory=os.getcwd)
    environment: dict[str, str] = field(default_factory=lambda: dict(os.environ))


def start() -> dict[str, str] | None:
    """Start a worker that lives as long as this process, and say how to reach it."""
    if sys.platform != "linux":  # elsewhere the system's own libraries do not survive a fork
        return None
    address = Path(tempfile.mkdtemp(prefix="grammetry-"), "worker")  # a folder for this user alone
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            listener.bind(str(address))
        except OSError:  # too long a path, or a disk without sockets
            address.parent.rmdir()
            return None
        listener.listen(socket.SOMAXCONN)
        command = [sys.executable, "-m", __name__, str(listener.fileno())]
        quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        _running.append(
            subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()], **quiet)
        )
    return {"address": str(address), "python": sys.executable}


def hand_over(log_file: str, call: dict[str, Any]) -> int | None:
    """Have the run's worker do the job, and return its exit code; None if the worker cannot."""
    worker = call.get("worker")
    if not worker or worker["python"] != sys.executable or (call["gpu"] and _has_a_gpu()):
        return None
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(worker["address"])
            socket.send_fds(connection, [b"!"], [sys.stdout.fileno(), sys.stderr.fileno()])
            connection.sendall(json.dumps(asdict(HandedJob(log_file, call))).encode() + b"\n")
        except OSError:
            return None
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the job gets it too, and tidies up
        with suppress(OSError):
            if code := connection.recv(1):
                return code[0]
    print(f"[{call['function']}] The job was killed, perhaps for lack of memory.", file=sys.stderr)
    return 137


def _has_a_gpu() -> bool:
    """A GPU's driver cannot be used in a copy of a process that has looked for it."""
    return any(any(Path("/dev").glob(name)) for name in _GPU_DRIVERS)


def _serve(listener: socket.socket) -> None:
    from grammetry.pipeline.job import importing

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:
            with listener.accept()[0] as connection:
                streams = socket.recv_fds(connection, 1, 2)[1]
                with connection.makefile("rb") as lines:
                    job = HandedJob(**json.loads(lines.readline()))
                with importing(), suppress(Exception):  # the job meets it again, and reports it
                    for module in _modules(job.call):
                        import_module(module)
                    if _KERNEL in _modules(job.call):
                        _load_kernel()
                if os.fork() == 0:
                    listener.close()
                    _become_job(connection, streams, job)
                for stream in streams:
                    os.close(stream)
            with suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass
        with suppress(ChildProcessError):  # so that the jobs' time counts as this process's
            while os.wait():
                pass
    finally:
        shutil.rmtree(Path(listener.getsockname()).parent)


def _modules(call: dict[str, Any]) -> list[str]:
    function = call["function"]
    tagger = ["spacy"] if "/sources/taggers/" in str(call["files"].get("sources")) else []
    own = ["threadpoolctl", f"grammetry.{function.rpartition('.')[0]}"]
    return [*own, *tagger, *_IMPORTED_LATE.get(function, ())]


@cache
def _load_kernel() -> None:
    """Its compiled loops take longer to load than a block of short documents takes to measure."""
    import numpy as np

    from grammetry.geometry.measure import measure

    measure(np.random.default_rng(0).random((2, 40, 8), np.float32), threads=1)


def limit_threads(threads: int) -> None:
    """Limit the libraries that are loaded, and leave any thread free to lower that limit."""
    from threadpoolctl import threadpool_limits

    threadpool_limits(threads)
    # That call makes this thread the only one that may limit OpenBLAS, until a `with` block ends.
    # The kernel sets its limit from a second thread, and takes nearly twice the time without it.
    with threadpool_limits(threads):
        pass


def _become_job(connection: socket.socket, streams: list[int], job: HandedJob) -> None:
    def end_with_the_command() -> None:
        with suppress(OSError):
            connection.recv(1)
        os._exit(137)

    code = 1
    try:
        from grammetry.pipeline.job import run_job

        for stream, ours in zip(streams, (sys.stdout, sys.stderr), strict=True):
            os.dup2(stream, ours.fileno())
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=end_with_the_command, daemon=True).start()
        os.chdir(job.folder)
        os.environ.update(job.environment)
        tempfile.tempdir = None  # to be read from the job's own TMPDIR
        limit_threads(int(os.environ.get("OMP_NUM_THREADS", 1)))  # Snakemake's `threads`
        code = run_job(job.log_file, job.call)
        sys.stdout.flush()
    finally:
        with suppress(OSError):
            connection.sendall(bytes([code]))
        os._exit(code)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)  # taking the libraries down in order would take a second

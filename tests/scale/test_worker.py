"""A job that is handed to the run's worker behaves as one in a process of its own."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from grammetry.geometry.cpu.matrix import one_blas_thread
from grammetry.pipeline import worker
from studies import job_call

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a worker")


@pytest.fixture(scope="module")
def reached():
    return worker.start()


def start(folder, reached, part):
    """A job that stacks one table, which may be a pipe that keeps it waiting."""
    arguments = {"table": str(folder / "out.csv"), "parts": [str(part)]}
    call = job_call("tables.stack", arguments)
    command = [sys.executable, "-m", "grammetry.pipeline", folder / "log"]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    process.stdin.write(json.dumps(call | {"worker": reached}))
    process.stdin.close()
    return process


def writer_of(log):
    """The process that has the job's log open."""
    for link in (path / "fd/1" for path in Path("/proc").iterdir() if path.name.isdigit()):
        with suppress(OSError):  # it has just ended
            if link.readlink() == log:
                return int(link.parts[2])
    return None


@pytest.mark.parametrize("gone", [False, True])
def test_a_job_runs_with_a_worker_or_without(tmp_path, reached, gone):
    (tmp_path / "in.csv").write_text("a\n1\n")
    address = reached | {"address": str(tmp_path / "none")} if gone else reached
    assert start(tmp_path, address, tmp_path / "in.csv").wait(120) == 0
    assert (tmp_path / "out.csv").read_text() == "a\n1\n"
    assert (tmp_path / "log").read_text().startswith("done: ")


@pytest.mark.parametrize("killed", ["command", "job"])
def test_a_job_and_its_command_end_together(tmp_path, reached, killed):
    os.mkfifo(tmp_path / "in.csv")
    command = start(tmp_path, reached, tmp_path / "in.csv")
    deadline = time.monotonic() + 120
    while not (job := writer_of(tmp_path / "log")):
        assert command.poll() is None and time.monotonic() < deadline
    assert job != command.pid
    os.kill(job if killed == "job" else command.pid, signal.SIGKILL)
    assert command.wait(60)
    while writer_of(tmp_path / "log"):
        assert time.monotonic() < deadline
    assert ("The job was killed" in command.stderr.read()) == (killed == "job")


def test_the_kernel_can_lower_a_jobs_limit_from_another_thread():
    def limits():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    def in_the_kernel():
        with one_blas_thread():
            return limits()

    before = threadpool_limits(None)
    try:
        worker.limit_threads(2)
        with ThreadPoolExecutor(1) as second:
            assert second.submit(in_the_kernel).result() == {1}
        assert 2 in limits()
    finally:
        with before:  # restores the limits as it ends
            pass

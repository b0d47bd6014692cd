"""Jobs on one machine never share a GPU."""

import select
import subprocess
import sys

import pytest

HOLDER = """
import logging, pathlib, sys
from grammetry.models.gpus import claim
logging.basicConfig(stream=sys.stdout, level="INFO", format="%(message)s")
with claim(["a", "b", "c"], int(sys.argv[1]), pathlib.Path(sys.argv[2])) as held:
    print(*held, flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def start(tmp_path):
    """Starts a process that holds so many of three GPUs until its input ends."""
    processes = []

    def holder(wanted):
        command = [sys.executable, "-c", HOLDER, str(wanted), tmp_path]
        processes.append(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        return processes[-1]

    yield holder
    for process in processes:
        process.kill()
        process.communicate()


def said(process):
    assert select.select([process.stdout], [], [], 60)[0]
    return process.stdout.readline().decode().strip()


def test_each_job_gets_its_own_and_a_killed_job_frees_it(start):
    holders = {said(process): process for process in [start(1) for _ in range(3)]}
    assert sorted(holders) == ["0", "1", "2"]
    fourth = start(1)
    assert said(fourth) == "Waiting for a free GPU"
    holders["1"].kill()
    assert said(fourth) == "1"


def test_a_job_that_waits_for_two_holds_none(start):
    first = start(2)
    assert said(first) == "0 1"
    second = start(2)
    assert said(second) == "Waiting for a free GPU"
    third = start(1)
    assert (line if (line := said(third)).isdigit() else said(third)) == "2"
    first.kill()
    assert said(second) == "0 1"

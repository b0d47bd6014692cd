"""Jobs on one machine never share a GPU, and use none that does not work. No GPU is needed."""

import re
import select
import subprocess
import sys
import tempfile
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
import torch

from grammetry import InputError
from grammetry.models import gpus

HOLDER = """
import logging, pathlib, sys
from grammetry.models.gpus import claim
logging.basicConfig(stream=sys.stdout, level="INFO", format="%(message)s")
with claim(dict(enumerate("abc")), int(sys.argv[1]), pathlib.Path(sys.argv[2])) as held:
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


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """`machine(None, error)` has a GPU that works and one on which computing raises that error."""
    monkeypatch.setattr(gpus, "DEVICE_FILES", tmp_path)
    monkeypatch.setattr(gpus, "WSL_DRIVER", tmp_path / "libcuda.so.1")
    monkeypatch.setattr(torch.cuda, "device", nullcontext)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    for name in ("CUDA_VISIBLE_DEVICES", "SLURM_JOB_GPUS", "SLURM_GPUS_ON_NODE"):
        monkeypatch.delenv(name, raising=False)
    gpus.pass_over.cache_clear()

    def build(*faults, cuda=True):
        def ones(*shape, device):
            tried.append(index := torch.device(device).index)
            if faults[index]:
                raise faults[index]
            return torch.full(shape, 1.0)

        tried = []
        monkeypatch.setattr(torch, "ones", ones)
        monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: cuda)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(faults))
        monkeypatch.setattr(torch.cuda, "get_device_properties", lambda i: SimpleNamespace(uuid=i))
        return tried

    return build


def as_a_job(device):
    with gpus.own_gpus(device) as held:
        return tuple(held)


NO_CODE = RuntimeError("CUDA error: no kernel image is available\nFor debugging consider ...")
both_ways = pytest.mark.parametrize("choose", [as_a_job, gpus.usable_gpus])


def check_passed_over(choose, caplog, message, left=()):
    """`auto` warns once and goes on, and `cuda` is refused for the same reason."""
    assert choose("cpu") == () and not caplog.messages
    assert choose("auto") == choose("auto") == left
    [warning] = caplog.messages
    assert re.search(message, warning) and "\n" not in warning
    with pytest.raises(InputError, match=message):
        choose("cuda")


@both_ways
@pytest.mark.parametrize(
    ("faults", "message", "left"),
    [
        ([NO_CODE], r"GPU 0 \(CUDA error: no kernel image is available\)\. Install", ()),
        ([NO_CODE, None], "cannot compute on GPU 0", (1,)),
        ([torch.OutOfMemoryError(), None], "GPU 0 has no free memory", (1,)),
    ],
)
def test_a_gpu_is_tried_before_it_is_trusted(choose, faults, message, left, machine, caplog):
    machine(*faults)
    check_passed_over(choose, caplog, message, left)


@both_ways
def test_a_driver_that_is_too_old_is_named(choose, machine, monkeypatch, caplog):
    def start(index):
        raise RuntimeError("The NVIDIA driver on your system is too old. Please update it.")

    machine(None)
    monkeypatch.setattr(torch.cuda, "get_device_properties", start)
    check_passed_over(choose, caplog, r"\(The NVIDIA driver on your system is too old\)")


@both_ways
@pytest.mark.parametrize("place", ["workstation", "partition", "WSL"])
def test_a_cpu_build_beside_a_gpu_is_named(choose, place, machine, tmp_path, monkeypatch, caplog):
    machine(cuda=False)
    if place == "workstation":
        (tmp_path / "nvidia0").touch()
    elif place == "WSL":
        (tmp_path / "dxg").touch()
        assert choose("auto") == () and not caplog.messages  # it may be a GPU of another make
        (tmp_path / "libcuda.so.1").touch()
    else:
        monkeypatch.setenv("SLURM_JOB_GPUS", "0")
    check_passed_over(choose, caplog, "has a GPU, but torch .* is a build for the CPU alone")


def test_no_gpu_or_a_hidden_one_is_no_fault(machine, tmp_path, monkeypatch, caplog):
    machine(cuda=False)
    assert as_a_job("auto") == ()
    (tmp_path / "nvidia0").touch()
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert as_a_job("auto") == () and not caplog.messages
    with pytest.raises(InputError, match="sees no GPU here"):
        as_a_job("cuda")


def test_a_gpu_is_chosen_by_number(machine):
    machine(None, None)
    assert gpus.usable_gpus("auto") == (0, 1) and gpus.usable_gpus("cuda:1") == (1,)
    with pytest.raises(InputError, match=r"no device 'cuda:2'.*cuda:1"):
        gpus.usable_gpus("cuda:2")


def test_another_jobs_gpu_is_neither_tried_nor_made_the_default(machine, monkeypatch):
    tried, defaults = machine(None, None), []
    monkeypatch.setattr(torch.cuda, "device", lambda i: nullcontext(defaults.append(i)))
    with gpus.own_gpus("auto") as first:
        assert (first, as_a_job("auto"), tried) == ([0], (1,), [0, 1])
    assert defaults == [0, 1]

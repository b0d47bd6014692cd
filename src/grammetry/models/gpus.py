"""Choosing GPUs: only those that work, and on a shared machine only those that no job holds."""

import itertools
import os
import tempfile
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from grammetry.errors import InputError, gist
from grammetry.progress import log

DEVICE_FILES = Path("/dev")
WSL_DRIVER = Path("/usr/lib/wsl/lib/libcuda.so.1")
"""Under WSL, /dev/dxg stands for a GPU of any make. This file shows that it is NVIDIA's."""

_CURE = "Install a build of torch for this GPU and its driver (https://pytorch.org/get-started)"


def usable_gpus(device: str) -> tuple[int, ...]:
    """The indices of all the GPUs that `device` stands for and that work; none for the CPU."""
    return tuple(index for index in _visible(device) if _works(index, device))


@contextmanager
def own_gpus(device: str, wanted: int = 1) -> Iterator[list[int]]:
    """The indices of this job's GPUs, once they are free; none if it runs on the CPU.

    A GPU is tried only once it is ours, since a trial takes memory from the job that holds it.
    """
    import torch

    names = _visible(device)
    while True:
        with claim(names, min(wanted, len(names)), Path(tempfile.gettempdir())) as held:
            broken = [index for index in held if not _works(index, device)]
            if not broken:
                # A library that names no GPU then uses ours, not GPU 0. With -1 this does nothing.
                with torch.cuda.device(held[0] if held else -1):
                    yield held
                return
        names = {index: name for index, name in names.items() if index not in broken}


@contextmanager
def claim(names: Mapping[int, str], wanted: int, folder: Path) -> Iterator[list[int]]:
    """Lock `wanted` of the names, all at once or not at all. A killed job's locks fall with it."""
    paths = {index: folder / f"grammetry-{os.getuid()}-{name}" for index, name in names.items()}
    for attempt in itertools.count():
        with ExitStack() as locks:
            free = (index for index, path in paths.items() if _lock(path, locks))
            if len(held := list(itertools.islice(free, wanted))) == wanted:
                yield held
                return
        if attempt == 0:
            log.info("Waiting for a free GPU")
        time.sleep(0.2)


def _lock(path: Path, locks: ExitStack) -> bool:
    try:
        locks.enter_context(FileLock(path, blocking=False))
    except Timeout:
        return False
    return True


def _visible(device: str) -> dict[int, str]:
    """Each GPU's index, with a name for it that is the same in every job."""
    import torch

    if device == "cpu":
        return {}
    present = list(range(torch.cuda.device_count()))
    choices = {"auto": present, "cuda": present} | {f"cuda:{index}": [index] for index in present}
    if not present and device.startswith(("auto", "cuda")):
        _no_gpu(device)
    if device not in choices:
        names = ", ".join(["cpu", *(choices if present else ["auto"])])
        raise InputError(f"There is no device {device!r} here. Choose from: {names}.")
    try:
        with warnings.catch_warnings(action="ignore"):  # torch's own account of an old GPU
            return {i: str(torch.cuda.get_device_properties(i).uuid) for i in choices[device]}
    except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:  # as with an old driver
        pass_over(device, _wrong_build("start the GPU", error))
        return {}


def _no_gpu(device: str) -> None:
    """A machine that has none is no fault, unless one was asked for."""
    import torch

    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    in_slurm = os.environ.get("SLURM_JOB_GPUS") or os.environ.get("SLURM_GPUS_ON_NODE")
    in_wsl = (DEVICE_FILES / "dxg").exists() and WSL_DRIVER.exists()
    if not hidden and (in_slurm or in_wsl or any(DEVICE_FILES.glob("nvidia[0-9]*"))):
        built = torch.backends.cuda.is_built()
        fault = "cannot see it" if built else "is a build for the CPU alone"
        pass_over(device, f"This machine has a GPU, but torch {torch.__version__} {fault}. {_CURE}")
    elif device != "auto":
        raise InputError(f"The device is {device}, but torch sees no GPU here. Set it to cpu.")


def _works(index: int, device: str) -> bool:
    """torch also lists a GPU that it has no code for, and fails only when it computes there."""
    import torch

    try:
        ones = torch.ones(2, 2, device=f"cuda:{index}")
        (ones @ ones).sum().item()
    except torch.OutOfMemoryError:
        pass_over(device, f"GPU {index} has no free memory. End the programs that use it")
        return False
    except RuntimeError as error:
        pass_over(device, _wrong_build(f"compute on GPU {index}", error))
        return False
    return True


@cache  # to warn once
def pass_over(device: str, advice: str) -> None:
    """`auto` goes on with another GPU or with the CPU. A GPU that was asked for is refused."""
    if device != "auto":
        raise InputError(f"{advice}, or set the device to cpu.")
    log.warning("Warning: %s, or set the device to cpu. Going on without that GPU.", advice)


def _wrong_build(action: str, error: Exception) -> str:
    return f"torch cannot {action} ({gist(error).partition('. ')[0]}). {_CURE}"

"""Giving each job GPUs of its own on a machine that several jobs share."""

import fcntl
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import torch

from grammetry.errors import InputError


@contextmanager
def own_gpus(device: str, wanted: int = 1) -> Iterator[list[int]]:
    """The indices of this job's GPUs, once they are free; none if it runs on the CPU."""
    count = 0 if device == "cpu" else torch.cuda.device_count()
    if device == "cuda" and not count:
        raise InputError(
            "extraction.device is cuda, but torch sees no GPU here. Set it to auto or cpu, "
            "or install a CUDA build of torch."
        )
    names = [str(torch.cuda.get_device_properties(index).uuid) for index in range(count)]
    with claim(names, min(wanted, count), Path(tempfile.gettempdir())) as indices:
        yield indices


@contextmanager
def claim(names: Sequence[str], wanted: int, folder: Path) -> Iterator[list[int]]:
    """Lock `wanted` of the names, all at once or not at all. A killed job's locks fall with it."""
    while True:
        with ExitStack() as locks:
            held: list[int] = []
            for index, name in enumerate(names):
                if len(held) < wanted:
                    lock = locks.enter_context(
                        (folder / f"grammetry-{os.getuid()}-{name}").open("a")
                    )
                    try:
                        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    except BlockingIOError:
                        continue
                    held.append(index)
            if len(held) == wanted:
                yield held
                return
        time.sleep(0.2)

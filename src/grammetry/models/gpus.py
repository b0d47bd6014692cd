"""Giving each job GPUs of its own on a machine that several jobs share."""

import fcntl
import itertools
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

from grammetry.errors import InputError
from grammetry.progress import log


@contextmanager
def own_gpus(device: str, wanted: int = 1) -> Iterator[list[int]]:
    """The indices of this job's GPUs, once they are free; none if it runs on the CPU."""
    import torch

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
    for attempt in itertools.count():
        with ExitStack() as locks:
            paths = (folder / f"grammetry-{os.getuid()}-{name}" for name in names)
            free = (i for i, path in enumerate(paths) if _lock(locks.enter_context(path.open("a"))))
            if len(held := list(itertools.islice(free, wanted))) == wanted:
                yield held
                return
        if attempt == 0:
            log.info("Waiting for a free GPU")
        time.sleep(0.2)


def _lock(file: TextIO) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True

"""Snakemake, each time in a fresh copy of a process that has imported it, and none of our code.

Importing it takes longer than planning a small study.
"""

import gc
import multiprocessing
import os
import sys
from tempfile import NamedTemporaryFile

_FORKS = multiprocessing.get_context("forkserver")
_ALSO = ["snakemake.report.html_reporter", "smart_open", "filelock", "pydantic.main", "pytest"]
_FORKS.set_forkserver_preload(["snakemake.cli", *_ALSO])


def snakemake(arguments, folder, *, fails=False, env=None):
    """All that it printed. `env` is added to the environment."""
    with NamedTemporaryFile("r") as file:
        call = list(map(str, arguments)), folder, os.environ | (env or {}), file.name
        process = _FORKS.Process(target=_main, args=call)
        process.start()
        process.join()
        output = file.read()
    assert bool(process.exitcode) == fails, output[-6000:]
    return output


def _main(arguments, folder, env, output):
    from snakemake.cli import main

    gc.freeze()
    assert "grammetry" not in sys.modules  # or PYTHONPATH would come too late
    for stream in (1, 2):
        os.dup2(os.open(output, os.O_WRONLY | os.O_APPEND), stream)
    os.chdir(folder)
    os.environ.update(env)
    sys.path[:0] = filter(None, env.get("PYTHONPATH", "").split(os.pathsep))
    main(arguments)

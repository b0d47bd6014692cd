"""How the kernel's loops are compiled and cached.

No loop allocates, so none needs the GIL or reference counts. Python may call an `entry` alone:
the others have no Python wrapper, which would double the time to compile.
"""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def entry(function: Function) -> Function:
    """A loop that Python calls. It is cached on disk, with all that it calls in turn."""
    # Numba names a cache file after the function, and looks for changes in its own module alone.
    # With the stamp in the name no entry keeps a stale callee; and as each has one signature,
    # processes that race to write a file, even from unlike nodes, write the same code.
    function.__qualname__ += f"_{_stamp()}"
    try:
        return cast(Function, numba.njit(nogil=True, cache=True, **_OPTIONS)(function))
    except RuntimeError:  # nowhere to write a cache
        return cast(Function, numba.njit(nogil=True, **_OPTIONS)(function))


def compiled(function: Function, **options: Any) -> Function:
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS, **options)(function))


def inlined(function: Function) -> Function:
    """A step so small that passing it a `Cloud` would cost more than the step itself."""
    return compiled(function, forceinline=True)


def compiled_sum(function: Function) -> Function:
    """A float sum that may be reordered, which lets it use vector registers."""
    return compiled(function, fastmath={"reassoc", "contract"})


@cache
def _stamp() -> str:
    """A digest of this package's source, the compiler and the processor."""
    digest = hashlib.sha256(f"{numba.__version__} {binding.get_host_cpu_name()}".encode())
    for path in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:10]

"""How the kernel's loops are compiled and cached."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile a loop that allocates nothing, and so needs neither the GIL nor reference counts."""
    return _compile(function, fastmath=False)


def compiled_sum(function: Function) -> Function:
    """Like `compiled`, but a float sum may be reordered, which lets it use vector registers."""
    return _compile(function, fastmath={"reassoc", "contract"})


def _compile(function: Function, **options: Any) -> Function:
    # Numba names a cache file after the function, and looks for changes in its own module alone.
    # With the stamp in the name no caller keeps a stale callee; and as each loop has one signature,
    # processes that race to write a file, even from unlike nodes, write the same code.
    function.__qualname__ += f"_{_stamp()}"
    options |= {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # nowhere to write a cache
        return cast(Function, numba.njit(**options)(function))


@cache
def _stamp() -> str:
    """A digest of this package's source, the compiler and the processor."""
    digest = hashlib.sha256(f"{numba.__version__} {binding.get_host_cpu_name()}".encode())
    for path in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:10]

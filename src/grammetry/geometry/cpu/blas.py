"""The one BLAS call, made without the GIL and without the copy that mirrors its triangle."""

import ctypes
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import numpy as np
from numba.extending import get_cython_function_address
from numpy.typing import NDArray

_ssyrk = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 10)(
    get_cython_function_address("scipy.linalg.cython_blas", "ssyrk")
)


def upper_gram(x: NDArray[np.float32], out: NDArray[np.float32]) -> None:
    """Write x x^T to the upper triangle of `out`. BLAS sees both C-order arrays transposed."""
    n, width, side = (ctypes.byref(ctypes.c_int(size)) for size in (*x.shape, len(out)))
    one, zero = (ctypes.byref(ctypes.c_float(value)) for value in (1, 0))
    _ssyrk(b"L", b"T", n, width, one, x.ctypes.data, width, zero, out.ctypes.data, side)


def one_blas_thread() -> AbstractContextManager[Any]:
    """Keep BLAS from starting threads within ours. Only speed depends on it."""
    controller = _controller()
    return nullcontext() if controller is None else controller.limit(limits=1, user_api="blas")


@cache
def _controller() -> Any:
    try:
        from threadpoolctl import ThreadpoolController
    except ImportError:
        return None
    return ThreadpoolController()

"""The one way kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call, without the GIL, keeping the machine code where that is possible."""
    # NumPy's error model drops the zero test from every division.
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    # Where nothing is writable, as in many containers, each process compiles for itself.
    with suppress(RuntimeError):
        compiled.enable_caching()
    return cast(Function, compiled)

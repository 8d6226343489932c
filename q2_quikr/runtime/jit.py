"""The one way kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call, without the GIL, keeping the machine code where that is possible."""
    # NumPy's error model drops the zero test from every division.
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    try:
        compiled.enable_caching()
    except RuntimeError:
        # Nothing is writable, as in many containers: compile in each process instead.
        pass
    return cast(Function, compiled)

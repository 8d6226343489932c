"""The one way kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# NumPy's error model drops the zero test from every division.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_STEP_OPTIONS: dict[str, Any] = _OPTIONS | {"_nrt": False, "no_cpython_wrapper": True}

# In kernels this widens a number, and spares a step being compiled for each literal it is given.
as_int = cast(Callable[[Any], int], np.int64)


@cache
def _source_stamp() -> bytes:
    """numba watches only a kernel's own file, and would miss a change to a step or a constant.

    It also goes by the file's time, which packing an install into an image can change.
    """
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return sha256(b"".join(map(Path.read_bytes, files))).digest()


def kernel(function: Function) -> Function:
    """Compile on first call, without the GIL, keeping the machine code where that is possible."""
    compiled = numba.njit(**_OPTIONS)(function)
    # Where nothing is writable, as in many containers, each process compiles for itself.
    with suppress(RuntimeError):
        compiled.enable_caching()
        compiled._cache._cache_file._source_stamp = _source_stamp()
    return cast(Function, compiled)


def step(function: Function) -> Function:
    """Compile part of a kernel. Only kernels can call it, and it cannot allocate.

    In return it counts no references, which would cost more than most steps do.
    """
    return cast(Function, numba.njit(**_STEP_OPTIONS)(function))


def inline(function: Function) -> Function:
    """Paste a function into its callers. Unlike a step, it may return a slice of an array."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))

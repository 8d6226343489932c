"""The one way kernels are compiled. With NUMBA_DISABLE_JIT=1 they run as the Python they are."""

import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from .numba_internals import NO_REFERENCE_COUNTS, cache_machine_code

Function = TypeVar("Function", bound=Callable[..., Any])

# NumPy's error model drops the zero test from every division.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_STEP_OPTIONS: dict[str, Any] = _OPTIONS | NO_REFERENCE_COUNTS | {"no_cpython_wrapper": True}
_RELATIVE_IMPORT = re.compile(rb"^from (\.+)([\w.]*) import (\w+)", re.MULTILINE)

# In kernels this widens a number, and spares a step being compiled for each literal it is given.
as_int = cast(Callable[[Any], int], np.int64)


def kernel(function: Function) -> Function:
    """Compile on first call, without the GIL, keeping the machine code where that is possible."""
    return _cached(function, _OPTIONS)


def kernel_in_place(function: Function) -> Function:
    """Compile a kernel that, like a step, only fills arrays that it is given."""
    return _cached(function, _OPTIONS | NO_REFERENCE_COUNTS)


def step(function: Function) -> Function:
    """Compile part of a kernel. Only kernels can call it, and it cannot allocate.

    In return it counts no references, which would cost more than most steps do.
    """
    return cast(Function, numba.njit(**_STEP_OPTIONS)(function))


def hot_step(function: Function) -> Function:
    """Compile a step that is called so often that passing its arguments would show."""
    return cast(Function, numba.njit(forceinline=True, **_STEP_OPTIONS)(function))


def inline(function: Function) -> Function:
    """Paste a function into its callers, which spares compiling it for each set of literals."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


def _cached(function: Function, options: dict[str, Any]) -> Function:
    compiled = numba.njit(**options)(function)
    if compiled is not function:
        cache_machine_code(compiled, partial(_source_stamp, Path(function.__code__.co_filename)))
    return cast(Function, compiled)


@cache
def _source_stamp(module: Path) -> bytes:
    """Hash a module and all of ours that it imports, since their code is compiled into its own."""
    sources, waiting = {}, [module]
    while waiting:
        path = waiting.pop()
        if path not in sources and path.is_file():
            sources[path] = path.read_bytes()
            for dots, name, first in _RELATIVE_IMPORT.findall(sources[path]):
                target = path.parents[len(dots) - 1].joinpath(*name.decode().split("."))
                waiting += [target.with_suffix(".py"), target / "__init__.py"]
                waiting.append(target / f"{first.decode()}.py")
    return sha256(b"".join(sources[path] for path in sorted(sources))).digest()


class _CompileNotice(event.Listener):
    """Says once why a first run is slow."""

    said = False

    def on_start(self, compiling: Any) -> None:
        if self.said or not compiling.data["dispatcher"].__module__.startswith("q2_quikr"):
            return
        self.said = True
        notice = "q2-quikr is compiling for this computer, which takes up to a minute."
        print(notice, file=sys.stderr)
        if not sys.stderr.isatty():
            # Without --verbose, `qiime` sends both streams to a log.
            with suppress(OSError), Path("/dev/tty").open("w") as terminal:
                print(notice, file=terminal)

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())

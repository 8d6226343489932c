"""All that we use of numba beyond its public interface. tests/runtime fails if it changes.

numba's own cache will not do. It watches only a kernel's own file, and so misses a change to a
step or a constant. It goes by that file's time, which packing an image can alter. And a damaged
entry or a full disk stops the run, where a cache should only ever cost time.
"""

import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import numba
from numba import config
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

Result = TypeVar("Result")

# Counting references to arrays costs more than most steps do, and no public option turns it off.
NO_REFERENCE_COUNTS = {"_nrt": False}


def cache_machine_code(dispatcher: Any, stamp: Callable[[], bytes]) -> None:
    """Keep a function's machine code for as long as `stamp` returns the same bytes."""
    # Where nothing is writable, as in many containers, each process compiles for itself.
    with suppress(RuntimeError):
        dispatcher._cache = _Cache(dispatcher.py_func, stamp)


def cached_result(function: Callable[[], Result], stamp: bytes) -> Result:
    """Return what a slow function does, and keep it with the machine code under this `stamp`."""
    try:
        files = _Cache(function, lambda: stamp)._cache_file
    except RuntimeError:
        return function()
    # It has no signature, and suits any processor.
    key = None, None, None
    if (result := files.load(key)) is None:
        result = function()
        with suppress(OSError):
            files.save(key, result)
    return result


class _Cache(FunctionCache):
    def __init__(self, function: Callable[..., Any], stamp: Callable[[], bytes]) -> None:
        super().__init__(function)
        name = f"{function.__module__.rpartition('.')[2]}.{function.__qualname__}"
        self._cache_file = _CheckedFiles(Path(self.cache_path, name), stamp)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


class _CheckedFiles:
    """A file for each signature, led by a digest of its content and of the source's stamp."""

    def __init__(self, stem: Path, stamp: Callable[[], bytes]) -> None:
        self._stem, self._stamp = stem, stamp

    def load(self, key: Any) -> Any:
        with suppress(OSError):
            stored = self._path(key).read_bytes()
            if stored[:32] == self._digest(stored[32:]):
                return pickle.loads(stored[32:])
        return None

    def save(self, key: Any, value: Any) -> None:
        content = dumps(value)
        with TemporaryDirectory(dir=self._stem.parent) as folder:
            draft = Path(folder, "draft")
            draft.write_bytes(self._digest(content) + content)
            draft.replace(self._path(key))

    def _path(self, key: Any) -> Path:
        signature, processor, _ = key
        variant = repr(
            (signature, processor, sys.version, numba.__version__, vars(config)["BOUNDSCHECK"])
        )
        return Path(f"{self._stem}-{sha256(variant.encode()).hexdigest()[:16]}.nbc")

    def _digest(self, content: bytes) -> bytes:
        return sha256(self._stamp() + content).digest()

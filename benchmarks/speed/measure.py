"""Timing a call, finding the most memory that it takes, and setting that beside a peer."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

from ..common import print_table


class Row(NamedTuple):
    """A line of the one table. `against` is a peer's time, or our own on other work."""

    work: str
    ours: str
    against: str = ""
    ratio: str = ""
    note: str = ""


def print_rows(rows: Iterator[Row]) -> None:
    def measured() -> Row | None:
        # What the actions print is no part of the table.
        with redirect_stdout(sys.stderr):
            return next(rows, None)

    print_table(["Work", "Ours", "Against", "Ratio", "Accuracy, or memory"], iter(measured, None))


def in_seconds(seconds: float) -> str:
    return f"{float(f'{seconds:.3g}'):,g} s"


def compared(work: str, ours: float, peer: str, theirs: float, note: str = "") -> Row:
    """Return a row whose ratio is how many times as fast we are."""
    ratio = float(f"{theirs / ours:.2g}")
    return Row(
        work, in_seconds(ours), f"{peer}, {in_seconds(theirs)}", f"{ratio:,g}× as fast", note
    )


def grown(work: str, usual: float, large: float, note: str = "") -> Row:
    """Return a row whose ratio is how many times as long a larger input takes."""
    return Row(work, in_seconds(large), in_seconds(usual), f"{large / usual:.1f}× as long", note)


def timed(call: Callable[[], object], repeats: int = 3) -> tuple[float, object]:
    """Return the fewest seconds of wall clock that a call took, and its last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def with_peak_memory(function: Callable[..., object], *arguments: object) -> tuple[object, float]:
    """Call a module's function in a new process. Return its result and that process's peak GB."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_call_and_look, function, arguments).result()


def _call_and_look(function: Callable[..., object], arguments: tuple) -> tuple[object, float]:
    result = function(*arguments)
    # Unlike getrusage, this mark does not carry over from the parent process.
    (kibibytes,) = re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())
    return result, int(kibibytes) * 1024 / 1e9

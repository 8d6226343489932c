"""Ordered, interruptible work on several threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count(jobs: int) -> int:
    """Return `jobs`, or for 0 the number of cores this process may use."""
    if jobs:
        return jobs
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int
) -> Iterator[Result]:
    """Yield `function(item)` in order, drawing only a few items ahead.

    A kernel cannot be interrupted, so Ctrl-C takes as long as one item does: keep items short.
    """
    threads = thread_count(jobs)
    if threads == 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def with_progress(items: Iterable[Item], total: int, unit: str) -> Iterable[Item]:
    """Show a progress bar on standard error once the work has taken a second."""
    return tqdm(items, total=total, unit=unit, delay=1, leave=False)

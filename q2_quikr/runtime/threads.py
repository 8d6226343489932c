"""Ordered, interruptible work on several threads."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")


class _Worker(threading.local):
    """The signals to stop of every pool that this thread works under."""

    stops: tuple[threading.Event, ...] = ()


_worker = _Worker()


def thread_count(jobs: int) -> int:
    """Return `jobs`, or for 0 the number of cores this process may use."""
    if jobs:
        return jobs
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def jobs_for_each(jobs: int, samples: int) -> int:
    """Share threads among samples, rounding up so that none is idle."""
    return -(-thread_count(jobs) // max(samples, 1))


def stop_if_abandoned() -> None:
    """End a worker's long item early once Ctrl-C or an error has ended the whole run."""
    if any(stop.is_set() for stop in _worker.stops):
        raise CancelledError


def map_in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int
) -> Iterator[Result]:
    """Yield `function(item)` in order, drawing only a few items ahead.

    A kernel cannot be interrupted, so keep each call of one short. An item may be long if it
    calls this function in turn, or `stop_if_abandoned`.
    """
    threads = thread_count(jobs)
    if threads == 1:
        for item in items:
            stop_if_abandoned()
            yield function(item)
        return
    stop = threading.Event()
    stops = (*_worker.stops, stop)
    pool = ThreadPoolExecutor(threads, initializer=setattr, initargs=(_worker, "stops", stops))
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            stop_if_abandoned()
            pending.append(pool.submit(function, item))
            while pending and (pending[0].done() or len(pending) > 2 * threads):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def map_samples(
    function: Callable[[str, int], Result], names: Sequence[str], jobs: int
) -> dict[str, Result]:
    """Call `function(name, jobs)` for each sample. Spare threads work inside the samples."""
    own, threads = jobs_for_each(jobs, len(names)), min(thread_count(jobs), max(1, len(names)))
    results = map_in_threads(lambda name: function(name, own), names, threads)
    return dict(zip(names, with_progress(results, len(names), "sample"), strict=True))


def slices(length: int, size: int) -> list[slice]:
    """Cut a range into pieces of work; an empty range gives one empty piece."""
    return [slice(start, min(start + size, length)) for start in range(0, max(length, 1), size)]


def read_ahead(items: Iterable[Item]) -> Iterator[Item]:
    """Yield `items` while another thread produces the next few."""
    iterator = iter(items)
    with ThreadPoolExecutor(1) as pool:
        pending = deque(pool.submit(next, iterator, None) for _ in range(3))
        while (item := pending.popleft().result()) is not None:
            pending.append(pool.submit(next, iterator, None))
            yield item


def with_progress(items: Iterable[Item], total: int, unit: str) -> Iterable[Item]:
    """Show a progress bar on standard error once the work has taken a second."""
    return tqdm(items, total=total, unit=unit, delay=1, leave=False)

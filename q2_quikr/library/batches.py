"""A sample's reads, however they are given, as a stream of checked batches."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import numpy as np

from ..runtime.threads import slices
from ..sequences.codes import ScoredSequences, Sequences
from ..sequences.cutting import cut

# The reads of a batch, or its first and second mates.
Batch = tuple[Sequences, ...]
# A sample's reads, its first and second mates, or a function that streams batches of either.
Reads = Sequences | Batch | Callable[[], Iterable[Batch]]
ScoredBatch = tuple[ScoredSequences, ...]

_FIRST_READS = 2000
_READS_PER_BATCH = 4096


def batches_of(reads: Reads) -> Iterator[ScoredBatch]:
    for batch in reads() if callable(reads) else [reads if isinstance(reads, tuple) else (reads,)]:
        if len(batch) not in (1, 2) or len(batch[0]) != len(batch[-1]):
            raise ValueError("Give a sample's reads, or as many second mates as first ones.")
        for mate in batch:
            mate.check()
        scored, count = tuple(map(ScoredSequences.of, batch)), len(batch[0])
        if count <= 2 * _READS_PER_BATCH:
            yield scored
            continue
        for part in slices(count, _READS_PER_BATCH):
            rows = np.arange(part.start, part.stop)
            yield tuple(cut(mate, rows) for mate in scored)


def first_reads(batches: Iterator[ScoredBatch]) -> tuple[ScoredBatch, Iterator[ScoredBatch]]:
    """Return the first reads as one batch, and then all batches, those included."""
    seen: list[ScoredBatch] = []
    while sum(len(batch[0]) for batch in seen) < _FIRST_READS and (batch := next(batches, None)):
        seen.append(batch)
    empty = (ScoredSequences.of(Sequences.from_codes([])),)
    first = tuple(map(ScoredSequences.concatenate, zip(*seen, strict=True))) or empty
    return first, chain(seen, batches)

"""A sample's reads, however they are given, as a stream of checked batches."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from ..runtime.threads import slices
from ..sequences.codes import ScoredSequences, Sequences
from ..sequences.cutting import cut
from ..sequences.packed import LEAST_QUALITY, POOR

# The reads of a batch, or its first and second mates.
Batch = tuple[Sequences, ...]
# A sample's reads, its first and second mates, or a function that streams batches of either.
Reads = Sequences | Batch | Callable[[], Iterable[Batch]]
ScoredBatch = tuple[ScoredSequences, ...]

_READS_PER_BATCH = 8192
# Phred+64 that was imported as Phred+33 is too high by this, and its best bases lie in this range.
_PHRED_64, _BEST_IN_PHRED_64 = 31, range(61, 76)
# No instrument that wrote it read further.
_LONGEST_IN_PHRED_64 = 320


def batches_of(reads: Reads) -> Iterator[ScoredBatch]:
    """Qualities belong to a file and not to its run, so each sample's are mended by themselves."""
    shift, all_failed = None, True
    for batch in checked_batches(reads):
        if shift is None:
            shift = np.uint8(_PHRED_64 * _is_phred_64(batch))
        # Some converters give every base the lowest quality, in place of none.
        all_failed = all_failed and _best_quality(batch) < LEAST_QUALITY[POOR]
        if all_failed:
            batch = tuple(ScoredSequences.of(Sequences(m.codes, m.offsets)) for m in batch)
        elif shift:
            batch = tuple(replace(m, qualities=m.qualities.clip(shift) - shift) for m in batch)
        yield batch


def _best_quality(batch: ScoredBatch) -> int:
    return max(int(mate.qualities.max(initial=0)) for mate in batch)


def _is_phred_64(batch: ScoredBatch) -> bool:
    return _best_quality(batch) in _BEST_IN_PHRED_64 and all(
        mate.qualities.min(initial=_PHRED_64) >= _PHRED_64
        and mate.lengths.max() <= _LONGEST_IN_PHRED_64
        for mate in batch
    )


def checked_batches(reads: Reads) -> Iterator[ScoredBatch]:
    for batch in reads() if callable(reads) else [reads if isinstance(reads, tuple) else (reads,)]:
        if len(batch) not in (1, 2) or len(batch[0]) != len(batch[-1]):
            raise ValueError("Give a sample's reads, or as many second mates as first ones.")
        for mate in batch:
            mate.check()
        scored, count = tuple(map(ScoredSequences.of, batch)), len(batch[0])
        if count > 2 * _READS_PER_BATCH:
            for part in slices(count, _READS_PER_BATCH):
                yield tuple(cut(mate, np.arange(part.start, part.stop)) for mate in scored)
        elif count:
            yield scored

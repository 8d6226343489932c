"""Watching the rest of a long file for reads that its first part did not show.

Reading a deep sample through before the work would add half to the work's time. So the work starts
on the layout of its first part, and is begun anew in the rare case that the rest is different.
"""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
from scipy.special import bdtr

from ..runtime.threads import map_in_threads, stop_if_abandoned
from ..sequences.codes import Sequences
from ..sequences.cutting import cut
from .batches import Batch, Reads, checked_batches
from .held_words import held_words
from .sampling import Pool
from .tuning import POOLED_READS, SURPRISING_CHANCE, SURPRISING_GAIN

_WORD = 9


class SurpriseError(Exception):
    """The pool does not stand for a sample's later reads."""


class Lookout:
    """`samples` are the run's, of which the unfinished ones raise `SurpriseError` as they are read.

    Only the first `width` bases of a read are looked at.
    """

    def __init__(self, samples: Mapping[str, Reads], pool: Pool, width: int) -> None:
        self._pool, self._width, self._unchecked = pool, width, set(pool.unfinished)
        self._watched = {n: partial(self._watch, n, samples[n]) for n in pool.unfinished}
        held = {name: batches.__iter__ for name, batches in pool.held.items()}
        self.samples: Mapping[str, Reads] = {**samples, **self._watched, **held}

    def finish(self, jobs: int) -> None:
        """Read those through that the work has not."""

        def read_through(name: str) -> None:
            for _ in self._watched[name]():
                stop_if_abandoned()

        list(map_in_threads(read_through, sorted(self._unchecked), jobs))

    def _watch(self, name: str, reads: Reads) -> Iterator[Batch]:
        pool, seen, drawn = self._pool, 0, 0
        pooled = self._starts(pool.mates[0], np.flatnonzero(pool.samples == pool.names.index(name)))
        compare = partial(_compare, _holders(pooled, self._width), len(pooled))
        later: list[Sequences] = []
        for batch in checked_batches(reads):
            yield batch
            # Each comparison is of a stretch about as long as all before it.
            seen += len(batch[0])
            stride = 1 + 2 * seen // POOLED_READS
            later.append(self._starts(batch[0], np.arange(seen % stride, len(batch[0]), stride)))
            drawn += len(later[-1])
            if drawn >= POOLED_READS:
                compare(Sequences.concatenate(later), self._width)
                later, drawn = [], 0
        if later:
            compare(Sequences.concatenate(later), self._width)
        self._unchecked.discard(name)

    def _starts(self, reads: Sequences, rows: np.ndarray) -> Sequences:
        return cut(Sequences(reads.codes, reads.offsets), rows, 0, self._width)


def _compare(pooled_holders: np.ndarray, pooled: int, later: Sequences, width: int) -> None:
    holders = _holders(later, width)
    words = np.flatnonzero(holders * pooled > SURPRISING_GAIN * len(later) * pooled_holders)
    words = words[holders[words] > 2]
    before, after = pooled_holders[words], holders[words]
    if (bdtr(before, before + after, pooled / (pooled + len(later))) < SURPRISING_CHANCE).any():
        raise SurpriseError


def _holders(starts: Sequences, width: int) -> np.ndarray:
    held, holders = held_words(starts, width, _WORD), np.zeros(4**_WORD, np.int64)
    holders[held["word"]] = held["reads"]
    return holders

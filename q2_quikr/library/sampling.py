"""A pool of reads that stands for a whole run."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from hashlib import sha256

import numpy as np

from ..runtime.threads import map_in_threads, stop_if_abandoned
from ..sequences.codes import ScoredSequences, Sequences
from ..sequences.cutting import cut
from .batches import Reads, ScoredBatch, batches_of
from .tuning import (
    FIRST_LOOK,
    LEAST_POOLED,
    LEAST_READ_THROUGH,
    LONG_POOL_SHARE,
    LONG_READ,
    POOLED_READS,
    SAMPLES_PER_READ_THROUGH,
)


@dataclass(frozen=True)
class Pool:
    """Reads or pairs from every sample.

    Attributes
    ----------
    samples, weights
        For each read: its sample's place in `names`, and about how many reads it stands for.
    glimpsed, unfinished
        The samples of which only the head was read, and those that were read as far as allowed.
    held
        All the batches of some small samples, which need not be read again.
    """

    mates: ScoredBatch
    samples: np.ndarray
    weights: np.ndarray
    names: list[str]
    glimpsed: frozenset[str]
    unfinished: frozenset[str]
    held: dict[str, list[ScoredBatch]]

    def __len__(self) -> int:
        return len(self.samples)

    def share(self, marked: np.ndarray) -> float:
        return float(self.weights @ marked / max(self.weights.sum(), 1))

    def shares_by_sample(self, marked: np.ndarray) -> np.ndarray:
        count = len(self.names)
        drawn = np.bincount(self.samples, minlength=count)
        return np.bincount(self.samples, marked, count) / np.maximum(drawn, 1)


@dataclass(frozen=True)
class _Drawn:
    mates: ScoredBatch
    seen: int
    finished: bool
    batches: list[ScoredBatch]


def draw_pool(
    samples: Mapping[str, Reads], jobs: int, reach: float, also_whole: Collection[str] = ()
) -> Pool:
    """Draw at random from `reach` reads of a few samples, and from the heads of the rest.

    A file may be sorted by amplicon or start with junk, but reading every one to its end would
    take a third as long as denoising. Names decide which are, so that order does not.
    """
    names = sorted(samples, key=lambda name: sha256(name.encode()).digest())
    through = max(LEAST_READ_THROUGH, len(names) // SAMPLES_PER_READ_THROUGH)
    whole = {*names[:through], *also_whole}
    quota = max(POOLED_READS // max(len(names), 1), LEAST_POOLED)
    whole_quota = max(quota, POOLED_READS // max(2 * len(whole), 1))

    def draw(name: str) -> _Drawn:
        return _draw(samples[name], *((whole_quota, reach) if name in whole else (quota, quota)))

    drawn = dict(zip(names, map_in_threads(draw, names, jobs), strict=True))
    filled = [each.mates for each in drawn.values() if each.seen]
    if len({len(each) for each in filled}) > 1:
        raise ValueError("Some samples are pairs and others are not. Give each kind by itself.")
    empty = (ScoredSequences.of(Sequences.from_codes([])),)
    mates = tuple(map(ScoredSequences.concatenate, zip(*filled, strict=True))) or empty
    counts = np.array([len(each.mates[0]) if each.seen else 0 for each in drawn.values()], int)
    usual = np.median([drawn[name].seen for name in whole] or [0])
    depths = [each.seen if each.finished else max(each.seen, usual) for each in drawn.values()]
    numbers = np.repeat(np.arange(len(names)), counts)
    weights = (depths / np.maximum(counts, 1))[numbers]
    stopped = frozenset(name for name, each in drawn.items() if not each.finished)
    held = {name: each.batches for name, each in drawn.items() if each.batches}
    return Pool(mates, numbers, weights, names, stopped - whole, stopped & whole, held)


def _draw(reads: Reads, quota: int, reach: float) -> _Drawn:
    """Keep the reads with the lowest random keys."""
    rng, keys, seen = np.random.default_rng(0), np.zeros(0), 0
    pieces: list[ScoredBatch] = []
    batches: list[ScoredBatch] = []
    for batch in batches_of(reads):
        stop_if_abandoned()
        if not seen and np.median(batch[0].lengths) > LONG_READ:
            quota = max(int(quota * LONG_POOL_SHARE), LEAST_POOLED)
        own, seen = rng.random(len(batch[0])), seen + len(batch[0])
        # About twice the quota are this low, so the keys that it turns away would not be kept.
        rows = np.flatnonzero(own < 2 * quota / seen)
        pieces.append(tuple(cut(mate, rows) for mate in batch))
        keys = np.append(keys, own[rows])
        batches = [*batches, batch] if seen < min(reach, FIRST_LOOK) else []
        if seen >= reach:
            break
    order, mates = np.argsort(keys)[:quota], zip(*pieces, strict=True)
    kept = tuple(cut(ScoredSequences.concatenate(mate), order) for mate in mates)
    return _Drawn(kept, seen, seen < reach, batches)

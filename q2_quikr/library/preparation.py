"""Raw reads to their inserts: cut by the run's layout, merged, turned to one strand, and packed."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..runtime.jit import kernel_in_place
from ..runtime.threads import map_in_threads
from ..sequences.packed import GRADES, UNKNOWN, Packed, Summaries, pack, summaries
from .batches import Reads, ScoredBatch, batches_of
from .trimming import TOO_SHORT, Recipe, trim

QUALITIES = 256
# What is known of a read besides its bases. `worth` is the sum of its bases' grades.
TALLY = np.dtype([("hash", np.int64), *((n, np.int32) for n in ("worth", "flipped", "primed"))])
_QUALITY_STRIDE = 16


class Inserts(NamedTuple):
    """A prepared batch. `groups` are as `trim` gives them, and `qualities` is a histogram."""

    packed: Packed
    tallies: np.ndarray
    grade_hashes: np.ndarray
    groups: np.ndarray
    qualities: np.ndarray


def inserts_of(reads: Reads, recipe: Recipe, jobs: int = 1) -> Iterator[Inserts]:
    """Stream one sample's reads."""
    return map_in_threads(lambda batch: prepare(batch, recipe), batches_of(reads), jobs)


def prepare(batch: ScoredBatch, recipe: Recipe) -> Inserts:
    trimmed = trim(batch, recipe)
    packed, groups = pack(trimmed.inserts), trimmed.groups
    summed = summaries(packed)
    tallies, known = tallies_of(summed), packed.lengths - summed.bases[:, UNKNOWN]
    tallies["flipped"], tallies["primed"] = trimmed.flipped, trimmed.primed
    groups[(groups >= 0) & (known < trimmed.shortest)] = TOO_SHORT
    histogram, inserts = np.zeros(QUALITIES, np.int64), trimmed.inserts
    _sample_qualities(inserts.qualities, inserts.offsets, groups, tallies, histogram)
    return Inserts(packed, tallies, summed.grade_hashes, groups, histogram)


def tallies_of(summed: Summaries) -> np.ndarray:
    """Return the `TALLY` of each sequence as far as its bases give it."""
    tallies = np.zeros(len(summed.hashes), TALLY)
    tallies["hash"] = summed.hashes
    tallies["worth"] = summed.bases @ np.arange(GRADES, dtype=np.int32)
    return tallies


@kernel_in_place
def _sample_qualities(
    qualities: np.ndarray,
    offsets: np.ndarray,
    groups: np.ndarray,
    tallies: np.ndarray,
    histogram: np.ndarray,
) -> None:
    """Count a few qualities of each usable read, at places that its content alone decides."""
    for row in range(len(groups)):
        for shift in range(0, 64 if groups[row] >= 0 else 0, _QUALITY_STRIDE):
            share = tallies[row]["hash"] >> shift & 0xFFFF
            histogram[
                qualities[offsets[row] + (share * (offsets[row + 1] - offsets[row]) >> 16)]
            ] += 1

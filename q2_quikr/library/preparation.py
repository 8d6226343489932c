"""Raw reads to their inserts: cut by the run's layout, merged, turned to one strand, and packed."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..runtime.threads import map_in_threads
from ..sequences.codes import ScoredSequences
from ..sequences.packed import UNKNOWN, Packed, pack, summaries
from .batches import Reads, ScoredBatch, batches_of
from .trimming import TOO_SHORT, Recipe, trim

QUALITIES = 256
# What is known of a read besides its bases. `worth` is the sum of its bases' grades.
TALLY = np.dtype([("hash", np.int64), *((n, np.int32) for n in ("worth", "flipped", "primed"))])
_QUALITY_STRIDE = 16


@dataclass(frozen=True)
class Inserts:
    """A prepared batch. `groups` are as `trim` gives them, and `qualities` is a histogram."""

    packed: Packed
    tallies: np.ndarray
    groups: np.ndarray
    qualities: np.ndarray


def inserts_of(reads: Reads, recipe: Recipe, jobs: int = 1) -> Iterator[Inserts]:
    """Stream one sample's reads."""
    return map_in_threads(lambda batch: prepare(batch, recipe), batches_of(reads), jobs)


def prepare(batch: ScoredBatch, recipe: Recipe) -> Inserts:
    trimmed = trim(batch, recipe)
    packed, groups = pack(trimmed.inserts), trimmed.groups
    tallies = np.empty(len(groups), TALLY)
    tallies["hash"], bases = summaries(packed)
    tallies["worth"] = bases[:, 1] + 2 * bases[:, 2] + 3 * bases[:, 3]
    tallies["flipped"], tallies["primed"] = trimmed.flipped, trimmed.primed
    groups[(groups >= 0) & (packed.lengths - bases[:, UNKNOWN] < trimmed.shortest)] = TOO_SHORT
    usable = np.flatnonzero(groups >= 0)
    return Inserts(
        packed, tallies, groups, _sample_qualities(trimmed.inserts, usable, tallies["hash"])
    )


def _sample_qualities(inserts: ScoredSequences, rows: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    """Count a few qualities of each read, at places that its content alone decides."""
    lengths = inserts.lengths[rows]
    places = (hashes[rows, None] >> np.arange(0, 64, _QUALITY_STRIDE) & 0xFFFF) * lengths[:, None]
    sampled = inserts.qualities[inserts.offsets[rows, None] + (places >> 16)]
    return np.bincount(sampled.ravel(), minlength=QUALITIES)

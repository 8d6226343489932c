"""Raw reads to their inserts: trimmed, merged, turned to one strand, and packed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..defaults.composition import MIN_READ_LENGTH
from ..runtime.threads import map_in_threads
from ..sequences.codes import ScoredSequences
from ..sequences.cutting import cut
from ..sequences.packed import UNKNOWN, Packed, pack, summaries
from ..sequences.strands import lie_backward
from . import mates
from .batches import ScoredBatch
from .layout import NO_PRIMER, Hits, Layout, before_adapter, far_ends_of, find_primers, lead_of
from .primer_list import Primer

QUALITIES = 256
# What is known of a read besides its bases. `worth` is the sum of its bases' grades.
TALLY = np.dtype([("hash", np.int64), *((n, np.int32) for n in ("worth", "flipped", "primed"))])
_QUALITY_STRIDE = 16


@dataclass(frozen=True)
class Recipe:
    """How to prepare one sample's reads.

    Attributes
    ----------
    votes
        The `strand_votes` that turn reads which have no primer; without them these stay as given.
    limit
        If not 0, single reads that do not reach a primer are cut to this length, or left out.
    merge
        Without it, mates are joined even where they overlap.
    """

    layout: Layout
    votes: np.ndarray | None
    limit: int = 0
    merge: bool = True


@dataclass(frozen=True)
class Inserts:
    """A prepared batch. `usable` leaves out what is too short; `qualities` is a histogram."""

    packed: Packed
    tallies: np.ndarray
    usable: np.ndarray
    qualities: np.ndarray


def prepare_all(batches: Iterable[ScoredBatch], recipe: Recipe, jobs: int) -> Iterator[Inserts]:
    return map_in_threads(lambda batch: prepare(batch, recipe), batches, jobs)


def prepare(batch: Sequence[ScoredSequences], recipe: Recipe) -> Inserts:
    inserts, strands, primed = trim(batch, recipe)
    flipped = strands < 0
    if recipe.votes is not None and not strands.all():
        flipped |= (strands == 0) & lie_backward(inserts, recipe.votes)
    if flipped.any():
        inserts = cut(inserts, flipped=flipped)
    packed = pack(inserts)
    tallies = np.empty(len(inserts), TALLY)
    tallies["hash"], bases = summaries(packed)
    tallies["worth"] = bases[:, 1] + 2 * bases[:, 2] + 3 * bases[:, 3]
    tallies["flipped"], tallies["primed"] = flipped, primed
    usable = np.flatnonzero(packed.lengths - bases[:, UNKNOWN] >= MIN_READ_LENGTH)
    return Inserts(packed, tallies, usable, _sample_qualities(inserts, usable, tallies["hash"]))


class Trimmed(NamedTuple):
    """The inserts, each one's strand by its primers (1, -1 or 0), and whether it had them."""

    inserts: ScoredSequences
    strands: np.ndarray
    primed: np.ndarray


def trim(batch: Sequence[ScoredSequences], recipe: Recipe) -> Trimmed:
    layout = recipe.layout
    if layout.quality_shift:
        shift = np.uint8(layout.quality_shift)
        batch = [replace(m, qualities=np.maximum(m.qualities, shift) - shift) for m in batch]
    lead = lead_of(layout.long_reads, far=False)
    hits = [find_primers(mate, layout.primers, lead) for mate in batch]
    return (
        _trim_pairs(batch, hits, recipe)
        if len(batch) == 2
        else _trim_reads(batch[0], hits[0], recipe)
    )


def _trim_pairs(batch: Sequence[ScoredSequences], hits: list[Hits], recipe: Recipe) -> Trimmed:
    layout = recipe.layout
    near, far = (_strands(each, layout.primers) for each in hits)
    ends = [np.minimum(mate.lengths, layout.longest) for mate in batch]
    first = cut(batch[0], None, hits[0].ends, ends[0])
    second = cut(batch[1], None, hits[1].ends, ends[1], flipped=True)
    lengths = mates.find_lengths(first, second) if recipe.merge else np.zeros_like(near)
    primed = np.abs(near - far) >= len({primer.reverse for primer in layout.primers})
    return Trimmed(
        mates.combine(first, second, lengths, layout.longest), np.sign(near - far), primed
    )


def _trim_reads(reads: ScoredSequences, hits: Hits, recipe: Recipe) -> Trimmed:
    layout, starts = recipe.layout, hits.ends
    near = _strands(hits, layout.primers)
    ends, far = before_adapter(reads, layout.adapter), np.zeros_like(near)
    if layout.far_primers:
        lead = lead_of(layout.long_reads, far=True)
        far_hits = find_primers(far_ends_of(reads, ends, lead), layout.far_primers, lead)
        ends, far = ends - far_hits.ends, _strands(far_hits, layout.far_primers)
    primed = near != 0
    if recipe.limit:
        limited = np.where(ends - starts >= recipe.limit, starts + recipe.limit, starts)
        ends = np.where(far != 0, ends, limited)
    elif layout.far_primers:
        primed &= far != 0
    if starts.any() or (ends < reads.lengths).any():
        reads = cut(reads, None, starts, ends)
    return Trimmed(reads, np.sign(near - far), primed)


def _strands(hits: Hits, primers: Sequence[Primer]) -> np.ndarray:
    strands = np.array([-1 if primer.reverse else 1 for primer in primers] + [0])
    return np.where(hits.primers == NO_PRIMER, 0, strands[hits.primers])


def _sample_qualities(inserts: ScoredSequences, rows: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    """Count a few qualities of each read, at places that its content alone decides."""
    lengths = inserts.lengths[rows]
    places = (hashes[rows, None] >> np.arange(0, 64, _QUALITY_STRIDE) & 0xFFFF) * lengths[:, None]
    sampled = inserts.qualities[inserts.offsets[rows, None] + (places >> 16)]
    return np.bincount(sampled.ravel(), minlength=QUALITIES)

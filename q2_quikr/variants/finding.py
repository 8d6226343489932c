"""A sample's prepared reads to the distinct sequences behind them."""

from dataclasses import dataclass, replace

import numpy as np

from ..library import mates
from ..library.anchors import cut_to_anchors, without_flanks
from ..library.layout import Amplicon
from ..library.trimming import Recipe
from ..sequences.codes import ScoredSequences, Sequences
from ..sequences.cutting import cut, find_spacers
from ..sequences.packed import pack, summaries
from .chimeras import NO_PARENT, find_parents
from .dereplication import DistinctReads
from .drafting import with_true_grades
from .errors import ErrorModel, mean_rate
from .jackpots import find_jackpots
from .refinement import refine
from .slippage import with_usual_ends


@dataclass(frozen=True)
class Variants:
    """One amplicon's distinct sequences, most reads first. A read like no other is one too.

    Attributes
    ----------
    sequences
        Each one's consensus. Its qualities say how sure each base is.
    reads, flipped, primed
        Its reads, those of them that were turned, and those that had their primers.
    joined
        Whether it is two mates with a spacer between them.
    chimera_of
        For a chimera, the parent of its longer part; else `NO_PARENT`.
    of_read
        Which variant each of the `distinct` reads belongs to.
    """

    sequences: ScoredSequences
    reads: np.ndarray
    flipped: np.ndarray
    primed: np.ndarray
    joined: np.ndarray
    chimera_of: np.ndarray
    distinct: DistinctReads
    of_read: np.ndarray
    model: ErrorModel

    @property
    def error_rate(self) -> float:
        """The mean errors a base in the reads, after merging."""
        return mean_rate(self.model, self.distinct.qualities)


def find_variants(
    distinct: DistinctReads, recipe: Recipe, amplicon: Amplicon | None = None, jobs: int = 1
) -> Variants:
    """Given the reads' `amplicon`, ends that no primer marks are settled too."""
    distinct = distinct if recipe.layout.long_reads else with_true_grades(distinct)
    refined = refine(distinct, recipe.layout.long_reads, jobs)
    centres = refined.centres
    if recipe.layout.paired and recipe.merge:
        centres = _merge_mates(centres)
    if amplicon:
        centres = with_usual_ends(
            replace(refined, centres=centres), distinct, amplicon.insert_length
        )
        open_ended = recipe.layout.long_reads and len(amplicon.primers) < 2
        centres = cut_to_anchors(
            without_flanks(centres) if open_ended else centres, amplicon.anchors
        )
    centres, of_centre = unite(centres, np.bincount(refined.of_read, distinct.copies, len(centres)))
    counts = np.bincount(of_centre[refined.of_read], distinct.copies, len(centres)).astype(np.int64)

    joined = find_spacers(centres)[0] < centres.lengths
    copy_of, chimera_of, near_to = find_parents(centres, counts, joined, jobs)
    own = np.flatnonzero((copy_of == NO_PARENT) & (chimera_of == NO_PARENT))
    length = centres.lengths @ counts / counts.sum()
    errors = own[find_jackpots(counts[own], near_to[own] != NO_PARENT, length, refined.model)]
    copy_of[errors] = near_to[errors]
    original = follow(copy_of)
    kept = np.flatnonzero(copy_of == NO_PARENT)
    kept = kept[np.argsort(-np.bincount(original, counts)[kept], kind="stable")]
    number = np.empty(len(centres), np.int64)
    number[kept] = np.arange(len(kept))
    number = number[original]
    of_read = number[of_centre][refined.of_read]

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(of_read, values, len(kept)).astype(np.int64)

    return Variants(
        sequences=cut(centres, kept),
        reads=total(distinct.copies),
        flipped=total(distinct.tallies["flipped"]),
        primed=total(distinct.tallies["primed"]),
        joined=joined[kept],
        chimera_of=np.append(number, NO_PARENT)[chimera_of[kept]],
        distinct=distinct,
        of_read=of_read,
        model=refined.model,
    )


def unite(sequences: ScoredSequences, reads: np.ndarray) -> tuple[ScoredSequences, np.ndarray]:
    """Return the distinct sequences, most reads first, and which of them each given one is."""
    graded = summaries(pack(sequences)).hashes
    bare = ScoredSequences.of(Sequences(sequences.codes, sequences.offsets))
    hashes = summaries(pack(bare)).hashes
    order = np.lexsort((graded, -reads))
    _, firsts, distinct = np.unique(hashes[order], return_index=True, return_inverse=True)
    ranking = np.argsort(-np.bincount(distinct, reads[order], len(firsts)), kind="stable")
    numbers = np.empty(len(order), np.int64)
    numbers[order] = np.argsort(ranking)[distinct]
    return cut(sequences, order[firsts[ranking]]), numbers


def follow(parents: np.ndarray) -> np.ndarray:
    """Return where each chain of parents ends.

    >>> follow(np.array([NO_PARENT, 0, 1, NO_PARENT])).tolist()
    [0, 0, 0, 3]
    """
    ends = np.where(parents == NO_PARENT, np.arange(len(parents)), parents)
    for _ in range(len(parents).bit_length()):
        ends = ends[ends]
    return ends


def _merge_mates(centres: ScoredSequences) -> ScoredSequences:
    """Mates that were too poor to merge one by one may merge as their consensus."""
    ends, starts = find_spacers(centres)
    rows = np.flatnonzero(ends < centres.lengths)
    first, second = (
        cut(centres, rows, 0, ends[rows]),
        cut(centres, rows, starts[rows], centres.lengths[rows]),
    )
    lengths = mates.find_lengths(first, second)
    merging = np.flatnonzero(lengths != mates.NO_OVERLAP)
    merged = mates.combine(cut(first, merging), cut(second, merging), lengths[merging], 0)
    return mates.with_replaced(centres, rows[merging], merged)

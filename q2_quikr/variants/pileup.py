"""Where the reads of each group differ from its centre, and how many reads cover each base."""

from typing import NamedTuple

import numpy as np

from ..runtime.bits import WORD, low_bits, prefetch, trailing_zeros, without_lowest_one
from ..runtime.jit import as_int, hot_step, kernel_in_place
from ..runtime.threads import map_in_threads, slices
from ..sequences.alignment import (
    NOT_ALIGNED,
    Aligner,
    Pair,
    align_with_gaps,
    align_without_gaps,
    new_aligner,
    pair_of,
)
from ..sequences.codes import offsets_of
from ..sequences.cutting import cut
from ..sequences.packed import (
    FAIR,
    GOOD,
    GRADES,
    POOR,
    Packed,
    blocks_in,
    code_in,
    grade_in,
    mismatches,
    pack,
    start_of,
    stretch_at,
)
from .comparison import cost_of_runs, most_edits
from .errors import ErrorModel, tolerance_of
from .groups import Groups
from .tuning import MAX_OVERHANG, OUT_OF_STEP, RADIUS

# Centres are padded with unknown bases, so that reads which overhang them can lengthen them.
PAD = MAX_OVERHANG
# An allele is `KINDS * position + kind`. Kinds 0 to 3 put that base in the centre's place.
DELETION, INSERTION, KINDS = 4, 5, 9
DIFFERENCE = np.dtype([("allele", np.int32), ("grade", np.int8)])

_BASES_PER_TASK = 4_000_000
_LOOKAHEAD = 6
# The blocks in a line of the cache.
_LINE = 4


class Pileup(NamedTuple):
    """The groups' reads, aligned.

    Attributes
    ----------
    centres, positions
        The padded centres' codes, end to end, and where each starts.
    coverage
        At each of those bases, the reads that span it and then those of at least each grade.
    first_members
        Where each group's members start.
    differences, first_differences
        Each member's `DIFFERENCE`s, and where they start.
    copies, strays
        For each member: its reads, and whether it differs by more than errors explain.
    """

    centres: np.ndarray
    positions: np.ndarray
    coverage: np.ndarray
    first_members: np.ndarray
    differences: np.ndarray
    first_differences: np.ndarray
    copies: np.ndarray
    strays: np.ndarray


class _Task(NamedTuple):
    """Some members, and what they add to a `Pileup`. `coverage` first holds its own changes."""

    members: np.ndarray
    copies: np.ndarray
    strays: np.ndarray
    ends: np.ndarray
    positions: np.ndarray
    coverage: np.ndarray
    differences: np.ndarray


def pile_up(
    groups: Groups, reads: Packed, copies: np.ndarray, model: ErrorModel, jobs: int = 1
) -> Pileup:
    """Align every member with its centre, and correct its shift."""
    members = groups.members
    centres = cut(groups.centres, starts=-PAD, ends=groups.centres.lengths + PAD)
    packed, longest = pack(centres), int(centres.lengths.max())
    copies, strays = copies[members["read"]], np.zeros(len(members), bool)

    def align(part: slice) -> tuple[int, _Task]:
        some = members[part]
        first, last = centres.offsets[[some["group"][0], some["group"][-1] + 1]]
        task = _Task(
            members=some,
            copies=copies[part],
            strays=strays[part],
            ends=np.empty(len(some), np.int64),
            positions=centres.offsets - first,
            coverage=np.zeros((last - first + 1, GRADES), np.int32),
            differences=np.empty(2 * len(some) * longest, DIFFERENCE),
        )
        _align(reads, packed, model, task, new_aligner(2 * longest))
        # NumPy copies bytes far faster than records, and lets other threads run meanwhile.
        return first, task._replace(
            differences=task.differences[: task.ends[-1]].view(np.uint8).copy()
        )

    coverage = np.zeros((len(centres.codes) + 1, GRADES), np.int32)
    differences, first_differences = [], np.zeros(len(members) + 1, np.int64)
    parts = slices(len(members), 1 + _BASES_PER_TASK // longest)
    for part, (first, task) in zip(parts, map_in_threads(align, parts, jobs), strict=True):
        coverage[first : first + len(task.coverage)] += task.coverage
        differences.append(task.differences)
        first_differences[1:][part] = first_differences[part.start] + task.ends
    return Pileup(
        centres=centres.codes,
        positions=centres.offsets,
        coverage=coverage,
        first_members=offsets_of(np.bincount(members["group"], minlength=len(centres))),
        differences=np.concatenate(differences).view(DIFFERENCE),
        first_differences=first_differences,
        copies=copies,
        strays=strays,
    )


@kernel_in_place
def _align(
    reads: Packed, centres: Packed, model: ErrorModel, task: _Task, aligner: Aligner
) -> None:
    members, used = task.members, 0
    for place in range(len(members)):
        later = members[min(place + 2 * _LOOKAHEAD, len(members) - 1)]["read"]
        prefetch(reads.starts, later)
        prefetch(reads.lengths, later)
        coming = members[min(place + _LOOKAHEAD, len(members) - 1)]["read"]
        start = start_of(reads, as_int(coming))
        for block in range(0, blocks_in(reads.lengths[coming]) + _LINE, _LINE):
            prefetch(reads.blocks, start.codes + block)
            prefetch(reads.blocks, start.grades + block)
        member = members[place]
        pair = pair_of(reads, as_int(member["read"]), centres, as_int(member["group"]))
        own = tolerance_of(model, reads, as_int(member["read"]))
        diagonal, count = as_int(member["shift"]) + PAD, 1
        if not align_without_gaps(reads.blocks, centres.blocks, pair, diagonal, aligner.runs):
            # The centre may still be a read, with errors of its own.
            most = most_edits(pair, 2 * own.errors)
            edits, runs = align_with_gaps(
                reads.blocks, centres.blocks, pair, diagonal, most, aligner
            )
            count = 1 if edits == NOT_ALIGNED else runs
        runs_found = aligner.runs[:count]
        cost = cost_of_runs(model, reads.blocks, centres.blocks, pair, runs_found)
        task.strays[place] = cost > max(RADIUS * own.whole, 1) + own.explained
        member["shift"] = runs_found[count - 1]["diagonal"] - PAD
        steps = task.coverage[task.positions[member["group"]] :]
        _cover(reads.blocks, pair, runs_found, task.copies[place], steps)
        # A read that could not be aligned differs nearly everywhere, which tells nothing.
        if cost <= OUT_OF_STEP * own.whole + own.explained:
            room = task.differences[used:]
            used += _list_differences(reads.blocks, centres.blocks, pair, runs_found, room)
        task.ends[place] = used
    coverage = task.coverage
    for position in range(len(coverage) - 1):
        for grade in range(GRADES):
            coverage[position + 1, grade] += coverage[position, grade]


@hot_step
def _cover(reads: np.ndarray, pair: Pair, runs: np.ndarray, copies: int, steps: np.ndarray) -> None:
    """Mark where the read's cover of the centre starts and stops, for each grade."""
    for number in range(len(runs)):
        run = runs[number]
        start, end, diagonal = run["start"], run["end"], run["diagonal"]
        # A base that the read lacks is covered as well as the base after the gap is.
        skipped = number > 0 and runs[number - 1]["diagonal"] > diagonal
        if end + skipped > start:
            steps[start + diagonal, 0] += copies
            steps[end + diagonal + skipped, 0] -= copies
        for base in range(start, end + skipped, WORD - 1):
            stretch = stretch_at(reads, pair.read, base)
            within = low_bits(min(end + skipped - base, WORD - 1))
            for grade in range(POOR, GRADES):
                plane = (
                    stretch.good
                    if grade == GOOD
                    else stretch.fair
                    if grade == FAIR
                    else stretch.known
                )
                plane &= within
                # A bit that differs from the one below it is where a run of ones starts or ends.
                edges = plane ^ plane << 1
                while edges:
                    place, edges = trailing_zeros(edges), without_lowest_one(edges)
                    steps[base + diagonal + place, grade] += copies * (2 * (plane >> place & 1) - 1)


@hot_step
def _list_differences(
    reads: np.ndarray, centres: np.ndarray, pair: Pair, runs: np.ndarray, differences: np.ndarray
) -> int:
    """List each known base that is not the centre's, and the gaps. Return how many there are."""
    found = 0
    for number in range(len(runs)):
        run = runs[number]
        end, diagonal = run["end"], run["diagonal"]
        for base in range(run["start"], end, WORD):
            a = stretch_at(reads, pair.read, base)
            b = stretch_at(centres, pair.other, base + diagonal)
            differing = (mismatches(a, b) | a.known & ~b.known) & low_bits(end - base)
            while differing:
                place, differing = trailing_zeros(differing), without_lowest_one(differing)
                differences[found]["allele"] = KINDS * (base + diagonal + place) + code_in(a, place)
                differences[found]["grade"] = grade_in(a, place)
                found += 1
        if number:
            a, first = stretch_at(reads, pair.read, end), as_int(0)
            deleted = runs[number - 1]["diagonal"] > diagonal
            # Of a long insertion only the first base is listed. Later rounds add the rest.
            continued = number + 1 < len(runs) and run["start"] == end
            continued = continued and runs[number + 1]["diagonal"] > diagonal
            if a.known & 1 and (deleted or not continued):
                kind = DELETION if deleted else INSERTION + code_in(a, first)
                differences[found]["allele"] = KINDS * (end + diagonal) + kind
                differences[found]["grade"] = grade_in(a, first)
                found += 1
    return found

"""One solve for a whole sample: the paper's appendix A."""

from typing import NamedTuple

import numpy as np

from ..defaults import MAX_SEQUENCE_LENGTH
from ..reads.dereplication import NO_MATE
from ..reads.packing import PackedReads, unpack_one
from ..runtime.jit import as_int, kernel
from ..runtime.rounding import whole_counts
from ..runtime.threads import slices, stop_if_abandoned
from ..runtime.words import mix
from ..sequences.codes import AMBIGUOUS, offsets_of
from . import nnls
from .fitting import BOUNDS, DEPTH, QUERY, REFERENCE, SHORTFALL
from .kmers import Columns, drain
from .matching import Matches, Sample
from .placement import Classifier
from .taxa import Taxa, agreed_depth, heaviest_leaf

_READS_PER_TASK = 20_000


class _Coverage(NamedTuple):
    """How much of the profile starts at each base of each query's two spans."""

    offsets: np.ndarray
    weights: np.ndarray


def long_enough(matches: Matches, sample: Sample) -> np.ndarray:
    """Mark the fragments that pass the paper's filter: no shorter than the mean less 2 sd."""
    lengths = np.append(matches.fragments.reads.lengths, 0)
    lengths = lengths[matches.fragments.mates[sample.fragments]].sum(axis=1)
    reads = np.bincount(lengths, sample.counts * (lengths > 0))
    if not reads.any():
        return lengths > 0
    mean = np.average(np.arange(len(reads)), weights=reads)
    deviation = np.sqrt(np.average((np.arange(len(reads)) - mean) ** 2, weights=reads))
    return lengths >= mean - 2 * deviation


def solve_sample(
    classifier: Classifier, whole_genes: Columns | None, matches: Matches, sample: Sample
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Share a sample's assigned reads among references, and return those, depths and reads.

    Without `whole_genes`, the columns are cut to the windows that the reads cover.
    """
    profile, coverage = sample_profile(classifier, matches, sample, clip=whole_genes is None)
    queries = matches.query_of[sample.fragments]
    candidates = _defining_windows(matches.candidates, queries, sample.counts)
    references, first_rows = np.unique(candidates[:, REFERENCE], return_index=True)
    depths = classifier.taxa.above_species[classifier.taxa.lineage_of].astype(np.int64)
    depths[references] = candidates[first_rows, DEPTH]
    columns = whole_genes or _window_columns(classifier, candidates, first_rows, coverage)
    weights = nnls.solve(columns, profile, classifier.regularization)
    places = np.flatnonzero(weights)
    if whole_genes is None:
        chosen = references[places]
    else:
        chosen, agreed = _choose_among_twins(classifier.taxa, _hashes(columns), places)
        depths[chosen] = np.minimum(depths[chosen], agreed)
    return chosen, depths[chosen], whole_counts(weights[places], int(sample.counts.sum()))


def sample_profile(
    classifier: Classifier, matches: Matches, sample: Sample, clip: bool
) -> tuple[np.ndarray, _Coverage]:
    """Return equation (6), each mate counting as a read; with `clip`, of matching spans only."""
    placed, clusters = matches.placements, matches.clusters
    mates = matches.fragments.mates[sample.fragments]
    fragment, mate = np.nonzero(mates != NO_MATE)
    read, query = mates[fragment, mate], matches.query_of[sample.fragments[fragment]]
    side = (matches.side_of_first[sample.fragments[fragment]] ^ mate) * (
        mates[fragment, 0] != NO_MATE
    )
    shift, length = clusters.shifts[read], matches.fragments.reads.lengths[read]
    turned, (start, end) = placed.turned[query, side], placed.spans[query, side].T
    centroid_length = matches.fragments.reads.lengths[clusters.centroids[clusters.of_read[read]]]
    shift = np.where(turned, centroid_length - length - shift, shift)
    pieces = np.column_stack(
        [read, turned, 2 * query + side, start - shift, end - shift, sample.counts[fragment]]
    )[end > 0]
    # Sums in floating point depend on their order, so that is fixed by content.
    pieces = pieces[np.lexsort((pieces[:, 2], matches.fragments.reads.hashes[pieces[:, 0]]))]

    sizes = np.zeros(2 * len(placed.spans), np.int64)
    sizes[pieces[:, 2]] = pieces[:, 4] - pieces[:, 3]
    coverage = _Coverage(offsets_of(sizes), np.zeros(sizes.sum()))
    k = classifier.reference.k
    profile = np.zeros(4**k)
    for part in slices(len(pieces), _READS_PER_TASK):
        stop_if_abandoned()
        _add_reads(matches.fragments.reads, pieces[part], k, clip, profile, coverage)
    return profile / profile.sum(), coverage


def _defining_windows(
    candidates: np.ndarray, queries: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """Keep for each reference the queries that it fits best, or else its nearest miss.

    Rows are sorted by reference, with the query that has most reads first.
    """
    reads = np.bincount(queries, counts, candidates[-1, QUERY] + 1)
    rows = candidates[reads[candidates[:, QUERY]] > 0]
    rows = rows[np.lexsort((-reads[rows[:, QUERY]], rows[:, SHORTFALL], rows[:, REFERENCE]))]
    first = np.diff(rows[:, REFERENCE], prepend=-1) > 0
    return rows[first | (rows[:, SHORTFALL] == 0)]


def _window_columns(
    classifier: Classifier, candidates: np.ndarray, first_rows: np.ndarray, coverage: _Coverage
) -> Columns:
    sequences, k = classifier.reference.sequences, classifier.reference.k
    room = np.minimum(sequences.lengths[candidates[first_rows, REFERENCE]], 4**k).sum()
    columns = Columns(
        np.zeros(len(first_rows) + 1, np.int64),
        np.empty(room, np.uint16),
        np.empty(room, np.float32),
        np.empty(len(first_rows)),
    )
    bounds = np.append(first_rows, len(candidates))
    _fill_columns(sequences.codes, sequences.offsets, k, candidates, bounds, coverage, columns)
    return columns


@kernel
def _add_reads(
    reads: PackedReads,
    pieces: np.ndarray,
    k: int,
    clip: bool,
    profile: np.ndarray,
    coverage: _Coverage,
) -> None:
    codes = np.empty(MAX_SEQUENCE_LENGTH, np.uint8)
    rows, places = np.empty(len(codes), np.uint16), np.empty(len(codes), np.uint16)
    for index in range(len(pieces)):
        piece = pieces[index]
        read, turned, span, span_start, span_end = piece[0], piece[1], piece[2], piece[3], piece[4]
        length = reads.lengths[read]
        unpack_one(reads, read, codes)
        start, end = (max(span_start, 0), min(span_end, length)) if clip else (0, length)
        row = run = found = 0
        for position in range(start, end):
            code = codes[np.uint64(length - 1 - position if turned else position)]
            row = (row << 2 | (code ^ 3 if turned else code) & 3) & len(profile) - 1
            run = 0 if code == AMBIGUOUS else run + 1
            if run >= k:
                rows[found], places[found] = row, position - span_start if clip else 0
                found += 1
        weight, covered = piece[5] / found, coverage.weights[coverage.offsets[span] :]
        for i in range(found):
            profile[rows[i]] += weight
            covered[places[i]] += weight


@kernel
def _fill_columns(
    codes: np.ndarray,
    offsets: np.ndarray,
    k: int,
    candidates: np.ndarray,
    bounds: np.ndarray,
    coverage: _Coverage,
    columns: Columns,
) -> None:
    """Weigh each k-mer of a reference by how many reads cover its place."""
    tally, listed = np.zeros(1 << 2 * k), np.empty(1 << 2 * k, np.uint16)
    for column in range(len(bounds) - 1):
        reference = candidates[bounds[column], REFERENCE]
        bases = codes[offsets[reference] : offsets[reference + 1]]
        found, total = 0, 0.0
        for candidate in range(bounds[column], bounds[column + 1]):
            for side in range(2):
                span = 2 * candidates[candidate, QUERY] + side
                covered = coverage.weights[coverage.offsets[span] : coverage.offsets[span + 1]]
                start = candidates[candidate, BOUNDS + 2 * side]
                end = candidates[candidate, BOUNDS + 2 * side + 1]
                row = run = 0
                for position in range(max(start, 0), min(end, len(bases)) if len(covered) else 0):
                    row = (row << 2 | bases[position] & 3) & len(tally) - 1
                    run = 0 if bases[position] == AMBIGUOUS else run + 1
                    # Both ends line up with the span's; the middle absorbs any gaps.
                    place = position - start
                    if 2 * place > end - start:
                        place = len(covered) - (end - position)
                    weight = covered[min(max(place, 0), len(covered) - 1)]
                    if run >= k and weight > 0:
                        if tally[row] == 0:
                            listed[found] = row
                            found += 1
                        tally[row] += weight
                        total += weight
        used = columns.offsets[column]
        size = drain(tally, listed[:found], columns.kmers[used:], columns.counts[used:])
        columns.offsets[column + 1], columns.scales[column] = used + size, 1 / total if size else 0


@kernel
def _hashes(columns: Columns) -> np.ndarray:
    hashes = np.zeros(len(columns.scales), np.int64)
    for column in range(len(hashes)):
        for i in range(columns.offsets[column], columns.offsets[column + 1]):
            frequency = as_int(columns.counts[i] * columns.scales[column] * 1e6 + 0.37)
            hashes[column] ^= mix(frequency << 16, as_int(columns.kmers[i]))
    return hashes


@kernel
def _choose_among_twins(
    taxa: Taxa, hashes: np.ndarray, places: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each column, pick one of the references that have it, and give their agreed depth."""
    chosen, depths = np.empty(len(places), np.int64), np.empty(len(places), np.int64)
    twins, weights = np.empty(len(hashes), np.int64), np.empty(len(hashes))
    alike = np.ones(len(hashes), np.int64)
    for i in range(len(places)):
        count = 0
        for column in range(len(hashes)):
            if hashes[column] == hashes[places[i]]:
                twins[count], weights[count] = column, 1.0
                count += 1
        best = heaviest_leaf(taxa, twins[:count], weights)
        chosen[i], depths[i] = twins[best], agreed_depth(taxa, twins[:count], alike, alike, best)
    return chosen, depths

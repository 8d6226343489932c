"""One reference for a query: the paper's read-by-read analysis (appendix C) on a shortlist."""

from typing import NamedTuple

import numpy as np

from ..runtime.jit import as_int, inline, kernel, step
from ..runtime.words import mix
from ..sequences.octamers import OCTAMERS, list_distinct_octamers
from .kmers import Columns, list_kmers
from .nnls import Solver, descend, new_solver
from .search import windows as w
from .search.index import MAX_SHORTLIST, Index, Scratch, shortlist, shortlist_scratch
from .taxa import Taxa, agreed_depth, heaviest_leaf

UNASSIGNED = -1
# What stands behind a query: one read, several that differ, or a sequence that was seen twice.
LONE, SEVERAL, CONFIRMED = range(3)

# Longer lists gain nothing on held-out references. Lone reads are most queries but few reads.
_SHORTLIST = 16
_LONE_SHORTLIST = 6
# A reference may be shorter than a read, but only so much of the read is excused for that.
_LEAST_COMPARED = 150
# Short reads of junk match by chance, so they must find as many 8-mers as reads this long.
_LEAST_DEMANDED = 100
# Differences a base that still name a species: for a sequence seen twice, and for a lone read.
_CONFIRMED_ERROR = 0.004
_LONE_ERROR = 0.012
_SPECIES_COVER = 0.8


class Placements(NamedTuple):
    """What was found for each query, which is one centroid or a pair of them.

    Attributes
    ----------
    references, depths
        The reference, or `UNASSIGNED`, and how many levels of its lineage the query supports.
    similarities, overhangs, spans
        For each mate: the share of its 8-mers in the best window, the share of its bases outside
        its span, and that span: the part that matches references. A mate that failed has none.
    turned
        Which mates were reverse-complemented once more.
    """

    references: np.ndarray
    depths: np.ndarray
    similarities: np.ndarray
    overhangs: np.ndarray
    spans: np.ndarray
    turned: np.ndarray


# The fields of a shortlisted reference. The last four are its start and end against each mate's
# span, which may lie beyond the reference's own ends.
QUERY, REFERENCE, DEPTH, SHORTFALL, BOUNDS = range(5)
CANDIDATE_FIELDS = BOUNDS + 4


class Problem(NamedTuple):
    codes: np.ndarray
    offsets: np.ndarray
    query_codes: np.ndarray
    query_offsets: np.ndarray
    k: int
    penalty: float
    min_similarity: float


class _Bench(NamedTuple):
    """One thread's working space. The arrays from `chosen` on have a row per candidate."""

    where: np.ndarray
    seen: np.ndarray
    octamers: np.ndarray
    hits: np.ndarray
    rows: np.ndarray
    target: np.ndarray
    every: np.ndarray
    chosen: np.ndarray
    stands_for: np.ndarray
    windows: np.ndarray
    evidence: np.ndarray
    content: np.ndarray
    column_of: np.ndarray
    weights: np.ndarray


def working_space(index: Index, k: int, longest: int) -> tuple[Scratch, _Bench, Columns, Solver]:
    rows, most = 4**k, MAX_SHORTLIST
    bench = _Bench(
        where=np.zeros((2, OCTAMERS), np.uint16),
        seen=np.zeros(OCTAMERS, np.uint8),
        octamers=np.empty(2 * longest + 1, np.uint16),
        hits=np.empty(OCTAMERS, np.int64),
        rows=np.empty(2 * longest, np.uint16),
        target=np.zeros(rows),
        every=np.arange(most),
        chosen=np.empty(most, np.int64),
        stands_for=np.empty(most, np.int64),
        windows=np.empty((most, 2, w.FIELDS), np.int64),
        evidence=np.empty(most, np.int64),
        content=np.empty(most, np.int64),
        column_of=np.empty(most, np.int64),
        weights=np.empty(most),
    )
    room = most * 2 * w.longest_window(longest)
    columns = Columns(
        np.zeros(most + 1, np.int64),
        np.empty(room, np.uint16),
        np.empty(room, np.float32),
        np.empty(most),
    )
    return shortlist_scratch(index), bench, columns, new_solver(rows, most, most + 1)


@kernel
def fit_queries(
    problem: Problem,
    index: Index,
    taxa: Taxa,
    scratch: Scratch,
    bench: _Bench,
    columns: Columns,
    solver: Solver,
    mates: np.ndarray,
    support: np.ndarray,
    first: int,
    stop: int,
    placed: Placements,
    candidates: np.ndarray,
) -> int:
    """Fill in `placed`, and `candidates` unless it is empty. Return the rows of that it used."""
    used = 0
    for query in range(first, stop):
        reads = _mate(problem, mates[query, 0]), _mate(problem, mates[query, 1])
        listed = 0
        for mate in range(2):
            listed += list_distinct_octamers(reads[mate], bench.seen, bench.octamers[listed:])
        # Scores are 16 bits wide.
        octamers = bench.octamers[: min(listed, OCTAMERS - 1)]
        length = _LONE_SHORTLIST if support[query] == LONE else _SHORTLIST
        confirmed = support[query] == CONFIRMED
        count = shortlist(
            index, taxa.lineage_of, octamers, length, scratch, bench.chosen, bench.stands_for
        )
        spans = placed.spans[query]
        for mate in range(2):
            similarity = _match(problem, bench, count, mate, reads[mate], spans[mate])
            placed.similarities[query, mate] = similarity
            if spans[mate, 1]:
                matched = spans[mate, 1] - spans[mate, 0]
                placed.overhangs[query, mate] = 1 - matched / len(reads[mate])
        if not (spans[0, 1] or spans[1, 1]):
            continue

        distinct = _weigh(problem, bench, columns, solver, count, reads, spans)
        best = heaviest_leaf(taxa, bench.chosen[:count], bench.weights)
        placed.references[query] = bench.chosen[best]
        placed.depths[query] = _depth(taxa, bench, count, best, spans, confirmed)
        for column in range(distinct if len(candidates) else 0):
            # References with the same window are one candidate.
            for place in range(count):
                bench.weights[place] = bench.stands_for[place] * (bench.column_of[place] == column)
            place, row = heaviest_leaf(taxa, bench.chosen[:count], bench.weights), candidates[used]
            row[QUERY], row[DEPTH] = query, _depth(taxa, bench, count, place, spans, confirmed)
            _record(bench, count, place, spans, row)
            used += 1
    return used


@inline
def _mate(problem: Problem, centroid: int) -> np.ndarray:
    """For `NO_MATE` the slice runs from the last offset to the first, and is empty."""
    offsets = problem.query_offsets
    return problem.query_codes[offsets[centroid] : offsets[centroid + 1]]


@inline
def _bases(problem: Problem, reference: int) -> np.ndarray:
    return problem.codes[problem.offsets[reference] : problem.offsets[reference + 1]]


@step
def _match(
    problem: Problem, bench: _Bench, count: int, mate: int, read: np.ndarray, span: np.ndarray
) -> float:
    """Find one mate's span and its window in every candidate, and return its similarity.

    Ends that match no candidate, such as adapters, are outside the span and play no further part.
    """
    windows, where = bench.windows[:count, mate], bench.where[mate]
    similarity = 0.0
    if len(read) and count:
        w.mark_octamers(read, where, as_int(0))
        start, end, likely = len(read), 0, 0
        for place in range(count):
            window = bench.windows[place, mate]
            w.anchor(read, where, _bases(problem, bench.chosen[place]), likely, bench.hits, window)
            likely = window[w.FIRST_DIAGONAL] if window[w.READ_END] else likely
            start, end = min(start, window[w.READ_START]), max(end, window[w.READ_END])
        best = 0
        for place in range(count):
            window, bases = bench.windows[place, mate], _bases(problem, bench.chosen[place])
            w.cut(bases, start, end, window)
            twin = 0
            while windows[twin, w.CONTENT] != window[w.CONTENT]:
                twin += 1
            if twin == place:
                w.compare(where, bases[window[w.START] : window[w.END]], window)
            for field in (w.SHARED, w.DIFFERENCES, w.EVIDENCE):
                window[field] = windows[twin, field]
            best = place if window[w.SHARED] > windows[best, w.SHARED] else best
        w.mark_octamers(read, where, as_int(1))

        shared, length = windows[best, w.SHARED], len(_bases(problem, bench.chosen[best]))
        if shared:
            covered = min(len(read), length - windows[best, w.LAST_DIAGONAL])
            covered -= max(0, -windows[best, w.FIRST_DIAGONAL])
            compared = max(covered, min(len(read), _LEAST_COMPARED))
            similarity = min(1.0, shared / (compared - 7))
            if shared >= problem.min_similarity * (max(compared, _LEAST_DEMANDED) - 7):
                span[0], span[1] = start, end
                return similarity
    for place in range(count):
        for field in range(w.FIELDS):
            windows[place, field] = 0
    return similarity


@step
def _weigh(
    problem: Problem,
    bench: _Bench,
    columns: Columns,
    solver: Solver,
    count: int,
    reads: tuple[np.ndarray, np.ndarray],
    spans: np.ndarray,
) -> int:
    """Solve (NNLSQ) on the distinct windows, set each candidate's weight, and count the windows."""
    distinct = 0
    for place in range(count):
        windows = bench.windows[place]
        bench.evidence[place] = mix(mix(0, windows[0, w.EVIDENCE]), windows[1, w.EVIDENCE])
        bench.content[distinct] = mix(mix(0, windows[0, w.CONTENT]), windows[1, w.CONTENT])
        column = 0
        while bench.content[column] != bench.content[distinct]:
            column += 1
        bench.column_of[place] = column
        if column == distinct:
            start = end = columns.offsets[column]
            for mate in range(2):
                bases = _bases(problem, bench.chosen[place])
                window = bases[windows[mate, w.START] : windows[mate, w.END]]
                end += list_kmers(window, problem.k, columns.kmers[end:])
            counts = columns.counts[start:end]
            for i in range(len(counts)):
                counts[i] = 1
            columns.offsets[column + 1], columns.scales[column] = end, 1 / max(end - start, 1)
            solver.weights[column] = 0.0
            distinct += 1

    listed = 0
    for mate in range(2):
        matched = reads[mate][spans[mate, 0] : spans[mate, 1]]
        listed += list_kmers(matched, problem.k, bench.rows[listed:])
    rows, every = bench.rows[:listed], bench.every[:distinct]
    for row in rows:
        bench.target[row] += 1 / listed
    none, block = as_int(0), as_int(2)
    descend(columns, rows, bench.target, problem.penalty, solver, none, every, block, 3 * distinct)
    for row in rows:
        bench.target[row] = 0.0

    # Squaring favours one close match over many slight ones. Twins share their weight.
    for place in range(count):
        twins = 0
        weight = solver.weights[bench.column_of[place]]
        for other in range(count if weight else 0):
            twins += bench.stands_for[other] * (bench.column_of[other] == bench.column_of[place])
        bench.weights[place] = weight**2 * bench.stands_for[place] / max(twins, 1)
    return distinct


@step
def _depth(
    taxa: Taxa, bench: _Bench, count: int, place: int, spans: np.ndarray, confirmed: bool
) -> int:
    """Return how many levels of a candidate's lineage the query supports."""
    depth = agreed_depth(taxa, bench.chosen[:count], bench.stands_for, bench.evidence, place)
    matched = covered = differences = 0
    for mate in range(2):
        window = bench.windows[place, mate]
        matched += spans[mate, 1] - spans[mate, 0]
        covered += window[w.END] - window[w.START]
        differences += window[w.DIFFERENCES]
    allowed = (_CONFIRMED_ERROR if confirmed else _LONE_ERROR) * covered
    if differences <= allowed and covered >= _SPECIES_COVER * matched:
        return depth
    return min(depth, taxa.above_species[taxa.lineage_of[bench.chosen[place]]])


@step
def _record(bench: _Bench, count: int, place: int, spans: np.ndarray, row: np.ndarray) -> None:
    most = 0
    for other in range(count):
        most = max(most, bench.windows[other, 0, w.SHARED] + bench.windows[other, 1, w.SHARED])
    row[REFERENCE], row[SHORTFALL] = bench.chosen[place], most
    for mate in range(2):
        window = bench.windows[place, mate]
        row[SHORTFALL] -= window[w.SHARED]
        found = window[w.END] > window[w.START]
        row[BOUNDS + 2 * mate] = found * (spans[mate, 0] + window[w.FIRST_DIAGONAL])
        row[BOUNDS + 2 * mate + 1] = found * (spans[mate, 1] + window[w.LAST_DIAGONAL])

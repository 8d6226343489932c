"""One solve for a whole sample: the paper's appendix A."""

import numpy as np
from scipy import sparse

from ..naming import nnls
from ..naming.columns import Columns, as_sparse, count_columns
from ..naming.evidence import IndexedReference
from ..naming.search.candidates import queries_per_task
from ..runtime.rounding import whole_counts
from ..runtime.threads import slices, stop_if_abandoned
from ..sequences.codes import Sequences
from ..sequences.cutting import cut
from ..sequences.packed import unpack
from ..variants.finding import Variants
from .tables import heaviest

_READS_PER_TASK = 20_000
_LINK = np.dtype(
    [("reference", np.int64), ("reads", np.int64), ("shortfall", float), ("chosen", bool)]
)

Shares = tuple[np.ndarray, np.ndarray]


def read_profile(variants: Variants, assigned: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    """Return equation (6) for the reads of the `assigned` variants that pass the paper's filter.

    That keeps those no shorter than the mean less 2 sd, and so all pairs, which have one length.
    Each variant's reads that pass, and those of them that were turned, come too.
    """
    distinct, of_read = variants.distinct, variants.of_read
    hashes, lengths = distinct.tallies["hash"], distinct.packed.lengths
    reads = np.bincount(lengths, distinct.copies, 1)
    mean = np.arange(len(reads)) @ reads / max(reads.sum(), 1)
    deviation = np.sqrt((np.arange(len(reads)) - mean) ** 2 @ reads / max(reads.sum(), 1))
    passing = lengths >= mean - 2 * deviation
    rows = np.flatnonzero(passing & assigned[of_read])
    # Sums in floating point depend on their order, so that is fixed by content.
    rows, profile = rows[np.argsort(hashes[rows])], np.zeros(4**k)
    for part in slices(len(rows), _READS_PER_TASK):
        stop_if_abandoned()
        profile += sequence_profile(
            unpack(distinct.packed, rows[part]), distinct.copies[rows[part]], k
        )
    counts = (distinct.copies, distinct.tallies["flipped"])
    return profile, *(
        np.bincount(of_read, each * passing, len(assigned)).astype(np.int64) for each in counts
    )


def sequence_profile(sequences: Sequences, reads: np.ndarray, k: int) -> np.ndarray:
    """Return the sum of the sequences' k-mer frequencies, each times its reads."""
    return as_sparse(count_columns(sequences, k), k) @ reads


def solve_genes(
    indexed: IndexedReference,
    genes: Columns,
    profile: np.ndarray,
    placements: np.ndarray,
    reads: np.ndarray,
) -> Shares:
    """Share a sample's reads among whole genes. Return a placement for each, and its reads."""
    weights = nnls.solve(genes, profile / profile.sum(), indexed.regularization)
    return _shares(indexed, np.arange(len(weights)), weights, placements, reads)


def solve_windows(
    indexed: IndexedReference, sequences: Sequences, placements: np.ndarray, reads: np.ndarray
) -> Shares:
    """As `solve_genes`, with each reference cut to its windows for the sequences it fits best."""
    k, profile, windows, links = indexed.reference.k, 0.0, [], []
    for part in slices(len(sequences), queries_per_task(sequences)):
        stop_if_abandoned()
        some = cut(sequences, np.arange(part.start, part.stop))
        findings = indexed.find_evidence(some)
        candidates, found = findings.candidates, findings.candidates.comparisons
        starts, ends = (
            found.parts["start"] + found.parts[end] for end in ("span_start", "span_end")
        )
        profile += _both_parts(some, np.arange(len(some)), starts, ends, k) @ reads[part]
        rows = np.flatnonzero(np.isfinite(candidates.distances))
        bounds = found.windows["start"][rows], found.windows["end"][rows]
        windows.append(_both_parts(indexed.reference.sequences, found.references[rows], *bounds, k))
        link, queries = np.empty(len(rows), _LINK), candidates.queries[rows]
        link["reference"], link["reads"] = found.references[rows], reads[part][queries]
        link["chosen"] = rows == findings.chosen[queries]
        link["shortfall"] = (
            candidates.distances[rows] - candidates.distances[findings.chosen[queries]]
        )
        links.append(link)

    link = np.concatenate(links)
    # Of references with one window the solver takes the first, so those that were chosen lead.
    order = np.lexsort((-link["reads"], link["shortfall"], ~link["chosen"]))
    _, firsts, of_link = np.unique(link["reference"][order], return_index=True, return_inverse=True)
    defining = link["shortfall"][order] <= 0
    defining[firsts] = True
    columns = np.argsort(np.argsort(firsts))[of_link[defining]]
    mixing = sparse.csc_matrix(
        (link["reads"][order][defining], (order[defining], columns)), (len(link), len(firsts))
    )
    matrix = sparse.csc_matrix(sparse.hstack(windows) @ mixing)
    scales = 1 / np.maximum(np.ravel(matrix.sum(axis=0)), 1e-300)
    fitted = Columns(
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.uint16),
        matrix.data.astype(np.float32),
        scales,
    )
    weights = nnls.solve(fitted, profile / np.sum(profile), indexed.regularization)
    return _shares(indexed, link["reference"][order][np.sort(firsts)], weights, placements, reads)


def _both_parts(
    sequences: Sequences, rows: np.ndarray, starts: np.ndarray, ends: np.ndarray, k: int
) -> sparse.csc_matrix:
    """Return a column of k-mer frequencies for each row's two stretches together."""
    pieces = cut(sequences, np.repeat(rows, 2), starts.ravel(), ends.ravel())
    halves = count_columns(pieces, k)
    totals = ((np.diff(halves.offsets) > 0) / halves.scales).reshape(-1, 2).sum(axis=1)
    return as_sparse(
        halves._replace(offsets=halves.offsets[::2], scales=1 / np.maximum(totals, 1)), k
    )


def _shares(
    indexed: IndexedReference,
    references: np.ndarray,
    weights: np.ndarray,
    placements: np.ndarray,
    reads: np.ndarray,
) -> Shares:
    """The solve has no evidence of its own for a name.

    So a name gets the mean confidence of the sequences that were given it, or 0; and a reference
    the mean identity of those of its lowest such taxon.
    """
    names, used = indexed.names, np.flatnonzero(weights)
    shared = np.zeros(len(used), placements.dtype)
    shared["reference"], shared["identity"] = (
        references[used],
        np.average(placements["identity"], weights=reads),
    )
    own, given = (names.lineage_of[each["reference"]] for each in (shared, placements))

    def mean(
        values: np.ndarray,
        of_shared: np.ndarray,
        of_placed: np.ndarray,
        otherwise: np.ndarray | float,
    ) -> np.ndarray:
        totals, sums = (
            np.bincount(of_placed, reads * each, len(names.order))[of_shared]
            for each in (1, values)
        )
        return np.where(totals > 0, sums / np.maximum(totals, 1), otherwise)

    for level in range(len(names.ranks)):
        taxa = names.taxa[own, level], names.taxa[given, level]
        shared["confidences"][:, level] = mean(placements["confidences"][:, level], *taxa, 0.0)
        shared["identity"] = mean(placements["identity"], *taxa, shared["identity"])
    same = shared["reference"], placements["reference"]
    shared["identity"] = mean(placements["identity"], *same, shared["identity"])
    commonest = placements[heaviest(placements["reference"], reads)]
    _, here, there = np.intersect1d(
        shared["reference"], commonest["reference"], return_indices=True
    )
    shared["ties"][here] = commonest["ties"][there]
    shared["confidences"] = np.minimum.accumulate(shared["confidences"], axis=1)
    return shared, whole_counts(weights[used], int(reads.sum()))

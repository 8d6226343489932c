"""Each query's nearest references, and how far each is. This is the way into the package."""

from dataclasses import dataclass, replace

import numpy as np

from ...runtime.threads import slices
from ...sequences.alignment import edit_distances
from ...sequences.codes import AMBIGUOUS, ScoredSequences, Sequences, offsets_of
from ...sequences.cutting import cut
from ...sequences.kmers import OCTAMER
from ...sequences.packed import pack
from ..tuning import LEAST_COVER
from .index import Index
from .shortlist import Kinship, shortlist
from .windows import Comparisons, compare

_BASES_PER_TASK = 200_000


@dataclass(frozen=True)
class Candidates:
    """The shortlisted references of some queries, in order of query.

    Attributes
    ----------
    distances
        Differences a base, from the share of 8-mers in common. Infinite where there is no window,
        and so for all the candidates of a query that fails.
    lengths
        The bases that were compared.
    """

    queries: np.ndarray
    stands_for: np.ndarray
    distances: np.ndarray
    lengths: np.ndarray
    comparisons: Comparisons


def find_candidates(
    sequences: Sequences,
    index: Index,
    kinship: Kinship,
    queries: Sequences,
    min_similarity: float,
    hidden: np.ndarray | None = None,
) -> Candidates:
    """Search the indexed `sequences`, but for a range of slots that is `hidden` from each query."""
    listed = shortlist(index, kinship, queries, hidden)
    pairs = listed["query"].astype(np.int64), index.references[listed["slot"]]
    found = compare_pairs(sequences, queries, *pairs, min_similarity)
    return replace(found, stands_for=listed["stands_for"].astype(np.int64))


def nearest_references(index: Index, queries: Sequences) -> np.ndarray:
    """Return the queries' shortlists, in which no reference stands for another."""
    unrelated, found = np.arange(len(index.references)), []
    for part in slices(len(queries), queries_per_task(queries)):
        some = cut(queries, np.arange(part.start, part.stop))
        found.append(shortlist(index, Kinship(unrelated, unrelated), some).copy())
        found[-1]["query"] += part.start
    return np.concatenate(found)


def queries_per_task(queries: Sequences) -> int:
    mean = len(queries.codes) // max(len(queries), 1) + 1
    return min(1 + _BASES_PER_TASK // mean, 1000)


def compare_pairs(
    sequences: Sequences,
    queries: Sequences,
    owners: np.ndarray,
    references: np.ndarray,
    min_similarity: float,
) -> Candidates:
    """Compare each of some `references` with the query that owns it. `owners` are in order."""
    firsts = offsets_of(np.bincount(owners, minlength=len(queries)))
    found = compare(sequences, queries, firsts, references, min_similarity)
    found.windows[(found.parts["span_end"][owners] == 0) & (found.windows["query_end"] > 0)] = 0

    def total(field: str) -> np.ndarray:
        return found.windows[field][:, 0] + found.windows[field][:, 1]

    shared, compared = total("shared"), total("compared") + total("unmatched")
    # The largest key of a query is that of its window with most shared 8-mers.
    keys = np.zeros(len(queries), np.int64)
    peopled = np.diff(firsts) > 0
    keys[peopled] = np.maximum.reduceat(shared << 32 | compared, firsts[:-1][peopled])
    cover = compared / np.maximum(keys & 0xFFFFFFFF, 1)[owners]
    distances = 1 - (shared / np.maximum(compared, 1)) ** (1 / OCTAMER)
    distances[(cover < LEAST_COVER) | (shared == 0)] = np.inf
    return Candidates(owners, np.ones_like(owners), distances, compared + OCTAMER - 1, found)


def identities(candidates: Candidates, chosen: np.ndarray) -> np.ndarray:
    """Align some candidates' windows with their queries, and return the share of bases alike."""
    found = candidates.comparisons
    windows, queries = found.windows[chosen].ravel(), np.repeat(candidates.queries[chosen], 2)
    starts = found.parts["start"][candidates.queries[chosen]].ravel()
    reads = cut(
        Sequences(found.query_codes, found.query_offsets),
        queries,
        starts + windows["start"] - windows["first"],
        starts + windows["end"] - windows["last"],
    )
    genes = Sequences(found.codes, found.offsets)
    genes = cut(genes, np.repeat(found.references[chosen], 2), windows["start"], windows["end"])
    edits = edit_distances(pack(ScoredSequences.of(reads)), pack(ScoredSequences.of(genes)))
    # Unrelated bases can be aligned so that about half of them match.
    edits = (edits + windows["unmatched"] / 2).reshape(-1, 2).sum(axis=1)
    bases = reads.lengths - reads.count(reads.codes == AMBIGUOUS) + windows["unmatched"]
    return np.maximum(1 - edits / np.maximum(bases.reshape(-1, 2).sum(axis=1), 1), 0)

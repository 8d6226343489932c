"""From a sample's distinct reads to the placement of each."""

from dataclasses import dataclass

import numpy as np

from ..reads.clustering import Clusters
from ..reads.dereplication import NO_MATE, Fragments
from ..reads.packing import unpack
from ..sequences.codes import Sequences
from .fitting import CONFIRMED, LONE, SEVERAL, Placements
from .placement import Classifier, place

TOO_SHORT = -1
# These take about 50 MB.
_MOST_REMEMBERED = 200_000


@dataclass(frozen=True)
class Matches:
    """Fragments, gathered into queries and placed.

    Attributes
    ----------
    query_of
        Each fragment's query, or `TOO_SHORT`.
    side_of_first
        Which of its query's two mates each fragment's first usable mate is.
    mates
        Each query's two clusters; the second may be `NO_MATE`.
    """

    fragments: Fragments
    clusters: Clusters
    query_of: np.ndarray
    side_of_first: np.ndarray
    mates: np.ndarray
    placements: Placements
    candidates: np.ndarray


@dataclass(frozen=True)
class Sample:
    """The fragments that one sample has, with its counts of them."""

    fragments: np.ndarray
    counts: np.ndarray
    flipped: np.ndarray


class Matcher:
    """Places the fragments of one sample after another.

    A study's samples share many sequences. A placement depends on nothing but its query, so it is
    remembered, unless its candidates are wanted too.
    """

    def __init__(self, classifier: Classifier, keep_candidates: bool) -> None:
        self._classifier, self._keep_candidates = classifier, keep_candidates
        self._remembered: dict[bytes, bytes] = {}

    def match(
        self, fragments: Fragments, clusters: Clusters, confirmed: np.ndarray, jobs: int
    ) -> Matches:
        """Mates are clustered apart, so a query is two clusters. `confirmed` is by cluster."""
        first, second = np.append(clusters.of_read, NO_MATE)[fragments.mates].T
        mates, query_of = _queries(first, second, len(clusters.centroids))
        reads = np.bincount(query_of + 1, fragments.counts, len(mates) + 1)[1:]
        support = np.where(reads > 1, SEVERAL, LONE)
        support[np.append(confirmed, True)[mates].all(axis=1)] = CONFIRMED
        centroids = unpack(fragments.reads, clusters.centroids)
        if self._keep_candidates:
            placed, candidates = place(self._classifier, centroids, mates, support, True, jobs)
        else:
            hashes = np.append(fragments.reads.hashes[clusters.centroids], 0)[mates]
            placed, candidates = self._recall_or_place(centroids, mates, hashes, support, jobs)
        side = ((first < second) & (first != NO_MATE)).astype(np.int8)
        return Matches(fragments, clusters, query_of, side, mates, placed, candidates)

    def _recall_or_place(
        self,
        centroids: Sequences,
        mates: np.ndarray,
        hashes: np.ndarray,
        support: np.ndarray,
        jobs: int,
    ) -> tuple[Placements, np.ndarray]:
        keys = _as_bytes(np.rec.fromarrays([*hashes.T, support]))
        rows = [self._remembered.get(key, b"") for key in keys]
        new = [query for query, row in enumerate(rows) if not row]
        placed, none = place(self._classifier, centroids, mates[new], support[new], False, jobs)
        layout = [(name, field.dtype, field.shape[1:]) for name, field in placed._asdict().items()]
        for query, row in zip(new, _as_bytes(np.rec.fromarrays(placed, layout)), strict=True):
            rows[query] = row
            if len(self._remembered) < _MOST_REMEMBERED:
                self._remembered[keys[query]] = row
        records = np.frombuffer(b"".join(rows), layout)
        return Placements(*(records[name] for name in placed._fields)), none


def _queries(first: np.ndarray, second: np.ndarray, clusters: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct pairs of clusters, and which of them each fragment is."""
    base = clusters + 1
    if (second == NO_MATE).all():
        distinct, query_of = np.arange(1, base) * base, first
    else:
        # Ordering the two clusters makes a pair the same whichever of its mates came first.
        keys = (np.maximum(first, second) + 1) * base + np.minimum(first, second) + 1
        distinct, query_of = np.unique(np.append(keys, 0), return_inverse=True)
        distinct, query_of = distinct[1:], query_of[:-1] - 1
    return np.column_stack(np.divmod(distinct, base)) - 1, query_of


def _as_bytes(records: np.ndarray) -> list[bytes]:
    return np.asarray(records).view(f"V{records.itemsize}").tolist()

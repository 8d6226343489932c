"""From a sample's distinct reads to the placement of each."""

from dataclasses import dataclass

import numpy as np

from .clustering import Clusters
from .dereplication import NO_MATE, Fragments
from .packing import unpack
from .placement import Classifier, Placements, place

TOO_SHORT = -1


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


def match(
    classifier: Classifier,
    fragments: Fragments,
    clusters: Clusters,
    confirmed: np.ndarray,
    keep_candidates: bool,
    jobs: int,
) -> Matches:
    """Mates are clustered apart, so a query is a pair of clusters; `confirmed` is by cluster."""
    first, second = np.append(clusters.of_read, NO_MATE)[fragments.mates].T
    # Ordering the two clusters makes a pair the same whichever of its mates came first.
    base = len(clusters.centroids) + 1
    keys = (np.maximum(first, second) + 1) * base + np.minimum(first, second) + 1
    if (second == NO_MATE).all():
        distinct, query_of = np.arange(1, base) * base, first
    else:
        distinct, query_of = np.unique(np.append(keys, 0), return_inverse=True)
        distinct, query_of = distinct[1:], query_of[:-1] - 1
    mates = np.column_stack(np.divmod(distinct, base)) - 1
    placements, candidates = place(
        classifier,
        unpack(fragments.reads, clusters.centroids),
        mates,
        np.append(confirmed, True)[mates].all(axis=1),
        keep_candidates,
        jobs,
    )
    side = ((first < second) & (first != NO_MATE)).astype(np.int8)
    return Matches(fragments, clusters, query_of, side, mates, placements, candidates)

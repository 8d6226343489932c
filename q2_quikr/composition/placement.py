"""Placing many queries: on threads, and on the other strand where the first fits badly."""

from dataclasses import dataclass

import numpy as np

from ..reads.dereplication import NO_MATE
from ..runtime.threads import map_in_threads, slices
from ..sequences.codes import Sequences
from ..sequences.reference import Reference
from .fitting import (
    CANDIDATE_FIELDS,
    QUERY,
    UNASSIGNED,
    Placements,
    Problem,
    fit_queries,
    working_space,
)
from .search.index import MAX_SHORTLIST, Index
from .taxa import Taxa

# A mate less similar than this is tried on the other strand too.
_DOUBTFUL = 0.35
_WORK_PER_TASK = 200_000


@dataclass(frozen=True)
class Classifier:
    """A reference made ready for reads, with the settings of a run."""

    reference: Reference
    index: Index
    taxa: Taxa
    regularization: float
    min_similarity: float


def place(
    classifier: Classifier,
    centroids: Sequences,
    mates: np.ndarray,
    support: np.ndarray,
    keep_candidates: bool,
    jobs: int,
) -> tuple[Placements, np.ndarray]:
    """Place each row of `mates`, which index `centroids`.

    The second result has a row for every shortlisted reference, in order of query, if those are
    kept.
    """
    arguments = keep_candidates, jobs
    placed, candidates = _place_all(classifier, centroids, mates, support, *arguments)
    doubtful = (placed.similarities < _DOUBTFUL) & (mates != NO_MATE)
    retried = np.flatnonzero(doubtful.any(axis=1))
    if not len(retried):
        return placed, candidates

    present = mates[retried] != NO_MATE
    turned = centroids.take(mates[retried][present]).flipped(doubtful[retried][present])
    new_mates = np.where(present, np.cumsum(present).reshape(-1, 2) - 1, NO_MATE)
    again, more = _place_all(classifier, turned, new_mates, support[retried], *arguments)
    again.turned[:] = doubtful[retried]
    better = again.similarities.sum(axis=1) > placed.similarities[retried].sum(axis=1)
    for field, new in zip(placed, again, strict=True):
        field[retried[better]] = new[better]
    more = more[better[more[:, QUERY]]]
    more[:, QUERY] = retried[more[:, QUERY]]
    candidates = np.concatenate([candidates[~np.isin(candidates[:, QUERY], retried[better])], more])
    return placed, candidates[np.argsort(candidates[:, QUERY], kind="stable")]


def _place_all(
    classifier: Classifier,
    centroids: Sequences,
    mates: np.ndarray,
    support: np.ndarray,
    keep_candidates: bool,
    jobs: int,
) -> tuple[Placements, np.ndarray]:
    count, reference = len(mates), classifier.reference
    placed = Placements(
        references=np.full(count, UNASSIGNED, np.int64),
        depths=np.zeros(count, np.int64),
        similarities=np.zeros((count, 2)),
        overhangs=np.zeros((count, 2)),
        spans=np.zeros((count, 2, 2), np.int64),
        turned=np.zeros((count, 2), bool),
    )
    problem = Problem(
        reference.sequences.codes,
        reference.sequences.offsets,
        centroids.codes,
        centroids.offsets,
        reference.k,
        classifier.regularization**-2.0,
        float(classifier.min_similarity),
    )
    longest = int(centroids.lengths.max(initial=1))

    def place_some(part: slice) -> np.ndarray:
        room = (part.stop - part.start) * MAX_SHORTLIST * keep_candidates
        candidates = np.empty((room, CANDIDATE_FIELDS), np.int32)
        space = working_space(classifier.index, reference.k, longest)
        queries = mates, support, part.start, part.stop
        used = fit_queries(
            problem, classifier.index, classifier.taxa, *space, *queries, placed, candidates
        )
        return candidates[:used].copy()

    per_task = 1 + _WORK_PER_TASK // (longest * (1 + len(reference.ids) // 50_000))
    return placed, np.concatenate(list(map_in_threads(place_some, slices(count, per_task), jobs)))

"""A first grouping of the reads, which also shows how often they are wrong."""

from typing import NamedTuple

import numpy as np

from ..sequences.codes import ScoredSequences
from ..sequences.cutting import cut
from ..sequences.packed import unpack
from .clustering import Clusters, cluster
from .consensus import find_consensus
from .dereplication import DistinctReads
from .errors import (
    ErrorModel,
    are_flat,
    at_least,
    mean_rate,
    model_from_counts,
    model_from_qualities,
)
from .groups import Groups, by_group, members_of, priorities_of, select
from .pileup import pile_up
from .regrading import regraded
from .tuning import (
    HARDLY_GATHERED,
    MOSTLY_GATHERED,
    NOISY_RATE,
    PILOT_READS,
    POLISHERS,
    POLISHING_ROUNDS,
    RADIUS,
    RATE_MARGIN,
    RATE_RETRIES,
    READS_TO_SHOW_NOISE,
)


class Draft(NamedTuple):
    """Clusters, each one's consensus and where that starts on its founder, and the errors seen."""

    clusters: Clusters
    centres: ScoredSequences
    moved: np.ndarray
    model: ErrorModel

    def groups(self, joined: Clusters) -> Groups:
        """Return the reads around their centres, once those have `joined` each other."""
        members, own = members_of(self.clusters), self.clusters.of_read
        members["shift"] += (joined.shifts - self.moved)[own].astype(np.int32)
        members["group"] = joined.of_read[own]
        return Groups(cut(self.centres, joined.founders), by_group(members))


def first_draft(reads: DistinctReads, long_reads: bool, jobs: int) -> Draft:
    """Qualities may be absent or too kind, so reads that prove worse are gathered again."""

    def gathered(draft: Draft) -> float:
        return 1 - len(draft.centres) / reads.copies.sum()

    assumed = model_from_qualities(reads.qualities, long_reads)
    draft = _draft(reads, assumed, jobs)
    # However rich a sample is, some of its reads are alike, unless errors hide that. Where gaps
    # alone fill the radius, only the best reads have gathered.
    gappy = draft.model.gap_rate > RADIUS
    few = gathered(draft) < (MOSTLY_GATHERED if gappy else HARDLY_GATHERED)
    if reads.copies.sum() >= READS_TO_SHOW_NOISE and few:
        noisy = at_least(assumed, NOISY_RATE)
        other = _draft(reads, noisy, jobs)
        if gappy or gathered(other) > MOSTLY_GATHERED:
            assumed, draft = noisy, other
    # Each retry lets in more relatives, whose differences then pass for errors. So where there are
    # qualities, the rates that the gathered reads show must do.
    for _ in range(RATE_RETRIES if gappy or are_flat(reads.qualities) else 0):
        if not (worse := _if_worse(draft.model, assumed, reads)):
            break
        assumed, draft = worse, _draft(reads, worse, jobs)
    return draft


def with_true_grades(reads: DistinctReads) -> DistinctReads:
    """Archives often give every base one quality. A few reads then show which cycles are bad."""
    if not are_flat(reads.qualities):
        return reads
    pilot, assumed = reads.thinned(PILOT_READS), model_from_qualities(reads.qualities, False)
    if not (worse := _if_worse(_draft(pilot, assumed, 1).model, assumed, pilot)):
        return reads
    draft = _draft(pilot, worse, 1)
    each = np.arange(len(draft.centres))
    groups = draft.groups(Clusters(each, 0 * each, each))
    return regraded(reads, pile_up(groups, pilot.packed, pilot.copies, draft.model))


def _draft(reads: DistinctReads, model: ErrorModel, jobs: int) -> Draft:
    found = cluster(
        reads.packed, reads.copies, priorities_of(reads.copies, reads.tallies), model, jobs
    )
    founders = unpack(reads.packed, found.founders)
    return Draft(found, *_polish(reads, founders, members_of(found), model, jobs))


def _if_worse(seen: ErrorModel, assumed: ErrorModel, reads: DistinctReads) -> ErrorModel | None:
    """Return the errors to assume next, if the reads showed clearly more than were assumed."""
    rate = mean_rate(seen, reads.qualities)
    if rate < mean_rate(assumed, reads.qualities) + RADIUS / 3:
        return None
    # The worst reads were not gathered, so the rate that was seen is too low.
    return at_least(seen, RATE_MARGIN * rate)


def _polish(
    reads: DistinctReads,
    centres: ScoredSequences,
    members: np.ndarray,
    model: ErrorModel,
    jobs: int,
) -> tuple[ScoredSequences, np.ndarray, ErrorModel]:
    """Return each cluster's consensus, where it starts on its founder, and the errors seen."""
    sizes = np.bincount(members["group"], reads.copies, len(centres))
    # Each read's copies are thinned by the same share, and rounded up or down by its hash.
    thinned = reads.copies * np.minimum(POLISHERS / sizes, 1)[members["group"]]
    copies = (thinned + (reads.tallies["hash"] & 0xFFFF) / 0x10000).astype(np.int64)
    sample = by_group(members[copies > 0])
    sampled = np.bincount(sample["group"], copies[sample["read"]], len(centres))
    groups, numbers, unsettled = Groups(centres, sample), np.arange(len(centres)), sampled > 1
    latest, drafts = numbers.copy(), [centres]
    moved, gaps = np.zeros((2, len(centres)), np.int64)
    errors, bases = np.zeros((2, len(centres), 4), np.int64)
    for _ in range(POLISHING_ROUNDS):
        groups, numbers = select(groups, unsettled), numbers[unsettled]
        if not len(numbers):
            break
        found = find_consensus(pile_up(groups, reads.packed, copies, model, jobs), model, jobs)
        latest[numbers] = sum(map(len, drafts)) + np.arange(len(numbers))
        drafts.append(found.sequences)
        moved[numbers] += found.moved
        errors[numbers], bases[numbers], gaps[numbers] = found.errors, found.bases, found.gaps
        groups.members["shift"] -= found.moved[groups.members["group"]].astype(np.int32)
        groups, unsettled = Groups(found.sequences, groups.members), found.changed
    # Two reads cannot show which of them is wrong.
    stands_for = np.rint(sizes / np.maximum(sampled, 1)).astype(np.int64) * (sampled > 2)
    learnt = model_from_counts(model, stands_for @ errors, stands_for @ bases, stands_for @ gaps)
    return cut(ScoredSequences.concatenate(drafts), latest), moved, learnt

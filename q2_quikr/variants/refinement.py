"""From distinct reads to groups that each stand for one true sequence."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..sequences.codes import ScoredSequences
from ..sequences.cutting import cut
from ..sequences.packed import pack, summaries, unpack
from .clustering import Clusters, cluster
from .consensus import find_consensus
from .dereplication import DistinctReads
from .errors import ErrorModel, at_least, mean_rate, model_from_counts, model_from_qualities
from .haplotypes import STAYS, find_haplotypes
from .hot_spots import learn_motifs, proneness_of
from .pileup import MEMBER, Groups, Pileup, pile_up
from .tuning import (
    HARDLY_GATHERED,
    MOSTLY_GATHERED,
    NOISY_RATE,
    POLISHERS,
    POLISHING_ROUNDS,
    RADIUS,
    RATE_MARGIN,
    RATE_RETRIES,
    READS_TO_SHOW_NOISE,
    SPLITTING_ROUNDS,
    UPSETTING_LOSS,
)


@dataclass(frozen=True)
class Refined:
    """Each group's consensus, each distinct read's group, and the errors that the reads showed."""

    centres: ScoredSequences
    of_read: np.ndarray
    model: ErrorModel


def refine(reads: DistinctReads, long_reads: bool, jobs: int = 1) -> Refined:
    """Cluster the reads, polish the clusters, cluster those, and split them into haplotypes."""
    priorities = _priorities(reads.copies, reads.tallies["worth"], reads.tallies["hash"])
    first, centres, moved, model = _first_draft(reads, priorities, long_reads, jobs)
    members = _members(first)

    # Without their own errors, the centres of one sequence's clusters find each other.
    packed, sizes = pack(centres), np.bincount(first.of_read, reads.copies).astype(np.int64)
    hashes, bases = summaries(packed)
    ranks = _priorities(sizes, bases @ np.arange(4), hashes)
    second = cluster(packed, sizes, ranks, model, jobs, lone_reads_gather=False)
    members["shift"] += (second.shifts - moved)[first.of_read].astype(np.int32)
    members["group"] = second.of_read[first.of_read]
    groups = Groups(cut(centres, second.founders), _by_group(members))
    settled = np.bincount(members["group"], reads.copies, len(groups.centres)) == 1
    # These are as long as the sample, and the rounds that follow need the memory.
    del first, members

    closed, of_read, count = [], np.empty(len(priorities), np.int64), 0
    motifs = None
    for rounds_left in reversed(range(SPLITTING_ROUNDS)):
        done, groups = _select(groups, settled), _select(groups, ~settled)
        closed.append(done.centres)
        of_read[done.members["read"]] = count + done.members["group"]
        count += len(done.centres)
        if not len(groups.centres):
            break
        pileup = pile_up(groups, reads.packed, reads.copies, model, jobs)
        motifs = learn_motifs(pileup, model) if motifs is None else motifs
        groups, settled = _improve(groups, pileup, reads, priorities, _Errors(model, motifs), jobs)
        del pileup
        settled |= rounds_left <= 1
    return Refined(ScoredSequences.concatenate(closed), of_read, model)


class _Draft(NamedTuple):
    """Clusters, each one's consensus and where that starts on its founder, and the errors seen."""

    clusters: Clusters
    centres: ScoredSequences
    moved: np.ndarray
    model: ErrorModel


def _first_draft(
    reads: DistinctReads, priorities: np.ndarray, long_reads: bool, jobs: int
) -> _Draft:
    """Qualities may be absent or too kind, so reads that prove worse are gathered again."""

    def draft_with(model: ErrorModel) -> _Draft:
        found = cluster(reads.packed, reads.copies, priorities, model, jobs)
        founders = unpack(reads.packed, found.founders)
        return _Draft(found, *_polish(reads, founders, _members(found), model, jobs))

    def gathered(draft: _Draft) -> float:
        return 1 - len(draft.centres) / reads.copies.sum()

    assumed = model_from_qualities(reads.qualities, long_reads)
    draft = draft_with(assumed)
    # However rich a sample is, some of its reads are alike, unless errors hide that. Where gaps
    # alone fill the radius, only the best reads have gathered.
    gappy = draft.model.gap_rate > RADIUS
    few = gathered(draft) < (MOSTLY_GATHERED if gappy else HARDLY_GATHERED)
    if reads.copies.sum() >= READS_TO_SHOW_NOISE and few:
        noisy = at_least(assumed, NOISY_RATE)
        other = draft_with(noisy)
        if gappy or gathered(other) > MOSTLY_GATHERED:
            assumed, draft = noisy, other
    for _ in range(RATE_RETRIES):
        seen = mean_rate(draft.model, reads.qualities)
        if seen < mean_rate(assumed, reads.qualities) + RADIUS / 3:
            break
        # The worst reads were not gathered, so the rate that was seen is too low.
        assumed = at_least(draft.model, RATE_MARGIN * seen)
        draft = draft_with(assumed)
    return draft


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
    sample = _by_group(members[copies > 0])
    sampled = np.bincount(sample["group"], copies[sample["read"]], len(centres))
    groups, numbers, unsettled = Groups(centres, sample), np.arange(len(centres)), sampled > 1
    latest, drafts = numbers.copy(), [centres]
    moved, gaps = np.zeros((2, len(centres)), np.int64)
    errors, bases = np.zeros((2, len(centres), 4), np.int64)
    for _ in range(POLISHING_ROUNDS):
        groups, numbers = _select(groups, unsettled), numbers[unsettled]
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


class _Errors(NamedTuple):
    by_grade: ErrorModel
    by_motif: np.ndarray


def _improve(
    groups: Groups,
    pileup: Pileup,
    reads: DistinctReads,
    priorities: np.ndarray,
    errors: _Errors,
    jobs: int,
) -> tuple[Groups, np.ndarray]:
    """Take each group's consensus. Where that holds, part its haplotypes and strays from it.

    Returns the new groups, and which of them need no more rounds.
    """
    members, count, model = groups.members, len(groups.centres), errors.by_grade
    flipped = reads.tallies["flipped"][members["read"]].astype(np.int64)
    proneness = proneness_of(pileup, errors.by_motif, flipped)
    consensus = find_consensus(pileup, model, jobs)
    members["shift"] -= consensus.moved[members["group"]].astype(np.int32)
    haplotypes = find_haplotypes(pileup, model, proneness, np.flatnonzero(~consensus.changed), jobs)
    strays = pileup.strays & ~consensus.changed[members["group"]] & (haplotypes == STAYS)
    sizes = np.bincount(members["group"], pileup.copies, count)

    places = np.flatnonzero(strays | (haplotypes != STAYS))
    places = places[np.argsort(-priorities[members["read"][places]])]
    leavers, copies = members[places], pileup.copies[places]
    keys = np.where(
        strays[places], -1 - np.arange(len(places)), haplotypes[places] * count + leavers["group"]
    )
    _, founders, children = np.unique(keys, return_index=True, return_inverse=True)
    members["group"][places] = count + children
    members["shift"][places] -= leavers["shift"][founders][children]

    lost = np.bincount(leavers["group"], copies, count)
    settled = np.append(
        ~consensus.changed & (lost <= UPSETTING_LOSS * sizes), np.bincount(children, copies) == 1
    )
    centres = [consensus.sequences, unpack(reads.packed, leavers["read"][founders])]
    improved = Groups(ScoredSequences.concatenate(centres), _by_group(members))
    peopled = np.append(lost < sizes, np.ones(len(founders), bool))
    return _select(improved, peopled), settled[peopled]


def _priorities(copies: np.ndarray, worth: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    """Rank by copies, then by how many good bases there are, and then by content."""
    coarse = np.minimum(worth.astype(np.int64) >> 4, 0xFFF)
    return np.minimum(copies, 0x7FFF) << 48 | coarse << 36 | hashes >> 16 & (1 << 36) - 1


def _members(clusters: Clusters) -> np.ndarray:
    members = np.empty(len(clusters.of_read), MEMBER)
    members["read"] = np.arange(len(members))
    members["group"], members["shift"] = clusters.of_read, clusters.shifts
    return members


def _by_group(members: np.ndarray) -> np.ndarray:
    """Sort in linear time, as SciPy does when it turns a sparse matrix's rows into columns."""
    if not len(members):
        return members
    marks, rows = np.ones(len(members), bool), np.arange(len(members) + 1, dtype=np.int32)
    return members.take(sparse.csr_matrix((marks, members["group"].copy(), rows)).tocsc().indices)


def _select(groups: Groups, chosen: np.ndarray) -> Groups:
    if chosen.all():
        return groups
    members = groups.members.compress(chosen[groups.members["group"]])
    members["group"] = (np.cumsum(chosen) - 1)[members["group"]]
    return Groups(cut(groups.centres, np.flatnonzero(chosen)), members)

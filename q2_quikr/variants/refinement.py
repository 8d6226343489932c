"""From distinct reads to groups that each stand for one true sequence."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..library.preparation import tallies_of
from ..sequences.codes import ScoredSequences
from ..sequences.packed import pack, summaries, unpack
from .clustering import cluster
from .consensus import find_consensus
from .dereplication import DistinctReads
from .drafting import first_draft
from .errors import ErrorModel
from .groups import Groups, by_group, priorities_of, select
from .haplotypes import STAYS, find_haplotypes
from .hot_spots import learn_motifs, proneness_of
from .pileup import Pileup, pile_up
from .tuning import (
    PATIENCE,
    RECURRING_GAPS,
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
    draft = first_draft(reads, long_reads, jobs)
    packed, model = pack(draft.centres), draft.model

    # Without their own errors, the centres of one sequence's clusters find each other.
    sizes = np.bincount(draft.clusters.of_read, reads.copies).astype(np.int64)
    ranks = priorities_of(sizes, tallies_of(summaries(packed)))
    # Gaps recur at the same places, so however many such reads there are, they leave some errors.
    worth = np.minimum(sizes, max(int(RECURRING_GAPS / (model.gap_rate + 1e-9)), 2))
    second = cluster(packed, worth, ranks, model, jobs, lone_reads_gather=False)
    groups = draft.groups(second)
    patience = PATIENCE * (np.bincount(second.of_read, sizes) > 1)
    # It is as long as the sample, and the rounds that follow need the memory.
    del draft

    closed, of_read, count = [], np.empty(len(reads.copies), np.int32), 0
    motifs = None
    for rounds_left in reversed(range(SPLITTING_ROUNDS)):
        done, groups = select(groups, patience == 0), select(groups, patience > 0)
        closed.append(done.centres)
        of_read[done.members["read"]] = count + done.members["group"]
        count += len(done.centres)
        if not len(groups.centres):
            break
        pileup = pile_up(groups, reads.packed, reads.copies, model, jobs)
        motifs = learn_motifs(pileup, model) if motifs is None else motifs
        errors = _Errors(model, motifs)
        groups, patience = _improve(groups, pileup, reads, errors, patience[patience > 0], jobs)
        del pileup
        patience *= rounds_left > 1
    return Refined(ScoredSequences.concatenate(closed), of_read, model)


class _Errors(NamedTuple):
    by_grade: ErrorModel
    by_motif: np.ndarray


def _improve(
    groups: Groups,
    pileup: Pileup,
    reads: DistinctReads,
    errors: _Errors,
    patience: np.ndarray,
    jobs: int,
) -> tuple[Groups, np.ndarray]:
    """Take each group's consensus. Where that holds, part its haplotypes and strays from it.

    Two organisms, or a few reads at the edge of a spacer, can pull a consensus to and fro for ever.
    So `patience` is the rounds that each group may still take. Returns the new groups, and theirs.
    """
    members, count, model = groups.members, len(groups.centres), errors.by_grade
    flipped = reads.tallies["flipped"].take(members["read"])
    proneness = proneness_of(pileup, errors.by_motif, flipped)
    consensus = find_consensus(pileup, model, jobs)
    members["shift"] -= consensus.moved[members["group"]].astype(np.int32)
    holds = ~consensus.changed | (patience == 1)
    haplotypes = find_haplotypes(pileup, model, proneness, np.flatnonzero(holds), jobs)
    strays = pileup.strays & ~consensus.changed[members["group"]] & (haplotypes == STAYS)
    sizes = np.bincount(members["group"], pileup.copies, count)

    places = np.flatnonzero(strays | (haplotypes != STAYS))
    leaving = members["read"][places]
    places = places[np.argsort(-priorities_of(reads.copies[leaving], reads.tallies[leaving]))]
    leavers, copies = members[places], pileup.copies[places]
    keys = np.where(
        strays[places], -1 - np.arange(len(places)), haplotypes[places] * count + leavers["group"]
    )
    _, founders, children = np.unique(keys, return_index=True, return_inverse=True)
    members["group"][places] = count + children
    members["shift"][places] -= leavers["shift"][founders][children]

    lost = np.bincount(leavers["group"], copies, count)
    patience = np.append(
        np.where(holds, PATIENCE * (lost > UPSETTING_LOSS * sizes), patience - 1),
        PATIENCE * (np.bincount(children, copies) > 1),
    )
    centres = [consensus.sequences, unpack(reads.packed, leavers["read"][founders])]
    improved = Groups(ScoredSequences.concatenate(centres), by_group(members))
    peopled = np.append(lost < sizes, np.ones(len(founders), bool))
    return select(improved, peopled), patience[peopled]

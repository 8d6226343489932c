"""The sequence that each group's reads vote for."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..runtime.jit import as_int, kernel_in_place, step
from ..runtime.threads import map_in_threads, slices
from ..sequences.codes import AMBIGUOUS, ScoredSequences
from ..sequences.cutting import cut
from ..sequences.packed import FAIR, GOOD, GRADES, LEAST_QUALITY, POOR
from .errors import ErrorModel
from .pileup import DELETION, INSERTION, KINDS, PAD, Pileup
from .tuning import ERROR_SHARE

_GROUPS_PER_TASK = 256
_OUTCOME = np.dtype(
    [
        *((name, np.int64) for name in ("start", "length", "changes", "gaps")),
        *((name, np.int64, (GRADES,)) for name in ("errors", "bases")),
    ]
)


@dataclass(frozen=True)
class Consensus:
    """For each group: the new centre, and whether it is new, and where it starts on the old one.

    A base's grade is that of a single read which would be as sure of it. `errors` and `bases`
    count the reads' by grade, and `gaps` those errors that are gaps.
    """

    sequences: ScoredSequences
    changed: np.ndarray
    moved: np.ndarray
    errors: np.ndarray
    bases: np.ndarray
    gaps: np.ndarray


class _Draft(NamedTuple):
    """Room for an insertion before every base of the centres."""

    codes: np.ndarray
    qualities: np.ndarray
    outcomes: np.ndarray


def find_consensus(pileup: Pileup, model: ErrorModel, jobs: int = 1) -> Consensus:
    count, longest = len(pileup.positions) - 1, np.diff(pileup.positions).max()
    codes, qualities = np.empty((2, 2 * len(pileup.centres)), np.uint8)
    draft = _Draft(codes, qualities, np.zeros(count, _OUTCOME))

    def vote(part: slice) -> None:
        ballots = np.zeros(KINDS * (longest + 1), np.int64), np.zeros(longest + 1, bool)
        _vote(pileup, model.votes, np.arange(part.start, part.stop), ballots, draft)

    list(map_in_threads(vote, slices(count, _GROUPS_PER_TASK), jobs))
    outcomes = draft.outcomes
    roomy = ScoredSequences(draft.codes, 2 * pileup.positions, draft.qualities)
    return Consensus(
        sequences=cut(roomy, ends=outcomes["length"]),
        changed=outcomes["changes"] > 0,
        moved=outcomes["start"] - PAD,
        errors=outcomes["errors"],
        bases=outcomes["bases"],
        gaps=outcomes["gaps"],
    )


@kernel_in_place
def _vote(
    pileup: Pileup,
    votes: np.ndarray,
    groups: np.ndarray,
    ballots: tuple[np.ndarray, np.ndarray],
    draft: _Draft,
) -> None:
    """`ballots` are each allele's votes, and which bases have any. Both are zero between groups."""
    support, disputed = ballots
    for group in groups:
        first, last = pileup.positions[group], pileup.positions[group + 1]
        centre, coverage = pileup.centres[first:last], pileup.coverage[first:last]
        members = range(pileup.first_members[group], pileup.first_members[group + 1])
        outcome, reads = draft.outcomes[group], 0
        for member in members:
            reads += pileup.copies[member]
            for i in range(pileup.first_differences[member], pileup.first_differences[member + 1]):
                difference = pileup.differences[i]
                support[difference["allele"]] += pileup.copies[member] * votes[difference["grade"]]
                disputed[np.uint32(difference["allele"]) // KINDS] = True

        for member in members:
            for i in range(pileup.first_differences[member], pileup.first_differences[member + 1]):
                allele, grade = pileup.differences[i]["allele"], pileup.differences[i]["grade"]
                position = min(allele // KINDS, len(centre) - 1)
                if centre[position] != AMBIGUOUS and (
                    support[allele] == votes[grade]
                    or support[allele] <= ERROR_SHARE * _all_votes(coverage[position], votes)
                ):
                    outcome["errors"][grade] += pileup.copies[member]
                    outcome["gaps"] += pileup.copies[member] * (allele % KINDS >= DELETION)

        codes, qualities = draft.codes[2 * first :], draft.qualities[2 * first :]
        length = start = changes = known = fair = good = 0
        for position in range(len(centre)):
            # The ends are where half of the reads reach. A tie leaves them as they are.
            padding = position < PAD or position >= len(centre) - PAD
            if 2 * coverage[position, 0] < reads + padding:
                changes, start = changes + (not padding), start + (not length)
                continue
            known, fair = known + coverage[position, POOR], fair + coverage[position, FAIR]
            good += coverage[position, GOOD]
            base, total = as_int(centre[position]), _all_votes(coverage[position], votes)
            lead = total
            if disputed[position] or base == AMBIGUOUS:
                here, old = support[KINDS * position : KINDS * (position + 1)], base
                inserted, insertion_lead = _insertion(here, total)
                if insertion_lead > 0:
                    codes[length], qualities[length] = inserted, _quality(insertion_lead, votes)
                    length += 1
                base, lead = _winner(here, total, old)
                lead = min(lead, abs(insertion_lead))
                changes += (total > 0) * ((insertion_lead > 0) + (base != old or base == DELETION))
            if base != DELETION or not total:
                codes[length] = base if total else AMBIGUOUS
                qualities[length] = _quality(lead, votes) * (total > 0)
                length += 1
        outcome["length"], outcome["start"], outcome["changes"] = length, start, changes
        bases = outcome["bases"]
        bases[POOR], bases[FAIR], bases[GOOD] = known - fair, fair - good, good
        for position in range(len(centre) + 1):
            for kind in range(KINDS if disputed[position] else 0):
                support[KINDS * position + kind] = 0
            disputed[position] = False


@step
def _all_votes(coverage: np.ndarray, votes: np.ndarray) -> int:
    total = 0
    for grade in range(POOR, GRADES):
        total += coverage[grade] * (votes[grade] - votes[grade - 1])
    return total


@step
def _winner(support: np.ndarray, total: int, old: int) -> tuple[int, int]:
    """Return the base or `DELETION` with most votes, and its lead. A tie keeps the old base."""
    best, most, second = old, total, 0
    for kind in range(INSERTION):
        most -= support[kind]
    for kind in range(INSERTION):
        if support[kind] > most:
            best, most, second = kind, support[kind], most
        else:
            second = max(second, support[kind])
    return best, most - second


@step
def _insertion(support: np.ndarray, total: int) -> tuple[int, int]:
    """Return the likeliest base to insert, and the lead of inserting over not doing so."""
    best = inserting = 0
    for base in range(4):
        inserting += support[INSERTION + base]
        best = base if support[INSERTION + base] > support[INSERTION + best] else best
    return best, 2 * inserting - total


@step
def _quality(lead: int, votes: np.ndarray) -> int:
    lesser = LEAST_QUALITY[FAIR] if lead >= votes[FAIR] else LEAST_QUALITY[POOR]
    return LEAST_QUALITY[GOOD] if lead >= votes[GOOD] else lesser

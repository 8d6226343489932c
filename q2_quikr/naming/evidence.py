"""Choosing a reference for each query, and gathering the evidence for each of its names."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..defaults.composition import MIN_SIMILARITY, REGULARIZATION
from ..runtime.jit import kernel_in_place, step
from ..sequences.codes import Sequences
from ..sequences.reference import Reference
from .fitting import fit
from .names import UNNAMED, name_table_of
from .search.candidates import Candidates, find_candidates
from .search.index import Index, build_index
from .search.shortlist import MAX_SHORTLIST, Kinship
from .ties import Voters, find_ties
from .tuning import CLEARLY_NEARER, COPY_DISTANCE, UNLISTED, VOTE_DECAY, WHOLE_WINDOW

NO_CANDIDATE = -1
# For a name: the least distance of a reference that has it, of one that has another, and of one
# that has none; its shares of the votes, of the NNLS weight and of the references that are just as
# near, all among those with a name; the unnamed ones' share of all votes; how many candidates have
# it, and how many of those are as near as any with another; and the distance of the second.
EVIDENCE = np.dtype(
    [
        *((name, float) for name in ("inside", "outside", "unnamed", "votes", "weight", "ties")),
        *((name, float) for name in ("unnamed_votes", "holders", "nearer", "second")),
    ]
)


@dataclass(frozen=True)
class Findings:
    """For each query: the chosen one of its `candidates`, and its `EVIDENCE` at each level.

    `votes` has each candidate's share of its query's.
    """

    candidates: Candidates
    chosen: np.ndarray
    evidence: np.ndarray
    votes: np.ndarray

    @property
    def assigned(self) -> np.ndarray:
        return self.chosen != NO_CANDIDATE

    def of_chosen(self, values: np.ndarray, otherwise: float) -> np.ndarray:
        """Pick each query's from values by candidate."""
        return np.append(values, otherwise)[self.chosen]


class _Ballots(NamedTuple):
    """The candidates, with their row of `NameTable.names`."""

    names: np.ndarray
    lineages: np.ndarray
    distances: np.ndarray
    lengths: np.ndarray
    stands_for: np.ndarray
    votes: np.ndarray
    weights: np.ndarray


class IndexedReference:
    """A reference, indexed once it is first searched."""

    def __init__(self, reference: Reference, jobs: int = 1) -> None:
        reference.sequences.check()
        self.reference, self.names = reference, name_table_of(reference)
        self.regularization, self.min_similarity, self._jobs = REGULARIZATION, MIN_SIMILARITY, jobs

    @cached_property
    def searchable(self) -> tuple[Index, Kinship]:
        names = self.names
        lineages = names.lineage_of[names.order]
        above_species = [*names.ranks, "species"].index("species")
        genera = names.taxa[lineages, above_species - 1] if above_species else lineages
        index = build_index(self.reference.sequences, names.order, self._jobs)
        return index, Kinship(lineages, genera)

    def find_evidence(self, queries: Sequences, hidden: np.ndarray | None = None) -> Findings:
        """A trial of the calibration has a range of slots `hidden`, and so are their copies."""
        candidates = find_candidates(
            self.reference.sequences, *self.searchable, queries, self.min_similarity, hidden
        )
        if hidden is not None:
            candidates.distances[self._unnamed_copies(candidates, hidden)] = np.inf
        weights = fit(candidates, self.reference.k, self.regularization)
        ballots = _Ballots(
            names=self.names.names,
            lineages=self.names.lineage_of[candidates.comparisons.references],
            distances=candidates.distances,
            lengths=candidates.lengths,
            stands_for=candidates.stands_for,
            votes=np.zeros(len(weights)),
            weights=weights,
        )
        chosen = np.full(len(queries), NO_CANDIDATE)
        evidence = np.zeros((len(queries), len(self.names.ranks)), EVIDENCE)
        firsts = candidates.comparisons.first_candidates
        _elect(ballots, firsts, np.empty(MAX_SHORTLIST, bool), chosen, evidence)
        return Findings(candidates, chosen, evidence, ballots.votes)

    def _unnamed_copies(self, candidates: Candidates, hidden: np.ndarray) -> np.ndarray:
        """Mark what is all but the hidden query itself, under a shorter name."""
        depths = np.array(list(map(len, self.names.lineages)))[self.names.lineage_of]
        first, last = hidden[candidates.queries].T
        shorter = depths[candidates.comparisons.references] < depths[self.names.order[first]]
        return (last > first) & shorter & (candidates.distances < COPY_DISTANCE)

    def ties_in(self, findings: Findings) -> np.ndarray:
        found = findings.candidates.comparisons
        voters = Voters(
            firsts=found.first_candidates,
            references=found.references,
            names=self.names.names,
            lineages=self.names.lineage_of[found.references],
            votes=findings.votes,
            single_votes=findings.votes / findings.candidates.stands_for,
        )
        return find_ties(voters, findings.chosen)


@kernel_in_place
def _elect(
    ballots: _Ballots,
    firsts: np.ndarray,
    marks: np.ndarray,
    chosen: np.ndarray,
    evidence: np.ndarray,
) -> None:
    for query in range(len(chosen)):
        first, last = firsts[query], firsts[query + 1]
        nearest = first
        for i in range(first, last):
            nearest = i if ballots.distances[i] < ballots.distances[nearest] else nearest
        if first == last or ballots.distances[nearest] == np.inf:
            continue
        least, length = ballots.distances[nearest], ballots.lengths[nearest]
        # A further difference counts for less, the more differences there are already.
        decay, all_votes = VOTE_DECAY * length / np.sqrt(length * least + 1), 0.0
        for i in range(first, last):
            ballots.votes[i] = ballots.stands_for[i] * np.exp(
                decay * (least - ballots.distances[i])
            )
            all_votes += ballots.votes[i]
        for i in range(first, last):
            ballots.votes[i] /= all_votes
        chosen[query] = _descend(ballots, first, CLEARLY_NEARER / length, marks[: last - first])
        _weigh_names(ballots, first, chosen[query], marks[: last - first], evidence[query])


@step
def _descend(ballots: _Ballots, first: int, margin: float, running: np.ndarray) -> int:
    """Follow the name with most NNLS weight down the levels, and pick the nearest there."""
    lineages, distances = ballots.lineages[first:], ballots.distances[first:]
    weights, lengths = ballots.weights[first:], ballots.lengths[first:]
    for i in range(len(running)):
        running[i] = distances[i] < np.inf
    for level in range(ballots.names.shape[1]):
        names = ballots.names[:, level]
        winner, most, named, unnamed = UNNAMED, -1.0, np.inf, np.inf
        longest = 0
        for i in range(len(running)):
            longest = max(longest, lengths[i] * running[i])
        for i in range(len(running)):
            name = names[lineages[i]]
            if running[i] and name == UNNAMED:
                # A fragment may be nearer only for lacking the bases that differ.
                whole = lengths[i] >= WHOLE_WINDOW * longest
                unnamed = min(unnamed, distances[i]) if whole else unnamed
            elif running[i]:
                named, support = min(named, distances[i]), 0.0
                for j in range(i, len(running) if name != winner else i):
                    support += weights[j] * (running[j] and names[lineages[j]] == name)
                winner, most = (name, support) if support > most else (winner, most)
        winner = UNNAMED if unnamed + margin < named else winner
        for i in range(len(running)):
            running[i] &= names[lineages[i]] == winner
    best = NO_CANDIDATE
    for i in range(len(running)):
        if running[i] and (
            best < 0 or (distances[i], -weights[i]) < (distances[best], -weights[best])
        ):
            best = i
    return first + best


@step
def _weigh_names(
    ballots: _Ballots, first: int, chosen: int, rivals: np.ndarray, evidence: np.ndarray
) -> None:
    """A rival has another name at this level or above. One with no name is on neither side."""
    lineages, distances = ballots.lineages[first:], ballots.distances[first:]
    furthest = 0.0
    for i in range(len(rivals)):
        rivals[i] = False
        furthest = max(furthest, distances[i]) if distances[i] < np.inf else furthest
    for level in range(len(evidence)):
        own, found = ballots.names[ballots.lineages[chosen], level], evidence[level]
        if own == UNNAMED:
            continue
        # A reference that missed the shortlist is further than all that made it.
        unlisted = furthest + UNLISTED
        found["inside"] = found["second"] = found["outside"] = found["unnamed"] = unlisted
        all_votes = all_weight = all_ties = 0.0
        for i in range(len(rivals)):
            name = ballots.names[lineages[i], level]
            votes, weight = ballots.votes[first + i], ballots.weights[first + i]
            tied = ballots.stands_for[first + i] * (distances[i] == ballots.distances[chosen])
            rivals[i] |= name != UNNAMED and name != own
            if rivals[i]:
                found["outside"] = min(found["outside"], distances[i])
            elif name == own:
                found["second"] = min(found["second"], max(found["inside"], distances[i]))
                found["inside"] = min(found["inside"], distances[i])
                found["holders"] += distances[i] < np.inf
                found["votes"] += votes
                found["weight"] += weight
                found["ties"] += tied
            else:
                if ballots.lengths[first + i] >= WHOLE_WINDOW * ballots.lengths[chosen]:
                    found["unnamed"] = min(found["unnamed"], distances[i])
                    found["unnamed_votes"] += votes
                continue
            all_votes, all_weight, all_ties = (
                all_votes + votes,
                all_weight + weight,
                all_ties + tied,
            )
        found["votes"] /= max(all_votes, 1e-300)
        found["weight"] = found["weight"] / all_weight if all_weight else found["votes"]
        found["ties"] /= all_ties
        for i in range(len(rivals)):
            inside = not rivals[i] and ballots.names[lineages[i], level] == own
            found["nearer"] += inside and distances[i] <= found["outside"]

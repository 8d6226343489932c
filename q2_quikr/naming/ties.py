"""The names that a sequence cannot tell apart, at the first rank that it leaves unnamed."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from .. import lineages
from ..defaults.composition import LISTED_CANDIDATES
from ..runtime.jit import kernel_in_place
from .names import UNNAMED
from .tuning import TIED_VOTE

# At one level: how many names tie, and a reference for each of the likeliest. A count of 0 says
# that the sequence's own reference has the only name there, if any.
TIES = np.dtype([("count", np.int32), ("references", np.int32, (LISTED_CANDIDATES,))])


class TiedNames(NamedTuple):
    """The likeliest names, and how many more tie with them."""

    names: tuple[str, ...]
    left_out: int

    def __str__(self) -> str:
        more = [f"{self.left_out:,} more"] if self.left_out else []
        return " | ".join([*self.names, *more]) or "none"


NO_NAMES = TiedNames((), 0)


class Voters(NamedTuple):
    """The shortlists: each reference, its lineage's row of `names`, and its votes, singly too."""

    firsts: np.ndarray
    references: np.ndarray
    names: np.ndarray
    lineages: np.ndarray
    votes: np.ndarray
    single_votes: np.ndarray


def find_ties(voters: Voters, chosen: np.ndarray) -> np.ndarray:
    """Return the `TIES` of each query and level."""
    counts = np.zeros((len(chosen), voters.names.shape[1]), np.int32)
    references = np.zeros((*counts.shape, LISTED_CANDIDATES), np.int32)
    room = np.diff(voters.firsts).max(initial=0)
    _find_ties(voters, chosen, np.empty(room, bool), np.empty(room), counts, references)
    ties = np.empty(counts.shape, TIES)
    ties["count"], ties["references"] = counts, references
    return ties


def candidates_of(
    ties: np.ndarray, references: np.ndarray, labels: Sequence[str], depths: Iterable[int]
) -> list[TiedNames]:
    """Return for each placement the names at the first level from its depth on that has any."""

    def first_names(counts: list[int], holders: np.ndarray, own: int, depth: int) -> TiedNames:
        for level in range(depth, len(counts) if own >= 0 else 0):
            count = counts[level]
            listed = holders[level, :count].tolist() if count else [own]
            names = [lineages.name_at(labels[holder], level) for holder in listed]
            if any(names):
                return TiedNames(tuple(names), max(count - len(names), 0))
        return NO_NAMES

    rows = ties["count"].tolist(), ties["references"], references.tolist(), depths
    return list(map(first_names, *rows))


def as_rows(ties: np.ndarray) -> list[list[int]]:
    """List the ties that there are, each as its feature, level, count and references."""
    places = np.nonzero(ties["count"])
    rows = np.column_stack([*places, ties["count"][places], ties["references"][places]])
    return [row[: 3 + row[2]] for row in rows.tolist()]


def from_rows(rows: Sequence[list[int]], shape: tuple[int, ...]) -> np.ndarray:
    ties, width = np.zeros(shape, TIES), 3 + LISTED_CANDIDATES
    if rows:
        table = np.array([row + [0] * (width - len(row)) for row in rows])
        places = table[:, 0], table[:, 1]
        ties["count"][places], ties["references"][places] = table[:, 2], table[:, 3:]
    return ties


@kernel_in_place
def _find_ties(
    voters: Voters,
    chosen: np.ndarray,
    tied: np.ndarray,
    support: np.ndarray,
    counts: np.ndarray,
    references: np.ndarray,
) -> None:
    for query in range(len(chosen)):
        first, own = voters.firsts[query], chosen[query]
        size = voters.firsts[query + 1] - first if own >= 0 else 0
        rows = voters.lineages[first:]
        for i in range(size):
            tied[i] = voters.single_votes[first + i] >= TIED_VOTE * voters.single_votes[own]
        for level in range(counts.shape[1] if size else 0):
            names = voters.names[:, level]
            own_name, count, are_rivals = names[voters.lineages[own]], 0, False
            # The first holder of each name gathers its votes. The chosen name goes first.
            for i in range(size):
                support[i], name = 0.0, names[rows[i]]
                if tied[i] and name != UNNAMED:
                    holder = 0
                    while not (tied[holder] and names[rows[holder]] == name):
                        holder += 1
                    support[holder] += voters.votes[first + i] + (name == own_name)
                    count, are_rivals = count + (holder == i), are_rivals or name != own_name
            counts[query, level] = count * are_rivals
            for place in range(min(counts[query, level], LISTED_CANDIDATES)):
                best = 0
                for i in range(size):
                    best = i if support[i] > support[best] else best
                references[query, level, place], support[best] = voters.references[first + best], 0
            for i in range(size if own_name != UNNAMED else 0):
                tied[i] &= names[rows[i]] in (own_name, UNNAMED)

"""Cutting reads as their layout says, and telling which amplicon each is of."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..defaults.composition import MIN_READ_LENGTH
from ..sequences.codes import ScoredSequences, Sequences
from ..sequences.cutting import cut
from ..sequences.strands import lie_backward, strand_votes
from . import mates
from .batches import ScoredBatch
from .layout import Layout
from .matching import NO_PRIMER, Hits, find_primers
from .tails import before_adapter, lives_of
from .tuning import LEAST_INSERT

# A read's group is its amplicon's number. One that is damaged has that plus `DAMAGED`, and is kept
# from shaping the variants of the rest. One that is set aside has one of `SET_ASIDE`.
DAMAGED = 1 << 10
SET_ASIDE = TOO_SHORT, UNPRIMED, DEAD_MATE, UNWANTED = -1, -2, -3, -4

# What a read's near and far primers say of it: its amplicon, its strand, and that it has them all.
_READING = np.dtype([("amplicon", np.int32), ("strand", np.int16), ("whole", np.bool_)], align=True)
_RULE = np.dtype(
    [
        *((name, np.int64) for name in ("length", "whole_up_to", "usual_length", "shortest")),
        *((name, np.bool_) for name in ("needs_end", "starts_bare")),
    ]
)


@dataclass(frozen=True)
class Recipe:
    """How to prepare a run's reads.

    Attributes
    ----------
    exact
        Whether ends must be the same in every sample. If not, every base that was read is kept.
    reference_votes
        The `strand_votes` that turn reads which have no primer, in place of the layout's own.
    wanted
        The only amplicon to keep, if not all.
    ragged
        Whether this sample's reads stop anywhere, unlike the run's. They are then padded.
    merge
        Without it, mates are joined even where they overlap.
    """

    layout: Layout
    exact: bool = True
    reference_votes: np.ndarray | None = None
    wanted: int | None = None
    ragged: bool = False
    merge: bool = True

    @cached_property
    def votes(self) -> np.ndarray | None:
        examples = [e for a in self.layout.amplicons if a.mixed_strands for e in a.examples]
        if self.reference_votes is None and examples:
            return strand_votes(Sequences.from_text(examples))
        return self.reference_votes

    @cached_property
    def readings(self) -> np.ndarray:
        """The `_READING` for each near and far primer. `NO_PRIMER` finds the last of either."""
        number_of = {primer: number for number, primer in enumerate(self.layout.primers)}
        readings = np.zeros((len(number_of) + 1,) * 2, _READING)
        ends = [
            [number_of[primer] if primer else NO_PRIMER for primer in (each.forward, each.reverse)]
            for each in self.layout.amplicons
        ]
        # A read that has one primer goes with that one's commonest amplicon.
        for number, (forward, reverse) in reversed(list(enumerate(ends))):
            for primer, strand in ((forward, 1), (reverse, -1)):
                if primer != NO_PRIMER:
                    readings[NO_PRIMER, primer] = number, -strand, False
                    readings[primer, :] = number, strand, False
            if self.layout.amplicons[number].starts_bare and not self.layout.paired:
                readings[NO_PRIMER, NO_PRIMER] = number, 1 if forward == NO_PRIMER else -1, False
        for number, (forward, reverse) in enumerate(ends):
            readings[reverse, forward] = number, -int(forward != reverse), True
            readings[forward, reverse] = number, int(forward != reverse), True
        return readings

    def read(self, near: Hits, far: Hits) -> np.ndarray:
        # NumPy gathers words far faster than records.
        return self.readings.view(np.int64)[near.primers, far.primers].view(_READING)

    @cached_property
    def rules(self) -> np.ndarray:
        fields = _RULE.names or ()
        return np.array(
            [tuple(getattr(a, f) for f in fields) for a in self.layout.amplicons], _RULE
        )


class Trimmed(NamedTuple):
    """Each read's insert, and what is known of it.

    Attributes
    ----------
    primed, placed
        Whether it has all of its amplicon's primers, and whether it has enough to show which.
    shortest
        The fewest known bases that it needs.
    """

    inserts: ScoredSequences
    groups: np.ndarray
    flipped: np.ndarray
    primed: np.ndarray
    placed: np.ndarray
    shortest: np.ndarray

    @property
    def is_cut_well(self) -> np.ndarray:
        return self.primed & (self.groups >= 0)

    @property
    def is_dimer(self) -> np.ndarray:
        return self.primed & (self.inserts.lengths < LEAST_INSERT)


class _Cut(NamedTuple):
    inserts: ScoredSequences
    readings: np.ndarray
    dead_mates: np.ndarray


def trim(batch: ScoredBatch, recipe: Recipe) -> Trimmed:
    layout = recipe.layout
    inserts, readings, dead = (_cut_pairs if len(batch) == 2 else _cut_reads)(batch, recipe)
    flipped, primed = readings["strand"] < 0, readings["whole"].copy()
    if recipe.votes is not None and not readings["strand"].all():
        flipped |= (readings["strand"] == 0) & lie_backward(inserts, recipe.votes)
    if flipped.any():
        inserts = cut(inserts, flipped=flipped)

    groups, placed = readings["amplicon"].astype(np.int64), primed | (readings["strand"] != 0)
    shortest = np.full(len(groups), MIN_READ_LENGTH)
    if recipe.exact:
        shortest[primed] = recipe.rules["shortest"][groups[primed]]
        # So many noisy reads lack a primer that they would have a say in a variant's ends.
        groups[layout.noisy & ~primed] += DAMAGED
        groups[layout.noisy & ~placed] = UNPRIMED
    groups[dead] = DEAD_MATE if recipe.exact else groups[dead] + DAMAGED
    if recipe.wanted is not None:
        groups[~placed] = UNPRIMED
        groups[placed & (readings["amplicon"] != recipe.wanted)] = UNWANTED
    return Trimmed(inserts, groups, flipped, primed, placed, shortest)


def far_ends_of(reads: Sequences, ends: np.ndarray, width: int) -> Sequences:
    """Return the last bases of each read as the other strand would start with them."""
    return cut(reads, None, np.maximum(ends - width, 0), ends, flipped=True)


def _cut_pairs(batch: ScoredBatch, recipe: Recipe) -> _Cut:
    layout, lives = recipe.layout, [lives_of(mate) for mate in batch]
    near, far = (find_primers(mate, layout.primers, layout.lead, layout.noisy) for mate in batch)
    ends = [np.minimum(life["end"], layout.longest) * life["alive"] for life in lives]
    # The primers stay on while mates are laid together, since a dimer's mates share nothing else.
    first = cut(batch[0], None, near.starts, ends[0])
    second = cut(batch[1], None, far.starts, ends[1], flipped=True)
    lengths = mates.find_lengths(first, second) if recipe.merge else np.zeros(len(first), np.int64)
    primers = near.ends - near.starts, far.ends - far.starts
    dead = lives[0]["alive"] != lives[1]["alive"]
    inserts = mates.combine(first, second, lengths, layout.longest, primers)
    return _Cut(inserts, recipe.read(near, far), dead)


def _cut_reads(batch: ScoredBatch, recipe: Recipe) -> _Cut:
    layout, (reads,) = recipe.layout, batch
    live_ends = lives_of(reads)["end"]
    ends = before_adapter(reads, layout.adapter, live_ends)
    near = find_primers(reads, layout.primers, layout.lead, layout.noisy)
    far = _find_far_primers(reads, ends, near, recipe)
    readings = recipe.read(near, far)
    ended, starts, ends = (
        (far.primers != NO_PRIMER) | (ends < live_ends),
        near.ends,
        ends - far.ends,
    )
    if recipe.exact:
        rules, lengths = recipe.rules.take(readings["amplicon"]), ends - starts
        whole = (rules["length"] == 0) | (ended & (lengths <= rules["whole_up_to"]))
        long_enough = ~whole & (lengths >= rules["length"])
        lengths = np.where(whole | ~rules["needs_end"], lengths, 0)
        lengths[long_enough] = rules["length"][long_enough]
        if recipe.ragged:
            usual = rules["usual_length"]
            lengths = np.where((usual > 0) & ~ended, usual * (2 * lengths > usual), lengths)
        # A read that is cut to a length needs only the primer that it starts with.
        readings["whole"] |= long_enough & ((near.primers != NO_PRIMER) | rules["starts_bare"])
        reads = cut(reads, ends=ends) if recipe.ragged else reads
        ends = starts + lengths
    if starts.any() or (ends != reads.lengths).any():
        reads = cut(reads, None, starts, ends)
    return _Cut(reads, readings, np.zeros(len(reads), bool))


def _find_far_primers(reads: Sequences, ends: np.ndarray, near: Hits, recipe: Recipe) -> Hits:
    """A read is searched for the partners of its near primer, or for any if it has none."""
    layout = recipe.layout
    partners = recipe.readings["whole"][:, :-1].copy()
    partners[NO_PRIMER] = True
    if not layout.primers:
        return near
    # A damaged or unknown adapter may follow, so all of a short read is searched.
    width = 2 * layout.lead if layout.long_reads else layout.longest
    far_ends = far_ends_of(Sequences(reads.codes, reads.offsets), ends, width)
    possible = partners[near.primers]
    return find_primers(far_ends, layout.primers, layout.lead, layout.noisy, possible, width)

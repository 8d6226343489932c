"""What an amplicon's own reads say of it: its share, its strand, and where it ends."""

from dataclasses import replace

import numpy as np

from ..defaults.composition import MIN_READ_LENGTH
from ..sequences.codes import Sequences
from ..sequences.cutting import cut
from ..sequences.strands import against_the_rest, lie_backward, spread
from . import tuning
from .artefacts import hold_adapters
from .end_rules import SingleReads, fixed_length, with_ends
from .families import Family
from .layout import Amplicon, Layout
from .molecule_ends import MoleculeEnds, primers_at
from .sampling import Pool
from .trimming import Recipe, trim


def describe(
    layout: Layout,
    pool: Pool,
    ends: MoleculeEnds,
    bare: list[Family],
    trunc_len: int,
    votes: np.ndarray | None,
) -> Layout:
    """Complete a layout whose amplicons have only their primers. Those that are dimers go."""
    trimmed, count = trim(pool.mates, Recipe(layout, exact=False)), len(pool)
    hits = primers_at(ends, layout.primers, layout.lead, layout.noisy)
    usable = ends.seen[:count] & trimmed.placed & (trimmed.inserts.lengths >= tuning.LEAST_INSERT)
    if layout.paired:
        usable &= trimmed.primed
    ragged = [family for family in bare if family.columns.ragged]
    amplicons = []
    for number, amplicon in enumerate(layout.amplicons):
        own = usable & (trimmed.groups == number)
        rows = np.flatnonzero(own)
        if len(rows) < (tuning.LEAST_SIGHTINGS if len(layout.amplicons) > 1 else 1):
            continue
        inserts = cut(trimmed.inserts, rows)
        some = cut(inserts, spread(len(rows), tuning.STRAND_READS))
        if hold_adapters(some).mean() > 0.5 and len(layout.amplicons) > 1:
            continue
        short = np.median(inserts.lengths) < tuning.SHORT_MARKER and len(amplicon.primers) == 2
        # Of a known marker, so short a usual insert shows only that the run is mostly dimers.
        short = (short and amplicon.marker == "unknown") or amplicon.marker == "trnL"
        amplicon = replace(
            amplicon,
            share=round(pool.share(own), 4),
            turned=round(float(trimmed.flipped[rows].mean()), 4),
            insert_length=_one_length(inserts.lengths[trimmed.primed[rows]]),
            shortest=tuning.LEAST_INSERT if short else MIN_READ_LENGTH,
        )
        if not amplicon.primers:
            amplicon = _with_examples(amplicon, inserts, pool.samples[rows])
        elif amplicon.marker == "unknown" and _lies_backward(amplicon, some, votes):
            turned = round(1 - amplicon.turned, 4)
            amplicon = replace(
                amplicon, forward=amplicon.reverse, reverse=amplicon.forward, turned=turned
            )
        # The far ends of short single reads are ragged by their qualities, and get a length.
        both_ends = layout.paired or layout.long_reads or amplicon.mixed_strands
        marked = np.append(own, own & both_ends) & (hits.ends == 0)
        starts = [f for f in ragged if marked[f.rows].mean() > 0.5 and len(amplicon.primers) < 2]
        usual = sum(len(family.rows) for family in starts) > tuning.RAGGED_READS * len(rows)
        anchors = [family.anchor for family in starts if usual and family.anchor]
        amplicon = replace(amplicon, anchors=tuple(dict.fromkeys(anchors)))
        if layout.paired:
            amplicon = replace(amplicon, length=trunc_len or _mate_length(pool, rows))
        else:
            reads = SingleReads(
                inserts=cut(inserts, flipped=trimmed.flipped[rows]),
                raw_lengths=pool.mates[0].lengths[rows],
                leads=hits.ends[rows],
                ended=((hits.ends > 0) | ends.at_adapter)[count + rows],
                samples=pool.samples[rows],
            )
            anchored = layout.long_reads or (both_ends and bool(anchors))
            amplicon = with_ends(amplicon, reads, trunc_len, anchored, layout.long_reads)
        amplicons.append(amplicon)
    distinct = {each.name: each for each in sorted(amplicons, key=lambda each: each.share)}
    ordered = sorted(distinct.values(), key=lambda each: (-each.share, each.name))
    rest = replace(
        layout.amplicons[0],
        shortest=MIN_READ_LENGTH,
        length=trunc_len or layout.paired * fixed_length(layout.longest),
    )
    noisy = layout.noisy and any(each.primers for each in ordered)
    return replace(layout, amplicons=tuple(ordered) or (rest,), noisy=noisy)


def _one_length(lengths: np.ndarray) -> int:
    usual = int(np.bincount(lengths, minlength=1).argmax())
    near = np.count_nonzero(np.abs(lengths - usual) <= 1)
    return usual if near > tuning.ONE_LENGTH * len(lengths) else 0


def _mate_length(pool: Pool, rows: np.ndarray) -> int:
    """Go by the usual sample's longest mate, so that an odd sample changes nothing."""
    longest = np.zeros(len(pool.names), np.int64)
    for mate in pool.mates:
        np.maximum.at(longest, pool.samples[rows], mate.lengths[rows])
    return fixed_length(int(np.percentile(longest[pool.samples[rows]], 50, method="lower")))


def _with_examples(amplicon: Amplicon, inserts: Sequences, samples: np.ndarray) -> Amplicon:
    """With neither primers nor a reference, reads can only be turned to match each other."""
    rows = spread(len(inserts), tuning.STRAND_READS)
    some = cut(inserts, rows)
    against = against_the_rest(some)
    by_sample = np.bincount(samples[rows], against) > np.maximum(np.bincount(samples[rows]) / 2, 1)
    mixed = against.mean() > tuning.MIXED_STRANDS or by_sample.any()
    chosen = spread(len(rows), tuning.EXAMPLES)
    examples = cut(some, chosen, flipped=against[chosen] & mixed).to_text()
    turned = round(float(against.mean() * mixed), 4)
    return replace(
        amplicon, examples=tuple(sorted(set(examples))), mixed_strands=bool(mixed), turned=turned
    )


def _lies_backward(amplicon: Amplicon, some: Sequences, votes: np.ndarray | None) -> bool:
    """Say whether the reverse of two unlisted primers was taken for the forward one."""
    if votes is not None:
        return bool(lie_backward(some, votes).mean() > 0.9)
    if not tuning.FLANKED < amplicon.turned < 1 - tuning.FLANKED:
        return False
    # Reads start at either end, so take the primer that comes first in the alphabet.
    return amplicon.primers != sorted(amplicon.primers, key=lambda primer: primer.sequence)

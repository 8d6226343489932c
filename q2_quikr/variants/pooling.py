"""A study's variants, from all its samples' sightings, and each sample's reads of those."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..library.artefacts import hold_adapters, hold_dead_stretches
from ..library.layout import AMPLICON_COLUMN
from ..library.preparation import QUALITIES, tallies_of
from ..library.tuning import LONG_READ
from ..sequences.codes import ScoredSequences, Sequences
from ..sequences.cutting import cut, find_spacers
from ..sequences.packed import pack, summaries
from .accounts import completed
from .chimeras import NO_PARENT, find_parents
from .clustering import join_nearest
from .comparison import good_mismatches
from .dereplication import DistinctReads
from .errors import ErrorModel
from .fates import count_poor_bases, least_reads
from .refinement import refine
from .sightings import Sighting, unspelled
from .table import SampleVariants
from .tuning import LONE_MISMATCHES


def pool(found: Mapping[str, SampleVariants], jobs: int = 1) -> dict[str, SampleVariants]:
    """Return each sample as its study judges it."""
    by_amplicon: dict[int, list[Sighting]] = defaultdict(list)
    for sample in found.values():
        for sighting in sample.sightings:
            by_amplicon[sighting.amplicon].append(sighting)
    verdicts = {number: _Verdicts(each, jobs) for number, each in by_amplicon.items()}
    return {name: _recounted(sample, verdicts) for name, sample in found.items()}


class _Verdicts:
    """One amplicon's variants.

    Attributes
    ----------
    variant_of
        The sequence that each sighting's text is a read of, where there is one.
    chimeras
        Those sequences that were judged chimeras in the samples that hold most of their reads.
    by_either_strand
        The other sequences, under their own text and that of their other strand.
    """

    def __init__(self, sightings: list[Sighting], jobs: int) -> None:
        own = [each for each in sightings if each.within < 0]
        copies: Counter[str] = Counter()
        for each in own:
            copies[each.text] += each.reads
        texts = sorted(copies)
        plain = dict(zip(texts, unspelled(texts).to_text(), strict=True))
        known = Counter(dict.fromkeys((plain[each.text] for each in own if each.fate == "kept"), 0))
        for text in (text for text in texts if plain[text] in known):
            known[plain[text]] += copies[text]
        self.variant_of = {text: plain[text] for text in texts if plain[text] in known}

        if rest := [text for text in texts if text not in self.variant_of]:
            reads = _as_reads(rest, np.array([copies[text] for text in rest]))
            new, model = _discover(reads, known, jobs)
            variants = sorted([*known, *new])
            centres = ScoredSequences.of(Sequences.from_text(variants))
            nearest = join_nearest(centres, reads.packed, model, jobs).of_read
            close = good_mismatches(reads.packed, pack(centres), nearest) <= LONE_MISMATCHES
            for text, row, is_close in zip(rest, nearest, close, strict=True):
                if is_close or plain[text] in new:
                    self.variant_of[text] = plain[text] if plain[text] in new else variants[row]

        against: Counter[str] = Counter()
        for each in (each for each in own if each.text in self.variant_of):
            against[self.variant_of[each.text]] += each.reads * (
                1 if each.fate == "chimeric" else -1
            )
        self.chimeras = {variant for variant, lead in against.items() if lead >= 0}
        variants = list(against.keys() - self.chimeras)
        turned = cut(Sequences.from_text(variants), flipped=True).to_text()
        self.by_either_strand = dict(zip(turned + variants, 2 * variants, strict=True))


def _as_reads(texts: list[str], copies: np.ndarray) -> DistinctReads:
    sequences = unspelled(texts)
    packed = pack(sequences)
    tallies = tallies_of(summaries(packed))
    return DistinctReads(packed, copies, tallies, np.bincount(sequences.qualities, None, QUALITIES))


def _discover(reads: DistinctReads, known: Counter[str], jobs: int) -> tuple[set[str], ErrorModel]:
    """Denoise what no sample kept, as if it were one sample. Return the new variants."""
    refined = refine(reads, bool(np.median(reads.packed.lengths) > LONG_READ), jobs)
    sizes = np.bincount(refined.of_read, reads.copies, len(refined.centres)).astype(np.int64)
    rows = np.flatnonzero(sizes >= least_reads(refined.model.gap_rate))
    centres = cut(refined.centres, rows)
    sure = count_poor_bases(centres, True) == 0
    sure &= ~(hold_adapters(centres) | hold_dead_stretches(centres))
    totals = known.copy()
    for text, count in zip(centres.to_text(), sizes[rows] * sure, strict=True):
        totals[text] += int(count)
    ranked = sorted(+totals, key=lambda text: (-totals[text], text))
    sequences = ScoredSequences.of(Sequences.from_text(ranked))
    counts = np.array([totals[text] for text in ranked], np.int64)
    parents = find_parents(sequences, counts, find_spacers(sequences)[0] < sequences.lengths, jobs)
    own = (parents.copy_of == NO_PARENT) & (parents.chimera_of == NO_PARENT)
    return {
        text for text, is_own in zip(ranked, own, strict=True) if is_own
    } - known.keys(), refined.model


def _recounted(sample: SampleVariants, verdicts: dict[int, _Verdicts]) -> SampleVariants:
    stats, table = dict(sample.stats), Counter[str]()
    reads = [each.reads for each in sample.sightings]
    by_amplicon: Counter[int] = Counter()
    # Odd reads come after the variant that they were counted as, and may be taken from it.
    for place in reversed(range(len(reads))):
        each = sample.sightings[place]
        study, odd = verdicts[each.amplicon], each.within >= 0
        variant = (study.by_either_strand if odd else study.variant_of).get(each.text)
        if not variant:
            continue
        if odd:
            reads[each.within] -= each.reads
        fate = "chimeric" if variant in study.chimeras else "kept"
        stats[each.fate] -= reads[place]
        stats[fate] += reads[place]
        if fate == "kept":
            table[variant] += reads[place]
            by_amplicon[each.amplicon] += reads[place]
    for number, column in enumerate(name for name in stats if name.startswith(AMPLICON_COLUMN)):
        stats[column] = by_amplicon[number]
    table = +table
    recounted = SampleVariants(list(table), list(table.values()), stats)
    return replace(recounted, stats=completed(recounted))

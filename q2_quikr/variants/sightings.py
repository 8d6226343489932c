"""What a sample saw, in the form that it hands to its study for pooling."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy.special import pdtrc

from ..library.trimming import Recipe
from ..sequences.codes import AMBIGUOUS, ScoredSequences, Sequences, offsets_of, texts_of
from ..sequences.cutting import cut
from ..sequences.packed import GOOD, GRADE_OF_QUALITY, LEAST_QUALITY, pack, unpack
from ..sequences.strands import lie_backward
from .chimeras import share_of_errors
from .comparison import UNLIKE, good_mismatches
from .fates import CHIMERIC, FATES, KEPT, RARE, Judged, count_poor_bases, with_fixed_mates
from .finding import unite
from .tuning import POOR_READ, SURPRISING

# A letter for each grade and base, from unknown to good.
GRADED_LETTERS = "NNNNN" + "1234N" + "acgtN" + "ACGTN"
_LETTERS = np.frombuffer(GRADED_LETTERS.encode(), np.uint8)
_FIRST_PLACE_OF_QUALITY = (5 * GRADE_OF_QUALITY).astype(np.uint8)
_PLACE_OF_LETTER = np.full(256, AMBIGUOUS, np.uint8)
_PLACE_OF_LETTER[_LETTERS] = np.arange(len(_LETTERS))
_PLACE_OF_LETTER[ord("N")] = AMBIGUOUS
_ODD_READS_AT_ONCE = 20_000


class Sighting(NamedTuple):
    """A sequence in `GRADED_LETTERS`, and the fate that its sample alone gave it.

    Attributes
    ----------
    within
        If its reads were counted as another sighting's, that one's place; else -1.
    """

    amplicon: int
    text: str
    reads: int
    fate: str
    within: int = -1


def sightings_in(judged: dict[int, Judged], recipe: Recipe) -> list[Sighting]:
    found: list[Sighting] = []
    for number, each in judged.items():
        poor = count_poor_bases(each.sequences, recipe.layout.paired)
        good = (poor <= POOR_READ * each.sequences.lengths) & ~each.ragged
        rows = np.flatnonzero(np.isin(each.fates, (KEPT, RARE, CHIMERIC)) & good)
        sequences, fates = cut(each.sequences, rows), each.fates[rows]
        if recipe.reference_votes is not None:
            backward = lie_backward(sequences, recipe.reference_votes)
            sequences = cut(sequences, flipped=backward & (fates != KEPT))
        places = dict(zip(rows.tolist(), range(len(found), len(found) + len(rows)), strict=True))
        counts = each.variants.reads[rows].tolist()
        for text, reads, fate in zip(spelled(sequences), counts, fates, strict=True):
            found.append(Sighting(number, text, reads, FATES[fate]))
        length = recipe.layout.paired * recipe.layout.amplicons[number].length
        for (text, row), reads in sorted(_odd_reads(each, length).items()):
            found.append(Sighting(number, text, reads, FATES[KEPT], places[row]))
    return found


def spelled(sequences: ScoredSequences) -> list[str]:
    places = _FIRST_PLACE_OF_QUALITY.take(sequences.qualities) + sequences.codes
    return texts_of(places, sequences.offsets, _LETTERS.tobytes())


def unspelled(texts: list[str]) -> ScoredSequences:
    """
    >>> spelled(unspelled(["ACgt1N"])), unspelled(["ACgt1N"]).to_text()
    (['ACgt1N'], ['ACGTAN'])
    """
    grades, codes = np.divmod(_PLACE_OF_LETTER[np.frombuffer("".join(texts).encode(), np.uint8)], 5)
    offsets = offsets_of(np.array([*map(len, texts)], np.int64))
    return ScoredSequences(codes, offsets, np.array(LEAST_QUALITY, np.uint8)[grades])


def _odd_reads(judged: Judged, mate_length: int) -> Counter[tuple[str, int]]:
    """Count the reads of kept variants whose good bases spell something else, more often than
    errors would. Alone they prove nothing, but another sample may have shown that sequence.
    """
    variants, odd = judged.variants, Counter[tuple[str, int]]()
    distinct, kept = variants.distinct, judged.fates[variants.of_read] == KEPT
    differences = good_mismatches(
        distinct.packed, pack(variants.sequences), np.where(kept, variants.of_read, -1)
    )
    rows = np.flatnonzero((differences > 0) & (differences < UNLIKE))
    rows = rows[np.argsort(variants.of_read[rows], kind="stable")]
    # A variant's reads must be counted together.
    starts = np.searchsorted(variants.of_read[rows], variants.of_read[rows[::_ODD_READS_AT_ONCE]])
    for some in np.split(rows, np.unique(starts))[1:]:
        reads, parents = unpack(distinct.packed, some), variants.of_read[some]
        own = cut(variants.sequences, parents)
        believed = (reads.qualities >= LEAST_QUALITY[GOOD]) & (own.codes != AMBIGUOUS)
        spellings = Sequences(np.where(believed, reads.codes, own.codes), own.offsets)
        sequences, numbers = unite(ScoredSequences.of(spellings), distinct.copies[some])
        _, firsts, kinds = np.unique(
            numbers << 32 | parents, return_index=True, return_inverse=True
        )
        counts = np.bincount(kinds, distinct.copies[some]).astype(np.int64)
        errors = variants.reads[parents[firsts]] * share_of_errors(differences[some[firsts]])
        chosen = np.flatnonzero(pdtrc(counts - 1, errors) < SURPRISING)
        sequences = cut(sequences, numbers[firsts[chosen]])
        texts = (with_fixed_mates(sequences, mate_length) if mate_length else sequences).to_text()
        for text, kind in zip(texts, chosen, strict=True):
            odd[text, int(parents[firsts[kind]])] += int(counts[kind])
    return odd

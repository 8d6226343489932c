"""What the columns of some lined-up read starts say: which are a library's, and which a gene's.

Reads of one organism are *twins*. They are known by a long stretch further in, which they share
exactly. Twins agree in the gene. They differ in a spacer, in another sample's barcode, and at a
primer's mixed bases, which is how those show without any list.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..runtime.jit import kernel_in_place
from ..sequences.codes import AMBIGUOUS, ScoredSequences, Sequences
from ..sequences.cutting import cut
from ..sequences.iupac import letters_of
from . import tuning
from .lining_up import in_step

# So many columns are kept before the place that reads are lined up on, and so many after it.
BEFORE, AFTER = 60, 70
_WORD = 6
_TWIN_STRETCHES = (160, 112, 80, 56, 40, 28, 20)
_HASH_WEIGHTS = np.random.default_rng(0).integers(1 << 40, size=max(_TWIN_STRETCHES))


def twins_of(reads: Sequences, starts: np.ndarray | int) -> tuple[np.ndarray, bool]:
    """Number the organisms by the longest stretch from `starts` that enough reads share.

    Returns each read's number, and whether those are sure. A short stretch, which is all that
    noisy reads share, may be common to a whole phylum.
    """
    # Past the end of most reads, a stretch would tell them apart by their lengths.
    room = np.sort(reads.lengths - starts)[len(reads) // 4] if len(reads) else 0
    widths = [each for each in _TWIN_STRETCHES if each <= room] or [_TWIN_STRETCHES[-1]]
    for width in widths:
        kinds, numbers = np.unique(hashes_of(reads, starts, width), return_inverse=True)
        if len(numbers) - len(kinds) >= min(tuning.ENOUGH_TWINS, len(numbers) / 3):
            break
    return numbers, min(tuning.SURE_TWINS, widths[0]) <= width <= room


def disagreement(values: np.ndarray, groups: np.ndarray) -> float:
    """Return the chance that two members of one group have different values.

    >>> disagreement(np.array([7, 7, 7, 4, 5, 6]), np.array([0, 0, 0, 1, 1, 1]))
    0.5
    """
    distinct, kinds = np.unique(values, return_inverse=True)
    cells, counts = np.unique(groups * len(distinct) + kinds, return_counts=True)
    return float(_within(np.bincount(groups), np.bincount(cells // len(distinct), counts**2)))


def _within(sizes: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """Take each group's members, and the sum of its values' squared counts. Its say is capped."""
    differing = (sizes**2 - squares) / np.maximum(sizes * (sizes - 1), 1)
    say = np.minimum(np.maximum(sizes - 1, 0), tuning.MOST_SAY)
    return (differing * say).sum(axis=0) / np.maximum(say.sum(axis=0), tuning.LEAST_SAY)


def _variety_within(counts: np.ndarray) -> np.ndarray:
    return _within(counts.sum(axis=0), (counts**2).sum(axis=0))


def _counts(bases: np.ndarray, groups: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Count by base, group and column. Rows of a negative group are left out."""
    counts = np.zeros((4, groups.max(initial=-1) + 1, bases.shape[1]), np.float32)
    _count(bases, groups, np.ones(len(groups), np.float32) if weights is None else weights, counts)
    return counts


def _shared(groups: np.ndarray) -> np.ndarray:
    """Number anew the groups that have several members, and give the others -1."""
    several = np.bincount(groups) > 1
    return np.where(several, np.cumsum(several) - 1, -1)[groups]


def hashes_of(reads: Sequences, starts: np.ndarray | int, width: int) -> np.ndarray:
    """Hash `width` bases of each read."""
    words = cut(Sequences(reads.codes, reads.offsets), None, starts, starts + width).codes
    hashes = np.empty(len(reads), np.int64)
    _hash(words.reshape(-1, width), _HASH_WEIGHTS, hashes)
    return hashes


@kernel_in_place
def _hash(words: np.ndarray, weights: np.ndarray, hashes: np.ndarray) -> None:
    for row in range(len(words)):
        total = 0
        for place in range(words.shape[1]):
            total += words[row, place] * weights[place]
        hashes[row] = total


@kernel_in_place
def _count(bases: np.ndarray, groups: np.ndarray, weights: np.ndarray, counts: np.ndarray) -> None:
    for row in range(len(groups)):
        for base in range(4 if groups[row] >= 0 else 0):
            own, totals, weight = bases[row], counts[base, groups[row]], weights[row]
            for column in range(len(own)):
                totals[column] += weight if own[column] == base else np.float32(0)


@dataclass(frozen=True)
class Columns:
    """Reads, lined up so that base `leads[i]` of each is in column `BEFORE`.

    If they may be `gappy`, they are also kept in step on both sides of that.
    """

    reads: ScoredSequences
    leads: np.ndarray
    samples: np.ndarray
    gappy: bool = False

    @cached_property
    def _window(self) -> ScoredSequences:
        if self.gappy:
            return in_step(self.reads, self.leads, BEFORE, AFTER)
        return cut(self.reads, None, self.leads - BEFORE, self.leads + AFTER)

    @cached_property
    def _bases(self) -> np.ndarray:
        """A row of codes for each read. Doubtful bases are ambiguous."""
        codes, qualities = self._window.codes, self._window.qualities
        counts = np.bincount(qualities[::7][codes[::7] != AMBIGUOUS], minlength=1)
        quartile = np.cumsum(counts).searchsorted(counts.sum() / 4)
        least = min(max(quartile, tuning.TELLING_QUALITY // 2), tuning.TELLING_QUALITY)
        doubtful = (qualities < np.uint8(least)) * np.uint8(AMBIGUOUS)
        return np.maximum(codes, doubtful).reshape(len(self.leads), -1)

    @cached_property
    def _twins(self) -> tuple[np.ndarray, bool]:
        return twins_of(self.reads, self.leads + tuning.LONGEST_UNLISTED)

    @property
    def twins(self) -> np.ndarray:
        return self._twins[0]

    @cached_property
    def organisms(self) -> int:
        return int(np.count_nonzero(np.bincount(self.twins) > 2))

    @cached_property
    def _of_twins(self) -> np.ndarray:
        return _counts(self._bases, _shared(self.twins))

    @cached_property
    def shares(self) -> np.ndarray:
        """Each base's share of each column, with common organisms weighed down."""
        weights = np.bincount(self.twins)[self.twins] ** np.float32(-0.5)
        counts = _counts(self._bases, 0 * self.twins, weights.astype(np.float32))[:, 0].T
        return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)

    @cached_property
    def covered(self) -> np.ndarray:
        """The share of reads that have begun by each column."""
        firsts = np.clip(BEFORE - self.leads, 0, BEFORE + AFTER)
        return np.cumsum(np.bincount(firsts, minlength=BEFORE + AFTER + 1))[:-1] / len(firsts)

    @cached_property
    def variety(self) -> np.ndarray:
        """The chance that any two reads differ in each column."""
        return self.shares.sum(axis=1) - (self.shares**2).sum(axis=1)

    @cached_property
    def _twin_variety(self) -> np.ndarray:
        return _variety_within(self._of_twins)

    @cached_property
    def _sample_variety(self) -> np.ndarray:
        return _variety_within(_counts(self._bases, _shared(self.samples)))

    def _across_samples(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the chance that one organism differs between two samples, and if enough say so."""
        cells, of_read = np.unique(self.twins << 32 | self.samples, return_inverse=True)
        counts = _counts(self._bases, of_read)
        majority = 2 * counts > counts.sum(axis=0)
        usual = np.where(majority.any(axis=0), majority.argmax(axis=0), AMBIGUOUS).astype(np.uint8)
        counts = _counts(usual, _shared(cells >> 32)) * self._twins[1]
        repeats = np.maximum(counts.sum(axis=0) - 1, 0).sum(axis=0)
        return _variety_within(counts), repeats >= tuning.LEAST_SAY

    @cached_property
    def noise(self) -> float:
        """The variety that errors alone give."""
        near = slice(BEFORE, BEFORE + tuning.USUAL_PRIMER)
        return float(np.sort(self.variety[near])[2 * tuning.USUAL_PRIMER // 5])

    @cached_property
    def mixed(self) -> np.ndarray:
        """The columns in which twins differ about as often as strangers do."""
        least = np.maximum(
            tuning.LEAST_MIXING + 2 * self.noise, tuning.TWINS_AS_MIXED * self.variety
        )
        return (self._twin_variety > least) & (self.covered > tuning.LEAST_COVERED)

    @cached_property
    def barcoded(self) -> np.ndarray:
        """The columns that differ between samples, but not between a sample's organisms."""
        own, varied = self._sample_variety, self.variety > tuning.BARCODE_VARIETY
        gene = varied & (np.arange(len(own)) >= BEFORE + tuning.LONGEST_UNLISTED)
        # If each sample is one organism, its gene is as much its own as a barcode is.
        telling = own[gene].sum() > self.variety[gene].sum() / 4
        settled = own < np.minimum(tuning.LEAST_VARIETY + 2 * self.noise, self.variety / 2)
        if not (varied & settled).any():
            return varied & settled
        across, known = self._across_samples()
        follows_organisms = known & (across < tuning.TWINS_AS_SETTLED * self.variety)
        by_sample = (telling & ~follows_organisms) | (across > tuning.BARCODE_VARIETY)
        return by_sample & varied & settled & (self.covered > tuning.LEAST_COVERED)

    @cached_property
    def variable(self) -> np.ndarray:
        """The columns in which organisms differ."""
        least = tuning.LEAST_VARIETY + 2 * self.noise
        agreed = self._twin_variety - self.noise < tuning.TWINS_AS_SETTLED * self.variety
        return (self.variety > least) & agreed & ~self.barcoded

    @cached_property
    def ragged(self) -> bool:
        """Whether twins start in different places: their first bases agree far less than others."""

        def agreement(starts: np.ndarray | int) -> float:
            return 1 - disagreement(hashes_of(self.reads, starts, _WORD), self.twins)

        inside = agreement(self.leads + tuning.USUAL_PRIMER - _WORD)
        return agreement(0) < tuning.RAGGED_AGREEMENT * inside

    def show_a_gene(self, first: int) -> bool:
        """Say whether the organisms of one sample differ before this column."""
        shared = self._sample_variety > tuning.LEAST_VARIETY + 2 * self.noise
        before = slice(first - tuning.USUAL_PRIMER, first)
        return np.count_nonzero((self.variable & shared & (self.covered > 0.5))[before]) > 1

    def are_legible(self, first: int, last: int) -> bool:
        """Say whether most of the reads have good bases in nearly all of these columns."""
        legible = (self._bases[:, first:last] != AMBIGUOUS).mean(axis=0)
        return bool(np.mean(legible > 0.5) > 0.85)

    def show_a_library(self, first: int, last: int) -> bool:
        """Say whether these columns, or the few before them, hold anything that no gene would."""
        # A barcode is followed by a primer. Columns that lie all along one are a gene's.
        if np.count_nonzero(self.barcoded[: last - tuning.LEAST_OVERLAP]) >= tuning.LEAST_BARCODE:
            return True
        # Further back, reads that have gaps are out of step and look mixed.
        first = max(first - tuning.TELLING_LEAD, 0)
        mixed = first + np.flatnonzero(self.mixed[first:last] & self._twins[1])
        if not len(mixed):
            return False
        counts = self._of_twins[..., mixed][:, self._of_twins.sum(axis=0).max(axis=1) >= 4]
        minor = counts.sum(axis=0) - counts.max(axis=0)
        holders = (minor > np.maximum(counts.sum(axis=0) * tuning.LEAST_VARIETY, 0.5)).sum(axis=0)
        # Among a few twins, two errors can fall in one column.
        often = minor.sum(axis=0) >= tuning.LEAST_SIGHTINGS
        if (often & (holders >= max(2, len(minor) / 2))).any():
            return True
        # Two strains give one organism two starts, but only a library gives it every combination.
        commonest = self.twins == np.bincount(self.twins).argmax()
        codes = self._window.codes.reshape(len(self.leads), -1)[commonest][:, mixed]
        _, sizes = np.unique(codes @ _HASH_WEIGHTS[: len(mixed)], return_counts=True)
        common = np.count_nonzero(sizes >= max(2, tuning.LEAST_VARIETY * commonest.sum()))
        return common >= 4 or (len(mixed) >= 4 and len(sizes) >= 8)

    def spell(self, first: int, last: int) -> str:
        """Return the consensus of some columns, with their mixed bases."""
        return letters_of(self.shares[first:last] > tuning.LEAST_VARIETY + self.noise)

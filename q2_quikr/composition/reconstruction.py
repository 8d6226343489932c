"""Reads, or a table of sequences, to the references that each sample holds."""

from collections.abc import Mapping, Sequence
from math import fsum
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .. import defaults as common
from ..defaults import composition as defaults
from ..library.batches import Reads, ScoredBatch, batches_of, first_reads
from ..library.layout import Layout, survey
from ..library.preparation import Recipe, prepare_all
from ..library.primer_list import PRIMERS
from ..naming.classification import UNASSIGNED, Classifier
from ..naming.columns import count_columns
from ..naming.settings import FitSettings
from ..runtime.threads import map_samples
from ..sequences.codes import AMBIGUOUS, Sequences
from ..sequences.cutting import cut
from ..sequences.reference import Reference
from ..variants.finding import find_variants, follow
from ..variants.masking import believable_bases
from .tables import Composition, SampleCalls, calls_of, combine
from .whole_sample import read_profile, sequence_profile, solve_genes, solve_windows


def reconstruct(
    reference: Reference,
    samples: Mapping[str, Reads],
    method: str = defaults.METHOD,
    regularization: float = defaults.REGULARIZATION,
    fit_window: bool = defaults.FIT_WINDOW,
    min_similarity: float = defaults.MIN_SIMILARITY,
    jobs: int = common.JOBS,
    confidence: float = defaults.CONFIDENCE,
) -> Composition:
    """Find the references in each sample, and how many reads each has.

    Parameters
    ----------
    samples
        The reads of each sample, or a tuple of its first and second mates.
    method
        `clustered` solves once for each cluster of like reads. `whole-sample` solves once for
        each sample, as in [1]_.
    regularization
        Lambda of [1]_.
    fit_window
        Whether `whole-sample` cuts the references to the part that the reads cover.
    min_similarity
        Reads that find a smaller share of their 8-mers in every reference are unassigned.
    confidence
        A rank is named if the chance that the name is right is at least this.

    References
    ----------
    .. [1] Koslicki, Foucart and Rosen (2013), Bioinformatics 29:2096-2102.

    Examples
    --------
    >>> from q2_quikr.composition import train
    >>> genes = Sequences(np.random.default_rng(0).integers(4, size=600, dtype=np.uint8),
    ...                   np.array([0, 300, 600]))
    >>> reads = Sequences.from_codes([genes[0][50:200]] * 3 + [genes[1][50:200]])
    >>> result = reconstruct(train(["a", "b"], genes), {"sample": reads})
    >>> result.feature_ids, result.counts.toarray().tolist()
    (['a', 'b'], [[3, 1]])
    """
    settings = FitSettings(method, regularization, fit_window, min_similarity, confidence)
    calls = Reconstructor(reference, settings, jobs).from_reads(samples)
    return combine(calls, reference, confidence)


class _Placed(NamedTuple):
    """A sample's sequences, each with its placement, its reads, and those that were turned."""

    sequences: Sequences
    placements: np.ndarray
    reads: np.ndarray
    flipped: np.ndarray


class Reconstructor:
    """Reconstructs samples against one reference."""

    def __init__(self, reference: Reference, settings: FitSettings, jobs: int) -> None:
        self._settings, self._jobs, self._k = settings, jobs, reference.k
        self._genes = (
            None if settings.fit_window else count_columns(reference.sequences, reference.k, jobs)
        )
        self.classifier = Classifier(reference, settings, jobs)

    def from_reads(self, samples: Mapping[str, Reads]) -> dict[str, SampleCalls]:
        def call(name: str, jobs: int) -> SampleCalls:
            first, batches = first_reads(batches_of(samples[name]))
            recipe = self._plan(first)
            variants = find_variants(prepare_all(batches, recipe, jobs), recipe, jobs)
            reads, flipped, too_short = (
                variants.reads,
                variants.flipped,
                variants.distinct.too_short,
            )
            parents = follow(variants.chimera_of)
            real = np.flatnonzero(parents == np.arange(len(parents)))
            sequences, error_rates = believable_bases(variants, real)
            placements = self.classifier.place(sequences, error_rates, jobs)
            profile = None
            if self._genes is not None:
                assigned = np.isin(parents, real[placements["reference"] != UNASSIGNED])
                profile, reads, flipped = read_profile(variants, assigned, self._k)
                too_short += int(variants.reads.sum() - reads.sum())
            # A chimera's reads go to the parent of its longer part.
            counts = (np.bincount(parents, each, len(parents))[real] for each in (reads, flipped))
            placed = _Placed(sequences, placements, *(each.astype(np.int64) for each in counts))
            return self._call(placed, _stats(placed, too_short, variants.error_rate), profile)

        return map_samples(call, list(samples), self._jobs)

    def from_features(
        self, sample_ids: Sequence[str], counts: sparse.csr_matrix, sequences: Sequences
    ) -> dict[str, SampleCalls]:
        """Features are denoised already, so each is placed as it is, once for all samples."""
        placements = self.classifier.place_either_strand(sequences, self._jobs)
        known = sequences.lengths - sequences.count(sequences.codes == AMBIGUOUS)
        row_of = {name: row for row, name in enumerate(sample_ids)}

        def call(name: str, jobs: int) -> SampleCalls:
            cells = slice(*counts.indptr[row_of[name] : row_of[name] + 2])
            usable = known[counts.indices[cells]] >= defaults.MIN_READ_LENGTH
            features, reads = counts.indices[cells][usable], counts.data[cells][usable]
            placed = _Placed(cut(sequences, features), placements[features], reads, 0 * reads)
            return self._call(placed, _stats(placed, int(counts.data[cells][~usable].sum()), 0.0))

        return map_samples(call, list(sample_ids), self._jobs)

    def _plan(self, first: ScoredBatch) -> Recipe:
        if self._genes is None:
            return Recipe(survey(first, PRIMERS), self.classifier.votes)
        # The published method takes reads as they are.
        longest = max(int(mate.lengths.max(initial=0)) for mate in first)
        return Recipe(
            Layout(paired=len(first) > 1, longest=longest), self.classifier.votes, merge=False
        )

    def _call(
        self, placed: _Placed, stats: dict[str, float], profile: np.ndarray | None = None
    ) -> SampleCalls:
        kept = np.flatnonzero((placed.placements["reference"] != UNASSIGNED) & (placed.reads > 0))
        placements, reads = placed.placements[kept], placed.reads[kept]
        if self._settings.method == "clustered" or not len(kept):
            return calls_of(placements, reads, stats)
        indexed = self.classifier.indexed
        sequences = cut(placed.sequences, kept, flipped=placements["turned"])
        if self._genes is None:
            shared = solve_windows(indexed, sequences, placements, reads)
        else:
            profile = sequence_profile(sequences, reads, self._k) if profile is None else profile
            shared = solve_genes(indexed, self._genes, profile, placements, reads)
        return calls_of(*shared, stats)


def _stats(placed: _Placed, too_short: int, error_rate: float) -> dict[str, float]:
    placements, reads = placed.placements, placed.reads
    assigned = placements["reference"] != UNASSIGNED
    flipped = np.where(placements["turned"], reads - placed.flipped, placed.flipped)
    tried, matched = int(reads.sum()), int(reads @ assigned)
    return {
        "reads": tried + too_short,
        "assigned": matched,
        "unassigned": tried - matched,
        "too-short": too_short,
        "flipped": int(flipped @ assigned),
        "misfit": round(fsum(reads * (1 - placements["similarity"])) / max(tried, 1), 6),
        "overhang": round(fsum(reads * placements["overhang"]) / max(matched, 1), 6),
        "novel": int(reads @ (assigned & (placements["identity"] < defaults.NOVEL_IDENTITY))),
        "error-rate": round(error_rate, 6),
    }

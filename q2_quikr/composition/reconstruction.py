"""Reads, or a table of sequences, to the references that each sample holds."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import fsum
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .. import defaults as common
from ..defaults import composition as defaults
from ..library.batches import Reads
from ..library.fitting import with_layout
from ..library.layout import Layout
from ..library.preparation import inserts_of
from ..library.surveying import SurveySettings
from ..library.trimming import DAMAGED, TOO_SHORT, Recipe
from ..naming.classification import UNASSIGNED, Classifier
from ..naming.columns import count_columns
from ..naming.settings import FitSettings
from ..runtime.threads import map_samples
from ..sequences.codes import AMBIGUOUS, Sequences
from ..sequences.cutting import cut
from ..sequences.reference import Reference
from ..variants.dereplication import dereplicate
from ..variants.finding import Variants, find_variants, follow
from ..variants.masking import believable_bases
from .regions import region_of, solve_regions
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
    layout: Layout | None = None,
    amplicon: str | None = None,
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
    layout, amplicon
        That of an earlier run, in place of a survey of this one; and the only amplicon to count.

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
    reconstructor = Reconstructor(reference, settings, jobs)
    work, votes = (
        partial(reconstructor.from_reads, amplicon=amplicon),
        reconstructor.classifier.votes,
    )
    calls = with_layout(work, samples, layout, SurveySettings(), votes, jobs)
    return combine(calls, reference, confidence)


class _Placed(NamedTuple):
    """A sample's sequences, each with its placement, its reads, and those that were turned.

    `profile` is the k-mers of the reads themselves, which only the published method needs.
    `regions` is each one's amplicon, where there are several.
    """

    sequences: Sequences
    placements: np.ndarray
    reads: np.ndarray
    flipped: np.ndarray
    too_short: int = 0
    error_rate: float = 0.0
    profile: np.ndarray | None = None
    regions: np.ndarray | None = None

    @property
    def assigned(self) -> int:
        return int(self.reads @ (self.placements["reference"] != UNASSIGNED))


class Reconstructor:
    """Reconstructs samples against one reference."""

    def __init__(self, reference: Reference, settings: FitSettings, jobs: int) -> None:
        self._settings, self._jobs, self._k = settings, jobs, reference.k
        self._genes = (
            None if settings.fit_window else count_columns(reference.sequences, reference.k, jobs)
        )
        self.classifier = Classifier(reference, settings, jobs)

    def from_reads(
        self, samples: Mapping[str, Reads], layout: Layout, amplicon: str | None = None
    ) -> dict[str, SampleCalls]:
        recipe = Recipe(layout, False, self.classifier.votes, layout.number_of(amplicon))
        if self._genes is not None and not amplicon:
            # The published method takes reads as they are.
            plain = Layout(
                paired=layout.paired, longest=layout.longest, long_reads=layout.long_reads
            )
            recipe = replace(recipe, layout=plain, merge=False)

        def call(name: str, jobs: int) -> SampleCalls:
            return self._follow_reads(samples[name], recipe, jobs)

        return map_samples(call, list(samples), self._jobs)

    def _follow_reads(self, reads: Reads, recipe: Recipe, jobs: int) -> SampleCalls:
        """The way of a sample's reads, through one package after another."""
        # library: each read is cut as the run's layout says.
        inserts = inserts_of(reads, recipe, jobs)
        # variants: each amplicon's reads give the sequences behind them.
        sample = dereplicate(inserts, jobs)
        variants = {n: find_variants(each, recipe, None, jobs) for n, each in sample.groups.items()}
        # naming: each sequence gets its reference, and the confidence of its names.
        placed = {number: self._place(each, jobs) for number, each in variants.items()}
        # composition: the references' reads are added up, or solved for together.
        return self._call_sample(placed, sample.set_aside, recipe.layout)

    def _place(self, variants: Variants, jobs: int) -> _Placed:
        reads, flipped, parents = variants.reads, variants.flipped, follow(variants.chimera_of)
        real = np.flatnonzero(parents == np.arange(len(parents)))
        sequences, error_rates = believable_bases(variants, real)
        placements, profile = self.classifier.place(sequences, error_rates, jobs), None
        if self._genes is not None:
            assigned = np.isin(parents, real[placements["reference"] != UNASSIGNED])
            profile, reads, flipped = read_profile(variants, assigned, self._k)
        # A chimera's reads go to the parent of its longer part.
        own, turned = (np.bincount(parents, each, len(parents))[real] for each in (reads, flipped))
        return _Placed(
            sequences,
            placements,
            own.astype(np.int64),
            turned.astype(np.int64),
            int(variants.reads.sum() - reads.sum()),
            variants.error_rate,
            profile,
        )

    def _call_sample(
        self, groups: dict[int, _Placed], set_aside: Counter[int], layout: Layout
    ) -> SampleCalls:
        nothing, no_reads = Sequences.from_codes([]), np.zeros(0, np.int64)
        parts = [*groups.values()] or [
            _Placed(nothing, self.classifier.place(nothing, np.zeros(0), 1), no_reads, no_reads)
        ]
        numbers = [region_of(layout, number % DAMAGED) for number in groups]
        several = len({n for n, part in zip(numbers, parts, strict=False) if part.assigned}) > 1
        depths = np.array([part.reads.sum() for part in parts])
        profiles = [part.profile for part in parts if part.profile is not None]
        whole = _Placed(
            Sequences.concatenate([part.sequences for part in parts]),
            np.concatenate([part.placements for part in parts]),
            np.concatenate([part.reads for part in parts]),
            np.concatenate([part.flipped for part in parts]),
            too_short=set_aside[TOO_SHORT] + sum(part.too_short for part in parts),
            error_rate=float(depths @ [part.error_rate for part in parts] / max(depths.sum(), 1)),
            profile=np.sum(profiles, axis=0) if profiles else None,
            regions=np.repeat(numbers, [len(part.reads) for part in parts]) if several else None,
        )
        by_amplicon = [
            sum(groups[each].assigned for each in (number, number + DAMAGED) if each in groups)
            for number in range(len(layout.amplicons))
        ]
        others = set_aside.total() - set_aside[TOO_SHORT]
        columns = {**layout.description_for(by_amplicon), **layout.columns_for(by_amplicon)}
        return self._call(whole, _stats(whole, others) | columns)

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
            placed = _Placed(
                cut(sequences, features),
                placements[features],
                reads,
                0 * reads,
                int(counts.data[cells][~usable].sum()),
            )
            return self._call(placed, _stats(placed))

        return map_samples(call, list(sample_ids), self._jobs)

    def _call(self, placed: _Placed, stats: dict[str, Any]) -> SampleCalls:
        kept = np.flatnonzero((placed.placements["reference"] != UNASSIGNED) & (placed.reads > 0))
        placements, reads = placed.placements[kept], placed.reads[kept]
        clustered = self._settings.method == "clustered"
        if (clustered and placed.regions is None) or not len(kept):
            return calls_of(placements, reads, stats)
        indexed = self.classifier.indexed
        sequences = cut(placed.sequences, kept, flipped=placements["turned"])
        if clustered and placed.regions is not None:
            shared = solve_regions(
                self.classifier, sequences, placements, reads, placed.regions[kept]
            )
        elif self._genes is None:
            shared = solve_windows(indexed, sequences, placements, reads)
        else:
            profile = (
                sequence_profile(sequences, reads, self._k)
                if placed.profile is None
                else placed.profile
            )
            shared = solve_genes(indexed, self._genes, profile, placements, reads)
        return calls_of(*shared, stats)


def _stats(placed: _Placed, other_amplicons: int = 0) -> dict[str, Any]:
    placements, reads = placed.placements, placed.reads
    assigned = placements["reference"] != UNASSIGNED
    flipped = np.where(placements["turned"], reads - placed.flipped, placed.flipped)
    tried, matched = int(reads.sum()), int(reads @ assigned)
    return {
        "reads": tried + other_amplicons + placed.too_short,
        "assigned": matched,
        "unassigned": tried + other_amplicons - matched,
        "too-short": placed.too_short,
        "flipped": int(flipped @ assigned),
        "misfit": round(fsum(reads * (1 - placements["similarity"])) / max(tried, 1), 6),
        "overhang": round(fsum(reads * placements["overhang"]) / max(matched, 1), 6),
        "novel": int(reads @ (assigned & (placements["identity"] < defaults.NOVEL_IDENTITY))),
        "error-rate": round(placed.error_rate, 6),
    }

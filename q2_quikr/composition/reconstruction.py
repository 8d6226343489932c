"""Reads, or a table of sequences, to each sample's calls."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import fsum

import numpy as np
from scipy import sparse

from .. import defaults as common
from ..defaults import composition as defaults
from ..reads.clustering import cluster, each_alone
from ..reads.dereplication import NO_MATE, Batch, Fragments, dereplicate, unpaired
from ..reads.packing import pack
from ..runtime.threads import map_in_threads, thread_count, with_progress
from ..sequences.codes import Sequences
from ..sequences.reference import Reference
from .calls import Composition, SampleCalls, combine, sample_calls
from .fitting import UNASSIGNED
from .kmers import count_columns
from .matching import TOO_SHORT, Matcher, Matches, Sample
from .placement import Classifier
from .search.index import build_index
from .taxa import build_taxa
from .whole_sample import long_enough, solve_sample

# A sample's reads, its first and second mates, or a function that streams batches of either.
Reads = Sequences | Batch | Callable[[], Iterable[Batch]]


@dataclass(frozen=True)
class Settings:
    """The parameters that `reconstruct` documents."""

    method: str = defaults.METHOD
    regularization: float = defaults.REGULARIZATION
    fit_window: bool = defaults.FIT_WINDOW
    min_similarity: float = defaults.MIN_SIMILARITY

    def __post_init__(self) -> None:
        if self.method not in defaults.METHODS:
            raise ValueError(f"The method is {self.method!r}. Choose from {defaults.METHODS}.")
        low, high = defaults.REGULARIZATION_RANGE
        if not low <= self.regularization <= high:
            raise ValueError(f"regularization is {self.regularization}. Give {low:g} to {high:g}.")
        if not 0 <= self.min_similarity <= 1:
            raise ValueError(f"min_similarity is {self.min_similarity}. Give 0 to 1.")
        if not self.fit_window and self.method == "clustered":
            raise ValueError(
                "The clustered method always fits windows. "
                "To switch fit_window off, choose the whole-sample method too."
            )


def reconstruct(
    reference: Reference,
    samples: Mapping[str, Reads],
    method: str = defaults.METHOD,
    regularization: float = defaults.REGULARIZATION,
    fit_window: bool = defaults.FIT_WINDOW,
    min_similarity: float = defaults.MIN_SIMILARITY,
    jobs: int = common.JOBS,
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
    settings = Settings(method, regularization, fit_window, min_similarity)
    calls = Caller(reference, settings, jobs).call_reads(samples)
    return combine(calls, reference.ids, reference.labels)


class Caller:
    """Calls samples against one reference."""

    def __init__(self, reference: Reference, settings: Settings, jobs: int) -> None:
        reference.sequences.check()
        self._threads = thread_count(jobs)
        self._whole_sample = settings.method == "whole-sample"
        self._whole_genes = (
            None if settings.fit_window else count_columns(reference.sequences, reference.k, jobs)
        )
        self._classifier = Classifier(
            reference,
            build_index(reference.sequences, jobs),
            build_taxa(reference),
            settings.regularization,
            settings.min_similarity,
        )
        self._matcher = Matcher(self._classifier, keep_candidates=self._whole_sample)

    def call_reads(self, samples: Mapping[str, Reads]) -> dict[str, SampleCalls]:
        # Samples share the threads; what is left over works inside each.
        jobs = max(1, self._threads // max(1, len(samples)))

        def call(name: str) -> SampleCalls:
            votes = self._classifier.index.strand_votes
            fragments = dereplicate(_batches(samples[name]), votes)
            clusters = cluster(fragments.reads, fragments.copies, jobs)
            confirmed = fragments.copies[clusters.centroids] > 1
            matches = self._matcher.match(fragments, clusters, confirmed, jobs)
            every = np.arange(len(fragments.counts))
            return self._call(matches, Sample(every, fragments.counts, fragments.flipped))

        return self._each(call, list(samples))

    def call_features(
        self, sample_ids: Sequence[str], counts: sparse.csr_matrix, sequences: Sequences
    ) -> dict[str, SampleCalls]:
        """Features are denoised already, so each is placed alone, once for all samples."""
        reads, flipped = pack(sequences, self._classifier.index.strand_votes)
        once = np.ones(len(sequences), np.int64)
        fragments = Fragments(reads, once, unpaired(reads), once, flipped)
        matches = self._matcher.match(fragments, each_alone(reads), once > 0, self._threads)
        row_of = {name: row for row, name in enumerate(sample_ids)}

        def call(name: str) -> SampleCalls:
            cells = slice(*counts.indptr[row_of[name] : row_of[name] + 2])
            features, copies = counts.indices[cells], counts.data[cells]
            return self._call(matches, Sample(features, copies, copies * flipped[features]))

        return self._each(call, list(sample_ids))

    def _each(self, call: Callable[[str], SampleCalls], names: list[str]) -> dict[str, SampleCalls]:
        calls = map_in_threads(call, names, min(self._threads, max(1, len(names))))
        return dict(zip(names, with_progress(calls, len(names), "sample"), strict=True))

    def _call(self, matches: Matches, sample: Sample) -> SampleCalls:
        placed = matches.placements
        usable = matches.query_of[sample.fragments] != TOO_SHORT
        if self._whole_sample:
            usable &= long_enough(matches, sample)
        stats = _stats(matches, sample, usable)
        queries = matches.query_of[sample.fragments]
        assigned = usable & (np.append(placed.references, UNASSIGNED)[queries] != UNASSIGNED)
        if self._whole_sample and assigned.any():
            kept = Sample(
                sample.fragments[assigned], sample.counts[assigned], sample.flipped[assigned]
            )
            references, depths, reads = solve_sample(
                self._classifier, self._whole_genes, matches, kept
            )
        else:
            reads = np.bincount(queries[assigned], sample.counts[assigned])
            found = np.flatnonzero(reads)
            references, depths, reads = placed.references[found], placed.depths[found], reads[found]
        return sample_calls(references, depths, reads, stats)


def _batches(reads: Reads) -> Iterable[Batch]:
    if callable(reads):
        return reads()
    batch = reads if isinstance(reads, tuple) else (reads,)
    if len(batch) not in (1, 2) or len(batch[0]) != len(batch[-1]):
        raise ValueError("Give a sample's reads, or as many second mates as first ones.")
    return [batch]


def _stats(matches: Matches, sample: Sample, usable: np.ndarray) -> dict[str, float]:
    placed, fragments = matches.placements, sample.fragments[usable]
    queries, counts = matches.query_of[fragments], sample.counts[usable]
    turned = placed.turned[queries, matches.side_of_first[fragments]]
    flipped = np.where(turned, counts - sample.flipped[usable], sample.flipped[usable])
    reads = np.bincount(queries, counts, len(placed.references))
    assigned = placed.references != UNASSIGNED
    mates = 1 + (matches.mates[:, 1] != NO_MATE)
    total, classified, matched = int(sample.counts.sum()), int(counts.sum()), int(reads @ assigned)
    misfit = fsum(reads * (1 - placed.similarities.sum(axis=1) / mates)) / max(classified, 1)
    overhang = fsum(reads * placed.overhangs.sum(axis=1) / mates) / max(matched, 1)
    return {
        "reads": total,
        "assigned": matched,
        "unassigned": classified - matched,
        "too-short": total - classified,
        "flipped": int(flipped[assigned[queries]].sum()),
        "misfit": round(misfit, 6),
        "overhang": round(overhang, 6),
    }

"""What each sample holds, and the table and lineages that a run's samples add up to."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from .. import lineages
from ..lineages import Lineage
from ..sequences.codes import offsets_of

# A feature has one lineage for the whole run, which stops where this share of its reads stop, or
# this many in one sample. Fewer are taken for sequencing error.
_OBJECTING_SHARE = 0.1
_OBJECTING_READS = 50
# Groups of reads smaller than this follow the largest group that has the same reference.
_STRAY_READS = 5
# Crosstalk puts a few reads of the right gene in any run. Below both of these, that is all it is.
_TRACE_READS = 100
_TRACE_SHARE = 0.01


@dataclass(frozen=True)
class SampleCalls:
    """One sample's references, the reads of each, and how deep a lineage those support."""

    references: np.ndarray
    reads: np.ndarray
    depths: np.ndarray
    stats: dict[str, float]


@dataclass(frozen=True)
class Composition:
    """The result of a run.

    Attributes
    ----------
    counts
        Whole reads, with a row per sample and a column per reference that has any.
    lineages
        Each feature's lineage as far as its reads support it; its id if there is no taxonomy.
    stats
        A row per sample, in the order of `counts`.
    """

    counts: sparse.csr_matrix
    feature_ids: list[str]
    lineages: list[Lineage]
    stats: pd.DataFrame


def sample_calls(
    references: np.ndarray, depths: np.ndarray, reads: np.ndarray, stats: dict[str, float]
) -> SampleCalls:
    """Merge the groups of reads that have the same reference."""
    order = np.lexsort((-depths, -reads, references))
    order = order[reads[order] > 0]
    references, depths, reads = references[order], depths[order], reads[order]
    distinct, largest, feature = np.unique(references, return_index=True, return_inverse=True)
    depths = np.where(reads < _STRAY_READS, depths[largest][feature], depths)
    totals = np.bincount(feature, reads, len(distinct)).astype(np.int64)
    return SampleCalls(distinct, totals, _supported_depths(feature, depths, reads, totals), stats)


def combine(
    calls: Mapping[str, SampleCalls], ids: list[str], labels: list[str] | None
) -> Composition:
    """Add up samples. Only the lineages, which they share, depend on which samples there are.

    Raises
    ------
    ValueError
        If no sample has more than a trace of assigned reads.
    """
    samples = [calls[name] for name in sorted(calls)]
    stats = pd.DataFrame([sample.stats for sample in samples], pd.Index(sorted(calls), name="id"))
    if not samples or _only_traces(stats):
        raise ValueError(_why_nothing_is_assigned(stats))
    references, feature = np.unique(
        np.concatenate([sample.references for sample in samples]), return_inverse=True
    )
    reads = np.concatenate([sample.reads for sample in samples])
    rows = offsets_of(np.array([len(sample.reads) for sample in samples]))
    counts = sparse.csr_matrix((reads, feature, rows), (len(samples), len(references)))

    depths = np.concatenate([sample.depths for sample in samples])
    supported = _supported_depths(feature, depths, reads, np.bincount(feature, reads))
    np.minimum.at(supported, feature[reads >= _OBJECTING_READS], depths[reads >= _OBJECTING_READS])
    reported = [
        lineages.split(";".join(lineages.split(labels[reference])[:depth]))
        if labels
        else (ids[reference],)
        for reference, depth in zip(references, supported, strict=True)
    ]
    return Composition(counts, [ids[reference] for reference in references], reported, stats)


def _supported_depths(
    feature: np.ndarray, depths: np.ndarray, reads: np.ndarray, totals: np.ndarray
) -> np.ndarray:
    by_depth = np.zeros((len(totals), depths.max(initial=0) + 1))
    np.add.at(by_depth, (feature, depths), reads)
    return (by_depth.cumsum(axis=1) < _OBJECTING_SHARE * totals[:, None]).sum(axis=1)


def _only_traces(stats: pd.DataFrame) -> bool:
    trace = np.minimum(_TRACE_SHARE * stats["unassigned"], _TRACE_READS)
    return bool((stats["assigned"] <= trace).all())


def _why_nothing_is_assigned(stats: pd.DataFrame) -> str:
    if stats.empty or not stats["reads"].any():
        return f"None of the {len(stats):,} samples holds a read. Check the demultiplexing step."
    reads, short = stats["reads"].sum(), stats["too-short"].sum()
    if short == reads:
        return f"All {reads:,} reads are too short to classify. Check how they were trimmed."
    return (
        f"Only {stats['assigned'].sum():,} of {reads:,} reads match the reference. They may be of "
        "another gene, such as ITS reads with a 16S reference, or of another region than the "
        "reference was cut to. If you raised min_similarity, lower it."
    )

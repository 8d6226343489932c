"""What each sample holds, and the table and lineages that a run's samples add up to."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .. import lineages
from ..lineages import Lineage
from ..naming.names import cut_lineage
from ..naming.ties import NO_NAMES, TiedNames, candidates_of
from ..sequences.codes import offsets_of
from ..sequences.reference import Reference

# Crosstalk puts a few reads of the right gene in any run. Below both of these, that is all it is.
_TRACE_READS = 100
_TRACE_SHARE = 0.01


@dataclass(frozen=True)
class SampleCalls:
    """One sample's references, each with its reads, and their mean identity and confidences.

    `ties` are those of the sequence that gave a reference most reads.
    """

    references: np.ndarray
    reads: np.ndarray
    identities: np.ndarray
    confidences: np.ndarray
    ties: np.ndarray
    stats: dict[str, Any]


@dataclass(frozen=True)
class Composition:
    """The result of a run.

    Attributes
    ----------
    counts
        Whole reads, with a row per sample and a column per reference that has any.
    lineages, certainties
        Each feature's lineage as far as its reads support it, and their mean confidence in the
        last name there. With no taxonomy, the lineage is the feature's id.
    identities
        The mean share of their bases in which its reads match it, but for their errors.
    candidates
        The names that its commonest sequence cannot tell apart at the first rank left unnamed.
    stats
        A row per sample, in the order of `counts`.
    """

    counts: sparse.csr_matrix
    feature_ids: list[str]
    lineages: list[Lineage]
    certainties: np.ndarray
    identities: np.ndarray
    candidates: list[TiedNames]
    stats: pd.DataFrame


def calls_of(placements: np.ndarray, reads: np.ndarray, stats: dict[str, Any]) -> SampleCalls:
    """Merge the placements that have the same reference."""
    placements, reads = placements[reads > 0], reads[reads > 0]
    values = np.column_stack([placements["identity"], placements["confidences"]])
    references, places, totals, means = _by_reference(placements["reference"], reads, values)
    ties = placements["ties"][heaviest(places, reads)]
    return SampleCalls(references, totals, means[:, 0], means[:, 1:], ties, stats)


def heaviest(groups: np.ndarray, reads: np.ndarray) -> np.ndarray:
    """Return the first row with most reads of each group, in order of group."""
    order = np.lexsort((-reads, groups))
    return order[np.unique(groups[order], return_index=True)[1]]


def combine(
    calls: Mapping[str, SampleCalls], reference: Reference, confidence: float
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
    found = [sample for sample in samples if len(sample.reads)]
    reads = np.concatenate([sample.reads for sample in found])
    values = np.vstack([np.column_stack([each.identities, each.confidences]) for each in found])
    references, features, _, means = _by_reference(
        np.concatenate([sample.references for sample in found]), reads, values
    )
    rows = offsets_of(np.array([len(sample.reads) for sample in samples]))
    counts = sparse.csr_matrix((reads, features, rows), (len(samples), len(references)))

    ids = [reference.ids[each] for each in references.tolist()]
    named, candidates = [((name,), 0.0) for name in ids], [NO_NAMES] * len(ids)
    if reference.labels:
        whole = (lineages.split(reference.labels[each]) for each in references.tolist())
        chances = means[:, 1:].tolist()
        named = [cut_lineage(*each, confidence) for each in zip(whole, chances, strict=True)]
        ties = np.concatenate([sample.ties for sample in found])[heaviest(features, reads)]
        depths = (len(lineage) for lineage, _ in named)
        candidates = candidates_of(ties, references, reference.labels, depths)
    reported, certainties = zip(*named, strict=True)
    return Composition(
        counts, ids, list(reported), np.array(certainties), means[:, 0], candidates, stats
    )


def _by_reference(
    references: np.ndarray, reads: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the distinct references, each row's place among them, their reads, and their means."""
    distinct, places = np.unique(references, return_inverse=True)
    totals = np.bincount(places, reads, len(distinct))
    sums = [np.bincount(places, reads * column, len(distinct)) for column in values.T]
    return distinct, places, totals.astype(np.int64), (sums / totals).T.round(6)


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

"""The actions that turn reads, or a table of sequences, into a composition."""

from typing import TYPE_CHECKING

import biom
import numpy as np
import pandas as pd

from .. import defaults as common
from .. import lineages
from ..defaults import composition as defaults
from ..io.fasta import Fasta
from ..io.reads import DemultiplexedReads
from ..runtime.messages import first_few
from ..sequences.reference import Reference
from ..types.partial_composition import PartialCalls
from .counts import read_counts

if TYPE_CHECKING:
    from ..composition.calls import SampleCalls

Outputs = (biom.Table, pd.DataFrame, pd.DataFrame)


def reconstruct(
    reads: DemultiplexedReads,
    kmer_matrix: Reference,
    method: str = defaults.METHOD,
    regularization: float = defaults.REGULARIZATION,
    fit_window: bool = defaults.FIT_WINDOW,
    min_similarity: float = defaults.MIN_SIMILARITY,
    jobs: int = common.JOBS,
) -> Outputs:  # type: ignore[valid-type]
    from ..composition.reconstruction import Caller, Settings

    settings = Settings(method, regularization, fit_window, min_similarity)
    with reads.streams(jobs) as streams:
        return _outputs(Caller(kmer_matrix, settings, jobs).call_reads(streams), kmer_matrix)


def reconstruct_features(
    feature_table: biom.Table,
    sequences: Fasta,
    kmer_matrix: Reference,
    method: str = defaults.METHOD,
    regularization: float = defaults.REGULARIZATION,
    fit_window: bool = defaults.FIT_WINDOW,
    min_similarity: float = defaults.MIN_SIMILARITY,
    jobs: int = common.JOBS,
) -> Outputs:  # type: ignore[valid-type]
    from ..composition.reconstruction import Caller, Settings

    settings = Settings(method, regularization, fit_window, min_similarity)
    counts = read_counts(feature_table)
    ids, codes = sequences.read()
    features = feature_table.ids("observation")
    rows = pd.Index(ids).get_indexer(features)
    if (rows < 0).any():
        raise ValueError(
            f"{(rows < 0).sum():,} of the table's {len(rows):,} features have no sequence: "
            f"{first_few(features[rows < 0])}. Give the sequences that were made with this table, "
            "or filter those features out."
        )
    order = np.argsort(features)
    calls = Caller(kmer_matrix, settings, jobs).call_features(
        list(map(str, feature_table.ids("sample"))), counts[:, order], codes.take(rows[order])
    )
    return _outputs(calls, kmer_matrix)


def reconstruct_partition(
    reads: DemultiplexedReads,
    kmer_matrix: Reference,
    partition: int,
    num_partitions: int,
    method: str = defaults.METHOD,
    regularization: float = defaults.REGULARIZATION,
    fit_window: bool = defaults.FIT_WINDOW,
    min_similarity: float = defaults.MIN_SIMILARITY,
    jobs: int = common.JOBS,
) -> PartialCalls:
    from ..composition.reconstruction import Caller, Settings

    if partition >= num_partitions:
        raise ValueError(f"partition is {partition}. Give 0 to {num_partitions - 1}.")
    settings = Settings(method, regularization, fit_window, min_similarity)
    with reads.streams(jobs, partition, num_partitions) as streams:
        calls = Caller(kmer_matrix, settings, jobs).call_reads(streams) if streams else {}
    return PartialCalls(
        {
            sample: {
                "features": [kmer_matrix.ids[reference] for reference in call.references],
                "reads": call.reads.tolist(),
                "depths": call.depths.tolist(),
                "stats": call.stats,
            }
            for sample, call in calls.items()
        }
    )


def collate_compositions(partitions: PartialCalls, kmer_matrix: Reference) -> Outputs:  # type: ignore[valid-type]
    from ..composition.calls import SampleCalls

    ids = pd.Index(kmer_matrix.ids)
    calls: dict[str, SampleCalls] = {}
    # The framework annotates a list of artifacts with the view of one.
    for partition in partitions:  # type: ignore[attr-defined]
        for sample, call in partition.samples.items():
            references = ids.get_indexer(call["features"])
            if sample in calls:
                raise ValueError(f"Sample {sample!r} is in two partitions. Give each just once.")
            if (references < 0).any():
                raise ValueError(f"Sample {sample!r} was reconstructed with another kmer_matrix.")
            reads, depths = np.array(call["reads"], np.int64), np.array(call["depths"], np.int64)
            calls[sample] = SampleCalls(references, reads, depths, call["stats"])
    return _outputs(calls, kmer_matrix)


def _outputs(
    calls: "dict[str, SampleCalls]", reference: Reference
) -> tuple[biom.Table, pd.DataFrame, pd.DataFrame]:
    from ..composition.calls import combine

    result = combine(calls, reference.ids, reference.labels)
    stats = result.stats
    if not stats["assigned"].all():
        print(f"No read was assigned in {first_few(stats.index[stats['assigned'] == 0])}.")
    table = biom.Table(result.counts.T, result.feature_ids, list(stats.index))
    taxonomy = pd.DataFrame(
        {"Taxon": list(map(lineages.join, result.lineages))},
        pd.Index(result.feature_ids, name="Feature ID"),
    )
    return table, taxonomy, stats

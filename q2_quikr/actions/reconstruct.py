"""The actions that turn reads, or a table of sequences, into a composition."""

from typing import TYPE_CHECKING

import biom
import numpy as np
import pandas as pd

from .. import defaults as common
from ..defaults import composition as defaults
from ..io.fasta import Fasta
from ..io.reads import DemultiplexedReads
from ..runtime.messages import first_few
from ..sequences.reference import Reference
from ..types.part import Part
from ..types.sample_parts import SamplePart
from .counts import read_counts
from .partitions import fingerprint, join_samples, reference_fingerprint, share_of
from .taxonomy_table import taxonomy_table

if TYPE_CHECKING:
    from ..composition.tables import SampleCalls

Outputs = (biom.Table, pd.DataFrame, pd.DataFrame)
# The share of a feature's reads that had to support a level, in parts stored by 0.1.0.
_SUPPORTED = 0.9


def reconstruct(
    reads: DemultiplexedReads,
    kmer_matrix: Reference,
    method: str = defaults.METHOD,
    regularization: float = defaults.REGULARIZATION,
    fit_window: bool = defaults.FIT_WINDOW,
    min_similarity: float = defaults.MIN_SIMILARITY,
    jobs: int = common.JOBS,
    confidence: float = defaults.CONFIDENCE,
) -> Outputs:  # type: ignore[valid-type]
    from ..composition.reconstruction import Reconstructor
    from ..composition.settings import FitSettings

    settings = FitSettings(method, regularization, fit_window, min_similarity, confidence)
    with reads.streams(reads.sample_ids(), jobs) as streams:
        calls = Reconstructor(kmer_matrix, settings, jobs).from_reads(streams)
    return _outputs(calls, kmer_matrix, confidence)


def reconstruct_features(
    feature_table: biom.Table,
    sequences: Fasta,
    kmer_matrix: Reference,
    method: str = defaults.METHOD,
    regularization: float = defaults.REGULARIZATION,
    fit_window: bool = defaults.FIT_WINDOW,
    min_similarity: float = defaults.MIN_SIMILARITY,
    jobs: int = common.JOBS,
    confidence: float = defaults.CONFIDENCE,
) -> Outputs:  # type: ignore[valid-type]
    from ..composition.reconstruction import Reconstructor
    from ..composition.settings import FitSettings

    settings = FitSettings(method, regularization, fit_window, min_similarity, confidence)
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
    calls = Reconstructor(kmer_matrix, settings, jobs).from_features(
        list(map(str, feature_table.ids("sample"))), counts[:, order], codes.take(rows[order])
    )
    return _outputs(calls, kmer_matrix, confidence)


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
    confidence: float = defaults.CONFIDENCE,
) -> SamplePart:
    from ..composition.reconstruction import Reconstructor
    from ..composition.settings import FitSettings

    settings = FitSettings(method, regularization, fit_window, min_similarity, confidence)
    with reads.streams(share_of(reads.sample_ids(), partition, num_partitions), jobs) as streams:
        calls = Reconstructor(kmer_matrix, settings, jobs).from_reads(streams) if streams else {}
    samples = {
        sample: {
            "features": [kmer_matrix.ids[reference] for reference in call.references],
            "reads": call.reads.tolist(),
            "identities": call.identities.tolist(),
            "confidences": call.confidences.tolist(),
            "stats": call.stats,
        }
        for sample, call in calls.items()
    }
    shared = {"reference": reference_fingerprint(kmer_matrix), "confidence": confidence}
    run = fingerprint(reads.outline(), shared, settings)
    return SamplePart(Part(partition, num_partitions, run), shared, samples)


def collate_compositions(partitions: SamplePart, kmer_matrix: Reference) -> Outputs:  # type: ignore[valid-type]
    from ..composition.tables import SampleCalls

    # The framework annotates a list of artifacts with the view of one.
    parts: list[SamplePart] = partitions  # type: ignore[assignment]
    samples, shared, ids = join_samples(parts), parts[0].shared, pd.Index(kmer_matrix.ids)
    foreign = bool(shared) and shared["reference"] != reference_fingerprint(kmer_matrix)
    if not shared:
        _migrate(samples, kmer_matrix)
    calls = {}
    for name, sample in samples.items():
        references = ids.get_indexer(sample["features"])
        if foreign or (references < 0).any():
            raise ValueError(
                f"Sample {name!r} was reconstructed with another kmer_matrix. Give that one."
            )
        calls[name] = SampleCalls(
            references=references,
            reads=np.array(sample["reads"], np.int64),
            identities=np.array(sample["identities"]),
            confidences=np.array(sample["confidences"]),
            stats=sample["stats"],
        )
    table, taxonomy, stats = _outputs(calls, kmer_matrix, shared.get("confidence", _SUPPORTED))
    return table, taxonomy if shared else taxonomy[["Taxon"]], stats


def _migrate(samples: dict[str, dict], reference: Reference) -> None:
    """Parts stored by 0.1.0 have, for each feature, only how many levels its reads support."""
    levels = 1 + max(label.count(";") for label in reference.labels or [""])
    for sample in samples.values():
        sample["confidences"] = np.arange(levels) < np.reshape(sample["depths"], (-1, 1))
        sample["identities"] = np.zeros(len(sample["depths"]))


def _outputs(
    calls: "dict[str, SampleCalls]", reference: Reference, confidence: float
) -> tuple[biom.Table, pd.DataFrame, pd.DataFrame]:
    from ..composition.tables import combine

    result = combine(calls, reference, confidence)
    stats, ids = result.stats, result.feature_ids
    if not stats["assigned"].all():
        print(f"No read was assigned in {first_few(stats.index[stats['assigned'] == 0])}.")
    taxonomy = taxonomy_table(ids, result.lineages, result.certainties, result.identities)
    return biom.Table(result.counts.T, ids, list(stats.index)), taxonomy, stats

"""The actions that turn reads, or a table of sequences, into a composition."""

from typing import TYPE_CHECKING

import biom
import numpy as np
import pandas as pd
from q2_types.feature_data import FeatureData, Taxonomy
from q2_types.feature_table import FeatureTable, Frequency
from qiime2.plugin import List, Plugin
from qiime2.sdk.usage import Usage

from ... import defaults as common
from ...defaults import composition as defaults
from ...io.fasta import Fasta
from ...io.reads import DemultiplexedReads
from ...library.layout import Layout
from ...runtime.messages import first_few
from ...sequences.reference import Reference
from .. import example_data
from ..counts import read_counts
from ..described import (
    CITATIONS,
    CONFIDENCE,
    FITTING,
    MATRIX,
    PARTITION,
    READS,
    Described,
    signature,
)
from ..examples import artifacts, expect_genera, run
from ..partitions import fingerprint, reference_fingerprint, samples_of_parts, share_of
from ..taxonomy_table import taxonomy_table
from ..types.inputs import Variants
from ..types.part import Part
from ..types.reconstruction_stats import ReconstructionStats
from ..types.sample_parts import PartialComposition, SamplePart
from . import survey

if TYPE_CHECKING:
    from ...composition.tables import SampleCalls

Outputs = (biom.Table, pd.DataFrame, pd.DataFrame)
# The share of a feature's reads that had to support a level, in parts stored by 0.1.0.
_SUPPORTED = 0.9
_OTHER_MATRIX = "The parts were reconstructed with another kmer_matrix. Give that one."


def reconstruct(
    reads: DemultiplexedReads,
    kmer_matrix: Reference,
    method: str = defaults.METHOD,
    regularization: float = defaults.REGULARIZATION,
    fit_window: bool = defaults.FIT_WINDOW,
    min_similarity: float = defaults.MIN_SIMILARITY,
    jobs: int = common.JOBS,
    confidence: float = defaults.CONFIDENCE,
    layout: Layout = None,  # type: ignore[assignment]
    f_primer: str | None = None,
    r_primer: str | None = None,
    amplicon: str | None = None,
) -> Outputs:  # type: ignore[valid-type]
    fitting = method, regularization, fit_window, min_similarity, jobs, confidence
    cutting = layout, f_primer, r_primer, amplicon
    return _joined(
        [reconstruct_partition(reads, kmer_matrix, 0, 1, *fitting, *cutting)], kmer_matrix
    )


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
    from ...composition.reconstruction import Reconstructor
    from ...naming.settings import FitSettings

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
    layout: Layout = None,  # type: ignore[assignment]
    f_primer: str | None = None,
    r_primer: str | None = None,
    amplicon: str | None = None,
) -> SamplePart:
    fitting = method, regularization, fit_window, min_similarity, jobs, confidence

    def work(reads: DemultiplexedReads, layout: Layout) -> SamplePart:
        return reconstruct_surveyed(
            reads, layout, kmer_matrix, partition, num_partitions, *fitting, amplicon
        )

    return survey.with_layout(work, reads, layout, kmer_matrix, f_primer, r_primer, None, jobs)


def reconstruct_surveyed(
    reads: DemultiplexedReads,
    # Inputs come before parameters, or the framework cannot match a finished part when it resumes.
    layout: Layout,
    kmer_matrix: Reference,
    partition: int,
    num_partitions: int,
    method: str = defaults.METHOD,
    regularization: float = defaults.REGULARIZATION,
    fit_window: bool = defaults.FIT_WINDOW,
    min_similarity: float = defaults.MIN_SIMILARITY,
    jobs: int = common.JOBS,
    confidence: float = defaults.CONFIDENCE,
    amplicon: str | None = None,
) -> SamplePart:
    from ...composition.reconstruction import Reconstructor
    from ...naming.settings import FitSettings
    from ...naming.ties import as_rows

    settings = FitSettings(method, regularization, fit_window, min_similarity, confidence)
    with reads.streams(share_of(reads.sample_ids(), partition, num_partitions), jobs) as streams:
        calls = (
            Reconstructor(kmer_matrix, settings, jobs).from_reads(streams, layout, amplicon)
            if streams
            else {}
        )
    samples = {
        sample: {
            "features": [kmer_matrix.ids[reference] for reference in call.references],
            "reads": call.reads.tolist(),
            "identities": call.identities.tolist(),
            "confidences": call.confidences.tolist(),
            "ties": as_rows(call.ties),
            "stats": call.stats,
        }
        for sample, call in calls.items()
    }
    shared = {"reference": reference_fingerprint(kmer_matrix), "confidence": confidence}
    run = fingerprint(reads.outline(), shared, settings, layout, layout.number_of(amplicon))
    return SamplePart(Part(partition, num_partitions, run), shared, samples)


def collate_compositions(partitions: SamplePart, kmer_matrix: Reference) -> Outputs:  # type: ignore[valid-type]
    # The framework annotates a list of artifacts with the view of one.
    parts: list[SamplePart] = partitions  # type: ignore[assignment]
    references = {part.shared["reference"] for part in parts if part.shared}
    if references and reference_fingerprint(kmer_matrix) not in references:
        raise ValueError(_OTHER_MATRIX)
    return _joined(parts, kmer_matrix)


def _joined(parts: list[SamplePart], kmer_matrix: Reference) -> Outputs:  # type: ignore[valid-type]
    from ...composition.tables import SampleCalls
    from ...naming.ties import from_rows

    samples, shared, ids = samples_of_parts(parts), parts[0].shared, pd.Index(kmer_matrix.ids)
    if not shared:
        _migrate(samples, kmer_matrix)
    calls = {}
    for name, sample in samples.items():
        references = ids.get_indexer(sample["features"])
        ties = from_rows(sample.get("ties", []), np.shape(sample["confidences"]))
        if (references < 0).any() or (ties["references"] >= len(ids)).any():
            raise ValueError(_OTHER_MATRIX)
        calls[name] = SampleCalls(
            references=references,
            reads=np.array(sample["reads"], np.int64),
            identities=np.array(sample["identities"]),
            confidences=np.array(sample["confidences"]),
            ties=ties,
            stats=sample["stats"],
        )
    table, taxonomy, stats = _outputs(calls, kmer_matrix, shared.get("confidence", _SUPPORTED))
    if not all("ties" in sample for sample in samples.values()):
        # Parts stored by 0.2.0 do not say which names tie.
        taxonomy = taxonomy.drop(columns="Candidates")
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
    from ...composition.tables import combine

    result = combine(calls, reference, confidence)
    stats, ids = result.stats, result.feature_ids
    if not stats["assigned"].all():
        print(f"No read was assigned in {first_few(stats.index[stats['assigned'] == 0])}.")
    taxonomy = taxonomy_table(
        ids,
        result.lineages,
        result.certainties,
        result.identities,
        result.candidates,
        (len(reference.ids), confidence),
    )
    return biom.Table(result.counts.T, ids, list(stats.index)), taxonomy, stats


INPUTS: Described = READS | MATRIX | survey.LAYOUT
CUTTING: Described = survey.PRIMERS | survey.AMPLICON
_PART: Described = {"calls": (PartialComposition, "The results of this partition's samples.")}


OUTPUTS: Described = {
    "table": (FeatureTable[Frequency], "Reads of each reference in each sample."),
    "taxonomy": (
        FeatureData[Taxonomy],
        "Each feature's lineage as far as the evidence goes, with its confidence and identity.",
    ),
    "stats": (ReconstructionStats, "Where each sample's reads went, and how well they fit."),
}


def register(plugin: Plugin) -> None:
    citations = [CITATIONS["koslicki2013quikr"]]
    plugin.methods.register_function(
        function=reconstruct,
        name="Find the taxa in raw reads",
        description=(
            "Count the reads of each reference in each sample, by k-mers and non-negative least "
            "squares. Keep the method `clustered` unless you are repeating the Quikr paper, which "
            "is `whole-sample`. Check the result with `summarize`."
        ),
        **signature(INPUTS, FITTING | CONFIDENCE | CUTTING, OUTPUTS),
        citations=citations,
        examples={"reconstruct": _reconstruct_example},
    )
    plugin.methods.register_function(
        function=reconstruct_features,
        name="Find the taxa in a table of ASVs or OTUs",
        description=(
            "As `reconstruct`, for reads that DADA2, Deblur or a clustering tool has made into a "
            "table. The new table is keyed by reference, not by the old features."
        ),
        **signature(
            {
                "feature_table": (FeatureTable[Frequency], "Reads of each feature in each sample."),
                "sequences": (Variants, "The sequence of every feature."),
                **MATRIX,
            },
            FITTING | CONFIDENCE,
            OUTPUTS,
        ),
        citations=citations,
        examples={"reconstruct_features": _reconstruct_features_example},
    )
    plugin.methods.register_function(
        function=reconstruct_partition,
        name="Reconstruct one partition of the samples",
        description=(
            "One part of `reconstruct`. Run it only to spread a study over jobs of your own, then "
            "join them with `collate-compositions`. `profile` does both for you."
        ),
        **signature(INPUTS, PARTITION | FITTING | CONFIDENCE | CUTTING, _PART),
        citations=citations,
        examples={"reconstruct_partition": _reconstruct_partition_example},
    )
    plugin.methods.register_function(
        function=reconstruct_surveyed,
        name="Reconstruct one partition of a surveyed run",
        description=(
            "The step that `profile` gives each worker. It is `reconstruct-partition` without the "
            "survey, so it opens only its own samples' files, and trusts the layout."
        ),
        **signature(
            INPUTS | survey.SURVEYED, PARTITION | FITTING | CONFIDENCE | survey.AMPLICON, _PART
        ),
        citations=citations,
        examples={"reconstruct_surveyed": _surveyed_example},
    )
    plugin.methods.register_function(
        function=collate_compositions,
        name="Join reconstructed partitions",
        description="Join every `reconstruct-partition` result into the outputs of `reconstruct`.",
        **signature(
            {"partitions": (List[PartialComposition], "Each partition's results."), **MATRIX},
            {},
            OUTPUTS,
        ),
        citations=citations,
        examples={"collate_compositions": _collate_compositions_example},
    )


def _reconstruct_example(use: Usage) -> None:
    inputs = artifacts(use, reads=example_data.reads, kmer_matrix=example_data.kmer_matrix)
    expect_genera(run(use, "reconstruct", tuple(OUTPUTS), **inputs))


def _reconstruct_features_example(use: Usage) -> None:
    inputs = artifacts(
        use,
        feature_table=example_data.feature_table,
        sequences=example_data.feature_sequences,
        kmer_matrix=example_data.kmer_matrix,
    )
    expect_genera(run(use, "reconstruct_features", tuple(OUTPUTS), **inputs))


def _reconstruct_partition_example(use: Usage) -> None:
    inputs = artifacts(use, reads=example_data.reads, kmer_matrix=example_data.kmer_matrix)
    (calls,) = run(
        use, "reconstruct_partition", ("calls",), partition=0, num_partitions=2, **inputs
    )
    calls.assert_has_line_matching("calls.json", '.*"gut".*')


def _surveyed_example(use: Usage) -> None:
    inputs = artifacts(
        use,
        reads=example_data.reads,
        layout=example_data.layout,
        kmer_matrix=example_data.kmer_matrix,
    )
    (calls,) = run(use, "reconstruct_surveyed", ("calls",), partition=0, num_partitions=2, **inputs)
    calls.assert_has_line_matching("calls.json", '.*"gut".*')


def _collate_compositions_example(use: Usage) -> None:
    inputs = artifacts(use, calls=example_data.calls, kmer_matrix=example_data.kmer_matrix)
    partitions = [inputs.pop("calls")]
    expect_genera(run(use, "collate_compositions", tuple(OUTPUTS), partitions=partitions, **inputs))

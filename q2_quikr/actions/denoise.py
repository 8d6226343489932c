"""`denoise`, and the two halves of it that a pipeline runs apart."""

from pathlib import Path

import biom
import pandas as pd
from q2_types.feature_data import DNAFASTAFormat

from .. import defaults as common
from ..io.reads import DemultiplexedReads
from ..runtime.messages import first_few
from ..sequences.reference import Reference
from ..types.part import Part
from ..types.sample_parts import SamplePart
from .partitions import fingerprint, join_samples, reference_fingerprint, share_of

Outputs = (biom.Table, DNAFASTAFormat, pd.DataFrame)


def denoise(
    reads: DemultiplexedReads,
    kmer_matrix: Reference = None,  # type: ignore[assignment]
    f_primer: str | None = None,
    r_primer: str | None = None,
    trunc_len: int | None = None,
    jobs: int = common.JOBS,
) -> Outputs:  # type: ignore[valid-type]
    whole = denoise_partition(reads, kmer_matrix, 0, 1, f_primer, r_primer, trunc_len, jobs)
    return collate_variants([whole])  # type: ignore[arg-type]


def denoise_partition(
    reads: DemultiplexedReads,
    # Inputs come before parameters, or the framework cannot match a finished part when it resumes.
    kmer_matrix: Reference = None,  # type: ignore[assignment]
    partition: int = 0,
    num_partitions: int = common.NUM_PARTITIONS,
    f_primer: str | None = None,
    r_primer: str | None = None,
    trunc_len: int | None = None,
    jobs: int = common.JOBS,
) -> SamplePart:
    from ..composition.classification import Classifier
    from ..composition.denoising import TrimSettings, denoise_samples
    from ..composition.settings import FitSettings

    settings = TrimSettings(f_primer, r_primer, trunc_len or 0)
    with reads.streams(share_of(reads.sample_ids(), partition, num_partitions), jobs) as streams:
        classifier = Classifier(kmer_matrix, FitSettings(), jobs) if kmer_matrix else None
        found = denoise_samples(streams, classifier, settings, jobs)
    run = fingerprint(reads.outline(), kmer_matrix and reference_fingerprint(kmer_matrix), settings)
    samples = {
        name: {"features": sample.sequences, "reads": sample.reads, "stats": sample.stats}
        for name, sample in found.items()
    }
    return SamplePart(Part(partition, num_partitions, run), {}, samples)


def collate_variants(partitions: SamplePart) -> Outputs:  # type: ignore[valid-type]
    from ..composition.variant_tables import SampleVariants, tabulate

    # The framework annotates a list of artifacts with the view of one.
    samples = join_samples(partitions)  # type: ignore[arg-type]
    result = tabulate(
        {
            name: SampleVariants(sample["features"], sample["reads"], sample["stats"])
            for name, sample in samples.items()
        }
    )
    stats = result.stats
    for note, rows in stats[stats["note"] != "none"].groupby("note"):
        print(f"{first_few(rows.index)}: {note}")
    fasta = DNAFASTAFormat()
    records = zip(result.feature_ids, result.sequences, strict=True)
    Path(fasta.path).write_text("".join(f">{name}\n{text}\n" for name, text in records))
    return biom.Table(result.counts.T, result.feature_ids, list(stats.index)), fasta, stats

"""The artifacts that `reconstruct` is timed on, and the error of its results."""

import gzip
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import biom
import numpy as np
import pandas as pd
import qiime_default_reference
from q2_types.per_sample_sequences import SingleLanePerSampleSingleEndFastqDirFmt
from qiime2 import Artifact
from qiime2.plugins import quikr

from q2_quikr import lineages
from q2_quikr.lineages import Lineage

from ..common import DATA, V3_V4, V4, l1, tally

REGIONS = {
    "V4": V4,
    "V3-V4": V3_V4,
    "V1-V3": ("AGAGTTTGATCMTGGCTCAG", "ATTACCGCGGCTGCTGG"),
}
TRAINSET = "ref-rdp-trainset7"
MOUSE = DATA / "study-miseq-sop-mouse" / "reads"


def trainset() -> tuple[Artifact, Artifact]:
    """Import the Quikr paper's small reference, and its taxonomy."""
    with TemporaryDirectory() as folder:
        fasta, taxonomy = Path(folder, "fasta"), Path(folder, "taxonomy")
        fasta.write_bytes(gzip.decompress((DATA / TRAINSET / "sequences.fasta.gz").read_bytes()))
        taxonomy.write_bytes(gzip.decompress((DATA / TRAINSET / "taxonomy.tsv.gz").read_bytes()))
        return (
            Artifact.import_data("FeatureData[Sequence]", fasta, "MixedCaseDNAFASTAFormat"),
            Artifact.import_data("FeatureData[Taxonomy]", taxonomy),
        )


def greengenes() -> tuple[Artifact, Artifact]:
    fasta = qiime_default_reference.get_reference_sequences()
    taxonomy = qiime_default_reference.get_reference_taxonomy()
    return (
        Artifact.import_data("FeatureData[Sequence]", fasta),
        Artifact.import_data("FeatureData[Taxonomy]", taxonomy, "HeaderlessTSVTaxonomyFormat"),
    )


def simulated(reference: Artifact, samples: int, reads: int) -> tuple[Artifact, Artifact]:
    """Return whole V3-V4 amplicons with 0.6% errors, and their true table."""
    design = {"reads_per_sample": reads, "read_length": 0, "substitution_rate": 0.006}
    return quikr.actions.simulate(reference, *REGIONS["V3-V4"], samples, **design, jobs=0)


def mouse() -> Artifact:
    return Artifact.import_data(
        "SampleData[SequencesWithQuality]", MOUSE, "CasavaOneEightSingleLanePerSampleDirFmt"
    )


def files_of(reads: Artifact) -> dict[str, Path]:
    folder = reads.view(SingleLanePerSampleSingleEndFastqDirFmt).path
    return {path.name.rsplit("_", 4)[0]: path for path in sorted(Path(folder).glob("*.gz"))}


def by_lineage(table: Artifact, taxonomy: Artifact) -> dict[str, Counter[Lineage]]:
    counts, labels = table.view(biom.Table), taxonomy.view(pd.Series)
    names = np.array([*map(lineages.split, labels[counts.ids("observation")]), None], object)
    rows = counts.matrix_data.T.tocsr()
    return {
        sample: tally(names[row.indices], row.data)
        for sample, row in zip(counts.ids(), rows, strict=True)
    }


def mean_error(truth: dict[str, Counter], observed: dict[str, Counter]) -> float:
    """Return the mean genus L1 over the reads that were given any name."""
    return float(np.mean([l1(truth[sample], named(each)) for sample, each in observed.items()]))


def named(counts: Counter[Lineage]) -> Counter[Lineage]:
    return Counter({lineage: count for lineage, count in counts.items() if lineage})

"""A made-up reference and reads of it, small enough for the usage examples."""

import gzip
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import qiime2

F_PRIMER = "GTGYCAGCMGCCGCGGTAA"
R_PRIMER = "GGACTACNVGGGTWTCTAAT"
PRIMERS = {"f_primer": F_PRIMER, "r_primer": R_PRIMER}

_FORWARD_SITE, _REVERSE_SITE = "GTGCCAGCAGCCGCGGTAA", "ATTAGATACCCTGGTAGTCC"
_FLANK, _REGION = 80, 250
_FAMILIES, _GENERA, _SPECIES = 3, 2, 3
# Each sample's reads from the members of each family, and its metadata.
_SAMPLES = {
    "gut": ((300, 0, 0), "source", "gut"),
    "skin": ((0, 300, 0), "source", "skin"),
    "keyboard": ((60, 240, 0), "sink", "office"),
    "floor": ((120, 60, 120), "sink", "office"),
}


def _genes() -> dict[str, tuple[str, str]]:
    """Return each reference's sequence and label; relatives descend from one ancestor."""
    rng = np.random.default_rng(0)

    def descendant(parent: np.ndarray, change: float) -> np.ndarray:
        return (parent + (rng.random(len(parent)) < change) * rng.integers(1, 4, len(parent))) % 4

    genes = {}
    root = rng.integers(4, size=_REGION + 2 * _FLANK)
    for f in range(_FAMILIES):
        family = descendant(root, 0.1)
        for g in range(f * _GENERA, (f + 1) * _GENERA):
            genus = descendant(family, 0.04)
            for s in range(g * _SPECIES, (g + 1) * _SPECIES):
                text = "".join("ACGT"[base] for base in descendant(genus, 0.015))
                parts = text[:_FLANK], _FORWARD_SITE, text[_FLANK:-_FLANK], _REVERSE_SITE
                label = f"d__Bacteria; p__P; c__C; o__O; f__Family{f}; g__Genus{g}; s__species{s}"
                genes[f"ref{s}"] = "".join(parts) + text[-_FLANK:], label
    return genes


def _amplicons() -> dict[str, str]:
    start = _FLANK + len(_FORWARD_SITE)
    return {name: gene[start : start + _REGION] for name, (gene, _) in _genes().items()}


def _counts() -> pd.DataFrame:
    members = _GENERA * _SPECIES
    rows = {name: np.repeat(reads, members) // members for name, (reads, *_) in _SAMPLES.items()}
    return pd.DataFrame.from_dict(rows, orient="index", columns=list(_genes()))


def _import_fasta(sequences: dict[str, str]) -> qiime2.Artifact:
    with TemporaryDirectory() as folder:
        path = Path(folder, "sequences.fasta")
        path.write_text("".join(f">{name}\n{text}\n" for name, text in sequences.items()))
        return qiime2.Artifact.import_data("FeatureData[Sequence]", str(path))


def reference_reads() -> qiime2.Artifact:
    return _import_fasta({name: gene for name, (gene, _) in _genes().items()})


def reference_taxonomy() -> qiime2.Artifact:
    labels = pd.Series({name: label for name, (_, label) in _genes().items()}, name="Taxon")
    return qiime2.Artifact.import_data("FeatureData[Taxonomy]", labels.rename_axis("Feature ID"))


def kmer_matrix() -> qiime2.Artifact:
    from ..composition import Sequences, train

    genes, labels = zip(*_genes().values(), strict=True)
    reference = train(list(_genes()), Sequences.from_text(genes), labels)
    return qiime2.Artifact.import_data("KmerMatrix", reference)


def reads() -> qiime2.Artifact:
    return _import_reads(_amplicons())


def raw_reads() -> qiime2.Artifact:
    """Return reads that still have their primers."""
    return _import_reads(
        {n: _FORWARD_SITE + text + _REVERSE_SITE for n, text in _amplicons().items()}
    )


def layout() -> qiime2.Artifact:
    from qiime2.plugins import quikr

    return quikr.actions.survey(reads()).layout


def _import_reads(amplicons: dict[str, str]) -> qiime2.Artifact:
    with TemporaryDirectory() as folder:
        for sample, counts in _counts().iterrows():
            records = [
                f"@{name}.{copy}\n{amplicons[name]}\n+\n{'I' * len(amplicons[name])}\n"
                for name, count in counts.items()
                for copy in range(count)
            ]
            path = Path(folder, f"{sample}_0_L001_R1_001.fastq.gz")
            path.write_bytes(gzip.compress("".join(records).encode()))
        return qiime2.Artifact.import_data(
            "SampleData[SequencesWithQuality]", folder, "CasavaOneEightSingleLanePerSampleDirFmt"
        )


def feature_table() -> qiime2.Artifact:
    return qiime2.Artifact.import_data("FeatureTable[Frequency]", _counts().add_prefix("asv-"))


def feature_sequences() -> qiime2.Artifact:
    return _import_fasta({f"asv-{name}": text for name, text in _amplicons().items()})


def sample_metadata() -> qiime2.Metadata:
    rows = {name: columns for name, (_, *columns) in _SAMPLES.items()}
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["SourceSink", "Env"])
    return qiime2.Metadata(table.rename_axis("sample-id"))


def calls() -> qiime2.Artifact:
    from qiime2.plugins import quikr

    return quikr.actions.reconstruct_partition(reads(), kmer_matrix(), 0, 1).calls


def variants() -> qiime2.Artifact:
    from qiime2.plugins import quikr

    return quikr.actions.denoise_partition(reads()).variants

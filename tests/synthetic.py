"""Made-up genes and reads, as text and as artifacts. Nothing here uses the plugin's own code."""

import gzip
from pathlib import Path
from tempfile import TemporaryDirectory

import biom
import numpy as np
import pandas as pd
from qiime2 import Artifact

LENGTH = 900
WINDOW = slice(300, 550)


def random_dna(rng, length):
    return "".join(rng.choice(list("ACGT"), length))


def mutated(rng, text, rate):
    codes = np.array(["ACGT".index(letter) for letter in text])
    codes += (rng.random(len(codes)) < rate) * rng.integers(1, 4, len(codes))
    return "".join("ACGT"[code % 4] for code in codes)


def substituted(text, *positions):
    letters = list(text)
    for position in positions:
        letters[position] = "CGTA"["ACGT".index(letters[position])]
    return "".join(letters)


def other_strand(text):
    return text[::-1].translate(str.maketrans("ACGT", "TGCA"))


def _evolve(rng):
    root = random_dna(rng, LENGTH)
    for f in range(4):
        family = mutated(rng, root, 0.08)
        for g in range(3 * f, 3 * f + 3):
            genus = mutated(rng, family, 0.04)
            for s in range(3 * g, 3 * g + 3):
                label = f"d__D; p__P; c__C; o__O; f__F{f}; g__G{g}; s__S{s}"
                yield f"r{s}", mutated(rng, genus, 0.02), label


_RECORDS = list(_evolve(np.random.default_rng(7)))
GENES = {name: gene for name, gene, _ in _RECORDS}
LABELS = {name: label for name, _, label in _RECORDS}
COMMUNITY = {"r0": 300, "r4": 150, "r10": 100, "r20": 40, "r35": 10}


def amplicons(counts=COMMUNITY, window=WINDOW, errors=0.0, seed=0):
    rng = np.random.default_rng(seed)
    exact = [GENES[name][window] for name, count in counts.items() for _ in range(count)]
    return [mutated(rng, read, errors) for read in exact] if errors else exact


def fasta(sequences):
    return "".join(f">{name}\n{text}\n" for name, text in sequences.items())


def fastq(reads):
    return "".join(f"@{i}\n{read}\n+\n{'I' * len(read)}\n" for i, read in enumerate(reads))


def import_text(kind, text, view=None):
    with TemporaryDirectory() as folder:
        path = Path(folder, "file")
        path.write_bytes(text.encode())
        return Artifact.import_data(kind, str(path), view)


def sequences_artifact(sequences=GENES):
    return import_text("FeatureData[Sequence]", fasta(sequences))


def taxonomy_artifact(labels=LABELS):
    rows = "".join(f"{name}\t{label}\n" for name, label in labels.items())
    return import_text("FeatureData[Taxonomy]", "Feature ID\tTaxon\n" + rows)


def reads_artifact(samples, kind="SequencesWithQuality"):
    """Each sample is a list of reads or a gzipped file's bytes, or for pairs a tuple of two."""
    with TemporaryDirectory() as folder:
        for name, mates in samples.items():
            for number, reads in enumerate(mates if isinstance(mates, tuple) else [mates], 1):
                data = reads if isinstance(reads, bytes) else gzip.compress(fastq(reads).encode())
                Path(folder, f"{name}_S1_L001_R{number}_001.fastq.gz").write_bytes(data)
        view = "CasavaOneEightSingleLanePerSampleDirFmt"
        return Artifact.import_data(f"SampleData[{kind}]", folder, view)


def table_artifact(samples):
    frame = pd.DataFrame(samples).fillna(0)
    table = biom.Table(frame.to_numpy(), list(frame.index), list(frame.columns))
    return Artifact.import_data("FeatureTable[Frequency]", table)


def counts_of(table):
    """Return the non-zero cells of a table artifact, by sample and feature."""
    frame = table.view(biom.Table).to_dataframe(dense=True)
    return {sample: column[column > 0].to_dict() for sample, column in frame.items()}


def labels_of(taxonomy):
    """Read the file itself, as q2-types' own view turns the id `NA` into a missing value."""
    with TemporaryDirectory() as folder:
        taxonomy.export_data(folder)
        rows = Path(folder, "taxonomy.tsv").read_text(encoding="utf-8").splitlines()
    return dict(row.split("\t")[:2] for row in rows[1:])

"""The public runs of raw reads, with the primers that their authors state."""

import csv
from functools import partial
from pathlib import Path

from q2_quikr.io.fastq import read_batches

from ..common import DATA

RUNS = DATA / "runs"
# For each run: its forward and its reverse primers, paired in order.
_STATED = {
    "12s-mifish": ("GTCGGTAAAACTCGTGCCAGC", "CATAGTGGGGTATCTAATCCCAGTTTG"),
    "12s-wolf": ("TTAGATACCCCACTATGC", "TAGAACAGGCTCCTCTAG"),
    "18s-v4": ("CCAGCASCYGCGGTAATTCC", "ACTTTCGTTCTTGATYRA"),
    "18s-v9": ("GTACACACCGCCCGTC", "TGATCCTTCTGCAGGTTCACCTAC"),
    "coi-eif3l-mock": (
        "GGDACWGGWTGAACWGTWTAYCCHCC,GATGCGYCGTTATGCYGATGC",
        "GTRATWGCHCCNGCTAADACHGG,TTRAAYACTTCYARATCRCC",
    ),
    "coi-vtam-mock": ("TCCACTAATCACAARGATATTGGTAC", "WACTAATCAATTWCCAAATCCTCC"),
    "ion-its2-amptk": ("GTGARTCATCGAATCTTTG", "TCCTCCGCTTATTGATATGC"),
    "its1-clinical": (
        "TCCGTAGGTGAACCTGCGG,GCATCGATGAAGAACGCAGC",
        "GCTGCGTTCTTCATCGATGC,TCCTCCGCTTATTGATATGC",
    ),
    "its1-dadaist": ("CTTGGTCATTTAGAGGAAGTAA", "GCTGCGTTCTTCATCGATGC"),
    "novaseq-v34": ("CCTACGGGNGGCWGCAG", "GACTACHVGGGTATCTAATCC"),
    "ont-porefile": ("AGAGTTTGATCMTGGCTCAG", "RGYTACCTTGTTACGACTT"),
    "ont-zymo-raw": ("AGRGTTYGATYMTGGCTCAG", "RGYTACCTTGTTACGACTT"),
    "pacbio-16s": ("AGRGTTYGATYMTGGCTCAG", "RGYTACCTTGTTACGACTT"),
    "pacbio-its": ("GTACACACCGCCCGTCG", "CCTSCSCTTANTDATATGC"),
}


def run_names() -> list[str]:
    return sorted(folder.parent.name for folder in RUNS.glob("*/reads"))


def stated_primers(run: str) -> list[tuple[str, str]]:
    if run == "multi-region":
        with (RUNS / run / "primers.tsv").open() as table:
            rows = csv.DictReader(table, delimiter="\t")
            return list(dict.fromkeys((row["forward"], row["reverse"]) for row in rows))
    return list(zip(*(each.split(",") for each in _STATED.get(run, ())), strict=True))


def files_of(run: str) -> dict[str, tuple[Path, ...]]:
    """Return each sample's one or two files."""
    samples: dict[str, tuple[Path, ...]] = {}
    for path in sorted((RUNS / run / "reads").glob("*.fastq.gz")):
        name = path.name.rsplit("_", 4)[0]
        samples[name] = (*samples.get(name, ()), path)
    return samples


def samples_of(run: str, mates: int = 2) -> dict:
    return {n: partial(read_batches, n, files[:mates]) for n, files in files_of(run).items()}

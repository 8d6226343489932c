"""Make up a small study from Greengenes, as raw MiSeq pairs.   Usage: make_study.py FOLDER

Two babies carry their mother's gut and skin bacteria in known shares, and every tube, two blanks
included, holds some of the extraction kit's. Reads keep their primers, and worsen toward the end.
"""

import gzip
import re
import sys
from pathlib import Path

import numpy as np
import qiime_default_reference as greengenes

COMMUNITIES = {
    "gut": "Bacteroides Faecalibacterium Bifidobacterium Akkermansia Blautia Parabacteroides",
    "skin": "Staphylococcus Corynebacterium Streptococcus Rothia Acinetobacter Micrococcus",
    "kit": "Bradyrhizobium Methylobacterium Sphingomonas",
}
# Each sample's pairs from each community, then its kind, role and environment.
SAMPLES = {
    "mother-gut": ((3000, 0, 60), "sample", "source", "gut"),
    "mother-skin": ((0, 3000, 300), "sample", "source", "skin"),
    "baby-1": ((2400, 600, 600), "sample", "sink", ""),
    "baby-2": ((900, 2100, 600), "sample", "sink", ""),
    "blank-1": ((0, 0, 600), "blank", "", ""),
    "blank-2": ((0, 0, 500), "blank", "", ""),
}
V4 = re.compile("GTGCCAGC[AC]GCCGCGGTAA[ACGT]{253}ATTAGATACCC[CGT][ACGT]GTAGTCC")
QUALITIES = np.linspace(38, 22, 200).astype(np.uint8)
COMPLEMENT = str.maketrans("ACGT", "TGCA")


def amplicons_by_genus():
    """Return the id and the V4 amplicon of each genus's oldest reference that has one."""
    wanted = " ".join(COMMUNITIES.values()).split()
    taxonomy = Path(greengenes.get_reference_taxonomy()).read_text()
    genus_of = dict(re.findall(rf"^(\d+)\t.* g__({'|'.join(wanted)}); s__\w", taxonomy, re.M))
    found = []
    with Path(greengenes.get_reference_sequences()).open() as lines:
        for header, gene in zip(lines, lines, strict=True):
            name = header[1:].strip()
            if name in genus_of and (amplicon := V4.search(gene)):
                found.append((int(name), genus_of[name], amplicon[0]))
    return {genus: (name, text) for name, genus, text in sorted(found, reverse=True)}


def write_reads(path, templates, rng):
    bases = np.array([np.frombuffer(text[: len(QUALITIES)].encode(), "S1") for text in templates])
    misread = rng.random(bases.shape) < 10 ** -(QUALITIES / 10)
    bases[misread] = rng.choice(np.frombuffer(b"ACGT", "S1"), misread.sum())
    scores = (QUALITIES + 33).tobytes()
    records = (b"@%d\n%s\n+\n%s\n" % (n, read.tobytes(), scores) for n, read in enumerate(bases))
    path.write_bytes(gzip.compress(b"".join(records), compresslevel=1))


def main(folder):
    (folder / "fastq").mkdir(parents=True, exist_ok=True)
    members, rng = amplicons_by_genus(), np.random.default_rng(0)
    metadata, truth = ["sample-id\tkind\tSourceSink\tEnv"], ["genus\tcommunity\treference"]
    for sample, (pairs, *columns) in SAMPLES.items():
        templates = []
        for genera, count in zip(map(str.split, COMMUNITIES.values()), pairs, strict=True):
            weights = 1 / np.arange(1, len(genera) + 1)
            drawn = rng.choice(genera, count, p=weights / weights.sum())
            templates += [members[genus][1] for genus in drawn]
        rng.shuffle(templates)
        mates = templates, [text[::-1].translate(COMPLEMENT) for text in templates]
        for number, reads in enumerate(mates, 1):
            write_reads(folder / "fastq" / f"{sample}_S1_L001_R{number}_001.fastq.gz", reads, rng)
        metadata.append("\t".join([sample, *columns]))
    for community, genera in COMMUNITIES.items():
        truth += [f"{genus}\t{community}\t{members[genus][0]}" for genus in genera.split()]
    (folder / "metadata.tsv").write_text("\n".join(metadata) + "\n")
    (folder / "members.tsv").write_text("\n".join(truth) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

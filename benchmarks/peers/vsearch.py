"""Each read's best alignment: the yardstick for real reads, whose truth is only nominal."""

import subprocess
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import dnaio


def best_alignments(references: list[str], fastq: Path, identity: float = 0.75) -> Counter[int]:
    """Count the reads whose best hit is each reference, given by its index."""
    with dnaio.open(fastq) as records:
        reads = Counter(record.sequence for record in records).most_common()
    with TemporaryDirectory() as folder:
        database, queries = Path(folder, "references.fasta"), Path(folder, "reads.fasta")
        database.write_text("".join(f">{i}\n{text}\n" for i, text in enumerate(references)))
        queries.write_text("".join(f">{copies}\n{text}\n" for text, copies in reads))
        options = f"--id {identity} --maxaccepts 8 --maxhits 1 --strand both --threads 1"
        # Masking repeats takes up to half the time, and changes no genus in the 16S mocks.
        options += " --dbmask none --qmask none"
        output = "--userfields query+target --userout -"
        command = ["vsearch", "--usearch_global", queries, "--db", database]
        done = subprocess.run(
            [*command, *options.split(), *output.split()], capture_output=True, check=True
        )
    hits: Counter[int] = Counter()
    for line in done.stdout.splitlines():
        copies, reference = map(int, line.split())
        hits[reference] += copies
    return hits

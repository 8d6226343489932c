"""DADA2, and the UNOISE3 of vsearch and of USEARCH 12, on reads that have no primers."""

import resource
import shutil
import subprocess
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import dnaio
import pandas as pd

USEARCH = shutil.which("usearch12") or shutil.which("usearch")
Tables = tuple[list[Counter[str]], float]


def dada2(
    samples: Sequence[Sequence[Path]], lengths: tuple[int, int], pool: bool = False
) -> Tables:
    """Return each sample's variants, and the CPU seconds."""
    with TemporaryDirectory() as folder:
        script, table = Path(__file__).with_name("dada2.R"), Path(folder, "table.csv")
        seconds = _run(
            "Rscript",
            script,
            table,
            *lengths,
            int(pool),
            *(path for each in samples for path in each),
        )
        rows = pd.read_csv(table).to_dict("records")
    return [+Counter(row) for row in rows], float(seconds.split()[-1])


def unoise3(samples: Sequence[Sequence[Path]]) -> Tables:
    """Pool the samples to find variants, and map each one's reads to those, as is advised."""
    started = _child_seconds()
    with TemporaryDirectory() as name:
        folder = Path(name)

        def vsearch(command: str, given: str | Path, options: str) -> None:
            _run("vsearch", f"--{command}", given, "--threads", 1, *options.split(), cwd=folder)

        for number, (first, *second) in enumerate(samples):
            if second:
                merging = "--fastq_maxdiffs 40 --fastq_allowmergestagger"
                vsearch(
                    "fastq_mergepairs", first, f"--reverse {second[0]} {merging} --fastqout merged"
                )
            reads = "merged" if second else first
            vsearch("fastq_filter", reads, f"--fastq_qmax 93 --fastaout all{number}")
            vsearch(
                "fastq_filter", reads, f"--fastq_qmax 93 --fastq_maxee 1 --fastaout good{number}"
            )
        (folder / "good").write_text("".join(path.read_text() for path in folder.glob("good*")))
        vsearch("derep_fulllength", "good", "--sizeout --output distinct")
        vsearch("cluster_unoise", "distinct", "--minsize 4 --sizein --sizeout --centroids denoised")
        vsearch("uchime3_denovo", "denoised", "--nonchimeras variants")
        with dnaio.open(folder / "variants", fileformat="fasta") as records:
            sequences = {record.name: record.sequence.upper() for record in records}
        tables = []
        for number in range(len(samples)):
            vsearch(
                "usearch_global",
                f"all{number}",
                "--db variants --id 0.97 --userfields target --userout hits",
            )
            tables.append(Counter(sequences[hit] for hit in (folder / "hits").read_text().split()))
    return tables, _child_seconds() - started


def usearch_unoise3(samples: Sequence[Sequence[Path]]) -> tuple[list[Counter[str]], float, float]:
    """As `unoise3`, on pairs. Return the seconds to the variants, and those to their table.

    They leave out unzipping, though ours include it.
    """
    with TemporaryDirectory() as name:
        folder = Path(name)
        for mate in (0, 1):
            with dnaio.open(folder / f"R{mate}.fastq", mode="w") as both:
                for number, files in enumerate(samples):
                    with dnaio.open(files[mate]) as records:
                        for row, record in enumerate(records):
                            record.name = f"{row};sample=s{number};"
                            both.write(record)
        started, seconds = _child_seconds(), []
        for command in (
            "fastq_mergepairs R0.fastq -reverse R1.fastq -fastqout merged"
            " -fastq_maxdiffs 40 -fastq_pctid 60",
            "fastq_filter merged -fastq_maxee 1 -fastaout good",
            "fastx_uniques good -sizeout -relabel Uniq -fastaout distinct",
            "unoise3 distinct -minsize 4 -zotus variants",
            "otutab merged -zotus variants -otutabout table",
        ):
            _run(USEARCH, *f"-{command} -threads 1".split(), cwd=folder)
            seconds.append(_child_seconds() - started)
        with dnaio.open(folder / "variants", fileformat="fasta") as records:
            sequences = {record.name: record.sequence.upper() for record in records}
        table = pd.read_csv(folder / "table", sep="\t", index_col=0).rename(sequences)
    return [+Counter(table[f"s{number}"].to_dict()) for number in range(len(samples))], *seconds[
        -2:
    ]


def _child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _run(*command: object, cwd: Path | None = None) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, cwd=cwd)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed: {done.stderr}")
    return done.stdout

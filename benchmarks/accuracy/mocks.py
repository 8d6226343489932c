"""Real mocks beside DADA2 and UNOISE3, and what our extra variants are."""

from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path

import dnaio
import numpy as np

from q2_quikr.library.batches import batches_of
from q2_quikr.library.surveying import survey
from q2_quikr.library.trimming import Recipe, trim
from q2_quikr.sequences.cutting import cut

from ..common import DATA, print_table
from ..data.runs import files_of
from ..data.sequencing import write_reads
from .layouts import other_strand
from .variants import FOLDER, dada2, ours, streams, unoise3

# Each mock's files, with {} for a sample's part of their names; those parts; and its true genes.
MOCKS = {
    "HMP, MiSeq": ("mock-hmp-v4-miseq/*{}.gz", [""], "mock-hmp-v4-miseq/HMP_MOCK.v35.fasta"),
    "Fungi, MiSeq": (
        "mock-fungal-its2-miseq/mock{}*.gz",
        "12",
        "mock-fungal-its2-miseq/mock_ITS2.fasta",
    ),
    "COI, MiSeq": ("runs/coi-vtam-mock", None, "runs/coi-vtam-mock/true-sequences.fasta"),
    "Spike-ins, NovaSeq": ("runs/novaseq-v34", None, "runs/novaseq-v34/true-sequences.fasta"),
    "Fungi, Ion Torrent": ("runs/ion-its2-amptk", None, "runs/ion-its2-amptk/true-sequences.fasta"),
    "Zymo, PacBio": ("mock-zymo-fl-pacbio/samPB{}.fastq.gz", [""], None),
    "Zymo, Nanopore": (
        "mock-zymo-fl-nanopore/reads{}.fastq.gz",
        [""],
        "mock-zymo-fl-nanopore/true-sequences.fasta.gz",
    ),
}
NEAR = 2


def samples_of(mock: str) -> list[list[Path]]:
    pattern, parts, _ = MOCKS[mock]
    if parts is None:
        return [list(files) for files in files_of(Path(pattern).name).values()]
    return [sorted(DATA.glob(pattern.format(part))) for part in parts]


def true_genes(mock: str) -> list[str]:
    """Where they are not known, one is a sequence that three reads spell exactly."""
    if MOCKS[mock][2] is None:
        with dnaio.open(samples_of(mock)[0][0]) as records:
            return [read for read, n in Counter(each.sequence for each in records).items() if n > 2]
    with dnaio.open(DATA / MOCKS[mock][2]) as records:
        genes = [record.sequence.upper() for record in records]
    return genes + list(map(other_strand, genes))


def is_true(sequence: str, genes: list[str]) -> bool:
    return any(sequence in gene or gene in sequence for gene in genes)


def is_near(sequence: str, other: str) -> bool:
    if abs(len(sequence) - len(other)) > NEAR or sequence == other:
        return False
    if len(sequence) == len(other):
        return sum(map(str.__ne__, sequence, other)) <= NEAR
    blocks = SequenceMatcher(None, sequence, other, autojunk=False).get_matching_blocks()
    return max(len(sequence), len(other)) - sum(block.size for block in blocks) <= NEAR


def merged(mock: str) -> list[list[Path]]:
    """Write each sample's reads for the peers: merged, without primers, and on one strand."""
    samples, written = streams(samples_of(mock)), []
    recipe = Recipe(survey(samples))
    for name, reads in samples.items():
        codes, qualities = [], []
        for trimmed in (trim(batch, recipe) for batch in batches_of(reads)):
            whole = trimmed.primed & (trimmed.groups == 0) & (trimmed.inserts.lengths > 50)
            inserts = cut(trimmed.inserts, np.flatnonzero(whole))
            codes += np.split(inserts.codes, inserts.offsets[1:-1])
            qualities += np.split(np.clip(inserts.qualities, 3, 41), inserts.offsets[1:-1])
        path = FOLDER / "mocks" / f"{list(MOCKS).index(mock)}-{name}.fastq.gz"
        written.append([write_reads(path, codes, qualities)])
    return written


def mock_rows():
    """A variant is taken to be false if it is not true, and lies within two bases of one."""
    for mock in MOCKS:
        results = {"`denoise`": ours(samples_of(mock))}
        if "Nanopore" not in mock:
            results |= {"DADA2": dada2(merged(mock), (0, 0)), "UNOISE3": unoise3(merged(mock))}
        tables = {tool: sum(each, Counter()) for tool, (each, _) in results.items()}
        genes = true_genes(mock)
        true = {each for table in tables.values() for each in table if is_true(each, genes)}
        for tool, table in tables.items():
            false = [
                each for each in table.keys() - true if any(is_near(each, other) for other in true)
            ]
            share = sum(table[each] for each in false) / table.total()
            found = len(true & table.keys())
            other = len(table) - found - len(false)
            yield mock, tool, f"{found} of {len(true)}", len(false), f"{share:.2%}", other


def is_coding(sequence: str, usual_length: int) -> bool:
    """Say whether it keeps the frame, and has one with no stop of the mitochondrial codes."""
    frames = (
        {sequence[at : at + 3] for at in range(start, len(sequence), 3)} for start in range(3)
    )
    return (len(sequence) - usual_length) % 3 == 0 and any(
        codons.isdisjoint({"TAA", "TAG"}) for codons in frames
    )


def extra_rows():
    """Sort the COI mock's variants by whether DADA2 has them, or else a commoner one is near."""
    mock = "COI, MiSeq"
    tables, theirs = ours(samples_of(mock))[0], sum(dada2(merged(mock), (0, 0))[0], Counter())
    pooled = ours(samples_of(mock), pooling="study")[0]
    total, kinds = sum(tables, Counter()), {}
    for each, reads in total.items():
        near = any(is_near(each, other) and total[other] > reads for other in total)
        kind = "DADA2's too" if each in theirs else "Extra, near" if near else "Extra, far"
        kinds.setdefault(kind, []).append(each)
    usual = len(total.most_common(1)[0][0])
    for kind, variants in sorted(kinds.items()):
        yield (
            kind,
            len(variants),
            f"{sum(total[each] for each in variants) / total.total():.2%}",
            sum(all(each in table for table in pooled) for each in variants),
            sum(is_coding(each, usual) for each in variants),
        )


def main() -> None:
    print_table(["Mock", "Tool", "True", "Known false", "Their reads", "Other"], mock_rows())
    print_table(["COI variants", "Number", "Reads", "In both PCRs", "Coding"], extra_rows())


if __name__ == "__main__":
    main()

"""What the benchmarks share: public data, the error measure and Markdown tables."""

import csv
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import dnaio
from xopen import xopen

from q2_quikr import lineages
from q2_quikr.lineages import Lineage
from q2_quikr.sequences.codes import Sequences

ROOT = Path(__file__).parents[1]
BUILD = ROOT / "build"
DATA = ROOT.parent / "shared" / "data"

V4 = ("GTGYCAGCMGCCGCGGTAA", "GGACTACNVGGGTWTCTAAT")
V3_V4 = ("CCTACGGGNGGCWGCAG", "GACTACHVGGGTATCTAATCC")
GREENGENES = "Greengenes"
GENUS = lineages.RANKS.index("genus") + 1


@dataclass(frozen=True)
class PublicReference:
    ids: list[str]
    sequences: Sequences
    lineages: list[Lineage]

    @property
    def labels(self) -> list[str]:
        return [lineages.join(lineage) for lineage in self.lineages]

    def take(self, indices: Iterable[int]) -> "PublicReference":
        kept = list(indices)
        return PublicReference(
            [self.ids[index] for index in kept],
            self.sequences.take(kept),
            [self.lineages[index] for index in kept],
        )


def load_reference(name: str) -> PublicReference:
    """Read Greengenes, or a folder of the public data, such as `ref-rdp-trainset7`."""
    fasta, taxonomy = DATA / name / "sequences.fasta.gz", DATA / name / "taxonomy.tsv.gz"
    if name == GREENGENES:
        import qiime_default_reference as greengenes

        fasta, taxonomy = greengenes.get_reference_sequences(), greengenes.get_reference_taxonomy()
    with dnaio.open(fasta) as records:
        texts = {record.id: record.sequence for record in records}
    with xopen(taxonomy, "rt", encoding="utf-8") as text:
        labels = {row[0]: row[1] for row in csv.reader(text, delimiter="\t")}
    return PublicReference(
        list(texts),
        Sequences.from_text(texts.values()),
        [lineages.split(labels[feature]) for feature in texts],
    )


def tally(names: Iterable[Lineage], counts: Iterable[float]) -> Counter[Lineage]:
    """Add up the counts of each lineage."""
    totals: Counter[Lineage] = Counter()
    for lineage, count in zip(names, counts, strict=True):
        totals[lineage] += count
    return totals


def l1(
    expected: Mapping[Lineage, float], observed: Mapping[Lineage, float], depth: int = GENUS
) -> float:
    """Return the total error between two sets of counts, on lineages cut to `depth` levels.

    A lineage that stops higher up, or the empty one of unassigned reads, is a taxon of its own.
    """
    difference: Counter[Lineage] = Counter()
    for sign, counts in ((1, expected), (-1, observed)):
        total = sum(counts.values())
        for lineage, count in counts.items():
            difference[lineage[:depth]] += sign * count / total
    return sum(map(abs, difference.values()))


def verdicts(
    truth: Mapping[Lineage, float], observed: Mapping[Lineage, float]
) -> tuple[float, ...]:
    """Return the shares of a table that are right at genus, unresolved, and wrong.

    A lineage that stops above genus is unresolved as far as its taxon has true reads to spare.
    """
    spare: Counter[Lineage] = Counter()
    for lineage, count in truth.items():
        spare[lineage[:GENUS]] += count / sum(truth.values())
    shares = tally((lineage[:GENUS] for lineage in observed), observed.values())
    right = unresolved = 0.0
    for taxon in sorted(shares, key=len, reverse=True):
        share = shares[taxon] / sum(observed.values())
        for lineage in [each for each in spare if each[: len(taxon)] == taxon]:
            matched = min(share, spare[lineage])
            share, spare[lineage] = share - matched, spare[lineage] - matched
            right, unresolved = (
                (right + matched, unresolved) if lineage == taxon else (right, unresolved + matched)
            )
    return right, unresolved, max(1 - right - unresolved, 0.0)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], digits: int = 3) -> None:
    """Print a Markdown table and a blank line."""
    for row in chain([header, ["---"] * len(header)], rows):
        cells = (f"{cell:.{digits}f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
    print(flush=True)

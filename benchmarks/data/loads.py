"""Reads that do not cluster easily, simulated from a reference, each with its true lineages."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import dnaio
import numpy as np

from q2_quikr.lineages import Lineage
from q2_quikr.sequences.codes import encode
from q2_quikr.sequences.primers import cut_amplicons

from ..common import BUILD, DATA, GENUS, V3_V4, V4, PublicReference
from .sequencing import Rng, substituted, with_gaps, write_reads

FOLDER = BUILD / "loads"
# The errors of an ordinary read, and the quality that says so.
ERRORS, QUALITY = 0.004, np.array([24])
FLAT = np.array([30])


@dataclass(frozen=True)
class Load:
    """A sample's files and reads. Real ones have no `truth`; host reads have the empty lineage."""

    files: list[Path]
    reads: int
    truth: Counter[Lineage] | None = None


Draw = tuple[list[np.ndarray], list[np.ndarray], list[Lineage]]


def community(rng: Rng, reference: PublicReference, primers: tuple[str, ...], members: int):
    """Return the amplicons of some references that have a genus, and their lineages."""
    named = np.flatnonzero([len(lineage) >= GENUS for lineage in reference.lineages])
    some = reference.take(rng.choice(named, min(2 * members, len(named)), replace=False))
    sequences, rows = some.sequences, range(len(some.ids))
    if primers:
        sequences, rows = cut_amplicons(sequences, *primers)
    kept = [place for place in range(len(rows)) if sequences[place].max() < 4][:members]
    return [sequences[place] for place in kept], [some.lineages[rows[place]] for place in kept]


def power_law(rng: Rng, members: int, reads: int) -> np.ndarray:
    shares = np.arange(1, members + 1) ** -0.705
    return rng.choice(members, reads, p=shares / shares.sum())


def soil(rng: Rng, reference: PublicReference, reads: int) -> Draw:
    """An organism for every four reads, each 2 to 8% from a reference, most seen a few times."""
    genes, lineages = community(rng, reference, V4, reads // 4)
    parents = np.resize(np.arange(len(genes)), reads // 4)
    organisms = [substituted(rng, genes[parent], rng.uniform(0.02, 0.08)) for parent in parents]
    shares = rng.lognormal(0, 1.2, len(organisms))
    drawn = rng.choice(len(organisms), reads, p=shares / shares.sum())
    return (
        [substituted(rng, organisms[each], ERRORS) for each in drawn],
        [QUALITY] * reads,
        [lineages[parents[each]] for each in drawn],
    )


def poor_tails(rng: Rng, reference: PublicReference, reads: int) -> Draw:
    genes, lineages = community(rng, reference, V3_V4, 100)
    rates = 0.002 + 0.118 * np.linspace(0, 1, 300) ** 3
    drawn = power_law(rng, len(genes), reads)
    texts = [substituted(rng, genes[each][:300], rates[: len(genes[each])]) for each in drawn]
    return (
        texts,
        [np.rint(-10 * np.log10(rates)).astype(np.uint8)] * reads,
        [lineages[each] for each in drawn],
    )


def host(rng: Rng, reference: PublicReference, reads: int) -> Draw:
    """The host is random DNA with a mammal's share of G and C."""
    genes, lineages = community(rng, reference, V4, 100)
    drawn = power_law(rng, len(genes), reads // 10)
    junk = rng.choice(4, (reads - len(drawn), 253), p=[0.295, 0.205, 0.205, 0.295]).astype(np.uint8)
    texts = [substituted(rng, genes[each], ERRORS) for each in drawn] + list(junk)
    truth, order = [lineages[each] for each in drawn] + [()] * len(junk), rng.permutation(reads)
    return [texts[row] for row in order], [QUALITY] * reads, [truth[row] for row in order]


def full_length(rng: Rng, reference: PublicReference, reads: int) -> Draw:
    """Half of the errors are gaps."""
    genes, lineages = community(rng, reference, (), 100)
    drawn = power_law(rng, len(genes), reads)
    texts = [with_gaps(rng, substituted(rng, genes[each], 0.02), 0.02) for each in drawn]
    return texts, [np.array([14])] * reads, [lineages[each] for each in drawn]


SIMULATED: dict[str, tuple[Callable[[Rng, PublicReference, int], Draw], int]] = {
    "Soil": (soil, 20_000),
    "Errors that rise to 12%": (poor_tails, 20_000),
    "90% host reads": (host, 20_000),
    "Full-length reads with 4% errors": (full_length, 4000),
}
REAL = {
    "The HMP mock, as pairs": Load(sorted((DATA / "mock-hmp-v4-miseq").glob("*.fastq.gz")), 4779),
    "The Nanopore mock": Load([DATA / "mock-zymo-fl-nanopore" / "reads.fastq.gz"], 897),
}


def simulated(name: str, reference: PublicReference, seed: int, times: float = 1) -> Load:
    draw, reads = SIMULATED[name]
    texts, qualities, truth = draw(np.random.default_rng(seed), reference, round(reads * times))
    path = write_reads(FOLDER / f"{draw.__name__}-{seed}-{times}.fastq.gz", texts, qualities)
    return Load([path], len(texts), Counter(truth))


def with_flat_qualities(load: Load) -> Load:
    """Give every base Q30, as archives do to save space."""
    return replace(load, files=list(map(_flattened, load.files)))


def _flattened(path: Path) -> Path:
    with dnaio.open(path) as records:
        reads = [np.frombuffer(encode(each.sequence), np.uint8) for each in records]
    return write_reads(FOLDER / f"flat-{path.name}", reads, [FLAT] * len(reads))

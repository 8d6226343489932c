"""`denoise`, given nothing, beside DADA2 and UNOISE3, given primer-free reads and good lengths."""

import argparse
import time
from collections import Counter
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import joblib
import numpy as np
from scipy.spatial.distance import pdist

from q2_quikr import composition
from q2_quikr.io.fastq import read_batches
from q2_quikr.runtime.threads import jobs_for_each
from q2_quikr.sequences.primers import cut_amplicons
from q2_quikr.variants import denoise

from ..common import BUILD, DATA, V3_V4, load_reference, print_table
from ..data import sequencing
from ..data.sequencing import other_strand, text_of
from ..peers import denoisers as variant_peers

FOLDER = BUILD / "variants"
# Constants were chosen on seeds below 100.
SEED = 2027
PRIMERS = V3_V4
SAMPLES, PAIRS, MEMBERS, ONE_BASE_VARIANTS, CYCLES = 4, 6000, 100, 15, 300
CHIMERAS, PCR_ERRORS, RECALLED_FROM = 0.08, 2e-4, 8
NOVASEQ_BINS = np.repeat([2, 11, 25, 37], [3, 15, 12, 64])
# Where each design's qualities come from, and the lengths that suit DADA2 there.
DESIGNS = {
    "Good run": ("study-v4-barcoded/lib222_S1_L001_R{}_001.fastq.gz", (260, 210)),
    "Poor run": ("mock-fungal-its2-miseq/mock2_R{}.fastq.gz", (260, 185)),
    "Binned qualities": ("study-v4-barcoded/lib222_S1_L001_R{}_001.fastq.gz", (260, 210)),
}
remember = joblib.Memory(FOLDER / "cache", verbose=0).cache
dada2, unoise3 = remember(variant_peers.dada2), remember(variant_peers.unoise3)


@dataclass(frozen=True)
class Simulated:
    """A sample's files as sequenced and without their primers, and its true variants."""

    raw: list[Path]
    trimmed: list[Path]
    truth: Counter[str]


@cache
def amplicons() -> list[np.ndarray]:
    cut, _ = cut_amplicons(load_reference("ref-rdp-trainset19").sequences, *PRIMERS)
    usable = {cut[row].tobytes() for row in range(len(cut)) if 395 < len(cut[row]) < 432}
    return [np.frombuffer(codes, np.uint8) for codes in sorted(usable) if 4 not in codes]


@remember
def simulate(design: str, seed: int, number: int, pairs: int = PAIRS) -> tuple:
    """The samples of one seed share their members, in different orders of abundance."""
    rng = np.random.default_rng(seed)
    members = [amplicons()[row] for row in rng.choice(len(amplicons()), MEMBERS, replace=False)]
    for row in range(ONE_BASE_VARIANTS):
        members[-1 - row] = members[row].copy()
        members[-1 - row][rng.integers(len(members[row]))] ^= np.uint8(rng.integers(1, 4))
    rng = np.random.default_rng([seed, number])
    shares = rng.permutation(np.arange(1, MEMBERS + 1) ** -0.9)
    shares[-ONE_BASE_VARIANTS:] = shares[:ONE_BASE_VARIANTS][::-1] * rng.uniform(
        0.1, 0.8, ONE_BASE_VARIANTS
    )
    truth, molecules = Counter(), []
    for first, second in rng.choice(MEMBERS, (pairs, 2), p=shares / shares.sum()):
        molecule = members[first]
        if rng.random() < CHIMERAS:
            molecule = sequencing.chimera(rng, molecule, members[second])
        else:
            truth[text_of(molecule)] += 1
        molecules.append(sequencing.substituted(rng, molecule, PCR_ERRORS))

    raw, trimmed = [], []
    for mate, primer in enumerate(PRIMERS):
        qualities = rng.choice(
            sequencing.real_qualities(DATA / DESIGNS[design][0].format(mate + 1), CYCLES), pairs
        )
        reads, leads = [], []
        for molecule, scores in zip(molecules, qualities, strict=True):
            spacer = rng.integers(4, size=rng.integers(8), dtype=np.uint8)
            lead = np.append(spacer, sequencing.one_molecule_of(rng, primer))
            read = np.append(lead, other_strand(molecule) if mate else molecule)[:CYCLES]
            reads.append(sequencing.substituted(rng, read, 10 ** (-scores.astype(float) / 10)))
            leads.append(len(lead))
        qualities = NOVASEQ_BINS[qualities] if design == "Binned qualities" else qualities
        stem = FOLDER / f"{design}-{seed}-{number}-{pairs}-R{mate + 1}".replace(" ", "-")
        raw.append(sequencing.write_reads(Path(f"{stem}.fastq.gz"), reads, qualities))
        cut = (
            [each[lead:] for each, lead in zip(rows, leads, strict=True)]
            for rows in (reads, qualities)
        )
        trimmed.append(sequencing.write_reads(Path(f"{stem}-trimmed.fastq.gz"), *cut))
    return raw, trimmed, truth


def streams(samples: list[list[Path]], jobs: int = 1) -> dict:
    spare = jobs_for_each(jobs, len(samples))
    return {
        f"{row:03}": partial(read_batches, "s", tuple(files), spare)
        for row, files in enumerate(samples)
    }


def ours(samples: list[list[Path]], **options: str) -> variant_peers.Tables:
    seconds = []
    for _ in range(2):
        started = time.process_time()
        found = denoise(streams(samples), **options)
        seconds.append(time.process_time() - started)
    rows = found.counts.toarray().tolist()
    return [+Counter(dict(zip(found.sequences, row, strict=True))) for row in rows], min(seconds)


def scores(truths: list[Counter[str]], tables: list[Counter[str]]) -> tuple[float, float, float]:
    """Return the mean recall, false variants and L1 of a sample."""
    members, rows = set().union(*truths), []
    for truth, table in zip(truths, tables, strict=True):
        recall = np.mean([each in table for each, reads in truth.items() if reads >= RECALLED_FROM])
        error = sum(
            abs(truth[each] / truth.total() - table[each] / table.total()) for each in truth | table
        )
        rows.append((recall, len(table.keys() - members), error))
    return tuple(np.mean(rows, axis=0))


def samples_of(design: str, seed: int) -> list[Simulated]:
    return [Simulated(*simulate(design, seed, number)) for number in range(SAMPLES)]


def simulated_rows(seed: int):
    for design, (_, lengths) in DESIGNS.items():
        samples = samples_of(design, seed)
        trimmed = [sample.trimmed for sample in samples]
        results = {
            "`denoise`": ours([sample.raw for sample in samples]),
            "DADA2": dada2(trimmed, lengths),
            "UNOISE3": unoise3(trimmed),
        }
        for tool, (tables, seconds) in results.items():
            recall, false, error = scores([sample.truth for sample in samples], tables)
            yield design, tool, recall, f"{false:.1f}", error, f"{seconds:.2f}"


def mouse_files() -> list[list[Path]]:
    folder = DATA / "study-miseq-sop-mouse"
    mates = (sorted((folder / name).glob("*.gz")) for name in ("reads", "second-mates"))
    return [list(pair) for pair in zip(*mates, strict=True)]


def mouse_rows():
    results = ours(mouse_files()), dada2(mouse_files(), (240, 160))
    variants = sorted(set().union(*results[0][0], *results[1][0]))
    counts = [
        np.array([[table[each] for each in variants] for table in tables]) for tables, _ in results
    ]
    shares = [each / each.sum(axis=1, keepdims=True) for each in counts]
    distances = [pdist(each, "braycurtis") for each in shares]
    abundant = [each.sum(axis=0) >= 0.001 * each.sum() for each in counts]
    found = [each.any(axis=0) for each in counts]
    yield "Variants", *(each.sum() for each in found)
    yield "Reads kept", *(f"{each.sum():,}" for each in counts)
    yield (
        "Its variants over 0.1% that the other has",
        *(f"{(a & b).sum()} of {a.sum()}" for a, b in zip(abundant, found[::-1], strict=True)),
    )
    yield "Mean L1 between the two tables", np.abs(shares[0] - shares[1]).sum(axis=1).mean(), ""
    yield "Correlation of Bray-Curtis distances", np.corrcoef(*distances)[0, 1], ""
    yield "CPU seconds", *(f"{seconds:.2f}" for _, seconds in results)


def feature_rows(seed: int):
    reference = load_reference("ref-rdp-trainset19")
    trained = composition.train(reference.ids, reference.sequences, reference.labels)
    for design in DESIGNS:
        found = composition.reconstruct(
            trained, streams([each.raw for each in samples_of(design, seed)])
        )
        yield design, f"{found.counts.getnnz(axis=1).mean():.0f}", len(found.feature_ids)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=SEED)
    seed = parser.parse_args().seed
    print_table(
        ["Design", "Tool", "Recall", "False a sample", "L1", "CPU seconds"], simulated_rows(seed)
    )
    print_table(["Mouse study", "`denoise`", "DADA2"], mouse_rows())
    print_table(
        ["`reconstruct`'s features, for 100 members", "In a sample", "In all"], feature_rows(seed)
    )


if __name__ == "__main__":
    main()

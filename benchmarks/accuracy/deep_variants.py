"""False variants against depth, the cost of damaged mates, and what pooling finds."""

import argparse
from collections import Counter
from functools import cache
from itertools import product

import numpy as np

from q2_quikr.io.fastq import read_batches
from q2_quikr.sequences.codes import AMBIGUOUS, ScoredSequences
from q2_quikr.sequences.cutting import cut
from q2_quikr.sequences.primers import cut_amplicons
from q2_quikr.variants import denoise

from ..common import DATA, l1, load_reference, print_table
from ..data import deep_samples
from ..data.loads import V4
from ..data.sequencing import real_qualities, text_of
from .layouts import totals
from .variants import (
    DESIGNS,
    FOLDER,
    MEMBERS,
    ONE_BASE_VARIANTS,
    SEED,
    dada2,
    mouse_files,
    ours,
    remember,
    scores,
    unoise3,
)

DEPTHS, DEEPEST = (10_000, 50_000, 300_000), 300_000
# Each design's motif errors, templates and mates.
ERRORS = {
    "Motif 0.5%, single": (0.005, 0, 1),
    "Motif 2%, single": (0.02, 0, 1),
    "Motif 0.5%, pairs": (0.005, 0, 2),
    "Motif 2%, pairs": (0.02, 0, 2),
    "PCR of 1,000 templates, single": (0, 1000, 1),
    "PCR of 1,000 templates, pairs": (0, 1000, 2),
}
POOLED_SAMPLES, POOLED_READS, RARE_MEMBERS = 12, 10_000, 60


@cache
def amplicons(primers: tuple[str, str], least: int, most: int) -> list[np.ndarray]:
    found, _ = cut_amplicons(load_reference("ref-rdp-trainset19").sequences, *primers)
    usable = {found[row].tobytes() for row in range(len(found)) if least < len(found[row]) < most}
    return [np.frombuffer(codes, np.uint8) for codes in sorted(usable) if 4 not in codes]


def community(rng: np.random.Generator, size: int) -> tuple[list[np.ndarray], np.ndarray]:
    """The last members are one base from the first ones, and have 2 to 80% of their reads."""
    every = amplicons(V4, 250, 256)
    members = [every[row] for row in rng.choice(len(every), size, replace=False)]
    shares = np.arange(1, size + 1) ** -0.9
    for row in range(ONE_BASE_VARIANTS):
        members[-1 - row] = members[row].copy()
        members[-1 - row][rng.integers(240)] ^= np.uint8(rng.integers(1, 4))
        shares[-1 - row] = shares[row] * np.exp(rng.uniform(np.log(0.02), np.log(0.8)))
    return members, shares / shares.sum()


def write_sample(rng, name: str, blocks: list[np.ndarray], mates: int, motif: float) -> list:
    return [
        deep_samples.write_mate(
            rng,
            FOLDER / f"{name}-R{mate + 1}.fastq.gz",
            blocks,
            mate,
            real_qualities(DATA / DESIGNS["Good run"][0].format(mate + 1), deep_samples.CYCLES),
            motif,
        )
        for mate in range(mates)
    ]


@remember
def deep_sample(design: str, reads: int, seed: int) -> tuple[list, Counter[str]]:
    rng, (motif, templates, mates) = np.random.default_rng(seed), ERRORS[design]
    members, shares = community(rng, MEMBERS)
    blocks, counts = deep_samples.molecules_of(rng, members, shares, reads, templates)
    truth = Counter()
    for member, count in counts.items():
        truth[text_of(members[member][: deep_samples.CYCLES if mates == 1 else None])] += count
    name = f"deep-{list(ERRORS).index(design)}-{reads}-{seed}"
    return write_sample(rng, name, blocks, mates, motif), truth


def depth_rows(seed: int, peers: bool):
    for design, reads in product(ERRORS, DEPTHS):
        files, truth = deep_sample(design, reads, seed)
        results = [ours([files])]
        if peers and reads == DEEPEST:
            results += [dada2([files], (240, 160) if files[1:] else (0, 0)), unoise3([files])]
        cells = [scores([truth], tables)[:2] for tables, _ in results]
        cells = [f"{false:.0f} ({recall:.0%})" for recall, false in cells]
        yield design, f"{reads:,}", *cells, *[""] * (3 - len(cells))


def damaged(mate: ScoredSequences, rows: np.ndarray, kind: str) -> ScoredSequences:
    codes, qualities = mate.codes.copy(), mate.qualities.copy()
    bases = np.repeat(rows, mate.lengths)
    codes[bases] = {"dead": codes[bases], "masked": AMBIGUOUS, "all G": 2}[kind]
    qualities[bases] = 37 if kind == "all G" else 2
    ends = np.where(rows & (kind == "masked"), 35, mate.lengths)
    return cut(ScoredSequences(codes, mate.offsets, qualities), ends=ends)


def damage_rows(seed: int):
    """The worst of five mouse samples, against the same less the pairs that were damaged."""
    for kind, which in product(("dead", "masked", "all G"), (0, 1)):
        rng, errors = np.random.default_rng(seed), []
        for files in mouse_files()[:5]:
            batches = zip(*read_batches("s", tuple(files)), strict=True)
            mates = [*map(ScoredSequences.concatenate, batches)]
            rows = rng.random(len(mates[0])) < 0.05
            rest = tuple(cut(mate, np.flatnonzero(~rows)) for mate in mates)
            mates[which] = damaged(mates[which], rows, kind)
            errors.append(l1(*(totals(denoise({"s": each})) for each in (rest, tuple(mates)))))
        yield kind, ("First", "Second")[which], max(errors)


@remember
def pooled_study(seed: int) -> tuple[list, list[Counter[str]], set[str]]:
    """Each rare member has one or two reads in nine of the samples.

    Returns the files, the truths and the rare members.
    """
    rng = np.random.default_rng(seed)
    members, shares = community(rng, MEMBERS + RARE_MEMBERS)
    rare = np.arange(40, 40 + RARE_MEMBERS)
    shares[rare] = 0
    present = [rng.permutation(POOLED_SAMPLES) < 9 for _ in rare]
    samples, truths = [], []
    for number in range(POOLED_SAMPLES):
        own = shares * rng.lognormal(0, 1, len(shares))
        counts = rng.multinomial(POOLED_READS, own / own.sum())
        counts[rare] = [each[number] * rng.integers(1, 3) for each in present]
        blocks = [np.tile(gene, (count, 1)) for gene, count in zip(members, counts, strict=True)]
        samples.append(write_sample(rng, f"pooled-{seed}-{number}", blocks, 2, 0.002))
        truths.append(+Counter(dict(zip(map(text_of, members), counts.tolist(), strict=True))))
    return samples, truths, {text_of(members[row]) for row in rare}


def pooling_rows(seed: int, peers: bool):
    samples, truths, rare = pooled_study(seed)
    results = {"`independent`": ours(samples), "`study`": ours(samples, pooling="study")}
    if peers:
        results |= {"DADA2, pooled": dada2(samples, (240, 160), True), "UNOISE3": unoise3(samples)}
    for tool, (tables, seconds) in results.items():
        pairs = list(zip(truths, tables, strict=True))
        found = np.mean([each in table for truth, table in pairs for each in rare & truth.keys()])
        false = np.mean([each not in truth for truth, table in pairs for each in table])
        yield tool, f"{found:.1%}", f"{false:.2%}", f"{seconds:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--no-peers", dest="peers", action="store_false")
    given = parser.parse_args()
    header = ["False variants (recall)", "Reads", "`denoise`", "DADA2", "UNOISE3"]
    print_table(header, depth_rows(given.seed, given.peers))
    print_table(["5% of mates", "Mate", "L1"], damage_rows(given.seed))
    header = ["Pooling", "Rare presences found", "False presences", "CPU seconds"]
    print_table(header, pooling_rows(given.seed, given.peers))


if __name__ == "__main__":
    main()

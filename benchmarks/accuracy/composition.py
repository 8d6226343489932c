"""Genus error of `reconstruct` beside its peers on simulated reads, and on real mocks."""

import argparse
from collections import Counter
from functools import partial
from itertools import product
from pathlib import Path

import dnaio
import joblib
import numpy as np

from q2_quikr import composition
from q2_quikr.defaults.composition import METHODS
from q2_quikr.evaluation.simulation import simulate_sample
from q2_quikr.evaluation.simulation_plan import SimulationPlan
from q2_quikr.io.fastq import read_batches
from q2_quikr.lineages import Lineage
from q2_quikr.sequences.primers import cut_amplicons

from ..common import BUILD, DATA, PublicReference, l1, load_reference, print_table, tally, verdicts
from ..data.workloads import REGIONS, TRAINSET, named
from ..peers.classifiers import PEERS
from ..peers.vsearch import best_alignments

FOLDER = BUILD / "composition-accuracy"
DESIGN = SimulationPlan(
    reads_per_sample=2500, diversity=100, read_length=0, substitution_rate=0.005
)
SAMPLES = 8
# Constants were chosen on seeds below 100.
SEED = 2027
MOCKS = {
    "MiSeq V4, first reads": sorted((DATA / "mock-hmp-v4-miseq").glob("*_R1_*")),
    "MiSeq V4, pairs": sorted((DATA / "mock-hmp-v4-miseq").glob("*.fastq.gz")),
    "PacBio, whole gene": [DATA / "mock-zymo-fl-pacbio" / "samPB.fastq.gz"],
}
remember = joblib.Memory(FOLDER / "cache", verbose=0).cache


def our_counts(trained, paths: list[Path], **settings) -> Counter[Lineage]:
    reads = partial(read_batches, "sample", tuple(paths))
    result = composition.reconstruct(trained, {"sample": reads}, **settings)
    return tally(result.lineages, result.counts.toarray()[0])


def training_set(
    reference: PublicReference, held_out: bool, seed: int
) -> tuple[PublicReference, PublicReference]:
    """Return the references to train on, and those that members are drawn from."""
    if not held_out:
        return reference, reference
    order = np.random.default_rng(seed).permutation(len(reference.ids))
    fifth = len(order) // 5
    return reference.take(np.sort(order[fifth:])), reference.take(np.sort(order[:fifth]))


@remember
def simulate_and_run_peers(name: str, region: str, held_out: bool, seed: int, tools: list[str]):
    known, pool = training_set(load_reference(name), held_out, seed)
    folder = FOLDER / f"{name}-{region}-{held_out}-{seed}"
    peers = {peer: PEERS[peer](FOLDER / peer) for peer in tools}
    for peer in peers.values():
        # Few references reach back to the V1 primer, and naive Bayes should not lose the rest.
        peer.train(known, None if region == "V1-V3" else REGIONS[region][0], REGIONS[region][1])
    amplicons, matched = cut_amplicons(pool.sequences, *REGIONS[region])
    folder.mkdir(parents=True, exist_ok=True)
    samples = []
    for number in range(SAMPLES):
        sample = simulate_sample(amplicons, DESIGN, f"{region}-{number}", seed)
        path = folder / f"{number}.fastq.gz"
        with dnaio.open(path, mode="w") as fastq:
            for read, text in enumerate(sample.reads().to_text()):
                fastq.write(dnaio.SequenceRecord(str(read), text, "I" * len(text)))
        truth = tally((pool.lineages[matched[member]] for member in sample.members), sample.counts)
        samples.append((path, truth, {name: peer.classify(path) for name, peer in peers.items()}))
    return samples


@remember
def aligned_lineages(name: str, fastq: Path) -> Counter[Lineage]:
    reference = load_reference(name)
    hits = best_alignments(reference.sequences.to_text(), fastq)
    return tally((reference.lineages[hit] for hit in hits), hits.values())


def simulated_rows(name: str, seed: int, tools: list[str]):
    for held_out, region in product((False, True), REGIONS):
        known, _ = training_set(load_reference(name), held_out, seed)
        trained = composition.train(known.ids, known.sequences, known.labels)
        errors, shares = [], []
        for path, truth, peers in simulate_and_run_peers(name, region, held_out, seed, tools):
            tables = [our_counts(trained, [path]), *map(named, peers.values())]
            shares.append([verdicts(truth, table) for table in tables])
            nearest = (our_counts(trained, [path], method=each, confidence=0) for each in METHODS)
            errors.append([l1(truth, table) for table in (*nearest, *tables)])
        cells = (
            " / ".join(f"{100 * share:.1f}" for share in each) for each in np.mean(shares, axis=0)
        )
        yield "held out" if held_out else "known", region, *np.mean(errors, axis=0), *cells


def mock_rows(name: str):
    reference = load_reference(name)
    trained = composition.train(reference.ids, reference.sequences, reference.labels)
    for mock, paths in MOCKS.items():
        expected = aligned_lineages(name, paths[0])
        nearest = (our_counts(trained, paths, method=each, confidence=0) for each in METHODS)
        yield name, mock, *(l1(expected, table) for table in nearest)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=["naive Bayes", "kraken2"])
    options = parser.parse_args()
    print("Genus L1, and then % right / unresolved / wrong. The first two have confidence 0.\n")
    tools = ["default", *options.peers]
    print_table(
        ["Members", "Region", *METHODS, *tools, *tools],
        simulated_rows(TRAINSET, options.seed, options.peers),
    )
    print_table(
        ["Reference", "Mock", "clustered", "whole-sample"],
        [row for name in (TRAINSET, "ref-rdp-trainset19") for row in mock_rows(name)],
    )


if __name__ == "__main__":
    main()

"""Whether reads from Grinder (Angly et al. 2012) give the error that our simulator's do."""

import os
import re
import subprocess
from collections import Counter
from dataclasses import replace

import dnaio
import numpy as np

from q2_quikr.evaluation.simulation import simulate_sample
from q2_quikr.evaluation.simulation_plan import SimulationPlan
from q2_quikr.sequences.codes import AMBIGUOUS, Sequences
from q2_quikr.sequences.primers import cut_amplicons

from ..common import PublicReference, load_reference, print_table, tally
from .paper_runs import FOLDER, OURS, REFERENCE, V3_V5, Sample, classify, errors

_COMMUNITIES = 3
_COMMON = SimulationPlan(reads_per_sample=2000, diversity=100, read_length=400, read_length_sd=50)
_PROFILES = {
    "Substitutions": (_COMMON, "-mutation_dist uniform 0.5 -mutation_ratio 100 0"),
    "454 and chimeras": (
        replace(_COMMON, substitution_rate=0, homopolymer_errors=True, chimera_rate=0.1),
        "-homopolymer_dist balzer -chimera_perc 10",
    ),
}


def main() -> None:
    reference, columns = load_reference(REFERENCE), {}
    for profile, (design, options) in _PROFILES.items():
        pairs = [_both(reference, design, options, seed) for seed in range(1, _COMMUNITIES + 1)]
        columns[f"{profile}: Grinder"], columns[f"{profile}: ours"] = zip(*pairs, strict=True)
    rows = [
        [method, *(errors(c, classify(method, reference, c)).mean() for c in columns.values())]
        for method in (*OURS, "kraken2")
    ]
    print("Mean genus L1 on the same communities, sequenced by Grinder and by `simulate`:\n")
    print_table(["Method", *columns], rows)


def _both(
    reference: PublicReference, design: SimulationPlan, options: str, seed: int
) -> tuple[Sample, Sample]:
    """Let Grinder sequence some amplicons, then sequence as many reads of each ourselves."""
    amplicons, matched = cut_amplicons(reference.sequences, *V3_V5.training_primers)
    # Grinder keeps an N in its reads, where we draw a base: that is not what is compared here.
    clean = [index for index in range(len(amplicons)) if AMBIGUOUS not in amplicons[index]]
    chosen = np.random.default_rng(seed).choice(clean, design.diversity, replace=False)
    amplicons = amplicons.take(chosen)
    theirs, parents = _grind(amplicons, design, options, seed)
    counts = np.array([parents[member] for member in range(len(chosen))])
    truth = tally((reference.lineages[index] for index in matched[chosen]), counts)
    ours = simulate_sample(amplicons, design, f"grinder {seed}")
    ours = replace(ours, counts=counts[ours.members])
    return Sample(theirs, truth, V3_V5), Sample(ours.reads(), truth, V3_V5)


def _grind(
    amplicons: Sequences, design: SimulationPlan, options: str, seed: int
) -> tuple[Sequences, Counter[int]]:
    """Return Grinder's reads, and how many start in each amplicon."""
    folder = FOLDER / "grinder"
    folder.mkdir(parents=True, exist_ok=True)
    primer = V3_V5.f_primer
    texts = enumerate(amplicons.to_text())
    (folder / "genes.fa").write_text("".join(f">{n}\n{primer}{text}\n" for n, text in texts))
    (folder / "primer.fa").write_text(f">forward\n{primer}\n")
    command = (
        "grinder -reference_file genes.fa -forward_reverse primer.fa -unidirectional 1 "
        "-length_bias 0 -copy_bias 0 -abundance_model powerlaw 0.705 "
        f"-read_dist {design.read_length + len(primer)} normal {design.read_length_sd} "
        f"-total_reads {design.reads_per_sample} -random_seed {seed} {options}"
    )
    # Its errors and chimeras follow the order of Perl's hashes as well as its own seed.
    environment = os.environ | {"PERL_HASH_SEED": "0"}
    subprocess.run(command.split(), cwd=folder, env=environment, check=True, capture_output=True)
    with dnaio.open(folder / "grinder-reads.fa") as reader:
        records = list(reader)
    parents = Counter(int(re.findall(r"reference=(\d+)", record.name)[0]) for record in records)
    return Sequences.from_text(record.sequence[len(primer) :] for record in records), parents


if __name__ == "__main__":
    main()

"""The Quikr paper's experiments on its small reference, as the tables of docs/accuracy/paper.md.

The peers take most of the time. Their answers are kept in build/paper, so a second run repeats
only this plugin's methods. Name experiments to run only those.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, product

import numpy as np

from q2_quikr.evaluation.cross_validation import held_out_folds
from q2_quikr.evaluation.simulation_plan import SimulationPlan
from q2_quikr.lineages import RANKS

from ..common import GENUS, PublicReference, load_reference, print_table
from .paper_runs import (
    METHODS,
    OURS,
    REFERENCE,
    V1_V3,
    V3_V5,
    V6_V9,
    Sample,
    classify,
    errors,
    simulated,
)

# Section 3.5 of the paper, but for the depth: two of the peers take 10 ms a read.
PYROSEQUENCING = SimulationPlan(
    reads_per_sample=400,
    diversity=100,
    abundance_model="exponential",
    read_length=400,
    read_length_sd=50,
    substitution_rate=0,
    homopolymer_errors=True,
    chimera_rate=0.1,
)
DEEP = 10_000
ABUNDANCE_MODELS = ("exponential", "power-law")
CHIMERA_RATES = (0.0, 0.1, 0.3, 0.5, 1.0)


def by_rank(reference: PublicReference, methods: Sequence[str]) -> None:
    """Mean L1 by rank, members in the reference (the paper's figure 2b)"""
    runs = [(method, method, _survey(reference)) for method in methods]
    runs += [
        (_deep(method), method, _survey(reference, DEEP)) for method in methods if method in OURS
    ]
    rows = []
    for name, method, samples in runs:
        answers = classify(method, reference, samples)
        rows.append([name, *(errors(samples, answers, d).mean() for d in range(2, GENUS + 1))])
    print_table(["Method", *RANKS[1:GENUS]], rows)


def by_k(reference: PublicReference, methods: Sequence[str]) -> None:
    """Mean genus L1 against k, and the R² of a straight line (the paper's section 3.2)"""
    samples, sizes = _survey(reference), range(1, 7)
    rows = []
    for method in filter(OURS.__contains__, methods):
        means = [errors(samples, classify(method, reference, samples, k)).mean() for k in sizes]
        rows.append([method, *means, np.corrcoef(sizes, means)[0, 1] ** 2])
    print_table(["Method", *(f"k = {k}" for k in sizes), "R²"], rows)


def cross_validation(reference: PublicReference, methods: Sequence[str]) -> None:
    """Genus L1 in 5-fold cross-validation, mean ± SD over folds (the paper's table 1)"""
    results: dict[str, list[np.ndarray]] = {method: [] for method in methods}
    for fold, held_out in enumerate(held_out_folds(len(reference.ids), folds=5)):
        training = reference.take(np.flatnonzero(~held_out))
        designs = _communities(f"fold {fold}", PYROSEQUENCING, of_each_model=4)
        samples = simulated(reference.take(np.flatnonzero(held_out)), V1_V3, designs)
        for method in methods:
            l1 = errors(samples, classify(method, training, samples))
            results[method].append(l1.reshape(len(ABUNDANCE_MODELS), -1).mean(axis=1))
    rows = [
        [method, *(f"{l1.mean():.3f} ± {l1.std(ddof=1):.3f}" for l1 in np.transpose(folds))]
        for method, folds in results.items()
    ]
    print_table(["Method", "Exponential, as in the paper", "Power law"], rows)


def chimeras(reference: PublicReference, methods: Sequence[str]) -> None:
    """Mean genus L1 against the share of chimeras (the paper's figure 5)"""

    def means(method: str, depth: int, of_each_model: int) -> np.ndarray:
        """Return a row per abundance model. Every rate has the same communities."""
        designs = []
        for rate in CHIMERA_RATES:
            design = replace(PYROSEQUENCING, reads_per_sample=depth, chimera_rate=rate)
            designs += _communities("chimeras", design, of_each_model)
        samples = simulated(reference, V1_V3, designs)
        l1 = errors(samples, classify(method, reference, samples))
        return l1.reshape(len(CHIMERA_RATES), len(ABUNDANCE_MODELS), -1).mean(axis=2).T

    shallow = PYROSEQUENCING.reads_per_sample
    rows = [[method, "both", *means(method, shallow, 2).mean(axis=0)] for method in methods]
    rows += [
        [_deep(method), model, *row]
        for method in filter(OURS.__contains__, methods)
        for model, row in zip(ABUNDANCE_MODELS, means(method, DEEP, 5), strict=True)
    ]
    print_table(["Method", "Abundance", *(f"{rate:.0%}" for rate in CHIMERA_RATES)], rows)


def _communities(
    name: str, design: SimulationPlan, of_each_model: int
) -> list[tuple[str, SimulationPlan]]:
    return [
        (f"{name} {model} {number}", replace(design, abundance_model=model))
        for model, number in product(ABUNDANCE_MODELS, range(of_each_model))
    ]


def _survey(
    reference: PublicReference, depth: int = PYROSEQUENCING.reads_per_sample
) -> list[Sample]:
    """Twelve of the paper's 216 designs: each region, diversity and model, chimeras in turn."""
    base = replace(PYROSEQUENCING, reads_per_sample=depth)
    rates, samples = cycle((0.0, 0.1, 0.3)), []
    for region in (V1_V3, V3_V5, V6_V9):
        designs = [
            (
                f"{region.f_primer} {diversity} {model}",
                replace(base, diversity=diversity, abundance_model=model, chimera_rate=next(rates)),
            )
            for diversity, model in product((100, 1000), ABUNDANCE_MODELS)
        ]
        samples += simulated(reference, region, designs)
    return samples


def _deep(method: str) -> str:
    return f"{method}, {DEEP:,} reads"


EXPERIMENTS = {
    "ranks": by_rank,
    "k": by_k,
    "chimeras": chimeras,
    "cross-validation": cross_validation,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--experiments", nargs="+", choices=EXPERIMENTS, default=[*EXPERIMENTS])
    parser.add_argument("--methods", nargs="+", default=METHODS, help="such as clustered or RDP")
    arguments = parser.parse_args()
    wanted = {name.strip("`") for name in arguments.methods}
    methods = [method for method in METHODS if method.strip("`") in wanted]
    reference = load_reference(REFERENCE)
    for name in arguments.experiments:
        print(f"{EXPERIMENTS[name].__doc__}:\n")
        EXPERIMENTS[name](reference, methods)


if __name__ == "__main__":
    main()

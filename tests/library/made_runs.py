"""Made-up runs, whose true sequences are known."""

from collections import Counter

import numpy as np
import pytest

from q2_quikr.library.surveying import SurveySettings, survey
from q2_quikr.naming.classification import Classifier
from q2_quikr.naming.on_target import denoise_on_target
from q2_quikr.naming.settings import FitSettings
from q2_quikr.variants import denoise
from q2_quikr.variants.denoising import exact_recipe
from q2_quikr.variants.table import join_samples
from tests.synthetic import GENES, mutated, other_strand, random_dna, substituted
from tests.variants.plain import scored

V4 = "GTGCCAGCAGCCGCGGTAA", "GGACTACCAGGGTATCTAAT"
V3_V4 = "CCTACGGGAGGCAGCAG", "GACTACCAGGGTATCTAATCC"
ADAPTER = "CTGTCTCTTATACACATCTCCGAGCCCACGAGAC"


def community(length):
    first, second, third = (GENES[name][:length] for name in ("r0", "r10", "r20"))
    return {first: 150, second: 80, substituted(first, 60): 40, third: 10}


def run_of(members, primers=V4, cycles=250, seed=0, worst=20, spacers=8):
    """Return both mates. Errors follow the qualities, which fall to `worst` at the ends."""
    rng, mates = np.random.default_rng(seed), []
    falling = np.rint(38 - (38 - worst) * np.linspace(0, 1, cycles) ** 3)
    for mate in range(2):
        reads = []
        for member in Counter(members).elements():
            molecule = primers[0] + member + other_strand(primers[1])
            molecule = other_strand(molecule) if mate else molecule
            read = random_dna(rng, rng.integers(spacers)) + molecule + ADAPTER + "G" * cycles
            reads.append(mutated(rng, read[:cycles], 10 ** (-falling / 10)))
        mates.append(scored(reads, [falling] * len(reads)))
    return tuple(mates)


MIXED = dict(
    zip(
        "RYSWKMBDHVN",
        ["AG", "CT", "CG", "AT", "GT", "AC", "CGT", "AGT", "ACT", "ACG", "ACGT"],
        strict=True,
    )
)
ORGANISMS = [GENES[f"r{number}"] for number in range(0, 36, 5)]


def members_of(length, reads=40, start=0):
    """Return eight organisms, of which the first has three times the reads."""
    return {
        gene[start : start + length]: reads * (1 + 2 * (gene == ORGANISMS[0])) for gene in ORGANISMS
    }


def spelled(rng, primer):
    return "".join(rng.choice(list(MIXED.get(letter, letter))) for letter in primer)


def molecules_of(members, primers=("", ""), tags=("", ""), spacers=0, seed=0):
    """Each end is a tag, up to `spacers` random bases and one molecule of its primer."""
    rng = np.random.default_rng(seed)

    def end(side):
        return tags[side] + random_dna(rng, rng.integers(spacers + 1)) + spelled(rng, primers[side])

    return [end(0) + member + other_strand(end(1)) for member in Counter(members).elements()]


def read_as_pairs(molecules, cycles=250, seed=0, errors=0.002):
    """A pair is a molecule read from both ends, which runs on into the adapter and then into Gs."""
    return tuple(
        read_singly(strand, cycles, seed + mate, errors)
        for mate, strand in enumerate([molecules, list(map(other_strand, molecules))])
    )


def read_singly(molecules, cycles=250, seed=0, errors=0.002):
    rng = np.random.default_rng(seed)
    reads = [mutated(rng, (each + ADAPTER + "G" * cycles)[:cycles], errors) for each in molecules]
    return scored(reads, rng.integers(30, 40, (len(reads), cycles)))


def read_by_nanopore(molecules, seed=0):
    rng, reads = np.random.default_rng(seed), []
    for molecule in molecules:
        copies = rng.choice(3, len(molecule), p=[0.008, 0.984, 0.008]).tolist()
        reads.append("".join(map(str.__mul__, mutated(rng, molecule, 0.015), copies)))
    return scored(reads, [rng.integers(14, 22, len(read)) for read in reads])


def joined(*samples):
    """Put the reads, or the pairs, of several samples into one."""
    if isinstance(samples[0], tuple):
        return tuple(map(joined, *samples))
    return type(samples[0]).concatenate(samples)


def tables_of(samples, **options):
    result = denoise(samples, **options)
    rows = result.counts.toarray().tolist()
    tables = [+Counter(dict(zip(result.sequences, row, strict=True))) for row in rows]
    return dict(zip(result.stats.index, tables, strict=True)), result.stats


def found(reads, reference=None, **options):
    classifier = reference and Classifier(reference, FitSettings(), 1)
    recipe = exact_recipe(survey({"s": reads}, SurveySettings(**options)), None)
    result = join_samples(denoise_on_target({"s": reads}, recipe, classifier, 1))
    stats = result.stats.loc["s"]
    assert stats["reads"] == stats["kept":"rare"].sum() and stats["kept"] == result.counts.sum()
    return dict(zip(result.sequences, result.counts.toarray()[0], strict=True)), stats


def assert_about(table, members):
    assert table.keys() == members.keys()
    assert [table[each] for each in members] == pytest.approx(
        list(members.values()), rel=0.06, abs=2
    )

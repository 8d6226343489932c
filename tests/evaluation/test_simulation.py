from collections import Counter
from itertools import groupby

import numpy as np
import pytest
from scipy import stats

from q2_quikr.evaluation.simulation import simulate_sample
from q2_quikr.evaluation.simulation_plan import SimulationPlan
from q2_quikr.sequences.codes import Sequences


def genes(count, length=300, seed=0):
    return Sequences.from_codes(
        np.random.default_rng(seed).integers(4, size=(count, length), dtype=np.uint8)
    )


def sequenced(templates, **design):
    return simulate_sample(
        templates, SimulationPlan(**{"substitution_rate": 0, "read_length": 0} | design)
    )


def test_faultless_reads_are_the_members_in_their_counts():
    templates = genes(50)
    sample = sequenced(templates, diversity=20, reads_per_sample=30_000)
    assert len(set(sample.members)) == 20
    truth = dict(zip(templates.take(sample.members).to_text(), sample.counts, strict=True))
    assert Counter(sample.reads().to_text()) == truth


@pytest.mark.parametrize(
    ("design", "weights"),
    [
        ({}, np.arange(1, 9) ** -0.705),
        ({"abundance_parameter": 2}, 1 / np.arange(1, 9) ** 2),
        ({"abundance_model": "exponential"}, np.exp(-np.arange(1, 9))),
        ({"abundance_model": "even", "abundance_parameter": 2}, np.ones(8)),
    ],
)
def test_abundance_follows_the_model(design, weights):
    counts = sequenced(genes(8), reads_per_sample=10**6, **design).counts
    assert stats.chisquare(counts, 10**6 * weights / weights.sum()).pvalue > 0.001


def test_read_lengths_are_normal_and_end_with_the_amplicon():
    lengths = sequenced(genes(5, 900), read_length=400, read_length_sd=50).reads().lengths
    assert (lengths.mean(), lengths.std()) == pytest.approx((400, 50), abs=1.5)
    assert set(sequenced(genes(5), read_length=400).reads().lengths) == {300}


@pytest.mark.parametrize("rate", [1e-300, 0.005, 0.3, 1])
def test_substitutions_come_at_their_rate_and_favour_no_base(rate):
    template = genes(1)
    reads = sequenced(template, substitution_rate=rate).reads().codes.reshape(-1, 300)
    changes = np.bincount(((reads - template[0]) % 4).ravel(), minlength=4) / reads.size
    assert changes[1:] == pytest.approx([rate / 3] * 3, rel=0.05)


@pytest.mark.parametrize("run", [2, 4, 8])
def test_homopolymers_follow_balzer_s_model(run):
    template = Sequences.from_text(["CG" + "A" * run + "TC"])
    reads = sequenced(template, homopolymer_errors=True, reads_per_sample=100_000).reads().to_text()
    assert {"".join(base for base, _ in groupby(read)) for read in set(reads)} == {"CGATC"}
    each_way = stats.norm.sf(0.5, scale=0.03494 + 0.06856 * run)
    errors = np.sign([read.count("A") - run for read in reads])
    assert [np.mean(errors == way) for way in (-1, 1)] == pytest.approx([each_way] * 2, rel=0.2)


def test_chimeras_join_the_same_site_of_two_parents():
    left, right, shared = genes(2, 100).to_text(), genes(2, 100, 1).to_text(), "GATTACAGGCTCTA"
    # The second parent's shared site is 30 bases earlier.
    parents = [left[0] + shared + right[0], left[1][30:] + shared + right[1]]
    crossed = {left[0] + shared + right[1], left[1][30:] + shared + right[0]}
    sample = sequenced(Sequences.from_text(parents), chimera_rate=0.4, abundance_model="even")
    reads = Counter(sample.reads().to_text())
    assert set(reads) == {*parents, *crossed}
    # Half of the switches are to another copy of the same template.
    assert sum(reads[read] for read in crossed) == pytest.approx(2000, rel=0.07)
    starts = sum(count for read, count in reads.items() if read.startswith(left[0]))
    assert starts == sample.counts[sample.members == 0]


def test_an_ambiguous_base_is_one_real_base_in_every_read():
    reads = set(sequenced(Sequences.from_text(["ACNNRT"])).reads().to_text())
    assert len(reads) == 1 and "N" not in reads.pop()


@pytest.mark.parametrize("seed", range(20))
def test_any_design_gives_valid_reads_whatever_the_jobs(seed):
    random = np.random.default_rng(seed)
    lengths = [1, *random.choice([0, 1, 2, 9, 10, 11, 80, 50_000], 5)]
    templates = Sequences.from_codes(random.integers(5, size=n, dtype=np.uint8) for n in lengths)
    design = SimulationPlan(
        reads_per_sample=int(random.integers(1, 120)),
        abundance_model="even",
        read_length=int(random.choice([0, 1, 2, 12, 500])),
        read_length_sd=random.choice([0, 30]),
        substitution_rate=random.choice([0, 0.1, 1]),
        homopolymer_errors=seed % 2,
        chimera_rate=random.choice([0, 0.5, 1]),
    )
    sample = simulate_sample(templates, design, random_seed=seed)
    reads = sample.reads()
    assert len(reads) == sample.counts.sum() == design.reads_per_sample
    assert reads.lengths.min() > 0 and reads.codes.max() < 4
    assert sample.reads(jobs=2).to_text() == reads.to_text()


@pytest.mark.parametrize(
    "design",
    [
        {"reads_per_sample": 10**9},
        {"substitution_rate": float("nan")},
        {"read_length": -1},
        {"read_length_sd": float("inf")},
        {"abundance_model": "flat"},
    ],
)
def test_an_impossible_design_is_refused(design):
    with pytest.raises(ValueError, match=next(iter(design))):
        SimulationPlan(**design)

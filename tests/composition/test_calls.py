"""Which reference, and how much of its lineage, reads are given."""

import numpy as np
import pytest

from q2_quikr.composition import Sequences, reconstruct, train
from tests.synthetic import (
    COMMUNITY,
    GENES,
    LABELS,
    WINDOW,
    amplicons,
    mutated,
    other_strand,
    random_dna,
    substituted,
)
from tests.variants.plain import scored

METHODS = pytest.mark.parametrize("method", ["clustered", "whole-sample"])
ADAPTER = "CTGTCTCTTATACACATCTCCGAGCCCACGAGAC"


def with_twin(label, outside=(10, 700)):
    """Add a reference that differs from r0 only at places that the usual window misses."""
    return {
        "genes": GENES | {"twin": substituted(GENES["r0"], *outside)},
        "labels": LABELS | {"twin": label},
    }


@METHODS
def test_exact_reads_give_exact_counts_and_species(classify, method):
    counts, lineages, stats = classify(amplicons(), method=method)
    assert counts == COMMUNITY
    assert {name: "; ".join(lineage) for name, lineage in lineages.items()}.items() < LABELS.items()
    assert stats["misfit"] == 0


def test_sequencing_errors_do_not_change_the_table(classify):
    counts, lineages, _ = classify(amplicons(errors=0.005))
    assert counts == COMMUNITY
    assert lineages["r0"][-1] == "s__S0"


@METHODS
@pytest.mark.parametrize(
    ("twin", "last"),
    [("f__F0; g__G0; s__other", "g__G0"), ("f__F0; g__other; s__other", "f__F0"), ("f__X", "o__O")],
)
def test_a_lineage_stops_above_taxa_that_the_reads_cannot_tell_apart(classify, method, twin, last):
    reference = with_twin(f"d__D; p__P; c__C; o__O; {twin}")
    _, lineages, _ = classify(amplicons({"r0": 50}), **reference, method=method)
    assert [lineage[-1] for lineage in lineages.values()] == [last]


def test_many_tied_references_cannot_crowd_a_rival_off_the_shortlist(classify):
    names = [f"copy{number}" for number in range(600)]
    labels = {name: f"D; P; C; O; F; {'AB'[number >= 300]}" for number, name in enumerate(names)}
    _, lineages, _ = classify(amplicons({"r0": 5}), dict.fromkeys(names, GENES["r0"]), labels)
    assert list(lineages.values()) == [("D", "P", "C", "O", "F")]


def test_one_mislabelled_reference_among_many_is_outvoted(classify):
    labels = {f"copy{number}": "D; P; C; O; F; Right" for number in range(20)}
    labels["copy0"] = "D; Q; Wrong"
    _, lineages, _ = classify(amplicons({"r0": 5}), dict.fromkeys(labels, GENES["r0"]), labels)
    assert [lineage[-1] for lineage in lineages.values()] == ["Right"]


def test_no_species_is_outvoted(classify):
    labels = {f"copy{number}": "D; P; C; O; F; G; common" for number in range(20)}
    labels["copy0"] = "D; P; C; O; F; G; rare"
    _, lineages, _ = classify(amplicons({"r0": 5}), dict.fromkeys(labels, GENES["r0"]), labels)
    assert [lineage[-1] for lineage in lineages.values()] == ["G"]


def test_genera_that_share_a_name_are_kept_apart(classify):
    labels = {name: label.split("; g__")[0] + "; g__Same" for name, label in LABELS.items()}
    _, lineages, _ = classify(amplicons({"r0": 5, "r20": 5}), labels=labels)
    assert {each[-2:] for each in lineages.values()} == {("f__F0", "g__Same"), ("f__F2", "g__Same")}


@METHODS
def test_a_novel_relative_gets_the_genus_but_no_species(classify, method):
    read = substituted(GENES["r10"][WINDOW], 40, 110, 200)
    counts, lineages, stats = classify([read] * 100, method=method)
    assert lineages[max(counts, key=counts.get)][-1] == "g__G3"
    assert stats["misfit"] == pytest.approx(24 / 243, abs=0.01)


def test_one_base_parts_two_abundant_species(classify):
    reference = with_twin("d__D; p__P; c__C; o__O; f__F0; g__G0; s__twin", outside=(400,))
    reads = amplicons({"r0": 300}) + [reference["genes"]["twin"][WINDOW]] * 100
    assert classify(reads, **reference)[0] == {"r0": 300, "twin": 100}


@METHODS
@pytest.mark.parametrize("swapped", [False, True])
def test_both_mates_inform_the_call(classify, method, swapped):
    reference = with_twin("d__D; p__P; c__C; o__O; f__F0; g__twin", outside=(700, 740, 780))
    gene = reference["genes"]["twin"]
    mates = [gene[WINDOW]] * 40, [other_strand(gene[600:850])] * 40
    counts, lineages, stats = classify(
        mates[::-1] if swapped else mates, **reference, method=method
    )
    assert (counts, lineages["twin"][-1]) == ({"twin": 40}, "g__twin")
    assert (stats["reads"], stats["flipped"]) == (40, 40 * swapped)


@pytest.mark.parametrize(
    "second",
    [
        lambda rng, mate: mutated(rng, mate, 0.08),
        lambda rng, mate: random_dna(rng, 250),
        lambda rng, mate: "N" * 250,
        lambda rng, mate: "G" * 250,
    ],
    ids=["noisy", "junk", "unread", "dark"],
)
def test_a_bad_second_mate_does_not_spoil_the_first(classify, second):
    rng = np.random.default_rng(0)
    seconds = [second(rng, other_strand(mate)) for mate in amplicons(window=slice(450, 700))]
    counts, lineages, _ = classify((amplicons(), seconds))
    by_genus = {}
    for name, count in counts.items():
        by_genus[lineages[name][5]] = by_genus.get(lineages[name][5], 0) + count
    assert by_genus == {LABELS[name].split("; ")[5]: count for name, count in COMMUNITY.items()}


@pytest.mark.parametrize(
    "untidy",
    [
        lambda rng, read: random_dna(rng, rng.integers(8)) + "GTGYCAGCMGCCGCGGTAA" + read,
        lambda rng, read: read + ADAPTER + random_dna(rng, 20),
        lambda rng, read: read + ADAPTER + "G" * 90,
        lambda rng, read: "".join("N" if rng.random() < 0.01 else base for base in read),
        lambda rng, read: read[rng.integers(20) : rng.integers(170, 250)],
    ],
    ids=["primer", "adapter", "poly-G", "Ns", "unequal lengths"],
)
def test_untrimmed_and_ragged_reads_give_the_same_taxa(classify, untidy):
    rng = np.random.default_rng(0)
    assert classify([untidy(rng, read) for read in amplicons()])[0] == COMMUNITY


def test_a_known_adapter_is_cut_and_another_is_reported_as_overhang(classify):
    for adapter, overhang in ((ADAPTER, 0), (ADAPTER[:26][::-1], 26 / 276)):
        _, lineages, stats = classify([read + adapter for read in amplicons()])
        assert stats["overhang"] == pytest.approx(overhang, abs=0.015)
        assert lineages["r0"][-1] == "s__S0"


@METHODS
def test_random_reads_are_unassigned_and_change_nothing_else(classify, method):
    rng, reads = np.random.default_rng(0), amplicons(errors=0.005)
    junk = [random_dna(rng, 250) for _ in range(len(reads) // 4)]
    *found, stats = classify(reads + junk, method=method)
    assert found == list(classify(reads, method=method)[:2])
    assert stats["unassigned"] / stats["reads"] == 0.2


@METHODS
def test_references_on_the_other_strand_give_the_same_table(classify, method):
    mixed = {
        name: other_strand(gene) if name[-1] in "0345" else gene for name, gene in GENES.items()
    }
    reads = amplicons(errors=0.005)
    assert classify(reads, mixed, method=method)[:2] == classify(reads, method=method)[:2]


def test_a_feature_is_named_by_the_mean_confidence_of_its_reads():
    reference = train(list(GENES), Sequences.from_text(GENES.values()), list(LABELS.values()))
    stray = substituted(GENES["r0"][WINDOW], 20, 60, 100, 140, 180)

    def last_level(strays):
        samples = {"clean": amplicons({"r0": 1000}), "other": [stray] * strays}
        reads = {name: Sequences.from_text(texts) for name, texts in samples.items()}
        return reconstruct(reference, reads).lineages[0][-1]

    assert (last_level(2), last_level(1500)) == ("s__S0", "g__G0")


def test_chimeras_add_no_feature_and_count_for_their_longer_part(classify):
    a, b = GENES["r0"][WINDOW], GENES["r20"][WINDOW]
    chimeras = [a[:place] + b[place:] for place in (60, 80, 100, 160, 190)]
    counts, lineages, _ = classify([a] * 50 + [b] * 40 + chimeras)
    assert (counts, lineages["r0"][-1]) == ({"r0": 52, "r20": 43}, "s__S0")


def test_a_lone_reads_own_errors_are_not_taken_for_novelty():
    reference = train(list(GENES), Sequences.from_text(GENES.values()), list(LABELS.values()))
    read = substituted(GENES["r0"][WINDOW], *range(10, 250, 22))

    def named(qualities):
        found = reconstruct(reference, {"s": scored([read], [qualities])})
        return len(found.lineages[0]), found.stats.at["s", "novel"]

    doubtful = np.where(np.arange(250) % 22 == 10, 8, 38)
    assert named(np.full(250, 14))[0] >= 6 and named(doubtful) == (7, 0)
    assert named(np.full(250, 38)) == (5, 1)


def test_whole_sample_keeps_a_taxon_whose_amplicon_is_shorter(classify):
    reads = amplicons({"r0": 200}) + amplicons({"r20": 10}, slice(300, 530))
    assert classify(reads, method="whole-sample")[0] == {"r0": 200, "r20": 10}

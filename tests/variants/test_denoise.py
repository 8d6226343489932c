"""`denoise` on made-up runs, whose true sequences are known."""

from collections import Counter

import numpy as np
import pytest

from q2_quikr.composition import Sequences, train
from q2_quikr.library import phix
from q2_quikr.library.preparation import inserts_of
from q2_quikr.library.surveying import survey
from q2_quikr.library.trimming import Recipe
from q2_quikr.variants import denoise
from q2_quikr.variants.dereplication import dereplicate
from q2_quikr.variants.finding import find_variants
from tests.library.made_runs import V3_V4, V4, assert_about, community, found, run_of
from tests.synthetic import GENES, mutated, other_strand, random_dna, substituted
from tests.variants.plain import edited, scored


@pytest.mark.parametrize(
    ("primers", "names", "length", "cycles"),
    [
        (V4, ("515F", "806R"), 253, 250),
        (V3_V4, ("341F", "805R"), 420, 300),
        (V4, ("515F", "806R"), 120, 300),
    ],
    ids=["V4", "V3-V4", "read through"],
)
def test_raw_pairs_give_the_amplicons_between_their_primers(primers, names, length, cycles):
    table, stats = found(run_of(community(length), primers, cycles))
    assert_about(table, community(length))
    assert (stats["f-primer"].split()[0], stats["r-primer"].split()[0], stats["note"]) == (
        *names,
        "none",
    )


def test_a_poor_run_of_other_length_and_either_strand_gives_the_same_variants():
    first, second = run_of(community(253), cycles=200, seed=1, worst=9)
    assert_about(found((second, first))[0], community(253))


@pytest.mark.parametrize("qualities", ["binned", "absent"])
def test_binned_or_absent_qualities_serve(qualities):
    mates = run_of(community(253))
    if qualities == "absent":
        mates = tuple(Sequences(mate.codes, mate.offsets) for mate in mates)
    for mate in mates if qualities == "binned" else ():
        mate.qualities[:] = np.array([2, 11, 25, 37])[np.digitize(mate.qualities, [3, 18, 30])]
    assert_about(found(mates)[0], community(253))


def test_an_error_that_only_poor_bases_show_is_no_variant_even_in_phred_64():
    true, qualities = GENES["r0"][:180], np.tile(40 - np.arange(180) % 9, (200, 1))
    qualities[:30, 90] = 6
    reads = [substituted(true, 90)] * 30 + [true] * 170
    assert (
        found(scored(reads, qualities))[0] == found(scored(reads, qualities + 31))[0] == {true: 200}
    )
    assert len(found(Sequences.from_text(reads))[0]) == 2


def test_other_primers_are_cut_if_given_and_named_if_not_found():
    primers = "ACTGGGATTAGCTACACC", "TTGACGAGCATTCAGGCA"
    mates = run_of(community(253), primers)
    assert_about(found(mates, f_primer=primers[0].lower(), r_primer=primers[1])[0], community(253))
    assert (
        "ACGTACGTACGTAAA was not found"
        in found(run_of(community(253), spacers=1), f_primer="ACGTACGTACGTAAA")[1]["note"]
    )


def test_unrelated_amplicons_without_primers_stay_on_their_strand():
    rng = np.random.default_rng(0)
    members = {random_dna(rng, 220): 400} | {random_dna(rng, 220): 3 for _ in range(20)}
    assert found(Sequences.from_text(Counter(members).elements()))[0] == members


def test_single_reads_end_at_the_far_primer_or_at_one_length_in_every_run():
    assert_about(found(run_of(community(150), cycles=250)[0])[0], community(150))
    for cycles in (250, 300):
        table, stats = found(run_of(community(420), cycles=cycles)[0])
        assert_about(table, community(200))
        assert "cut to 200 bases" in stats["note"] and "trunc_len" in stats["note"]
    assert_about(found(run_of(community(420))[0], trunc_len=120)[0], community(120))


def test_reads_that_were_trimmed_by_quality_get_a_length():
    rng = np.random.default_rng(0)
    reads = Sequences.from_text([GENES["r0"][: rng.integers(170, 240)] for _ in range(99)])
    assert found(reads)[0] == {GENES["r0"][:150]: 99}
    assert found(reads, trunc_len=170)[0] == {GENES["r0"][:170]: 99}


def test_mates_that_do_not_meet_are_joined_the_same_in_every_run():
    joined = {each[:200] + "N" * 10 + each[-200:]: reads for each, reads in community(700).items()}
    for cycles in (250, 300):
        table, stats = found(run_of(community(700), cycles=cycles))
        assert_about(table, joined)
        assert stats["joined"] == stats["kept"]


def test_mates_too_poor_to_merge_one_by_one_still_count_as_their_molecule():
    table, stats = found(run_of(community(430), cycles=250, worst=5))
    assert table.keys() == community(430).keys() and stats["kept"] > 250


def test_every_read_that_is_left_out_has_its_reason():
    rng, (a, b, _, _) = np.random.default_rng(0), community(240)
    words = (
        "".join("ACGT"[word >> 2 * place & 3] for place in range(14, -1, -1))
        for word in phix._WORDS[:8]
    )
    members = {
        a: 60,
        b: 50,
        a[:120] + b[120:]: 6,
        random_dna(rng, 240): 5,
        GENES["r30"][:240]: 1,
        "": 3,
    }
    reads = [V4[0] + each + other_strand(V4[1]) for each in Counter(members).elements()]
    reads += ["".join(words)] * 4 + [GENES[f"r{5 * n}"][300 + 40 * n :][:240] for n in range(7)]
    reference = train(list(GENES), Sequences.from_text(map(other_strand, GENES.values())))
    table, stats = found(Sequences.from_text(reads), reference=reference)
    assert table == {other_strand(a): 60, other_strand(b): 50}
    assert stats["too-short":"rare"].to_dict() == {
        "too-short": 3,
        "no-primer": 7,
        "low-quality": 0,
        "phix": 4,
        "off-target": 5,
        "chimeric": 6,
        "rare": 1,
    }


def test_a_novel_organism_is_not_off_target():
    novel = mutated(np.random.default_rng(0), GENES["r0"][:253], 0.12)
    reference = train(list(GENES), Sequences.from_text(GENES.values()))
    assert found(Sequences.from_text([novel] * 9), reference=reference)[0] == {novel: 9}


def test_noisy_long_reads_on_both_strands_give_exact_genes():
    rng = np.random.default_rng(0)
    members = {GENES["r0"]: 40, edited(rng, GENES["r0"], 6, "s"): 25, GENES["r20"]: 20}
    reads = [mutated(rng, each, 0.02) for each in Counter(members).elements()]
    copies = rng.choice(3, (len(reads), 900), p=[0.01, 0.98, 0.01])
    reads = ["".join(map(str.__mul__, *each)) for each in zip(reads, copies.tolist(), strict=True)]
    reads[::5] = map(other_strand, reads[::5])
    table, stats = found(scored(reads, [np.full(len(read), 14) for read in reads]))
    assert_about(table, members)
    assert stats["error-rate"] == pytest.approx(0.04, abs=0.005)


def test_a_sample_that_loses_most_reads_is_told_why_and_an_empty_one_is_zeros():
    rng = np.random.default_rng(0)
    samples = {
        "fine": [GENES["r0"][:240]] * 9,
        "empty": [],
        "thin": [random_dna(rng, 240) for _ in range(9)],
    }
    result = denoise({name: Sequences.from_text(reads) for name, reads in samples.items()})
    assert result.counts.toarray().tolist() == [[0], [9], [0]]
    assert result.stats.at["thin", "note"].startswith(
        "Only 0 of 9 reads are kept: 9 resemble too few"
    )
    with pytest.raises(ValueError, match=r"No sample has a variant. In 'thin': Only 0 of 9"):
        denoise({"thin": Sequences.from_text(samples["thin"])})


@pytest.mark.parametrize("seed", range(3))
def test_order_jobs_and_other_samples_change_nothing(seed):
    rng = np.random.default_rng(seed)
    members = {
        mutated(rng, GENES["r0"][:300], 0.01): int(reads) for reads in rng.integers(1, 40, 12)
    }
    mates = run_of(members, seed=seed, worst=8)
    order = rng.permutation(len(mates[0]))
    shuffled = tuple(
        scored([mate.to_text()[row] for row in order], mate.qualities.reshape(-1, 250))
        for mate in mates
    )
    alone, together = (
        denoise({"s": mates}),
        denoise({"s": shuffled, "t": run_of(community(300))}, jobs=4),
    )
    assert alone.stats.loc["s"].equals(together.stats.loc["s"])
    columns = [together.feature_ids.index(name) for name in alone.feature_ids]
    assert together.counts[0, columns].toarray().tolist() == alone.counts.toarray().tolist()


def variants_of(reads):
    reads = reads if isinstance(reads, Sequences) else Sequences.from_text(reads)
    recipe = Recipe(survey({"s": reads}), exact=False)
    return find_variants(dereplicate(inserts_of(reads, recipe)).groups[0], recipe)


def test_a_lone_relative_that_a_noisy_founder_let_in_is_parted_again():
    rng, true = np.random.default_rng(0), GENES["r0"][:400]
    reads = [mutated(rng, true, 0.03) for _ in range(60)]
    reads += [substituted(true, *range(first, 270, 9)) for first in range(4)]
    assert variants_of(scored(reads, [np.full(400, 15)] * 64)).reads.tolist() == [60, 1, 1, 1, 1]


def test_the_error_rate_is_learnt_where_qualities_are_too_kind():
    rng = np.random.default_rng(0)
    reads = [mutated(rng, GENES["r0"][:300], 0.006) for _ in range(400)]
    found = variants_of(scored(reads, [38 + np.arange(300) % 3] * 400))
    assert found.error_rate == pytest.approx(0.006, rel=0.25) and found.reads.tolist() == [400]


def test_a_primer_that_lacks_a_base_is_still_cut():
    true = GENES["r0"][:220]
    reads = [V4[0] + true] * 40 + [V4[0][:8] + V4[0][9:] + true] * 6
    assert variants_of(reads).primed.tolist() == [46]


def test_a_variant_that_two_others_spell_is_a_chimera_only_if_they_are_far_commoner():
    a = GENES["r0"][:240]
    b, variant = substituted(a, 10, 40, 70, 100, 220), substituted(a, 220)
    assert variant in found(Sequences.from_text([a] * 90 + [b] * 80 + [variant] * 30))[0]
    assert variant not in found(Sequences.from_text([a] * 300 + [b] * 280 + [variant] * 30))[0]


def test_reads_that_are_part_of_a_commoner_sequence_count_as_it():
    true = GENES["r0"][:420]
    reads = [V4[0] + true + other_strand(V4[1])] * 20 + [V4[0] + true + "ACGTTGCA" * 4] * 5
    assert found(Sequences.from_text(reads))[0] == {true: 25}


def test_mates_that_never_merge_one_by_one_do_as_a_consensus():
    true, rows = GENES["r0"][:286], range(12)
    # Each first mate has lost another few of the 14 bases that overlap.
    firsts = [true[: 136 + row % 3 * 4] + "NNNN" + true[140 + row % 3 * 4 : 150] for row in rows]
    mates = Sequences.from_text(firsts), Sequences.from_text([other_strand(true)[:150]] * 12)
    assert found(mates)[0] == {true: 12}


@pytest.mark.parametrize("rate", [0.02, 0.04, 0.08])
def test_noisy_reads_with_no_qualities_give_their_variants_and_their_error_rate(rate):
    rng, members = (
        np.random.default_rng(0),
        {GENES[name][:240]: 100 for name in ("r0", "r4", "r20")},
    )
    table, stats = found(
        Sequences.from_text([mutated(rng, each, rate) for each in Counter(members).elements()])
    )
    assert table == pytest.approx(members, rel=0.02 if rate < 0.05 else 0.15)
    assert stats["error-rate"] == pytest.approx(rate, rel=0.15)


def test_a_near_variant_is_no_chimera_if_its_parents_could_hardly_have_crossed():
    a = GENES["r0"][:240]
    b, variant = substituted(a, 10, 40, 70, 215, 220), substituted(a, 220)
    assert variant in found(Sequences.from_text([a] * 300 + [b] * 280 + [variant] * 30))[0]

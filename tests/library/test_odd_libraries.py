"""Libraries that look like others, and those whose reads cannot be given one id an organism."""

from collections import Counter

import numpy as np
import pytest

from q2_quikr.composition import Sequences, reconstruct, train
from q2_quikr.library.columns import Columns
from q2_quikr.library.surveying import survey
from q2_quikr.sequences.cutting import cut
from tests.library.libraries import ITS1, UNLISTED, V3_V4, V4, assert_all_about, pairs_of
from tests.library.made_runs import (
    ORGANISMS,
    joined,
    members_of,
    molecules_of,
    read_as_pairs,
    read_by_nanopore,
    read_singly,
    tables_of,
)
from tests.synthetic import other_strand, random_dna
from tests.variants.plain import scored

LERAY = "GGWACWGGWTGAACWGTWTAYCCYCC", "TAAACTTCAGGGTGACCAAAAAATCA"


def test_an_unlisted_primer_of_a_cocktail_ends_where_the_listed_one_does():
    members = members_of(170)
    forward, listed = "GTCGGTAAAACTCGTGCCAGC", "CATAGTGGGGTATCTAATCCCAGTTTG"
    unlisted = "CTTAGCAGGCTGTCTAGTCACCGTTAG"
    both = [pairs_of(members, (forward, each), 150, spacers=6) for each in (listed, unlisted)]
    assert_all_about({"s": joined(*both)}, {each: 2 * reads for each, reads in members.items()})


@pytest.mark.parametrize(
    "start",
    [
        "AAGTCGTAACAAGGTTTCCGTAGGTGAACCTGCGGAAGGATCATTA",
        "GTAGGTGAACCTGCGGAAGGATCATTA",
        "CACCGCGGTTATACGAGAG",
    ],
)
def test_a_genes_start_stays_on_where_reads_hold_only_their_far_primer(start):
    members = {start + member: reads for member, reads in members_of(150).items()}
    assert_all_about({"s": read_singly(molecules_of(members, ("", ITS1[1])))}, members)


@pytest.mark.parametrize("past", [0, 5])
def test_a_listed_site_where_trimmed_reads_happen_to_stop_is_no_primer(past):
    site = other_strand("GGACTACCAGGGTATCTAAT")
    members = {
        gene[:212] + site + gene[300 : 300 + past]: reads for gene, reads in members_of(400).items()
    }
    reads = read_singly(molecules_of(members), 232 + past)
    assert_all_about({"s": reads}, members)


def test_a_listed_primer_with_an_unlisted_partner_is_cut_exactly():
    primers = "ACTGGYATTAGCTRCACCTG", "GGATTGCGCTGTTATCCC"
    (amplicon,) = survey({"s": pairs_of(members_of(253), primers)}).amplicons
    assert amplicon.reverse.name == "MarVer3R"


def test_reads_that_were_trimmed_by_quality_count_as_the_whole_amplicon():
    members, rng = members_of(180), np.random.default_rng(0)
    reads = read_singly([each.ljust(219, "A") for each in molecules_of(members, V4)], 219)
    lost = rng.integers(15, 60, len(reads)) * (rng.random(len(reads)) < 0.6)
    assert_all_about({"s": cut(reads, ends=reads.lengths - lost)}, members)


def test_illumina_reads_are_never_searched_as_leniently_as_nanopores():
    primed = molecules_of(members_of(400), V3_V4)
    rng = np.random.default_rng(0)
    strangers = ["CTGCAG" + random_dna(rng, 300) for _ in range(60)]
    assert not survey({"s": read_singly(primed + strangers)}).noisy


def test_an_organism_on_which_the_primer_slips_has_one_id():
    members = members_of(313)
    slipping = next(iter(members))
    others = Counter(members) - Counter({slipping: members[slipping]})
    samples = {
        str(short): pairs_of(others + Counter({slipping[1:]: short, slipping: 120 - short}), LERAY)
        for short in (30, 90)
    }
    assert_all_about(samples, members)


def test_a_site_in_a_few_genes_is_no_primer_where_their_real_one_is_damaged():
    members = members_of(400, 100)
    members["TCGAGAAT" + ORGANISMS[1][500:892]] = 150
    molecules = molecules_of(members, ("CCTACGGGGCGCAGCAG", V3_V4[1]))
    molecules[-20:] = ["CACGG" + each[8:] for each in molecules[-20:]]
    assert [each.name for each in survey({"s": read_as_pairs(molecules)}).amplicons[1:]] == []


@pytest.mark.parametrize(
    ("instrument", "length"), [("Nanopore", 700), ("Nanopore", 240), ("Illumina", 700)]
)
def test_a_tagmented_run_stops_and_gives_the_way_out(instrument, length):
    rng = np.random.default_rng(0)
    genes = [each[:length] for each in ORGANISMS[:2] for each in (each, other_strand(each))]
    pieces = [gene[rng.integers(length - 90) :] for gene in genes for _ in range(150)]
    reads = read_by_nanopore(pieces) if instrument == "Nanopore" else read_as_pairs(pieces, 150)
    layout = survey({"s": reads})
    with pytest.raises(ValueError, match=r"inside their gene, in samples 's'.*`reconstruct`"):
        tables_of({"s": reads}, layout=layout)
    reference = train(["a", "b"], Sequences.from_text(ORGANISMS[:2]))
    counts = reconstruct(reference, {"s": reads}, layout=layout).counts.toarray()
    assert counts.tolist() == [pytest.approx([300, 300], rel=0.1)]


@pytest.mark.parametrize("cycles", [108, 250])
def test_single_reads_from_either_end_of_a_long_amplicon_stop_the_run(cycles):
    reads = joined(*pairs_of(members_of(400), V3_V4, cycles))
    with pytest.raises(ValueError, match=r"341F-805R start at either primer.*both mates"):
        tables_of({"s": reads})


def test_poor_mates_do_not_make_relatives_pass_for_errors():
    rng, gene = np.random.default_rng(0), ORGANISMS[0][:250]
    letters = np.array(list(gene))

    def changed(bases, rates):
        wrong = rng.random(len(bases)) < rates
        return np.where(wrong, rng.choice(list("ACGT"), len(bases)), bases)

    relatives = [changed(letters, 0.04 * (np.arange(250) < 150)) for _ in range(60)]
    qualities = np.where(np.arange(250) < 150, 38, 12 + np.arange(250) % 2)
    rates = np.where(qualities > 30, 0.0005, 0.2)
    reads = ["".join(changed(each, rates)) for each in relatives for _ in range(14)]
    tables, _ = tables_of({"s": scored(reads, [qualities] * len(reads))})
    assert len({each[:150] for each in tables["s"]} & {"".join(r[:150]) for r in relatives}) > 54


def test_an_inner_primers_site_at_which_merged_and_trimmed_reads_all_end_is_the_genes():
    site = other_strand("AAGGCCCGGGAACGTATT")
    genes = [gene[: 330 + 3 * number] + site for number, gene in enumerate(ORGANISMS)]
    assert not survey({"s": Sequences.from_text(genes * 40)}).primers


@pytest.mark.parametrize("samples", [1, 4])
def test_a_gene_that_starts_with_great_variety_shows_no_barcode(samples):
    rng = np.random.default_rng(0)
    reads = read_singly([random_dna(rng, 250) for _ in range(40)] * 12)
    rows = np.arange(len(reads))
    assert not Columns(reads, 0 * rows, rows * samples // len(rows)).barcoded.any()


def test_a_few_barcodes_before_a_primer_of_many_mixed_bases_split_no_organism():
    rng = np.random.default_rng(0)
    members = {random_dna(rng, 253): 30 for _ in range(12)}
    primers = "ACTGGHNRCTAGCTCCA", UNLISTED[1]
    samples = {
        tag: Sequences.from_text(molecules_of(members, primers, (tag, ""), seed=seed))
        for seed, tag in enumerate(["GAAAATTC", "CTCCGCCT", "TGATCGAA", "ACGTTAGG"])
    }
    tables, _ = tables_of(samples)
    assert len({variant for table in tables.values() for variant in table}) == len(members)

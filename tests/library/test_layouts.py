"""Libraries as they are really made, each cut so that one organism has one id."""

import numpy as np
import pytest

from q2_quikr.composition import ScoredSequences, Sequences
from q2_quikr.library.surveying import SurveySettings, survey
from q2_quikr.sequences.cutting import cut
from tests.library.libraries import (
    ITS1,
    PLAIN_UNLISTED,
    TRNL,
    UNLISTED,
    V3_V4,
    V4,
    assert_all_about,
    pairs_of,
)
from tests.library.made_runs import (
    ADAPTER,
    ORGANISMS,
    assert_about,
    joined,
    members_of,
    molecules_of,
    read_as_pairs,
    read_by_nanopore,
    read_singly,
    spelled,
    tables_of,
)
from tests.synthetic import mutated, other_strand, random_dna
from tests.variants.plain import scored


def assert_within(table, members, slack):
    """Each organism has one variant, which lies inside it and lacks few of its bases."""
    inside = {
        member: reads
        for variant, reads in table.items()
        for member in members
        if (variant in member or other_strand(variant) in member)
        and len(member) - len(variant) <= 2 * slack
    }
    assert len(table) == len(members)
    assert_about(inside, members)


def test_a_barcode_that_ends_like_another_primer_is_still_a_barcode():
    members = members_of(400, 20)
    tags = {"a": "ACGTCA", "b": "TTGCAG", "c": "CATGTT"}
    samples = {n: pairs_of(members, V3_V4, tags=(tag, tag)) for n, tag in tags.items()}
    assert_all_about(samples, members)
    assert_all_about({"b": samples["b"]}, members)


def junk_pairs(kind, count):
    rng = np.random.default_rng(1)
    if kind == "masked":
        return (scored(["N" * 35] * count, np.full((count, 35), 2)),) * 2
    if kind == "dimers":
        return pairs_of({random_dna(rng, row % 11) + "": 1 for row in range(11)} | {"": count})
    return read_as_pairs([random_dna(rng, 400) for _ in range(count)])


@pytest.mark.parametrize("kind", ["masked", "dimers", "random"])
def test_a_blank_that_is_mostly_junk_has_the_runs_ends(kind):
    members, kit = members_of(253), members_of(253, 4)
    blank = joined(junk_pairs(kind, 900), pairs_of(kit, spacers=5))
    tables, _ = tables_of({"blank": blank, "s": pairs_of(members, spacers=5)})
    assert_about(tables["s"], members)
    assert_about(tables["blank"], kit)


def test_an_amplicon_is_found_behind_junk_and_other_amplicons_in_its_file():
    first, second = members_of(253), members_of(200, 10, start=400)
    batches = [junk_pairs("random", 1500), pairs_of(first), pairs_of(second, ITS1)]
    samples = {f"s{number}": pairs_of(first, seed=number) for number in range(7)}
    for name in "ab":
        tables, _ = tables_of(samples | {name: lambda: iter(batches)})
        assert_about(tables[name], first | second)


def test_a_short_amplicon_loses_its_primer_and_adapter_however_rare_it_is():
    short, long = ORGANISMS[0][400:550], ORGANISMS[1][:330]
    shares = {"rare": {short: 6, long: 600}, "common": {short: 150, long: 450}}
    samples = {n: read_singly(molecules_of(each, ITS1), 300) for n, each in shares.items()}
    for given in (samples, {"rare": samples["rare"]}):
        assert set(tables_of(given)[0]["rare"]) == {short, long[:200]}


@pytest.mark.parametrize("lengths", [(250, 210), (251, 240, 228)])
def test_trimmed_or_merged_reads_of_several_lengths_are_all_kept(lengths):
    members = {gene[:length]: 200 for gene, length in zip(ORGANISMS, lengths, strict=False)}
    rng = np.random.default_rng(0)
    reads = Sequences.from_text([mutated(rng, each, 0.002) for each in molecules_of(members)])
    assert_all_about({"s": reads}, members)


def test_a_second_amplicon_is_kept_counted_and_can_be_picked():
    first, second = members_of(253, 95), members_of(200, 5, start=400)
    samples = {"s": joined(pairs_of(first), pairs_of(second, ITS1))}
    stats = assert_all_about(samples, first | second).loc["s"]
    assert stats[["amplicon 515F-806R", "amplicon ITS1F-ITS2"]].tolist() == [950, 50]
    stats = assert_all_about(samples, second, amplicon=" its1f-its2").loc["s"]
    assert stats["off-target"] == 950
    with pytest.raises(ValueError, match=r"amplicon 'V4'\. Give one of '515F-806R', 'ITS1F-ITS2'"):
        tables_of(samples, amplicon="V4")


def test_a_panels_amplicons_are_not_taken_for_each_others_chimeras():
    gene, site = ORGANISMS[0], "CCTACGGGAGGCAGCAG"
    inner, outer = gene[100:300], gene[:83] + site + gene[100:300]
    samples = {
        "s": joined(
            pairs_of({inner: 200}, (site, V4[1])),
            pairs_of({outer: 30}, ("AGAGTTTGATCCTGGCTCAG", V4[1])),
        )
    }
    assert_all_about(samples, {inner: 200, outer: 30})


@pytest.mark.parametrize(
    ("primers", "ends"),
    [
        (UNLISTED, {}),
        (PLAIN_UNLISTED, {"spacers": 7}),
        (PLAIN_UNLISTED, {"tags": ("ACGTTGCA", "ACGTTGCA")}),
    ],
    ids=["mixed bases", "spacers", "one tag at both ends"],
)
def test_an_unlisted_primer_shows_by_what_no_gene_has(primers, ends):
    members = members_of(253)
    assert_within(tables_of({"s": pairs_of(members, primers, **ends)})[0]["s"], members, 3)


def test_an_unlisted_primer_shows_by_its_samples_barcodes():
    members, tags = members_of(253, 20), ["ACGTCAGA", "TTGCAGCT", "CATGTTAC"]
    samples = {tag: pairs_of(members, PLAIN_UNLISTED, tags=(tag, tag[::-1])) for tag in tags}
    tables, _ = tables_of(samples)
    assert_within(tables[tags[0]], members, 3)
    assert len(set(map(frozenset, tables.values()))) == 1


def test_an_unlisted_primer_shows_by_the_bases_that_some_of_its_molecules_lack():
    members, rng = members_of(253, 100), np.random.default_rng(0)
    molecules = molecules_of(members, PLAIN_UNLISTED)
    for row, place in zip(range(0, 1000, 25), rng.integers(1, 19, 40), strict=True):
        molecules[row] = molecules[row][:place] + molecules[row][place + 1 :]
    (amplicon,) = survey({"s": read_as_pairs(molecules)}).amplicons
    assert amplicon.forward.sequence.startswith(PLAIN_UNLISTED[0][:18])


@pytest.mark.parametrize("primers", [UNLISTED, PLAIN_UNLISTED])
def test_an_unlisted_amplicon_beside_a_listed_one_loses_its_primers_too(primers):
    first, second = members_of(253, 60), members_of(220, 40, start=400)
    (table,) = tables_of({"s": joined(pairs_of(first), pairs_of(second, primers))})[0].values()
    assert_within(table, first | second, 3)
    assert first.keys() <= table.keys()


@pytest.mark.parametrize("mates", [1, 2])
@pytest.mark.parametrize(
    "start", ["", "GATCCAGTTGACCTGAAGTCGATTGCA", "AAGTCGTAACAAGGTTTCCGTAGGTGAACCTGCGGAAGGATCATTA"]
)
def test_a_genes_conserved_start_is_never_cut(start, mates):
    members = {start + member: reads for member, reads in members_of(300).items()}
    reads = read_as_pairs(molecules_of(members))
    expected = members if mates == 2 else {member[:250]: n for member, n in members.items()}
    assert_all_about({"s": reads if mates == 2 else reads[0]}, expected)


def test_trimmed_and_untrimmed_samples_of_one_amplicon_share_their_ids():
    members = members_of(253)
    assert_all_about({"raw": pairs_of(members), "trimmed": pairs_of(members, ("", ""))}, members)


def test_reads_with_no_primers_on_both_strands_get_one_strand_for_the_run():
    members = members_of(300, 20)
    molecules = molecules_of(members)
    turned = list(map(other_strand, molecules))
    samples = {"a": molecules, "b": turned, "c": molecules[::2] + turned[1::2]}
    tables, _ = tables_of({name: read_as_pairs(each) for name, each in samples.items()})
    assert_within(tables["c"], members, 0)
    assert tables["a"].keys() == tables["b"].keys() == tables["c"].keys()


def test_nanopore_reads_that_fall_short_of_either_end_give_one_id_to_each_organism():
    rng, members = np.random.default_rng(0), dict.fromkeys(ORGANISMS[:6], 30)
    samples = {}
    for name in "abcd":
        cut_short = [
            each[rng.integers(12) : 900 - rng.integers(12)] for each in molecules_of(members)
        ]
        samples[name] = read_by_nanopore(cut_short, seed=ord(name))
    tables, _ = tables_of(samples)
    assert_within(tables["a"], members, 17)
    assert len(set().union(*tables.values())) == 6


@pytest.mark.parametrize("given", [False, True])
@pytest.mark.parametrize("turned", [False, True])
def test_untrimmed_nanopore_reads_of_a_short_amplicon_give_exact_variants(given, turned):
    rng, members = np.random.default_rng(0), members_of(253)
    molecules = molecules_of(members, V4, tags=(random_dna(rng, 67),) * 2)
    molecules[::2] = map(other_strand if turned else str, molecules[::2])
    primers = dict(zip(("f_primer", "r_primer"), V4, strict=True)) if given else {}
    assert_all_about({"s": read_by_nanopore(molecules)}, members, **primers)


def test_long_reads_that_end_inside_their_far_primer_give_whole_amplicons():
    rng, members = np.random.default_rng(0), dict.fromkeys(ORGANISMS[:4], 30)
    molecules = molecules_of(members, ("AGAGTTTGATCMTGGCTCAG", "CGGTTACCTTGTTACGACTT"))
    molecules[::2] = map(other_strand, molecules[::2])
    lead = "TTGTACTTCGTTCAGTTACGTATTGCT" + random_dna(rng, 30)
    reads = [lead[rng.integers(9) :] + each[: -rng.integers(8, 15)] for each in molecules]
    assert_all_about({"s": read_by_nanopore(reads)}, members)


def test_reads_that_broke_off_count_as_the_whole_amplicon():
    rng, members = np.random.default_rng(0), members_of(430)
    molecules = molecules_of(members, V3_V4)
    molecules[:100] = [each[: rng.integers(250, 256)] for each in molecules[:100]]
    assert_all_about({"s": read_by_nanopore(molecules)}, members)


@pytest.mark.parametrize("mates", [1, 2])
def test_short_inserts_between_both_primers_are_kept_and_dimers_are_not(mates):
    rng = np.random.default_rng(0)
    members = {random_dna(rng, length): 40 for length in (14, 22, 31, 51, 60)}
    dimers = {random_dna(rng, length): 5 for length in range(11)}
    reads = pairs_of(members | dimers, TRNL, 150, spacers=4)
    stats = assert_all_about({"s": reads if mates == 2 else reads[0]}, members)
    assert stats.at["s", "too-short"] == 55


def test_primer_dimers_are_too_short():
    rng, members = np.random.default_rng(0), members_of(253)
    dimers = {random_dna(rng, row % 11): 5 for row in range(30)}
    stats = assert_all_about({"s": pairs_of(members | dimers, spacers=5)}, members)
    assert stats.at["s", "too-short"] == sum(dimers.values())


@pytest.mark.parametrize("cycles", [250, 275, 500])
def test_single_reads_with_spacers_are_cut_alike_whatever_the_cycles(cycles):
    reads = read_singly(molecules_of(members_of(700), V3_V4, spacers=7), cycles)
    assert_all_about({"s": reads}, members_of(200))


@pytest.mark.parametrize("quality", [0, 2])
def test_qualities_that_are_all_the_lowest_are_taken_as_none(quality):
    members, mates = members_of(253), pairs_of(members_of(253))
    flat = tuple(ScoredSequences(m.codes, m.offsets, 0 * m.qualities + quality) for m in mates)
    assert_all_about({"s": flat}, members)


@pytest.mark.parametrize("length", [240, 250])
def test_ragged_samples_follow_the_runs_ends(length):
    rng, members = np.random.default_rng(0), members_of(length, 60)
    samples = {f"s{n}": read_singly(molecules_of(members), length, n) for n in range(6)}
    for name in ("s1", "s4"):
        ends = np.minimum(rng.integers(170, length + 20, 600), length)
        samples[name] = cut(samples[name], ends=ends)
    assert_all_about(samples, members)


def test_dark_second_mates_and_dark_reads_give_no_variant():
    rng, members = np.random.default_rng(0), members_of(300, 100)
    first, second = pairs_of(members, ("", ""))
    second.codes.reshape(1000, -1)[::10] = 2
    stats = assert_all_about({"s": (first, second)}, {m: n * 0.9 for m, n in members.items()})
    assert stats.at["s", "low-quality"] == 100
    dark = scored([mutated(rng, "G" * 250, 0.08) for _ in range(500)])
    stats = assert_all_about({"s": joined(first, dark)}, members_of(250, 100))
    assert stats.at["s", "too-short"] == 500


def test_adapter_dimers_give_no_variant():
    members = members_of(253)
    dimers = (scored([(ADAPTER + "GATTACA" * 40)[:250]] * 200),) * 2
    for primers in (V4, ("", "")):
        assert_all_about({"s": joined(pairs_of(members, primers), dimers)}, members)


def test_a_run_that_mostly_cannot_be_cut_stops_and_names_its_samples():
    members = members_of(253)
    samples = {name: pairs_of(members, seed=ord(name)) for name in "abc"}
    for name in "ab":
        samples[name][1].qualities[:] = 2
    with pytest.raises(ValueError, match=r"6[67]% .* in samples 'a', 'b'\. .*first mates alone"):
        tables_of(samples)
    samples["a"] = pairs_of(members)
    tables, stats = tables_of(samples)
    assert_about(tables["c"], members)
    assert stats.at["b", "note"].startswith("Only 0 of 400 reads are kept")


def test_given_primers_are_paired_in_order_and_cut_exactly():
    first, second = members_of(253), members_of(220, start=400)
    other = "GGTCATCGATTAGCAAGTC", "CATTGCGGATAACTGGTCA"
    samples = {"s": joined(pairs_of(first, UNLISTED), pairs_of(second, other))}
    f_primer, r_primer = (f"{a}, {b.lower()}," for a, b in zip(UNLISTED, other, strict=True))
    assert_all_about(samples, first | second, f_primer=f_primer, r_primer=r_primer)
    with pytest.raises(ValueError, match="f_primer has 2 primers and r_primer has 3"):
        SurveySettings(f_primer, r_primer + V4[1])


@pytest.mark.parametrize("seed", range(6))
def test_order_a_blank_junk_and_barcodes_change_no_id(seed):
    rng, members = np.random.default_rng(seed), members_of(int(260 + 30 * seed), 20)
    primers, mates = [V4, V3_V4, UNLISTED][seed % 3], slice(1 + seed % 2)

    def run(tags):
        return {
            name: pairs_of(members, primers, seed=seed + row, tags=tags[row])[mates]
            for row, name in enumerate("abcde")
        }

    plain = run([("", "")] * 5)
    expected = set(tables_of(plain)[0]["a"])
    order = rng.permutation(200)
    changed = [
        {name: tuple(cut(mate, order) for mate in plain[name]) for name in reversed(plain)},
        plain
        | {"blank": junk_pairs("masked", 300)[mates], "junk": junk_pairs("random", 500)[mates]},
        run([(spelled(rng, "N" * 8), spelled(rng, "N" * 8)) for _ in range(5)]),
        {"a": plain["a"]},
    ]
    assert len(expected) == 8
    for samples in changed:
        assert set(tables_of(samples)[0]["a"]) == expected


def test_a_saved_layout_gives_a_later_run_the_same_ids():
    members = members_of(700)
    layout = survey({"s": read_singly(molecules_of(members, UNLISTED), 200)})
    earlier = tables_of({"s": read_singly(molecules_of(members, UNLISTED), 200)}, layout=layout)[0]
    later = read_singly(molecules_of(members, UNLISTED, ("ACGTCA", "")), 300)
    assert tables_of({"s": later}, layout=layout)[0]["s"].keys() == earlier["s"].keys()


@pytest.mark.parametrize(
    ("saved", "later", "why"),
    [
        (
            (V4, 250, 2, 0),
            (ITS1, 250, 2, 0),
            "cannot cut 100% of them, in samples 'late'. They are ITS1F-ITS2",
        ),
        ((V4, 250, 2, 0), (("", ""), 250, 2, 0), "They are no-primers"),
        ((("", ""), 250, 2, 0), (V4, 250, 2, 0), "They are 515F-806R"),
        ((V4, 250, 2, 0), (V4, 250, 1, 0), "they are single reads, and it is for pairs"),
        ((V4, 250, 1, 0), (V4, 150, 1, 0), "reads of up to 150 bases"),
        ((V4, 250, 2, 0), (V4, 150, 2, 0), "they have 150 bases, and it is for 250"),
        ((("", ""), 250, 1, 0), (("", ""), 150, 1, 0), "they have 150 bases, and it is for 250"),
        ((("", ""), 250, 2, 0), (("", ""), 250, 2, 5), "another gene, strand or place"),
        ((("", ""), 250, 2, 0), (("", ""), 250, 2, 450), "another gene, strand or place"),
    ],
)
def test_reads_that_do_not_fit_a_saved_layout_stop_the_run(saved, later, why):
    def reads(primers, cycles, mates, start):
        return pairs_of(members_of(400, 10, start), primers, cycles)[:mates]

    layout = survey({"early": reads(*saved)})
    assert tables_of({"again": reads(*saved)}, layout=layout)[0]["again"]
    with pytest.raises(ValueError, match=f"do not fit the layout: .*{why}"):
        tables_of({"late": reads(*later)}, layout=layout)


def test_failed_clusters_are_no_amplicon():
    rng, members = np.random.default_rng(0), members_of(253)
    junk = "".join(rng.choice(list("CT"), 250))
    failed = (scored([mutated(rng, junk, 0.01) for _ in range(40)]),) * 2
    layout = survey({"s": joined(pairs_of(members), failed)})
    assert [each.name for each in layout.amplicons] == ["515F-806R"]


def test_listed_sites_just_inside_both_mates_are_cut():
    members, primers = members_of(120), ("GACGAGAAGACCCTATGGAGCT", "TCCGAGGTCACCCCAACC")
    assert_all_about({"s": pairs_of(members, primers, 150)}, members)


@pytest.mark.parametrize("mates", [1, 2])
@pytest.mark.parametrize(
    "spacers",
    [["", "T", "GT", "ACT", "GACT"], [*"ACGT", "", "CT", "AC", "GCT", "AAT", "ACG", "TTGA"]],
)
def test_a_spacer_that_spells_the_start_of_another_primer_is_still_a_spacer(spacers, mates):
    members = members_of(400, 60)
    molecules = molecules_of(members, ("CCTACGGGAGGCAGCAG", V3_V4[1]))
    molecules = [spacers[row % len(spacers)] + each for row, each in enumerate(molecules)]
    expected = members if mates == 2 else members_of(200, 60)
    assert_all_about({"s": read_as_pairs(molecules)[:mates]}, expected)


def test_a_site_where_a_few_long_reads_stop_is_not_asked_of_the_rest():
    members = dict.fromkeys(ORGANISMS[:4], 200)
    molecules = molecules_of(members, ("AGAGTTTGATCMTGGCTCAG", ""))
    molecules[:12] = [each + other_strand("CCCGGGAACGTATTCACC") for each in molecules[:12]]
    (amplicon,) = survey({"s": read_by_nanopore(molecules)}).amplicons
    assert amplicon.forward.name.startswith("27F") and amplicon.reverse is None


def flawless_pairs(members):
    return read_as_pairs(molecules_of(members, V4), errors=0)


def counted_stream(batches, passes):
    def stream():
        passes.append(0)
        for batch in batches:
            passes[-1] += 1
            yield batch

    return stream


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_amplicon_late_in_a_deep_file_is_found_whatever_work_the_survey_serves(jobs):
    first, second = members_of(253, 200), members_of(200, 20, start=400)
    samples = {"s": counted_stream([*[flawless_pairs(first)] * 8, pairs_of(second, ITS1)], [])}
    expected = {member: 8 * reads for member, reads in first.items()} | second
    assert_all_about(samples, expected, jobs=jobs)
    assert_all_about(samples, second, amplicon="ITS1F-ITS2")
    assert [each.name for each in survey(samples).amplicons] == ["515F-806R", "ITS1F-ITS2"]


def test_an_ordinary_deep_file_is_read_through_only_once():
    members, passes = members_of(253, 200), []
    stream = counted_stream([flawless_pairs(members)] * 20, passes)
    assert_all_about({"s": stream}, {member: 20 * reads for member, reads in members.items()})
    assert passes == [6, 20]


def test_unlisted_primers_of_long_reads_that_end_inside_them_give_one_id_for_both_strands():
    rng, members = np.random.default_rng(0), dict.fromkeys(ORGANISMS[:4], 60)
    molecules = molecules_of(members, UNLISTED)
    molecules[::2] = map(other_strand, molecules[::2])
    lead = "TTGTACTTCGTTCAGTTACGTATTGCTGGTGCTGAAGAAAGTTGTCGGTGTCTTTGTGTTAACCTTTCTGTTGGTGCTGATATTGC"
    reads = [lead[rng.integers(9) :] + each[: -rng.integers(14, 17)] for each in molecules]
    assert_within(tables_of({"s": read_by_nanopore(reads)})[0]["s"], members, 3)


def test_a_site_that_ragged_reads_run_through_is_no_primer():
    rng, site = np.random.default_rng(0), other_strand("GGACTACCAGGGTATCTAATCC")
    members = {gene[:330] + site + gene[330:500]: 400 for gene in ORGANISMS}
    reads = [each[: rng.integers(300, 420)] for each in molecules_of(members)]
    assert [each.name for each in survey({"s": scored(reads)}).amplicons] == ["no-primers"]


def test_a_run_that_is_mostly_long_dimers_keeps_none_of_them():
    members = members_of(253, 10)
    assert_all_about({"s": pairs_of(members | {"GAAAGAGTTATT": 900})}, members)

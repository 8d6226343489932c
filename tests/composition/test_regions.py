"""Several regions of one gene, whose answers are worked out by hand."""

import numpy as np
import pytest

from q2_quikr.composition import Sequences, reconstruct, train
from q2_quikr.composition.reconstruction import Reconstructor
from q2_quikr.library.layout import Amplicon, Layout, Primer
from q2_quikr.naming.settings import FitSettings
from tests.library.made_runs import molecules_of
from tests.synthetic import GENES, LABELS, mutated, other_strand, random_dna, substituted

PRIMERS = [
    ("AGAGTTTGATCMTGGCTCAG", "ATTACCGCGGCTGCTGG"),
    ("GTGYCAGCMGCCGCGGTAA", "GGACTACNVGGGTWTCTAAT"),
    ("GGAGGAAGGTGGGGATGAC", "AAGGCCCGGGAACGTATT"),
]
REGIONS = [slice(20, 240), slice(300, 520), slice(600, 820)]
PLAIN = str.maketrans("NVW", "AAA")
ITS1 = "CTTGGTCATTTAGAGGAAGTAA", "GCTGCGTTCTTCATCGATGC"


def reads_of(members, depths=(1, 1, 1)):
    """`members` are genes, each with its reads, or with its reads in each region."""
    reads = []
    for row, (region, primers) in enumerate(zip(REGIONS, PRIMERS, strict=True)):
        for gene, counts in members.items():
            count = np.broadcast_to(counts, 3)[row] * depths[row]
            reads += molecules_of({gene[region]: count}, primers)
    return reads


def table_of(genes, reads, labels=None, **options):
    reference = train(list(genes), Sequences.from_text(genes.values()), labels)
    found = reconstruct(reference, {"s": Sequences.from_text(reads)}, **options)
    assert found.counts.sum() == found.stats.at["s", "assigned"]
    return dict(zip(found.feature_ids, found.counts.toarray()[0].tolist(), strict=True)), found


def test_a_reference_that_each_region_ties_with_another_is_told_by_all():
    true = GENES["r0"]
    places = 100, 400, 700
    genes = {f"a{kept}": substituted(true, *(set(places) - {kept})) for kept in places}
    genes |= {"true": true, "other": GENES["r20"]}
    reads = reads_of({true: 300, GENES["r20"]: 100})
    assert table_of(genes, reads)[0] == {"true": 900, "other": 300}
    assert "true" not in table_of(genes, reads, amplicon="515F-806R")[0]


def test_organisms_that_share_a_region_share_its_reads_as_the_others_say():
    genes = {"a": GENES["r0"], "b": substituted(GENES["r0"], 100, 110, 700, 710)}
    table, _ = table_of(genes, reads_of({genes["a"]: 400, genes["b"]: 100}))
    assert table == pytest.approx({"a": 1200, "b": 300}, abs=2)


def test_neither_depth_nor_a_primer_that_misses_decides_an_abundance():
    members = dict.fromkeys(list(GENES.values())[::4], 100)
    members[GENES["r0"]] = (100, 0, 100)
    table, _ = table_of(GENES, reads_of(members, (1, 9, 2)))
    assert np.ptp(list(table.values())) < 0.06 * np.mean(list(table.values())) and len(table) == 9


@pytest.mark.parametrize("seed", range(4))
def test_a_novel_organism_is_one_feature_whichever_relative_each_region_is_nearest(seed):
    rng = np.random.default_rng(seed)
    genes = {f"kin{n}": mutated(rng, GENES["r0"], 0.015) for n in range(6)} | {"b": GENES["r20"]}
    table, found = table_of(
        genes, reads_of({mutated(rng, GENES["r0"], 0.02): 200, genes["b"]: 100})
    )
    assert sorted(table.values()) == [300, 600] and 0.95 < found.identities.min() < 0.985


def test_a_novel_organism_stays_whole_where_one_region_matches_another_reference_exactly():
    novel = substituted(GENES["r0"], *range(40, 220, 40), 400, *range(620, 800, 40))
    genes = {"near": GENES["r0"], "b": GENES["r20"]}
    genes["in-v4"] = GENES["r10"][:280] + novel[280:540] + GENES["r10"][540:]
    assert table_of(genes, reads_of({novel: 200, genes["b"]: 100}))[0] == {"near": 600, "b": 300}


def test_a_name_uses_every_region():
    twin = substituted(GENES["r0"], *range(30, 230, 8), *range(610, 810, 8))
    genes = GENES | {"twin": twin}
    labels = [*LABELS.values(), LABELS["r0"].rsplit("g__", 1)[0] + "g__Twin"]
    reads = reads_of({twin: 100})
    assert table_of(genes, reads, labels)[1].lineages[0][-1] == "g__Twin"
    assert table_of(genes, reads, labels, amplicon="515F-806R")[1].lineages[0][-1][0] == "f"


def test_another_gene_keeps_its_own_reads():
    spacer = random_dna(np.random.default_rng(0), 220)
    reads = reads_of({GENES["r0"]: 100}) + molecules_of({spacer: 900}, ITS1)
    assert table_of(GENES | {"fungus": spacer}, reads)[0] == {"r0": 300, "fungus": 900}


def test_references_that_no_region_tells_apart_are_one_feature():
    genes = {"a": GENES["r0"], "b": substituted(GENES["r0"], 270), "c": GENES["r20"]}
    labels = ["g__Same", "g__Same", "g__Other"]
    table, _ = table_of(genes, reads_of({genes["b"]: 200, genes["c"]: 100}), labels)
    assert sorted(table.values()) == [300, 600]


def test_a_trace_of_another_region_changes_no_other_count():
    members = {GENES["r0"]: (0, 3000, 0), GENES["r20"]: (60, 1000, 0)}
    assert table_of(GENES, reads_of(members))[0] == {"r0": 3000, "r20": 1060}


def test_regions_that_amplify_different_organisms_keep_their_own_reads():
    """So it is with primers for bacteria beside those for archaea."""
    members = {GENES["r0"]: (3000, 0, 0), GENES["r1"]: (30, 0, 0), GENES["r2"]: (20, 0, 0)}
    members |= {GENES["r20"]: (0, 400, 0), GENES["r21"]: (0, 10, 0)}
    table, _ = table_of(GENES, reads_of(members))
    assert table == {"r0": 3000, "r1": 30, "r2": 20, "r20": 400, "r21": 10}


def test_a_cocktails_amplicons_of_one_stretch_are_added_up():
    """Each primer suits one of the organisms, so neither amplicon shows their shares."""
    reads = molecules_of({GENES["r0"][20:240]: 1800, GENES["r20"][20:240]: 200}, PRIMERS[0])
    reads += molecules_of({GENES["r0"][35:245]: 60, GENES["r20"][35:245]: 340}, PRIMERS[2])
    table, found = table_of(GENES, reads)
    assert table == {"r0": 1860, "r20": 540}
    assert found.stats.filter(like="amplicon ").to_numpy().tolist() == [[2000, 400]]


def test_primers_that_reads_only_run_into_make_no_regions():
    """Reads that stop short go to another amplicon, which is then no sample of the community."""
    ends = [Primer(str(row), reverse) for row, (_, reverse) in enumerate(PRIMERS[:2])]
    layout = Layout(tuple(Amplicon(reverse=end) for end in ends), longest=300, lead=40)
    reads = []
    for end, counts in zip(ends, ((900, 100), (20, 180)), strict=True):
        for name, count in zip(("r0", "r20"), counts, strict=True):
            reads += [GENES[name][20:240] + other_strand(end.sequence.translate(PLAIN))] * count
    reference = train(list(GENES), Sequences.from_text(GENES.values()))
    calls = Reconstructor(reference, FitSettings(), 1).from_reads(
        {"s": Sequences.from_text(reads)}, layout
    )["s"]
    assert calls.reads.tolist() == [920, 280] and calls.stats["amplicon none-1"] == 200

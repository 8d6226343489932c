from q2_quikr import lineages
from q2_quikr.evaluation.taxa import headline_rank, ranks


def by_name(*labels):
    return {rank.name: rank for rank in ranks([lineages.split(label) for label in labels])}


def test_prefixes_roots_and_padding_make_no_difference():
    found = by_name("d__B; p__P", "D_0__B;D_1__P;", "Root;B;P", "B;P;__", "d__B; p__P; c__; o__")
    assert list(found) == ["domain", "phylum"]
    assert found["phylum"].taxa == [("B", "P")]


def test_a_gap_in_a_lineage_is_unresolved_at_that_rank_only():
    found = by_name("k__B; p__; c__C", "k__B", "Unassigned")
    assert found["phylum"].labels().tolist() == ["B (unresolved)", "Unassigned"]
    assert found["class"].labels().tolist() == ["C", "B (unresolved)", "Unassigned"]
    assert found["class"].unresolved.tolist() == [False, True, True]


def test_no_two_taxa_share_a_label():
    labels = by_name("B;P;Same", "B;Q;Same", "A;Q;Same", "B;Q;Own")["class"].labels()
    assert labels.tolist() == ["Same in P", "Same in B; Q; Same", "Same in A; Q; Same", "Own"]


def test_reports_open_on_genus_or_the_lowest_named_rank():
    assert headline_rank(["family", "genus", "species", "feature"]) == "genus"
    assert headline_rank(["phylum", "class", "feature"]) == "class"
    assert headline_rank(["feature"]) == "feature"

"""How far a sequence is named, and whether the confidence of a name can be believed."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.optimize

from q2_quikr.composition import Sequences, train
from q2_quikr.naming import calibration, classify
from q2_quikr.naming.calibration import draw_trials, fit_logistic, weigh_trials, weigh_unnamed
from q2_quikr.naming.classification import Classifier
from q2_quikr.naming.evidence import IndexedReference
from q2_quikr.naming.settings import FitSettings
from tests.synthetic import GENES, WINDOW, mutated, other_strand, random_dna, substituted

RUSSULA = "k__Fungi;p__B;c__A;o__R;f__Russulaceae;g__Russula"


def trained(labelled):
    texts, labels = zip(*labelled, strict=True)
    return train([f"{row:03}" for row in range(len(texts))], Sequences.from_text(texts), labels)


def last_names(reference, *texts, **options):
    found = classify(reference, Sequences.from_text(texts), **options)
    return [lineage[-1] if lineage else None for lineage in found.lineages]


@pytest.mark.parametrize("placeholder", ["unidentified", "uncultured", "Incertae_sedis", ""])
def test_a_placeholder_neither_vetoes_a_name_nor_is_one(placeholder):
    labelled = [
        (GENES["r0"], f"{RUSSULA};s__{name}") for name in (placeholder, *["Russula_emetica"] * 6)
    ]
    labelled.append((GENES["r9"], f"{RUSSULA};s__{placeholder}"))
    assert last_names(trained(labelled), GENES["r0"], GENES["r9"]) == [
        "s__Russula_emetica",
        "g__Russula",
    ]


@pytest.mark.parametrize(("first", "second"), [(150, 150), (200, 100), (100, 200)])
@pytest.mark.parametrize("species", [False, True])
def test_genera_that_share_a_window_give_their_ancestor_in_any_order(first, second, species):
    genera = ["A"] * first + ["B"] * second
    labels = [
        f"D;P;C;O;F;{genus}" + f";{genus} kind{row}" * species for row, genus in enumerate(genera)
    ]
    for ordered in (labels, labels[::-1]):
        assert last_names(
            trained((GENES["r0"], label) for label in ordered), GENES["r0"][WINDOW]
        ) == ["F"]


def test_the_cautious_limits_follow_ranks_and_not_places():
    relative = substituted(GENES["r0"][WINDOW], *range(10, 250, 20))
    nine = "Eukaryota;TSAR;Alveolata;Dinoflagellata;Dinophyceae;Order;Family;Genus;Genus_species"
    for label in (
        nine,
        "d__B;k__K;p__P;c__C;o__O;f__Family;g__Genus;s__x",
        "tax=d:B,p:P,f:Family,g:Genus",
    ):
        assert last_names(trained([(GENES["r0"], label)]), relative)[0].endswith("Family")


def test_a_sequence_may_overhang_its_reference_and_lie_on_either_strand():
    rng = np.random.default_rng(0)
    reference = trained(
        [(GENES["r0"][:140], f"{RUSSULA};s__a"), (GENES["r1"][:140], f"{RUSSULA};s__b")]
    )
    read = random_dna(rng, 110) + GENES["r1"][:140] + random_dna(rng, 40)
    assert last_names(reference, read, other_strand(read)) == ["s__b"] * 2


def test_a_conserved_stretch_does_not_name_a_sequence_that_otherwise_differs():
    read = GENES["r0"][:120] + random_dna(np.random.default_rng(0), 200)
    reference = trained([(GENES["r0"], f"{RUSSULA};s__a")])
    assert last_names(reference, read) != last_names(reference, read, confidence=0) == ["s__a"]
    assert last_names(reference, read)[0] not in ("g__Russula", "s__a")


def test_a_primer_dimer_is_unassigned():
    sites = "CCTACGGGAGGCAGCAG", "GGATTAGATACCCTGGTAGTC"
    reference = trained([(sites[0] + GENES["r0"][:420] + sites[1], RUSSULA)])
    assert last_names(reference, "".join(sites), confidence=0) == [None]


def test_the_evidence_of_a_worked_case():
    """The query is 1 base from two references of G, 2 from one of H, and 3 from an unnamed one."""
    query = GENES["r0"][:250]
    cases = [((50,), "F;G"), ((50,), "F;G"), ((100, 150), "F;H"), ((30, 120, 200), "F")]
    indexed = IndexedReference(
        trained((substituted(query, *sites), label) for sites, label in cases)
    )
    family, genus = indexed.find_evidence(Sequences.from_text([query])).evidence[0]
    genes = [substituted(query, *sites) for sites, _ in cases[1:]]
    shared = np.array([sum(gene[at : at + 8] in query for at in range(243)) for gene in genes])
    distances = 1 - (shared / 243) ** (1 / 8)
    votes = [2, 1, 1] * np.exp(
        2 * 250 * (distances[0] - distances) / np.sqrt(250 * distances[0] + 1)
    )
    assert genus[["inside", "outside", "unnamed"]].tolist() == pytest.approx(tuple(distances))
    assert (genus["votes"], genus["unnamed_votes"]) == pytest.approx(
        (votes[0] / votes[:2].sum(), votes[2] / votes.sum())
    )
    assert (genus["holders"], genus["second"]) == pytest.approx((2, distances[0]))
    assert 0.55 < genus["weight"] < 0.75
    assert (genus["ties"], genus["nearer"], family["votes"], family["weight"]) == (1, 2, 1, 1)


def test_candidates_are_the_names_that_tie_at_the_first_rank_left_unnamed():
    gene, other, lone = GENES["r0"][:250], GENES["r20"][:250], GENES["r30"][:250]
    labelled = [(gene, f"{RUSSULA};s__{name}") for name in ("b", "a", "b", "unidentified")]
    labelled += [
        (substituted(gene, 40, 90, 140), f"{RUSSULA};s__further"),
        (lone, f"{RUSSULA};s__z"),
    ]
    labelled += [(other, f"k__Fungi;p__B;c__A;o__R;f__F;g__G{n};s__x") for n in [*range(8), 6]]
    junk = random_dna(np.random.default_rng(0), 250)
    queries = Sequences.from_text([gene, other, lone, substituted(lone, 30, 99, 160, 220), junk])
    assert list(map(str, classify(trained(labelled), queries).candidates)) == [
        "b | a",
        "G6 | G0 | G1 | G2 | G3 | 3 more",
        "none",
        "z",
        "none",
    ]


def test_the_logistic_fit_is_scipys_optimum():
    rng = np.random.default_rng(0)
    terms, weights, prior = rng.normal(size=(300, 4)), rng.random(300), np.array([9.0, -9, 0, 1])
    right = rng.logistic(size=300) < terms @ [1, 2, 0, -1]

    def loss(coefficients):
        margins = np.where(right, 1, -1) * (terms @ coefficients)
        return weights @ np.log1p(np.exp(-margins)) + 0.15 * np.sum((coefficients - prior) ** 2)

    optimum = scipy.optimize.minimize(loss, np.zeros(4), tol=1e-10).x
    np.testing.assert_allclose(fit_logistic(terms, right, weights, prior), optimum, atol=1e-4)


@pytest.fixture(scope="module")
def world():
    """Genera lie three times as deep as 16S's, so that the cautious limits would not do."""
    rng, labelled = np.random.default_rng(0), []
    root = random_dna(rng, 300)
    for f in range(20):
        family = mutated(rng, root, 0.1)
        for g in range(5):
            genus = mutated(rng, family, rng.uniform(0.01, 0.08))
            labelled += [(mutated(rng, genus, 0.03), f"D;P;C;O;F{f};G{f}.{g}") for _ in range(5)]
    training = [each for row, each in enumerate(labelled) if row % 25 >= 5 and row % 5]
    known, novel = (
        [each for row, each in enumerate(labelled) if row % 25 >= 5 and not row % 5],
        labelled[1::25],
    )
    return training, known, novel + labelled[2::25]


def test_a_calibration_names_known_genera_and_not_novel_ones(world):
    training, known, novel = world
    reference, (texts, labels) = trained(training), zip(*known, *novel, strict=True)
    found = classify(reference, Sequences.from_text(texts))
    right = np.array(
        [
            lineage == tuple(label.split(";"))
            for lineage, label in zip(found.nearest, labels, strict=True)
        ]
    )
    chances = found.confidences[:, 5]
    assert reference.calibration.fitted
    assert (right & (chances >= 0.5))[: len(known)].mean() > 0.85
    assert (chances >= 0.5)[len(known) :].mean() < 0.25
    assert chances.mean() == pytest.approx(right.mean(), abs=0.08)
    assert (np.diff(found.confidences, axis=1) <= 0).all()


def test_a_calibration_depends_on_neither_order_nor_being_stored(world):
    (texts, labels), ids = (
        zip(*world[0], strict=True),
        [f"{row:03}" for row in range(len(world[0]))],
    )
    reference = train(ids, Sequences.from_text(texts), labels)
    assert (
        train(ids[::-1], Sequences.from_text(texts[::-1]), labels[::-1], jobs=2).calibration
        == reference.calibration
    )
    queries = Sequences.from_text(text for text, _ in world[1])
    stored, remade = (
        classify(each, queries) for each in (reference, replace(reference, calibration=None))
    )
    np.testing.assert_array_equal(stored.confidences, remade.confidences)


def test_a_partial_reference_does_not_win_by_being_short():
    query = GENES["r0"][:400]
    whole = (substituted(query, 200, 300), "F;Whole")
    assert last_names(trained([whole, (query[:200], "F;Half")]), query, confidence=0) == ["Whole"]
    assert last_names(trained([whole, *[(query[:90], "F;Scrap")] * 5]), query) == ["Whole"]
    examined = IndexedReference(trained([whole, (query[:90], "F;Scrap")])).find_evidence(
        Sequences.from_text([query])
    )
    assert np.isinf(examined.candidates.distances).tolist() == [False, True]


def test_trials_are_weighed_to_the_stated_mix_of_queries(world):
    indexed = IndexedReference(trained(world[0]))
    trials = draw_trials(indexed.reference.sequences, indexed.names)
    weights, hidden = weigh_trials(trials, indexed.names, 5), np.diff(trials.hidden)[:, 0]
    # Every genus has four references.
    shares = [np.average(each, weights=weights) for each in (hidden == 0, hidden >= 4)]
    assert shares == pytest.approx([0.25, 0.35])


def test_unnamed_trials_weigh_more_the_fewer_references_have_a_name(world):
    labelled = [
        (text, label if row % 3 == 0 else "D;P") for row, (text, label) in enumerate(world[0])
    ]
    indexed = IndexedReference(trained(labelled))
    trials = draw_trials(indexed.reference.sequences, indexed.names)
    unnamed = np.array([indexed.names.lineages[each] == ("D", "P") for each in trials.lineages])
    weights = weigh_unnamed(trials, indexed.names, 5, np.zeros_like(unnamed))
    assert weights == pytest.approx(3 * unnamed, abs=0.3)
    assert not weigh_unnamed(trials, indexed.names, 5, unnamed).any()


def test_a_sequence_that_was_turned_wrongly_is_found_on_its_other_strand():
    classifier = Classifier(trained([(GENES["r0"], "F;G")]), FitSettings(), 1)
    queries = Sequences.from_text([GENES["r0"][WINDOW], other_strand(GENES["r0"][WINDOW])])
    placed = classifier.place(queries, np.zeros(2), 1)
    assert placed[["reference", "identity", "turned"]].tolist() == [(0, 1, False), (0, 1, True)]


def test_expecting_more_novel_genera_lowers_the_confidence(world, monkeypatch):
    queries = Sequences.from_text(text for text, _ in world[1])
    usual = classify(trained(world[0]), queries).confidences[:, 5].mean()
    monkeypatch.setitem(calibration._NOVEL, "genus", 0.7)
    assert classify(trained(world[0]), queries).confidences[:, 5].mean() < usual - 0.03

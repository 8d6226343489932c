"""The accuracy of names on a seeded, made-up reference. Any change to a result shows here."""

import numpy as np
import pytest

from q2_quikr.composition import Sequences, train
from q2_quikr.naming import classify
from tests.synthetic import mutated, random_dna


def evolve(rng):
    """Yield two genes of each of 240 species, in 60 genera and 12 families."""
    root = random_dna(rng, 600)
    for family in range(12):
        of_family = mutated(rng, root, 0.08)
        for genus in range(5 * family, 5 * family + 5):
            of_genus = mutated(rng, of_family, rng.uniform(0.005, 0.05))
            for species in range(4 * genus, 4 * genus + 4):
                of_species = mutated(rng, of_genus, rng.uniform(0.001, 0.02))
                lineage = ("d__D", "p__P", "c__C", "o__O", f"f__F{family}", f"g__G{genus}")
                for _ in range(2):
                    yield mutated(rng, of_species, 0.002), (*lineage, f"s__S{species}")


@pytest.mark.parametrize("copies", ["five whole", "a fragment"])
def test_unnamed_copies_of_the_genes_take_no_name_away(copies):
    genes, truth = zip(*evolve(np.random.default_rng(12)), strict=True)
    labels = ["; ".join(each) for each in truth]
    added = list(genes) * 5 if copies == "five whole" else [gene[260:390] for gene in genes]
    unnamed = ["d__D; p__P; c__C; o__O; f__unidentified"] * len(added)
    queries = Sequences.from_text(gene[200:450] for gene in genes[::3])

    def genera(texts, labels):
        reference = train(list(map(str, range(len(texts)))), Sequences.from_text(texts), labels)
        return [lineage[:6] for lineage in classify(reference, queries).lineages]

    alone = genera(genes, labels)
    assert genera([*genes, *added], labels + unnamed) == alone
    assert np.mean([len(lineage) == 6 for lineage in alone]) > 0.9


def test_the_names_of_known_and_novel_organisms():
    genes, truth = zip(*evolve(np.random.default_rng(11)), strict=True)
    number = np.arange(len(genes))
    new_genus, new_species = number // 8 % 6 == 0, number // 2 % 7 == 0
    held_out = new_genus | new_species | (number % 6 == 1)
    kept, asked = np.flatnonzero(~held_out), np.flatnonzero(held_out)
    reference = train(
        list(map(str, kept)),
        Sequences.from_text(genes[i] for i in kept),
        ["; ".join(truth[i]) for i in kept],
    )
    found = classify(reference, Sequences.from_text(genes[i][200:450] for i in asked))

    def right_and_wrong(depth):
        named = [
            (a, truth[i]) for a, i in zip(found.lineages, asked, strict=True) if a[depth - 1 :]
        ]
        right = sum(given[:depth] == true[:depth] for given, true in named)
        return right, len(named) - right

    assert len(asked) == 189
    assert [right_and_wrong(depth) for depth in (5, 6, 7)] == [(189, 0), (107, 1), (48, 7)]
    assert found.confidences.mean(axis=0)[4:] == pytest.approx([0.9977, 0.5795, 0.3035], abs=5e-4)

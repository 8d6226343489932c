"""What holds for any reads, checked on seeded messy ones."""

import numpy as np
import pandas as pd
import pytest

from q2_quikr.composition import Sequences, reconstruct, train
from q2_quikr.library.surveying import survey
from tests.synthetic import GENES, LABELS, mutated, other_strand, random_dna

pytestmark = [
    # Random inputs tell most where bounds are checked.
    pytest.mark.current_lane,
    pytest.mark.parametrize("seed", range(4)),
    pytest.mark.parametrize("method", ["clustered", "whole-sample"]),
    pytest.mark.parametrize("paired", [False, True]),
]


def messy_read(rng, gene, start):
    kind = rng.random()
    if kind < 0.08:
        return random_dna(rng, rng.integers(0, 300))
    if kind < 0.12:
        return rng.choice(["", "N" * 100, "ACGT" * 40, "A" * 150, gene[:33], gene])
    read = mutated(rng, gene[start : start + 250], rng.choice([0, 0, 0.004, 0.03]))
    place = rng.integers(len(read))
    if kind < 0.3:
        return read[:place] + rng.choice(["", "N", "AA"]) + read[place + 1 :]
    return read[:place] if kind < 0.4 else read


def messy_study(seed, paired):
    rng = np.random.default_rng(seed)
    genes = [mutated(rng, gene, rng.choice([0, 0.03])) for gene in GENES.values()]
    study = {}
    for name, size in (("a", 400), ("b", 150), ("c", 1), ("d", 0)):
        members = rng.choice(genes, size, p=rng.dirichlet(np.full(len(genes), 0.2)))
        study[name] = [
            [messy_read(rng, gene, 200) for gene in members],
            [other_strand(messy_read(rng, gene, 380)) for gene in members],
        ][: 1 + paired]
    return study


def samples_of(study):
    return {name: tuple(map(Sequences.from_text, mates)) for name, mates in study.items()}


def run(study, seed, method, **options):
    sequences = Sequences.from_text(GENES.values())
    reference = train(list(GENES), sequences, list(LABELS.values()), k=(6, 8, 4, 1)[seed])
    result = reconstruct(reference, samples_of(study), method, **options)
    table = pd.DataFrame(result.counts.toarray(), result.stats.index, result.feature_ids)
    return table, result.lineages, result.stats


def assert_same(first, second, except_stats=()):
    pd.testing.assert_frame_equal(first[0], second[0])
    assert first[1] == second[1]
    pd.testing.assert_frame_equal(
        *(each[2].drop(columns=[*except_stats]) for each in (first, second))
    )


def test_counts_add_up(seed, method, paired):
    table, lineages, stats = run(messy_study(seed, paired), seed, method)
    assert stats["reads"].tolist() == [400, 150, 1, 0]
    assert stats["reads"].equals(stats["assigned"] + stats["unassigned"] + stats["too-short"])
    assert table.sum(axis=1).tolist() == stats["assigned"].tolist()
    assert table.any().all() and len(lineages) == table.shape[1]
    assert stats["misfit"].between(0, 1).all() and stats["flipped"].le(stats["assigned"]).all()


def test_order_case_and_jobs_change_nothing(seed, method, paired):
    study, rng = messy_study(seed, paired), np.random.default_rng(seed)
    changed = {}
    for name in reversed(study):
        order = rng.permutation(len(study[name][0]))
        changed[name] = [[reads[i].lower() for i in order] for reads in study[name]]
    assert_same(run(study, seed, method), run(changed, seed, method, jobs=(2, 9)[seed % 2]))


def test_strand_changes_nothing(seed, method, paired):
    study = messy_study(seed, paired)
    flipped = {name: [list(reads) for reads in mates] for name, mates in study.items()}
    for mates in flipped.values():
        # The other strand of a pair is its mates exchanged.
        halves = [mates[1][::2], mates[0][::2]] if paired else [map(other_strand, mates[0][::2])]
        for reads, half in zip(mates, halves, strict=True):
            reads[::2] = half
    assert_same(run(study, seed, method), run(flipped, seed, method), except_stats=["flipped"])


def test_given_their_layout_other_samples_change_nothing(seed, method, paired):
    study = messy_study(seed, paired)
    layout = survey(samples_of(study))
    together, alone = run(study, seed, method), run({"b": study["b"]}, seed, method, layout=layout)
    assert together[0].loc["b"][lambda row: row > 0].to_dict() == alone[0].loc["b"].to_dict()
    assert together[2].loc["b"].equals(alone[2].loc["b"])

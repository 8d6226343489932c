"""The solver against SciPy, and against the conditions that define an optimum."""

import numpy as np
import pytest
import scipy.optimize

from q2_quikr.composition import Sequences, kmer_matrix, train
from q2_quikr.naming import nnls
from q2_quikr.naming.columns import count_columns
from tests.composition.test_matrix import equation_4
from tests.synthetic import GENES, amplicons, mutated, random_dna


def augmented(matrix, target, regularization):
    rows = np.vstack([np.ones(matrix.shape[1]), regularization * matrix])
    return rows, np.append(0, regularization * target)


def random_problem(seed):
    """Near and exact twins among the columns make the Gram matrix ill-conditioned or singular."""
    rng = np.random.default_rng(seed)
    k, root = int(rng.integers(1, 7)), random_dna(rng, int(rng.integers(30, 400)))
    texts = [
        mutated(rng, root, rng.choice([0.003, 0.05, 0.3])) for _ in range(rng.integers(1, 150))
    ]
    texts += texts[:3]
    members = rng.choice(texts, rng.integers(1, 60))
    profiles = [equation_4(mutated(rng, text, 0.02 * (seed % 2)), k) for text in members]
    target = rng.dirichlet(np.ones(len(members))) @ profiles
    matrix = np.column_stack([equation_4(text, k) for text in texts])
    columns = count_columns(Sequences.from_text(texts), k)
    return columns, matrix, target, float(rng.choice([10, 1e3, 1e4]))


@pytest.mark.parametrize("seed", range(24))
def test_solutions_are_optimal_and_as_good_as_scipys(seed):
    columns, matrix, target, regularization = random_problem(seed)
    weights = nnls.solve(columns, target, regularization)
    system, wanted = augmented(matrix, target, regularization)

    slope = system.T @ (system @ weights - wanted) / np.abs(system.T @ wanted).max()
    assert weights.min() >= 0
    assert slope.min() > -1e-9
    assert np.abs(slope[weights > 0]).max() < 1e-9
    theirs, _ = scipy.optimize.nnls(system, wanted, maxiter=100_000)
    objectives = [np.sum((system @ each - wanted) ** 2) for each in (weights, theirs)]
    assert objectives[0] == pytest.approx(objectives[1], rel=1e-9)


def test_whole_sample_without_windows_is_appendix_a(classify):
    usual = amplicons({"r0": 500, "r13": 300, "r30": 200}, slice(0, 880), errors=0.003)
    short = amplicons({"r7": 30}, slice(0, 200))
    counts, _, stats = classify(usual + short, method="whole-sample", fit_window=False)

    matrix = kmer_matrix(train(list(GENES), Sequences.from_text(GENES.values()))).toarray()
    shares = {}
    for read in usual:
        for start in range(len(read) - 5):
            word = read[start : start + 6]
            shares[word] = shares.get(word, 0) + 1 / (len(read) - 5) / len(usual)
    profile = np.zeros(4**6)
    for word, share in shares.items():
        profile[int(word.translate(str.maketrans("ACGT", "0123")), 4)] = share
    weights, _ = scipy.optimize.nnls(*augmented(matrix, profile, 10_000))

    assert (stats["too-short"], sum(counts.values())) == (30, 1000)
    ours = [counts.get(name, 0) for name in GENES]
    np.testing.assert_allclose(ours, 1000 * weights / weights.sum(), atol=1)


def test_the_published_filter_counts_an_unknown_base_as_length(classify):
    reads = amplicons({"r0": 99}, slice(0, 880))
    reads.append(reads[0][:50] + "N" + reads[0][51:])
    assert classify(reads, method="whole-sample", fit_window=False)[2]["too-short"] == 0

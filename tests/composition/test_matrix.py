from itertools import product

import numpy as np
import pytest

from q2_quikr.composition import Sequences, kmer_matrix, kmer_names, train
from q2_quikr.naming.columns import count_columns
from tests.synthetic import GENES, other_strand, random_dna


def equation_4(text, k):
    row_of = {"".join(word): row for row, word in enumerate(product("ACGT", repeat=k))}
    column = np.zeros(4**k)
    for start in range(len(text) - k + 1):
        column[row_of[text[start : start + k]]] += 1 / (len(text) - k + 1)
    return column


def matrix_of(texts, k):
    ids = [str(number) for number in range(len(texts))]
    return kmer_matrix(train(ids, Sequences.from_text(texts), k=k)).toarray()


@pytest.mark.parametrize("k", range(1, 9))
def test_the_matrix_is_equation_4_in_lexicographic_order(k):
    rng = np.random.default_rng(k)
    texts = [random_dna(rng, length) for length in (k, k + 1, 77, 1500)] + ["A" * 400]
    expected = np.column_stack([equation_4(text, k) for text in texts])
    np.testing.assert_allclose(matrix_of(texts, k), expected, rtol=1e-12)
    assert kmer_names(k) == sorted(kmer_names(k))


def test_kmers_with_an_ambiguous_base_are_skipped():
    column = dict(zip(kmer_names(2), matrix_of(["ACNACGRT"], 2)[:, 0], strict=True))
    assert {word: share for word, share in column.items() if share} == {"AC": 2 / 3, "CG": 1 / 3}


def test_a_turned_reference_keeps_the_column_of_the_strand_it_was_given_on():
    texts = [*GENES.values(), other_strand(GENES["r0"])]
    np.testing.assert_allclose(matrix_of(texts, 3)[:, -1], equation_4(texts[-1], 3))


def test_a_matrix_too_large_for_memory_is_refused_at_once():
    # Zeros take no memory until they are touched.
    sequences = Sequences(np.zeros(1_250_000_000, np.uint8), np.arange(25_001) * 50_000)
    with pytest.raises(ValueError, match="At k = 8 the matrix could have 1,250,000,000 entries"):
        count_columns(sequences, 8)


@pytest.mark.parametrize(
    ("codes", "offsets"),
    [([0, 1, 9], [0, 3]), ([0, 1, 2], [0, 4]), ([0, 1, 2], [0, 3, 2, 3]), ([0, 1, 2], [-1, 3])],
)
def test_arrays_that_would_overrun_a_kernel_are_refused(codes, offsets):
    sequences = Sequences(np.array(codes, np.uint8), np.array(offsets))
    with pytest.raises(ValueError, match="not base codes"):
        train(list("abc"[: len(sequences)]), sequences, k=1)

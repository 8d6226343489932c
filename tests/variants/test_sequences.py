"""The kernels of `sequences`, against string operations."""

import numpy as np
import pytest

from q2_quikr.composition import Sequences
from q2_quikr.sequences.alignment import edit_distances
from q2_quikr.sequences.cutting import cut
from q2_quikr.sequences.iupac import allowed_bases
from q2_quikr.sequences.kmers import kmers_of
from q2_quikr.sequences.packed import summaries, unpack
from q2_quikr.sequences.primer_sites import find_sites, find_sites_of_each
from tests.synthetic import mutated, other_strand, random_dna
from tests.variants.plain import edit_distance, edited, packed

pytestmark = pytest.mark.parametrize("seed", range(4))


def with_unknowns(rng, length):
    return "".join(rng.choice(list("ACGTN"), length, p=[0.24] * 4 + [0.04]))


def test_the_walk_gives_every_word_without_an_unknown_base(seed):
    text, k = with_unknowns(np.random.default_rng(seed), 300), (1, 6, 8, 15)[seed]
    words = [text[start : start + k] for start in range(len(text) - k + 1)]
    digits = str.maketrans("ACGT", "0123")
    expected = [-1 if "N" in word else int(word.translate(digits), 4) for word in words]
    assert kmers_of(Sequences.from_text([text]).codes, k).tolist() == expected + [-1] * (k - 1)


def test_a_cut_is_a_slice_of_the_padded_text(seed):
    rng = np.random.default_rng(seed)
    texts = [with_unknowns(rng, length) for length in (0, 1, 40, 90)]
    rows, (starts, ends), flips = (
        rng.integers(4, size=99),
        rng.integers(-99, 140, (2, 99)),
        rng.random(99) < 0.5,
    )
    pieces = [
        ("N" * 99 + texts[row] + "N" * 140)[99 + a : 99 + b]
        for row, a, b in zip(rows, starts, ends, strict=True)
    ]
    expected = [
        other_strand(piece) if flip else piece for piece, flip in zip(pieces, flips, strict=True)
    ]
    assert cut(Sequences.from_text(texts), rows, starts, ends, flips).to_text() == expected


def test_packing_keeps_each_base_and_its_grade(seed):
    rng = np.random.default_rng(seed)
    texts = [with_unknowns(rng, length) for length in (0, 1, 63, 64, 65, 200, 128)]
    qualities = [rng.integers(45, size=len(text)) for text in texts]
    letters, scores = np.array(list("".join(texts))), np.concatenate(qualities)
    grades = np.digitize(scores, [3, 14, 27]) * (letters != "N")
    found = unpack(packed(texts, qualities), np.arange(len(texts)))
    assert "".join(found.to_text()) == "".join(np.where(grades, letters, "N"))
    assert found.qualities.tolist() == np.array([0, 3, 14, 27])[grades].tolist()
    bases = summaries(packed(texts, qualities)).bases
    assert bases.sum(axis=0).tolist() == np.bincount(grades).tolist()


def test_grades_of_another_length_have_another_hash(seed):
    """The first grade differs in just the bit that the lengths do."""
    text = random_dna(np.random.default_rng(seed), 100)
    qualities = [np.full(100, 30), np.array([20] + [30] * 100)]
    first, second = summaries(packed([text, text + "N"], qualities)).grade_hashes
    assert first != second


def test_the_aligner_finds_the_edit_distance(seed):
    rng = np.random.default_rng(seed)
    texts = [random_dna(rng, length) for length in rng.integers(150, 500, 12)]
    reads = [edited(rng, text, rng.integers(16)) for text in texts]
    expected = list(map(edit_distance, reads, texts))
    assert edit_distances(packed(reads), packed(texts)).tolist() == expected


def test_a_primer_is_found_where_it_has_fewest_mismatches(seed):
    rng = np.random.default_rng(seed)
    site = random_dna(rng, 24)
    texts = [
        random_dna(rng, rng.integers(150)) + mutated(rng, site, 0.1) + random_dna(rng, 9)
        for _ in range(40)
    ]
    sites = find_sites(Sequences.from_text(texts), allowed_bases("N" + site[1:]), 0, 999)
    for text, (end, misses) in zip(texts, sites.tolist(), strict=True):
        counts = [
            sum(map(str.__ne__, site[1:], text[start + 1 :])) for start in range(len(text) - 23)
        ]
        assert (end, misses) == (
            (np.argmin(counts) + 24, min(counts)) if min(counts) < 4 else (-1, 4)
        )


def test_many_primers_are_found_as_each_is_alone(seed):
    rng = np.random.default_rng(seed)
    sites = [random_dna(rng, length) for length in (12, 17, 30, 60)]
    texts = [random_dna(rng, rng.integers(99)) + mutated(rng, each, 0.04) for each in sites * 20]
    reads, primers = Sequences.from_text(texts), list(map(allowed_bases, sites))
    alone = [find_sites(reads, each, 0, 70 + len(each)).tolist() for each in primers]
    assert find_sites_of_each(reads, primers, 70).tolist() == alone

"""The index, the shortlist, windows and the fit of one query, against sets and SciPy."""

from collections import Counter

import numpy as np
import pytest
import scipy.optimize

from q2_quikr.composition import Sequences, kmer_names
from q2_quikr.composition.training import select
from q2_quikr.naming.evidence import IndexedReference
from q2_quikr.naming.fitting import fit
from q2_quikr.naming.search.candidates import identities
from q2_quikr.naming.search.index import build_index, sampled_rows
from q2_quikr.naming.search.screening import share_long_words
from q2_quikr.naming.search.shortlist import Kinship, shortlist
from tests.composition.test_matrix import equation_4
from tests.composition.test_nnls import augmented
from tests.synthetic import GENES, mutated, random_dna
from tests.variants.plain import edit_distance, edited

ROWS = dict(zip(kmer_names(8), sampled_rows().tolist(), strict=False))


def words(text, k=8):
    return [text[start : start + k] for start in range(len(text) - k + 1)]


def rows_of(text):
    return {ROWS[word] for word in words(text)} - {0}


@pytest.fixture(scope="module")
def genes():
    """More than one block of the index holds."""
    rng = np.random.default_rng(0)
    return [mutated(rng, gene[:400], 0.02) for gene in rng.choice(list(GENES.values()), 600)]


@pytest.fixture(scope="module")
def indexed(genes):
    ids, labels = [f"{row:03}" for row in range(600)], [f"F; G{row // 3:03}" for row in range(600)]
    return IndexedReference(
        select(ids, Sequences.from_text(genes), labels, 5, (None, None), 1), jobs=2
    )


def test_the_index_has_a_bit_for_each_sampled_word_of_each_reference(indexed, genes):
    index, _ = indexed.searchable
    rows = np.ascontiguousarray(index.bits.transpose(1, 0, 2)).reshape(len(index.groups), -1)
    held, groups = (
        np.unpackbits(each.view(np.uint8), axis=1, bitorder="little")
        for each in (rows, index.groups)
    )
    assert 0.24 < len(held) / 4**8 < 0.26 and not held[:, 600:].any()
    assert (groups == held.reshape(len(held), -1, 8).max(axis=2)).all()
    assert [set(np.flatnonzero(held[:, slot])) for slot in range(0, 600, 13)] == list(
        map(rows_of, genes[::13])
    )


@pytest.mark.parametrize("bases_for_16_mers, longer", [(1 << 28, 0), (100_000, 2)])
def test_the_screen_passes_relatives_and_stops_junk(genes, monkeypatch, bases_for_16_mers, longer):
    monkeypatch.setattr("q2_quikr.naming.search.index._BASES_FOR_16_MERS", bases_for_16_mers)
    index = build_index(Sequences.from_text(genes), np.arange(600))
    rng = np.random.default_rng(0)
    queries = [mutated(rng, gene, 0.05) for gene in genes[:50]] + [
        random_dna(rng, 250) for _ in range(200)
    ]
    passed = share_long_words(index, Sequences.from_text(queries), np.arange(250))
    assert index.longer == longer and passed[:50].all() and passed[50:].mean() < 0.15


@pytest.mark.parametrize("hidden", [(0, 0), (3, 15_001)])
def test_all_that_tie_for_best_are_found_among_more_blocks_than_are_counted_at_first(hidden):
    """Each group holds all of the query between its members, so no bound tells blocks apart."""
    rng, slots = np.random.default_rng(0), np.arange(40 * 512)
    query = random_dna(rng, 120)
    genes = [query[:70] if slot % 2 else query[50:] for slot in slots]
    whole = [1, 9_000, 15_000, 15_001, 20_479]
    for slot in whole:
        genes[slot] = query
    index = build_index(Sequences.from_text(genes), slots)
    listed = shortlist(
        index, Kinship(slots, slots), Sequences.from_text([query]), np.array([hidden])
    )
    expected = [slot for slot in whole if slot not in range(*hidden)]
    assert listed["slot"][: len(expected)].tolist() == expected and len(listed) == 12


@pytest.mark.parametrize("hidden", [(0, 0), (70, 530)])
def test_the_shortlist_is_the_best_references_and_then_the_best_of_other_lineages(
    indexed, genes, hidden
):
    rng = np.random.default_rng(0)
    queries, held = (
        [mutated(rng, gene[50:], 0.03) for gene in genes[:12]],
        list(map(rows_of, genes)),
    )
    listed = shortlist(*indexed.searchable, Sequences.from_text(queries), np.tile(hidden, (12, 1)))
    for number, query in enumerate(queries):
        scores = {
            slot: len(rows_of(query) & held[slot])
            for slot in range(600)
            if slot not in range(*hidden)
        }
        ranked = sorted(scores, key=lambda slot: -scores[slot])
        expected = ranked[:8]
        for slot in ranked:
            if len(expected) < 12 and slot // 3 not in {each // 3 for each in expected}:
                expected.append(slot)
        assert listed["slot"][listed["query"] == number].tolist() == expected


@pytest.mark.parametrize("seed", range(4))
def test_windows_distances_and_weights_are_those_of_the_known_stretch(indexed, genes, seed):
    rng = np.random.default_rng(seed)
    start, (a, b) = rng.integers(150), rng.choice(genes, 2)
    query = a[start : start + 140] + b[start + 140 : start + 250]
    candidates = indexed.find_evidence(Sequences.from_text([query])).candidates
    found = candidates.comparisons
    first, last = found.parts[["span_start", "span_end"]][0, 0].tolist()
    windows = [genes[row][start + first : start + last] for row in found.references]
    assert first < 8 and last > 242
    assert found.windows[["start", "end"]][:, 0].tolist() == [(start + first, start + last)] * len(
        windows
    )
    shared = np.array([sum(word in query for word in words(window)) for window in windows])
    np.testing.assert_allclose(candidates.distances, 1 - (shared / (last - first - 7)) ** (1 / 8))

    matrix = np.column_stack([equation_4(window, 5) for window in windows])
    weights, _ = scipy.optimize.nnls(*augmented(matrix, equation_4(query[first:last], 5), 100))
    np.testing.assert_allclose(fit(candidates, 5, 100), weights, atol=1e-8)


@pytest.mark.parametrize("k", [1, 8])
def test_the_fit_is_scipys_where_counts_are_large_or_bases_unknown(k):
    def column(text):
        counts = Counter(word for word in words(text, k) if "N" not in word)
        return np.array([counts[word] for word in kmer_names(k)]) / counts.total()

    rng = np.random.default_rng(k)
    root = random_dna(rng, 3000)
    genes = [mutated(rng, root, 0.02) for _ in range(3)]
    genes = [f"{root[:50]}{gene[50:900]}N{gene[901:-50]}{root[-50:]}" for gene in genes]
    query = genes[0][:1700] + genes[1][1700:]
    indexed = IndexedReference(
        select([*"abc"], Sequences.from_text(genes), None, k, (None, None), 1)
    )
    candidates = indexed.find_evidence(Sequences.from_text([query])).candidates
    matrix = np.column_stack([column(genes[row]) for row in candidates.comparisons.references])
    weights, _ = scipy.optimize.nnls(*augmented(matrix, column(query), 100))
    np.testing.assert_allclose(fit(candidates, k, 100), weights, atol=1e-7)


def test_identity_is_that_of_an_alignment_of_each_mate(indexed, genes):
    rng = np.random.default_rng(0)
    mates = [edited(rng, genes[7][place : place + 150], 5) for place in (0, 240)]
    findings = indexed.find_evidence(Sequences.from_text([("N" * 10).join(mates)]))
    edits = edit_distance(mates[0], genes[7][:150]) + edit_distance(mates[1], genes[7][240:390])
    assert findings.of_chosen(findings.candidates.comparisons.references, -1).tolist() == [7]
    assert identities(findings.candidates, findings.chosen) == pytest.approx(
        1 - edits / len("".join(mates))
    )

"""Each stage from reads to variants, against a plain version of it."""

from collections import Counter

import numpy as np
import pytest

from q2_quikr.library import mates
from q2_quikr.library.layout import Layout
from q2_quikr.library.preparation import prepare
from q2_quikr.library.trimming import TOO_SHORT, Recipe
from q2_quikr.sequences.packed import GOOD, LEAST_QUALITY, unpack
from q2_quikr.variants.chimeras import find_parents
from q2_quikr.variants.clustering import cluster
from q2_quikr.variants.consensus import find_consensus
from q2_quikr.variants.dereplication import dereplicate
from q2_quikr.variants.groups import MEMBER, Groups
from q2_quikr.variants.haplotypes import STAYS, find_haplotypes
from q2_quikr.variants.pileup import KINDS, PAD, pile_up
from q2_quikr.variants.tuning import RADIUS
from tests.synthetic import mutated, random_dna, substituted
from tests.variants.plain import GOOD_READS, edit_distance, edited, packed, scored

pytestmark = pytest.mark.parametrize("seed", range(3))


def test_dereplication_counts_as_a_counter_does(seed):
    rng = np.random.default_rng(seed)
    pool = [random_dna(rng, length) for length in rng.integers(25, 140, 300)]
    batches = [list(rng.choice(pool, size)) for size in (1, 0, 40, 900)]
    sample = dereplicate((prepare([scored(each)], Recipe(Layout())) for each in batches), 1 + seed)
    found = sample.groups[0]
    texts = unpack(found.packed, np.arange(len(found.copies))).to_text()
    expected = Counter(text for batch in batches for text in batch if len(text) >= 32)
    assert dict(zip(texts, found.copies, strict=True)) == expected
    assert sample.set_aside == {TOO_SHORT: 941 - expected.total()}


def test_reads_that_share_their_grades_keep_them_in_half_the_room(seed):
    rng = np.random.default_rng(seed)
    patterns = [rng.choice(LEAST_QUALITY[2:], length) for length in (64, 128, 128, 192)]
    drawn = [patterns[each] for each in rng.integers(4, size=400)]
    texts = [random_dna(rng, len(each)) for each in drawn]
    batches = (scored(texts[at : at + 50], drawn[at : at + 50]) for at in range(0, 400, 50))
    found = dereplicate((prepare([each], Recipe(Layout())) for each in batches), 1 + seed).groups[0]
    reads = unpack(found.packed, np.arange(400))
    assert reads.to_text() == texts
    assert reads.qualities.tolist() == np.concatenate(drawn).tolist()
    assert found.packed.blocks.nbytes < 0.26 * len(reads.codes)


def test_mates_give_back_their_molecule_with_the_better_base(seed):
    rng = np.random.default_rng(seed)
    molecules = [random_dna(rng, length) for length in (60, 150, 151, 220, 280, 295, 400)]
    firsts = [(molecule + random_dna(rng, 99))[:150] for molecule in molecules]
    seconds = [(random_dna(rng, 99) + molecule)[-150:] for molecule in molecules]
    qualities = [np.full(150, 35) for _ in molecules]
    firsts[3], qualities[3][140] = substituted(firsts[3], 140), 8
    first, second = scored(firsts, qualities), scored(seconds)
    lengths = mates.find_lengths(first, second)
    combined = mates.combine(first, second, lengths, 150)
    joined = [molecule[:150] + "N" * 10 + molecule[-150:] for molecule in molecules[5:]]
    assert combined.to_text() == molecules[:5] + joined
    assert combined.qualities[combined.offsets[3] :][[0, 139, 140, 219]].tolist() == [
        35,
        65,
        22,
        30,
    ]


def test_mates_overlap_where_a_plain_count_of_matches_is_highest(seed):
    rng = np.random.default_rng(seed)
    molecules = [random_dna(rng, length) for length in rng.integers(14, 480, 60)]
    sizes = rng.integers(100, 260, (60, 2))
    firsts = [
        (each + random_dna(rng, 260))[:a] for each, (a, _) in zip(molecules, sizes, strict=True)
    ]
    seconds = [
        mutated(rng, random_dna(rng, 260) + each, 0.02)[-b:]
        for each, (_, b) in zip(molecules, sizes, strict=True)
    ]
    found = mates.find_lengths(scored(firsts), scored(seconds))
    for molecule, first, second, length in zip(molecules, firsts, seconds, found, strict=True):
        offset = len(molecule) - len(second)
        overlap = zip(first[max(offset, 0) :], second[max(-offset, 0) :], strict=False)
        score = sum(1 if a == b else -4 for a, b in overlap)
        assert length == (len(molecule) if score >= 12 else mates.NO_OVERLAP)


def test_clusters_are_those_of_a_greedy_pass_over_all_pairs(seed):
    rng = np.random.default_rng(seed)
    root = random_dna(rng, 400)
    organisms = [mutated(rng, root, 0.04) for _ in range(5)]
    reads = [edited(rng, rng.choice(organisms), rng.choice([0, 1, 2, 14])) for _ in range(40)]
    priorities = rng.permutation(len(reads))
    founders, expected = [], np.empty(len(reads), int)
    for read in np.argsort(-priorities):
        edits = [edit_distance(reads[read], reads[founder]) for founder in founders]
        if min(edits, default=99) > RADIUS * 400 + 2:
            founders.append(read)
            edits.append(0)
        expected[read] = np.argmin(edits)
    found = cluster(packed(reads), np.ones(len(reads), int), priorities, GOOD_READS)
    assert (found.founders.tolist(), found.of_read.tolist()) == (founders, expected.tolist())


def pileup_of(centre, reads, qualities=None):
    members = np.zeros(len(reads), MEMBER)
    members["read"] = range(len(reads))
    copies = np.ones(len(reads), int)
    return pile_up(Groups(scored([centre]), members), packed(reads, qualities), copies, GOOD_READS)


def test_a_pileup_counts_each_column_and_the_consensus_is_its_weighted_majority(seed):
    rng = np.random.default_rng(seed)
    true = random_dna(rng, 200)
    centre, reads = mutated(rng, true, 0.02), [mutated(rng, true, 0.03) for _ in range(3)]
    qualities = rng.choice([8, 20, 37], (3, 200))
    letters, grades = np.array(list(map(list, reads))), np.digitize(qualities, [3, 14, 27])
    pileup = pileup_of(centre, reads, qualities)
    covered = [(grades >= grade).sum(axis=0) for grade in range(GOOD + 1)]
    np.testing.assert_array_equal(pileup.coverage[PAD : PAD + 200], np.transpose(covered))
    places = np.nonzero(letters != np.array(list(centre)))
    assert (pileup.differences["allele"] // KINDS - PAD).tolist() == places[1].tolist()
    assert pileup.differences["grade"].tolist() == grades[places].tolist()

    votes = np.array(
        [(GOOD_READS.votes[grades] * (letters == base)).sum(axis=0) for base in "ACGT"]
    )
    (consensus,) = find_consensus(pileup, GOOD_READS).sequences.to_text()
    chosen = votes[["ACGT".index(base) for base in consensus], range(200)]
    np.testing.assert_array_equal(chosen, votes.max(axis=0))


def test_the_consensus_mends_a_centres_gaps_and_ends(seed):
    rng = np.random.default_rng(seed)
    true = random_dna(rng, 300)
    centre = edited(rng, true, 4, "id")[3:] + "ACGTA"
    reads = [edited(rng, true, 2) for _ in range(9)]
    found = find_consensus(pileup_of(centre, reads), GOOD_READS)
    assert (found.sequences.to_text(), found.moved.tolist()) == ([true], [-3])


@pytest.mark.parametrize(
    ("sites", "reads", "parts"),
    [
        ((70,), 25, True),
        ((70,), 3, False),
        ((30, 70, 110, 150, 190), 3, True),
        ((70, 71, 72, 73), 3, False),
    ],
)
def test_shared_differences_part_a_haplotype_where_errors_cannot_explain_them(
    seed, sites, reads, parts
):
    rng = np.random.default_rng(seed)
    true = random_dna(rng, 250)
    texts = [substituted(true, *sites)] * reads + [true] * 300
    # No other read has an error at those sites, so the haplotype's reads are known.
    texts[::2] = [
        substituted(text, rng.choice(np.setdiff1d(range(250), sites))) for text in texts[::2]
    ]
    pileup = pileup_of(true, texts)
    leaving = find_haplotypes(pileup, GOOD_READS, np.zeros(len(pileup.centres)), np.arange(1))
    assert np.flatnonzero(leaving[: reads + 1] != STAYS).tolist() == list(range(reads * parts))


def shared_start(a, b):
    return [*map(str.__eq__, a, b), False].index(False)


def test_chimeras_are_what_two_commoner_sequences_spell(seed):
    rng = np.random.default_rng(seed)
    root = random_dna(rng, 260)
    parents = [edited(rng, mutated(rng, root, 0.06), 2, "id") for _ in range(6)]
    unrelated = [mutated(rng, root, 0.06) for _ in range(5)]
    rare = list(unrelated)
    for a, b in rng.choice(parents, (25, 2)):
        place = rng.integers(60, 200)
        rare.append(a[:place] + b[place - 260 :])
    rare = sorted(set(rare) - set(parents))
    reads = np.array([500] * 6 + [5] * len(rare))
    found = find_parents(scored(parents + rare), reads, reads < 0)
    for text, parent in zip(rare, found.chimera_of[6:], strict=True):
        starts = np.array([shared_start(text, each) for each in parents])
        ends = np.array([shared_start(text[::-1], each[::-1]) for each in parents])
        alone = (starts + ends >= np.minimum(len(text), list(map(len, parents)))).any()
        assert alone or starts.max() + ends.max() >= len(text) or text in unrelated
        longer = starts if starts.max() >= ends.max() else ends
        assert parent == (-1 if alone or text in unrelated else longer.argmax())
    assert (found.chimera_of[:6] == -1).all() and 12 <= (found.chimera_of >= 0).sum() <= len(
        rare
    ) - 5

"""Errors that no quality shows, and reads that are damaged."""

from collections import Counter

import numpy as np
import pytest

from benchmarks.data.deep_samples import amplified, with_motif_errors
from q2_quikr.composition import Sequences, reconstruct, train
from q2_quikr.sequences.codes import AMBIGUOUS, ScoredSequences
from q2_quikr.sequences.cutting import cut
from q2_quikr.variants.errors import model_from_qualities
from q2_quikr.variants.jackpots import find_jackpots
from tests.library.made_runs import (
    ORGANISMS,
    assert_about,
    joined,
    members_of,
    molecules_of,
    read_as_pairs,
    read_by_nanopore,
    tables_of,
)
from tests.synthetic import GENES, mutated, other_strand, substituted
from tests.variants.plain import scored

MODEL = model_from_qualities(np.bincount([36, 37, 38] * 1000, minlength=256), False)


def rows_of(members):
    return Sequences.from_text(molecules_of(members)).codes.reshape(sum(members.values()), -1)


@pytest.mark.parametrize("organisms", [1, 8])
@pytest.mark.parametrize("backward", [False, True])
def test_a_motifs_errors_are_no_variants_but_as_rare_a_neighbour_is(organisms, backward):
    members = {gene[:250]: 24_000 // organisms for gene in ORGANISMS[:organisms]}
    first = ORGANISMS[0][:250]
    place = next(
        at
        for at in range(100, 200)
        if "GG" not in first[at - 4 : at + 4] and "CC" not in first[at - 4 : at + 4]
    )
    members[substituted(first, place)] = members[first] // 50
    rows, rng = rows_of(members), np.random.default_rng(0)
    if backward:
        rows = 3 - with_motif_errors(rng, 3 - rows[:, ::-1], 0.02)[:, ::-1]
    else:
        rows = with_motif_errors(rng, rows, 0.02)
    assert tables_of({"s": Sequences.from_codes(rows)})[0]["s"].keys() == members.keys()


def test_a_difference_that_only_one_strand_shows_is_an_error():
    gene = ORGANISMS[0][:300]
    true, false = substituted(gene, 80), substituted(gene, 200)
    forward = [gene] * 140 + [true] * 30 + [false] * 60
    backward = [gene] * 200 + [true] * 30
    reads = Sequences.from_text([*forward, *map(other_strand, backward)])
    (table,) = tables_of({"s": reads})[0].values()
    assert sorted(table.values()) == [60, 400]


def test_the_errors_of_a_pcr_of_few_templates_are_no_variants():
    rng, genes = np.random.default_rng(0), [gene[:250] for gene in GENES.values()]
    templates = Counter(genes * 6 + [substituted(genes[0], 99)] * 2)
    codes = Sequences.from_text(templates.elements())
    rows = np.concatenate([amplified(rng, codes[row], 300) for row in range(len(codes))])
    (table,) = tables_of({"s": Sequences.from_codes(rows)})[0].values()
    assert table.keys() == templates.keys()


def test_gene_copies_and_rich_samples_are_not_taken_for_a_pcrs_errors():
    mock = np.array([12_000] * 8 + [2000] * 12)
    assert not find_jackpots(mock, mock < 12_000, 450, MODEL).any()
    strains = np.array([1200, 900, 800, 700, 600, 550, 400, 300, *np.geomspace(8, 290, 26)], int)
    assert not find_jackpots(strains, strains < 300, 320, MODEL).any()
    rich = (20_000 / np.arange(1, 4000)).astype(int)
    assert not find_jackpots(rich, np.arange(len(rich)) % 2 == 1, 450, MODEL).any()


def damaged(rng, mate, rows):
    codes, qualities, ends = mate.codes.copy(), mate.qualities.copy(), mate.lengths.copy()
    for row in rows:
        start, end = mate.offsets[row : row + 2]
        part = slice(start + rng.choice([0, 0, 30, 120]), end)
        kind = rng.integers(5)
        codes[part] = [codes[part], AMBIGUOUS, 2, rng.integers(4, size=end - part.start), 0][kind]
        qualities[part] = 2 if kind < 2 else rng.choice([8, 37])
        ends[row] = rng.choice([35, ends[row], ends[row]])
    return cut(ScoredSequences(codes, mate.offsets, qualities), ends=ends)


@pytest.mark.parametrize("seed", range(6))
def test_damaging_some_reads_moves_no_other(seed):
    rng, members = np.random.default_rng(seed), members_of(int(253 + 35 * seed), 60)
    members[substituted(next(iter(members)), 240)] = 40
    primers = ("GTGYCAGCMGCCGCGGTAA", "GGACTACNVGGGTWTCTAAT") if seed % 2 else ("", "")
    molecules = molecules_of(members, primers)
    mates, hit = read_as_pairs(molecules, seed=seed), rng.integers(20, size=len(molecules))
    whole = {"s": tuple(cut(mate, np.flatnonzero(hit > 1)) for mate in mates)}
    harmed = {"s": tuple(damaged(rng, m, np.flatnonzero(hit == n)) for n, m in enumerate(mates))}
    owners = np.array(list(Counter(members).elements()))
    spare = Counter(owners[hit <= 1].tolist())

    before, after = (tables_of(each)[0]["s"] for each in (whole, harmed))
    assert_about(before, Counter(owners[hit > 1].tolist()))
    assert after.keys() == before.keys()
    # A damaged read may go to its own organism, or to one that its good bases cannot tell from it.
    spare.update(dict.fromkeys(list(members)[::8], sum(spare[each] for each in list(members)[::8])))
    assert all(-1 <= after[each] - before[each] <= spare[each] + 1 for each in before)

    reference = train(list(GENES), Sequences.from_text(GENES.values()))
    before, after = (
        Counter(dict(zip(found.feature_ids, found.counts.toarray()[0], strict=True)))
        for found in (reconstruct(reference, each) for each in (whole, harmed))
    )
    assert not before - after and (after - before).total() <= np.count_nonzero(hit <= 1)
    assert (after - before).most_common(1)[0][1] <= max(spare.values())


def test_bad_cycles_are_learnt_where_all_qualities_are_one():
    rng, rates = np.random.default_rng(0), 0.002 + 0.118 * np.linspace(0, 1, 300) ** 3
    members = members_of(300, 100)
    members[substituted(next(iter(members)), 40)] = 25
    reads = scored([mutated(rng, each, rates) for each in molecules_of(members)])
    assert_about(tables_of({"s": reads})[0]["s"], members)


def test_an_error_that_every_organism_has_at_a_primers_edge_is_no_variant():
    members = members_of(253, 700)
    texts = molecules_of(members)
    texts[::30] = [substituted(each, 252) for each in texts[::30]]
    assert_about(tables_of({"s": scored(texts)})[0]["s"], members)


def test_chains_of_molecules_among_long_reads_hide_no_organism():
    members = dict.fromkeys(ORGANISMS[:3], 40)
    chains = [ORGANISMS[0] * 3 + ORGANISMS[row] for row in (3, 4, 5)]
    reads = joined(scored(chains), read_by_nanopore(molecules_of(members)))
    assert_about(tables_of({"s": reads})[0]["s"], members)

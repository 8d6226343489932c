"""What holds for any study."""

import tracemalloc

import biom
import numpy as np
import pytest
from scipy import sparse

from q2_quikr.plugin.actions.gibbs import collate_gibbs, gibbs, gibbs_partition
from tests.sources.studies import (
    BRIEF,
    COUNTS,
    ROLES,
    metadata_of,
    outputs_of,
    random_study,
    table_of,
    track,
)

# Random inputs tell most where bounds are checked.
pytestmark = pytest.mark.current_lane

PRESETS = pytest.mark.parametrize("preset", ["tuned", "sourcetracker2"])


@PRESETS
@pytest.mark.parametrize("seed", range(5))
def test_shares_and_assignments_add_up(preset, seed):
    counts, roles = random_study(seed)
    shares, rows, assignments = track(counts, roles, preset=preset, sink_rarefaction_depth=0)
    assert shares.sum(axis=1).to_numpy() == pytest.approx(1)
    assert (np.diff(rows[["low", "proportion", "high"]], prepend=0, append=1) >= 0).all()
    assert (rows["rhat"] >= 1).all()

    assert list(assignments.index) == list(rows.index)
    sinks = table_of(counts).to_dataframe(dense=True).T.loc[shares.index]
    by_sink = assignments.groupby(rows["sink"]).sum().reindex(columns=sinks.columns, fill_value=0)
    assert np.array_equal(by_sink, sinks)
    assert (assignments.sum(axis=1) - rows["proportion"] * rows["reads"]).abs().max() < 3


@PRESETS
@pytest.mark.parametrize("seed", range(2))
def test_jobs_order_partitions_and_other_sinks_change_nothing(preset, seed):
    counts, roles = random_study(seed)
    expected = track(counts, roles, preset=preset)

    table = table_of(dict(reversed(counts.items())))
    table = table.sort_order(table.ids("observation")[::-1], "observation")
    track(table, dict(reversed(roles.items())), preset=preset, jobs=3).assert_equals(expected)

    # There are more partitions than sinks, so one is empty.
    parts = [
        gibbs_partition(table, metadata_of(roles), number, 5, preset=preset, **BRIEF)
        for number in (3, 0, 4, 1, 2)
    ]
    outputs_of(*collate_gibbs(parts)).assert_equals(expected)

    kept = [name for name in counts if not name.startswith("sink") or name == "sink-2"]
    smaller = table.filter(kept, inplace=False).remove_empty(inplace=False)
    alone = track(smaller, {name: roles[name] for name in kept}, preset=preset).uncertainty
    assert alone.drop(columns="notes").equals(
        expected.uncertainty.loc[alone.index].drop(columns="notes")
    )


def test_the_seed_changes_the_draws():
    assert not track(random_seed=1).shares.equals(track(random_seed=2).shares)


def part_of(number, counts=COUNTS, **parameters):
    return gibbs_partition(table_of(counts), metadata_of(ROLES), number, 2, **BRIEF | parameters)


@pytest.mark.parametrize(
    ("others", "message"),
    [
        ([], "'1' of 2 is missing"),
        ([{"number": 1}, {"number": 1}], "'1' of 2 is given more than once"),
        ([{"number": 1, "random_seed": 5}], "another run"),
        ([{"number": 1, "counts": COUNTS | {"s1": [0, 0, 0, 500, 490, 0, 0]}}], "another run"),
    ],
)
def test_missing_repeated_or_foreign_parts_are_refused(others, message):
    with pytest.raises(ValueError, match=message):
        collate_gibbs([part_of(0), *(part_of(**other) for other in others)])


def peak_bytes(table, roles, **parameters):
    track(**parameters)
    tracemalloc.start()
    try:
        proportions, *_ = gibbs(table, metadata_of(roles), **BRIEF | parameters)
        return tracemalloc.get_traced_memory()[1], proportions
    finally:
        tracemalloc.stop()


@PRESETS
def test_memory_does_not_follow_depth(preset):
    deep = {sample: np.array(counts) * 10**6 for sample, counts in COUNTS.items()}
    peak, proportions = peak_bytes(table_of(deep), ROLES, preset=preset)
    assert peak < 2e6
    assert proportions.get_value_by_ids("soil", "floor") == pytest.approx(0.5, abs=0.2)


@PRESETS
def test_a_sparse_table_is_never_made_dense(preset):
    samples, features = 100, 100_000
    rng = np.random.default_rng(0)
    rows = np.column_stack([np.zeros(samples, int), rng.integers(features, size=(samples, 9))])
    counts = sparse.csr_matrix(
        (np.full(rows.size, 20.0), (rows.ravel(), np.arange(rows.size) // 10)), (features, samples)
    )
    names = [f"s{number}" for number in range(samples)]
    roles = {name: ("source", name) if name in names[:5] else ("sink", None) for name in names}
    table = biom.Table(counts, list(map(str, range(features))), names)
    peak, proportions = peak_bytes(table, roles, preset=preset)
    assert proportions.shape == (6, samples - 5)
    assert peak < samples * features * 8 / 5

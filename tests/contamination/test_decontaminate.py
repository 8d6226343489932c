"""`decontaminate`, on batches whose every read has a known origin."""

import numpy as np
import pandas as pd
import pytest
from qiime2 import Artifact, Metadata
from qiime2.plugin import ValidationError

from benchmarks.accuracy import blanks as sources_blanks
from q2_quikr.plugin.actions.decontaminate import decontaminate
from tests.sources.studies import artifact_of, metadata_of, table_of

# Features 0 to 3 are one kit's, 4 and 5 another's, and the rest are residents.
COUNTS = {
    "clean": [0, 0, 0, 0, 0, 0, 5000, 3000, 2000, 0],
    "dirty": [800, 600, 400, 200, 0, 0, 0, 0, 4000, 4000],
    "host": [400, 300, 200, 4100, 0, 0, 0, 0, 0, 5000],
    "blank": [3200, 2400, 1600, 800, 0, 0, 1000, 600, 400, 0],
}
KINDS = {name: ("Blank " if name == "blank" else "sample", "one") for name in COUNTS}


def run(counts=COUNTS, kinds=KINDS, **parameters):
    arguments = {"control_column": "kind", "control_value": "blank", "batch_column": "plate"}
    metadata = metadata_of(kinds, ["kind", "plate"])
    *tables, stats = decontaminate(table_of(counts), metadata, **arguments | parameters)
    given = table_of(counts).to_dataframe(dense=True).T
    kept, removed = (
        table.to_dataframe(dense=True).T.reindex(columns=given.columns, fill_value=0)
        for table in tables
    )
    assert np.array_equal(kept + removed, given.loc[stats.index[stats["role"] == "sample"]])
    assert min(kept.min(axis=1)) >= 0
    assert stats[["kept", "removed", "set-aside"]].sum(axis=1).equals(stats["reads"])
    return removed.astype(int), stats


def test_reads_are_removed_and_not_whole_features_nor_what_leaked():
    removed, stats = run()
    assert removed.loc["clean"].sum() == 0
    assert list(removed.loc["dirty"]) == pytest.approx([800, 600, 400, 200] + [0] * 6, abs=5)
    assert list(removed.loc["host"]) == pytest.approx([400, 300, 200, 100] + [0] * 6, abs=15)
    assert stats.at["blank", "leakage"] == pytest.approx(0.2, abs=0.03)
    assert list(stats.loc["blank", ["role", "set-aside", "note"]]) == ["control", 10_000, "none"]


def test_each_batch_has_its_own_kit_and_one_with_no_control_is_named():
    other = {
        "far": [800, 600, 400, 200, 300, 100, 0, 0, 7600, 0],
        "water": [0, 0, 0, 0, 750, 250, 0, 0, 0, 0],
    }
    kinds = {"far": ("sample", "Two"), "water": ("blank", "two"), "lone": ("sample", "three")}
    removed, stats = run(COUNTS | other | {"lone": COUNTS["dirty"]}, KINDS | kinds)
    assert list(removed.loc["far"]) == pytest.approx([0, 0, 0, 0, 300, 100, 0, 0, 0, 0], abs=15)
    assert removed.loc[list(COUNTS)[:3]].sort_index().equals(run()[0])
    assert list(stats.loc["lone", ["removed", "controls", "note"]]) == [0, 0, "no-control"]


@pytest.mark.parametrize("batch", [None, "NA"])
def test_a_control_with_no_batch_serves_every_batch(batch):
    assert run(kinds=KINDS | {"blank": ("blank", batch)})[0].equals(run()[0])


@pytest.mark.parametrize(
    ("blank", "note"),
    [
        ([0] * 10, "empty"),
        ([0] * 6 + [2, 1, 0, 0], "too-few-reads"),
        ([0] * 6 + [100, 60, 40, 0], "too-few-reads"),
    ],
)
def test_a_blank_with_nothing_of_its_own_removes_nothing(blank, note):
    counts = COUNTS | {"blank": blank, "dirty": [0] * 6 + [100, 900, 9000, 0], "void": [0] * 10}
    removed, stats = run(counts, KINDS | {"void": ("sample", "one")})
    assert not removed.to_numpy().any()
    assert list(stats.loc[["blank", "clean", "void"], "note"]) == [
        note,
        "no-usable-control",
        "empty",
    ]


@pytest.mark.parametrize(
    ("kinds", "parameters", "message"),
    [
        (KINDS, {"control_value": "water"}, r"No sample .* 'water'.*'sample' \(3\), 'Blank' \(1\)"),
        (KINDS, {"control_column": "plate", "control_value": "one"}, "Every sample"),
        (KINDS, {"batch_column": "run"}, "no column 'run'.*'kind', 'plate'"),
        (KINDS | {"blank": ("blank", "1")}, {}, r"No batch has both.*'one' \(3\).*'1' \(1\)"),
        (dict(list(KINDS.items())[1:]), {}, "no row for 'clean'"),
    ],
)
def test_mistakes_are_named(kinds, parameters, message):
    with pytest.raises(ValueError, match=message):
        run(kinds=kinds, **parameters)


@pytest.mark.parametrize("seed", range(4))
def test_any_table_is_accounted_for_in_any_order(seed):
    rng = np.random.default_rng(seed)
    counts = {
        f"s{number}": rng.multinomial(int(10 ** rng.uniform(0, 9)), rng.dirichlet(np.full(30, 0.2)))
        for number in range(8)
    }
    kinds = {name: (["sample", "blank"][name < "s3"], "one") for name in counts}
    assert run(dict(reversed(counts.items())), kinds)[0].equals(run(counts, kinds)[0])


def test_the_stats_are_metadata_and_damage_is_named(quikr):
    metadata = metadata_of(KINDS, ["kind", "plate"])
    stats = quikr.decontaminate(artifact_of(COUNTS), metadata, "kind", "blank").stats
    assert stats.view(Metadata).get_column("contamination").get_value("dirty") == pytest.approx(
        0.2, abs=0.005
    )
    for column, value, message in (("kept", 1, "do not add up"), ("role", "x", "unknown role")):
        with pytest.raises(ValidationError, match=f"is damaged: .*{message}"):
            Artifact.import_data(stats.type, stats.view(pd.DataFrame).assign(**{column: value}))


@pytest.mark.current_lane
@pytest.mark.usefixtures("shared_data")
def test_real_samples_lose_the_kit_and_keep_their_own():
    rng = np.random.default_rng(200)
    batch = sources_blanks.spiked(rng, *sources_blanks.stools_and_kit(rng, "series-cafe"), 1, 0.3)
    before, after = (
        sources_blanks.errors(batch, each) for each in (batch.samples, sources_blanks.ours(batch))
    )
    assert after[0] < before[0] / 5
    assert after[1] < 0.01
    stools = batch.truth[:3]
    for reads in (100, 20_000):
        leaked = sources_blanks.Batch(
            stools, rng.multinomial(reads, stools[0] / stools[0].sum(), 1), stools
        )
        assert sources_blanks.ours(leaked).sum() > 0.99 * stools.sum()
    for batch in sources_blanks.salter_batches():
        cleaned = sources_blanks.ours(batch)
        assert (np.minimum(cleaned, batch.truth).sum(axis=1) > 0.99 * batch.truth.sum(axis=1)).all()
        assert cleaned[-1].sum() < 0.9 * batch.samples[-1].sum()

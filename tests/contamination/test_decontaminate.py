"""`decontaminate`, on batches whose every read has a known origin."""

import numpy as np
import pandas as pd
import pytest
from qiime2 import Artifact, Metadata
from qiime2.plugin import ValidationError

from q2_quikr.plugin.actions.decontaminate import decontaminate
from q2_quikr.plugin.concentrations import concentrations_in
from tests.contamination.studies import Laboratory, true_shares
from tests.sources.studies import artifact_of, metadata_of, table_of

# Features 0 to 3 are the kit's, 4 and 5 another's, and the rest are residents.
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
    ordered = stats[["contamination-low", "contamination", "contamination-high"]].to_numpy()
    assert (np.diff(ordered) >= 0).all() and ((ordered >= 0) & (ordered <= 1)).all()
    assert (stats["share-removed"] <= stats["contamination"] + 1e-12).all()
    assert stats[["kept", "removed", "set-aside"]].sum(axis=1).equals(stats["reads"])
    return removed.astype(int), stats


def test_reads_are_removed_and_not_whole_features_nor_what_leaked():
    removed, stats = run()
    assert removed.loc["clean"].sum() == 0
    assert list(removed.loc["dirty"]) == pytest.approx([800, 600, 400, 200] + [0] * 6, abs=5)
    assert list(removed.loc["host"]) == pytest.approx([400, 300, 200, 100] + [0] * 6, abs=15)
    assert stats.at["blank", "leakage"] == pytest.approx(0.2, abs=0.03)
    assert list(stats.loc["blank", ["role", "set-aside", "note"]]) == ["control", 10_000, "none"]


def test_a_batch_with_no_control_borrows_the_kit_and_is_named():
    removed, stats = run(COUNTS | {"lone": COUNTS["dirty"]}, KINDS | {"lone": ("sample", "three")})
    assert removed.loc["lone"].sum() == pytest.approx(2000, abs=20)
    assert list(stats.loc["lone", ["batch", "controls", "note"]]) == ["three", 0, "borrowed-kit"]


@pytest.mark.parametrize(
    ("kind", "value"),
    [("water", "blank,water"), ("water", " WATER , blank,"), ("2", "blank, 2")],
)
def test_several_kinds_of_control_can_be_named(kind, value):
    counts = COUNTS | {"wet": [0, 0, 0, 0, 750, 250, 0, 0, 9000, 0]}
    counts["water"] = [0, 0, 0, 0, 750, 250, 0, 0, 0, 0]
    kinds = KINDS | {"wet": ("sample", "one"), "water": (kind, "one")}
    removed, _ = run(counts, kinds, control_value=value)
    assert list(removed.loc[["wet", "dirty"]].sum(axis=1)) == pytest.approx([1000, 2000], rel=0.06)


def test_a_value_with_a_comma_is_taken_whole():
    kinds = KINDS | {"blank": ("blank, PCR", "one")}
    assert run(kinds=kinds, control_value="Blank, PCR")[0].equals(run()[0])


def test_a_spike_in_stays_and_changes_nothing_else():
    spiked = {name: [*row, row[0] + 9000 * (name == "blank"), 90] for name, row in COUNTS.items()}
    assert run(spiked)[0]["f010"].any()
    removed, _ = run(spiked, keep_features="f010, f011")
    assert removed.drop(columns=["f010", "f011"]).equals(run()[0])
    assert not removed[["f010", "f011"]].any(axis=None)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.5", "<0.1", "< 0,2", "Too low", "n/a", "-0.3"], [1.5, 0.05, 0.1, 0, None, 0]),
        (["1,5", "1,250", ",5", "1.234,5", "BDL", ">600"], [1.5, 1.25, 0.5, 1234.5, 0, 600]),
        (["1,250", "0.5", "2 ng/ul", "3ng/µL", "too high"], [1250, 0.5, 2, 3, 1250]),
        (["1E-2", "<LOD", "not detected", "ND", "Out of range"], [0.01, 0, 0, 0, None]),
    ],
)
def test_concentrations_are_read_as_people_type_them(cells, expected):
    found = concentrations_in(dict(enumerate(cells)), "dna")
    assert [found.get(row) for row in range(len(cells))] == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1,250", "12"], "'1,250', which has a comma that may mark thousands or decimals"),
        (["1", "plenty"], "'plenty', which is no concentration"),
        (["1", "1.2.3"], "'1.2.3', which is no concentration"),
        (["1 ng/ul", "900 pg/ul"], "mixes the units 'ng/ul', 'pg/ul'"),
        (["a", "b"], "holds no concentration above 0, but 'a', 'b'"),
    ],
)
def test_an_unclear_concentration_is_named(cells, message):
    with pytest.raises(ValueError, match=message):
        concentrations_in(dict(enumerate(cells)), "dna")


def test_typed_concentrations_reach_the_model():
    samples = Laboratory(10, molecules=200).dilutions()
    counts = {f"s{row:02}": well for row, well in enumerate([*samples, 0 * samples[0]])}
    typed = [f"{0.1 / share:.2f}".replace(".", ",") for share in true_shares(samples)[:-1]]
    cells = [*(("sample", each) for each in [*typed, "too low"]), ("blank", None)]
    options = {"batch_column": None, "concentration_column": "plate"}
    _, stats = run(counts, dict(zip(counts, cells, strict=True)), **options)
    assert stats["share-removed"].sum() > 0.6 * true_shares(samples).sum()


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
        (KINDS, {"control_value": "blank,water"}, r"No sample of the table is marked 'water' in"),
        (KINDS, {"keep_features": "f001,F002"}, "names 'F002', which the table lacks"),
        (KINDS, {"concentration_column": "dna"}, "no column 'dna'.*concentration_column"),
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

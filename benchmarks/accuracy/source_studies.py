"""Real studies whose shares nobody knows, and blanks as sources, run as their authors would."""

import numpy as np
import pandas as pd
from qiime2.plugins import quikr
from scipy.stats import spearmanr

from q2_quikr.defaults.sources import ABSENT, PRESENT, PRESETS, UNDETERMINED, UNKNOWN
from q2_quikr.sources.findings.own_group import own_group_tests

from ..common import DATA, print_table
from ..data import source_studies as data

_VERDICTS = "Present / undetermined / absent"


def gibbs(counts: pd.DataFrame, metadata: pd.DataFrame, **parameters: object) -> tuple:
    return quikr.actions.gibbs(*data.as_inputs(counts, metadata), **parameters)


def uncertainty(counts: pd.DataFrame, metadata: pd.DataFrame, **parameters: object) -> pd.DataFrame:
    """Return the rows of a run, each with its sink's metadata."""
    rows = gibbs(counts, metadata, **parameters).uncertainty.view(pd.DataFrame)
    return rows.join(metadata, on="sink", rsuffix=" (metadata)")


def _verdicts(rows: pd.DataFrame) -> str:
    return " / ".join(str(sum(rows["verdict"] == each)) for each in (PRESENT, UNDETERMINED, ABSENT))


def salter_blanks(metadata: pd.DataFrame, **parameters: object) -> pd.DataFrame:
    """Return each dilution's row for the blank, the truth, and the Salmonella that it was given."""
    counts, _ = data.load("st-blanks-salter")
    results = gibbs(counts, metadata, **parameters)
    rows = results.uncertainty.view(pd.DataFrame)
    rows = rows[rows["source"] != UNKNOWN].join(metadata, on="sink")
    taken = results.per_sink_assignments.view(pd.DataFrame).loc[rows.index, data.salmonella()]
    sinks = counts.loc[rows["sink"]].set_index(rows.index)
    culture = sinks[data.salmonella()].sum(axis=1) / sinks.sum(axis=1)
    return rows.assign(truth=1 - culture, taken=taken.sum(axis=1) / (culture * rows["reads"]))


def salter() -> None:
    _, metadata = data.load("st-blanks-salter")
    renamed = metadata.replace({"Env": {"blank": "lab"}})
    table = []
    for name, described, parameters in (
        ("Each lab's blank", metadata, {"group_column": "lab"}),
        ("Blanks pooled", metadata, {}),
        ("Each lab's, not named a blank", renamed, {"group_column": "lab"}),
        (
            "Each lab's, classic preset",
            metadata,
            {"group_column": "lab", "preset": "sourcetracker2"},
        ),
    ):
        rows = salter_blanks(described, **parameters)
        table.append(
            [
                name,
                f"{rows['taken'].max():.1%}",
                f"{rows.loc[rows['dilution'] == 0, 'proportion'].max():.1%}",
                2 * (rows["proportion"] - rows["truth"]).abs().mean(),
                f"{rows['truth'].between(rows['low'], rows['high']).sum()} of {len(rows)}",
                _verdicts(rows),
            ]
        )
    print("Salter's dilutions of Salmonella\n")
    header = ["Most Salmonella given to the blank", "Most blank in an undiluted culture", "L1"]
    print_table(["Run", *header, "Intervals that hold", _VERDICTS], table, 2)


def karstens_blank() -> pd.DataFrame:
    """Return each dilution's row for the blank, with the `truth` of all that is not the mock."""
    counts, metadata = data.load("blanks-karstens")
    features = pd.read_csv(DATA / "blanks-karstens" / "truth.tsv", sep="\t", index_col=0)
    genuine = features.index[features.iloc[:, 0] == 1].astype(str)
    roles = {"SourceSink": np.where(metadata["kind"] == "blank", "source", "sink"), "Env": "blank"}
    rows = uncertainty(counts, metadata.assign(**roles)).query("source == 'blank'")
    return rows.assign(truth=rows["sink"].map(1 - counts[genuine].sum(axis=1) / counts.sum(axis=1)))


def karstens() -> None:
    print("Karstens' dilutions of a mock, with the blank as the only source\n")
    rows = karstens_blank()[["sink", "truth", "proportion", "low", "high", "verdict"]].to_numpy()
    print_table(["Dilution", "Contamination", "Blank", "From", "To", "Verdict"], rows)


def mothers() -> None:
    counts, metadata = data.load("st-mothers-backhed")
    is_mother = metadata["SourceSink"] == "source"
    swapped = metadata.copy()
    swapped.loc[is_mother, "family"] = np.roll(metadata.loc[is_mother, "family"], 1)
    table = []
    for name, described in (("Own mother", metadata), ("Another's mother", swapped)):
        rows = uncertainty(counts, described, group_column="family").query("source == 'mother'")
        for month, of_month in rows.groupby("month"):
            (test,) = own_group_tests(of_month, None).to_dict("records")
            gap = "{difference:+.2f} ({low:+.2f} to {high:+.2f})".format(**test)
            shown = [test["own"], test["others"], gap, f"{test['p-value']:.3f}"]
            table.append([name, f"{month:g}", *shown, _verdicts(of_month)])
    print("Bäckhed's infants\n")
    print_table(["Source", "Month", "Share", "Others'", "Difference", "p", _VERDICTS], table, 2)


def feast_demo() -> None:
    runs = [uncertainty(*data.load("st-feast-example"), random_seed=seed) for seed in range(5)]
    shares = pd.concat(run["proportion"] for run in runs).groupby("id")
    rows = runs[0].assign(least=shares.min(), most=shares.max())
    print("FEAST's demo\n")
    columns = ["source", "proportion", "low", "high", "least", "most", "evidence", "verdict"]
    header = ["Source", "Share", "From", "To", "Least of 5 seeds", "Most", "Evidence", "Verdict"]
    print_table(header, rows[columns].to_numpy(), 2)


def knights() -> None:
    rows = uncertainty(*data.load("st-knights"))
    shares = rows.pivot_table("proportion", "Env", "source")
    present = rows.assign(present=rows["verdict"] == PRESENT).pivot_table(
        "present", "Env", "source"
    )
    cells = shares.applymap("{:.2f}".format) + present.applymap(" ({:.0%})".format)
    print("Knights: mean share, and the sinks in which the source is present\n")
    print_table(["Sinks", *cells], cells.reset_index().to_numpy())


def leave_one_out() -> None:
    counts, metadata = data.load("study-moving-pictures")
    sites = metadata["body-site"]
    roles = pd.DataFrame({"SourceSink": "source", "Env": sites})
    table = []
    for preset in PRESETS:
        shares = gibbs(counts, roles, loo=True, preset=preset).mixing_proportions.view(pd.DataFrame)
        right = (shares.idxmax(axis=1)[sites.index] == sites).groupby(sites)
        table.append([preset, *(f"{each.sum()} of {len(each)}" for _, each in right)])
    print("Moving pictures, loo: samples whose largest share is their own site\n")
    print_table(["Preset", *sorted(set(sites))], table)


def titration() -> None:
    counts, wells = data.load("st-titration-olson")
    wells = wells.assign(Env=wells["subject"] + " " + wells["Env"])
    sinks = wells[wells["SourceSink"] == "sink"]
    # Below 1 in 32, the post-exposure sample's share is too small to put in order.
    steps = sinks[sinks["nominal_post_fraction"] > 0.01]
    table = []
    for preset in PRESETS:
        shares = gibbs(counts, wells, preset=preset).mixing_proportions.view(pd.DataFrame)
        largest = shares.T.groupby(shares.columns.str.split().str[0]).sum().idxmax()
        # The wells' labels are in doubt, so any subject's post-exposure sample counts.
        post = shares.filter(like=" post").sum(axis=1)
        orders = [
            spearmanr(post[series.index], series["nominal_post_fraction"])[0]
            for _, series in steps.groupby("subject")
        ]
        own = largest[sinks.index] == sinks["subject"]
        table.append([preset, f"{own.sum()} of {len(own)}", min(orders), max(orders)])
    print("Olson's titrations, each well explained by all ten sources\n")
    print_table(["Preset", "Right subject", "Least Spearman", "Most"], table, digits=2)


def report() -> None:
    for study in (salter, karstens, mothers, feast_demo, knights, leave_one_out, titration):
        study()

"""Accuracy of source tracking on real samples: `python -m benchmarks.sources_accuracy`."""

import argparse
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd
from qiime2.plugins import quikr
from scipy.stats import spearmanr

from q2_quikr.sources import Settings, track_sources

from . import sources_data as data
from .common import print_table
from .sources_data import Trial
from .sources_feast import feast_em

PRESETS = {"Default": "tuned", "Classic": "sourcetracker2"}
METHODS = [*PRESETS, "FEAST's EM (ours)"]
SAMPLED, PEOPLE = "Sampled sources", "Held-out people"


def designs(rng: np.random.Generator) -> Iterator[tuple[str, str, int, Iterator[Trial]]]:
    """Yield each design's kind, data and number of sources, and its trials."""
    knights, described = data.load("st-knights")
    pictures, sites = data.load("study-moving-pictures")
    for name, table in (("Knights", knights), ("Moving pictures", pictures)):
        samples = table[table.sum(axis=1) >= 1000].to_numpy()
        for count in (3, 10, 20):
            yield SAMPLED, name, count, data.sampled_sources(rng, samples, count)
        yield "Sampled, one source", name, 1, data.sampled_sources(rng, samples, 1)
        yield "Sampled, 100-read sinks", name, 3, data.sampled_sources(rng, samples, 3, 100)

    described = described[described["SourceSink"] == "source"]
    samples, ids = knights.loc[described.index].to_numpy(), described.index
    # A human sample's id is a person, a day and a site. Each soil is from its own place.
    soil = described["Env"] == "Soil"
    people = np.where(soil, ids, ids.str[:2])
    for kind, names, count in (
        (PEOPLE, described["Env"].to_numpy(), 3),
        ("Held-out people, similar sites", np.where(soil, "Soil", ids.str[3:]), 9),
    ):
        yield kind, "Knights", count, data.held_out_people(rng, samples, names, people, count)

    olson, wells = data.load("st-titration-olson")
    wells = wells[wells["SourceSink"] == "source"]
    repeats = (olson.loc[wells.index].to_numpy(), (wells["subject"] + wells["Env"]).to_numpy())
    days = (pictures.to_numpy(), (sites["subject"] + sites["body-site"]).to_numpy())
    for count in (1, 3):
        yield "Another PCR, deep", "Olson", count, data.second_samples(rng, *repeats, count, 30_000)
        yield "Another day", "Moving pictures", count, data.second_samples(rng, *days, count, 1000)


def score(trial: Trial, jobs: int) -> Iterator[dict[str, float]]:
    """Yield each sink's errors, and sums over its intervals."""
    default, classic = (
        track_sources(
            trial.sources, trial.environments, trial.sinks, Settings.of(preset), jobs=jobs
        )
        for preset in PRESETS.values()
    )
    pooled = pd.DataFrame(trial.sources).groupby(trial.environments).sum().to_numpy()
    for row, truth in enumerate(trial.truth):
        ours, contributes = default[row], truth > 0
        shares = (ours.proportion, classic[row].proportion, feast_em(pooled, trial.sinks[row]))
        held = (ours.low <= truth) & (truth <= ours.high)
        yield {
            **{
                name: np.abs(each - truth).sum() for name, each in zip(METHODS, shares, strict=True)
            },
            "share": data.UNKNOWN_SHARES[row],
            "bias": ours.proportion[-1] - truth[-1],
            "contributors": contributes.sum(),
            "held": held[contributes].sum(),
            "width": (ours.high - ours.low)[contributes].sum(),
            "absent": (~contributes).sum(),
            "absent held": held[~contributes].sum(),
            "disagree": any("disagree" in flag for flag in ours.flags),
        }


def mixtures(seed: int, trials: int, jobs: int) -> None:
    sinks = pd.DataFrame(
        {"kind": kind, "data": name, "sources": count} | scores
        for kind, name, count, made in designs(np.random.default_rng(seed))
        for trial in islice(made, trials * (4 if kind == PEOPLE else 1))
        for scores in score(trial, jobs)
    )
    groups = list(sinks.groupby(["kind", "data", "sources"], sort=False))
    groups.sort(key=lambda group: {SAMPLED: 0, PEOPLE: 2}.get(group[0][0], 3))
    groups.insert(6, ((f"**{SAMPLED}**", "Both", "All"), sinks[sinks["kind"] == SAMPLED]))
    design = ["Design", "Data", "Sources"]

    print("Mean L1, and the default's intervals\n")
    print_table(
        [*design, "Sinks", *METHODS, "Coverage", "Width", "Absent: holds 0", "Chains disagree"],
        (
            [
                *labels,
                len(rows),
                *rows[METHODS].mean(),
                f"{rows['held'].sum() / rows['contributors'].sum():.0%}",
                rows["width"].sum() / rows["contributors"].sum(),
                f"{rows['absent held'].sum() / rows['absent'].sum():.0%}",
                f"{rows['disagree'].mean():.0%}",
            ]
            for labels, rows in groups
        ),
        digits=2,
    )
    print("The default's bias in the Unknown, by its true share\n")
    print_table(
        [*design, *map(str, data.UNKNOWN_SHARES)],
        (
            [*labels, *map("{:+.2f}".format, rows.groupby("share")["bias"].mean())]
            for labels, rows in groups
        ),
    )


def proportions(counts: pd.DataFrame, metadata: pd.DataFrame, **parameters: object) -> pd.DataFrame:
    results = quikr.actions.gibbs(*data.as_inputs(counts, metadata), **parameters)
    return results.mixing_proportions.view(pd.DataFrame)


def leave_one_out(jobs: int) -> None:
    counts, metadata = data.load("study-moving-pictures")
    sites = metadata["body-site"]
    roles = pd.DataFrame({"SourceSink": "source", "Env": sites})
    rows = []
    for name, preset in PRESETS.items():
        calls = proportions(counts, roles, loo=True, preset=preset, jobs=jobs).idxmax(axis=1)
        right = (calls[sites.index] == sites).groupby(sites)
        rows.append([name, *(f"{each.sum()} of {len(each)}" for _, each in right)])
    print("Moving pictures, loo: samples whose largest share is their own site\n")
    print_table(["Preset", *sorted(set(sites))], rows)


def titration(jobs: int) -> None:
    counts, wells = data.load("st-titration-olson")
    wells["Env"] = wells["subject"] + " " + wells["Env"]
    sinks = wells[wells["SourceSink"] == "sink"]
    # Below 1 in 32, the post-exposure sample's share is too small to put in order.
    steps = sinks[sinks["nominal_post_fraction"] > 0.01]
    rows = []
    for name, preset in PRESETS.items():
        shares = proportions(counts, wells, preset=preset, jobs=jobs)
        largest = shares.T.groupby(shares.columns.str.split().str[0]).sum().idxmax()
        for subject, series in steps.groupby("subject"):
            own = largest[sinks.index[sinks["subject"] == subject]] == subject
            # The wells' labels are in doubt, so any subject's post-exposure sample counts.
            post = shares.loc[series.index].filter(like=" post")
            share, nominal = post.sum(axis=1), series["nominal_post_fraction"]
            rows.append(
                [
                    name,
                    subject,
                    f"{own.sum()} of {len(own)}",
                    post.sum().idxmax(),
                    ", ".join(map("{:.2f}".format, share.groupby(nominal).median()[::-1])),
                    spearmanr(share, nominal)[0],
                ]
            )
    print("Olson's titrations, each well explained by all ten sources\n")
    header = ["Right subject", "Largest post source", "Post share, 1/2 to 1/32", "Spearman"]
    print_table(["Preset", "Subject", *header], rows, digits=2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=100, help="tuning used seeds below 100")
    parser.add_argument("--trials", type=int, default=10, help="sets of five sinks for each row")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    mixtures(arguments.seed, arguments.trials, arguments.jobs)
    leave_one_out(arguments.jobs)
    titration(arguments.jobs)


if __name__ == "__main__":
    main()

"""Accuracy of source tracking on mixtures of real samples.

Then come the real studies, and the removal of contamination.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from q2_quikr.defaults.sources import ABSENT, CLASSIC_PRESET, PRESENT
from q2_quikr.sources import Estimate, Settings, track_sources

from ..common import print_table
from ..data import source_designs as kinds
from ..data.source_designs import designs
from ..data.source_studies import Trial
from ..peers.feast import feast_em
from . import source_studies as sources_studies

METHODS = ["Default", "Classic", "FEAST's EM"]
_LARGE_SHARE = 0.2


def _track(trial: Trial, sinks: np.ndarray, **options: object) -> list[Estimate]:
    groups = (
        {"source_groups": trial.groups, "sink_groups": trial.groups[:1] * len(sinks)}
        if trial.groups
        else {}
    )
    return track_sources(trial.sources, trial.environments, sinks, **groups, **options)


def score(trial: Trial, number: int = 0, jobs: int = 1) -> Iterator[dict[str, float]]:
    """Yield each sink's errors, and sums over its intervals and verdicts."""
    default = _track(trial, trial.sinks, jobs=jobs)
    classic = _track(trial, trial.sinks, settings=Settings.of(CLASSIC_PRESET), jobs=jobs)
    # One sink of each trial is run again with another seed.
    repeated = number % len(trial.sinks)
    (again,) = _track(trial, trial.sinks[[repeated]], random_seed=1)
    own = np.array(trial.groups) == trial.groups[0] if trial.groups else slice(None)
    names = np.array(trial.environments)[own]
    pooled = pd.DataFrame(trial.sources[own]).groupby(names).sum().to_numpy()
    for row, truth in enumerate(trial.truth):
        ours, contributes = default[row], truth > 0
        shares = (ours.proportion, classic[row].proportion, feast_em(pooled, trial.sinks[row]))
        present, absent = (np.array(ours.verdict[:-1]) == each for each in (PRESENT, ABSENT))
        large, none = truth[:-1] > _LARGE_SHARE, truth[:-1] == 0
        seed_gap = np.abs(again.proportion - ours.proportion).max()
        yield {
            **{
                name: np.abs(each - truth).sum() for name, each in zip(METHODS, shares, strict=True)
            },
            "unknown": truth[-1],
            "contributors": contributes.sum(),
            "held": ((ours.low <= truth) & (truth <= ours.high))[contributes].sum(),
            "width": (ours.high - ours.low)[contributes].sum(),
            "large": large.sum(),
            "large present": present[large].sum(),
            "large absent": absent[large].sum(),
            "none": none.sum(),
            "none present": present[none].sum(),
            "none absent": absent[none].sum(),
            "any present": present.any(),
            "unsettled": "unsettled" in ours.flag_codes,
            "seed gap": seed_gap if row == repeated else np.nan,
        }


def _part(rows: pd.DataFrame, part: str, whole: str) -> str:
    return f"{rows[part].sum() / rows[whole].sum():.0%}"


def _errors(rows: pd.DataFrame) -> list[object]:
    mixed, unknown = rows[rows["unknown"] < 1], rows["unknown"]
    ends = (rows.loc[unknown == share, METHODS[:2]].mean() for share in (0, 1))
    return [
        len(mixed),
        *mixed[METHODS].mean(),
        *("{:.2f} / {:.2f}".format(*each) for each in ends),
        _part(mixed, "held", "contributors"),
        mixed["width"].sum() / mixed["contributors"].sum(),
    ]


def _calls(rows: pd.DataFrame) -> list[str]:
    gaps = rows["seed gap"].dropna()
    return [
        *(
            _part(rows, f"{truth} {call}", truth)
            for truth in ("large", "none")
            for call in (PRESENT, ABSENT)
        ),
        f"{rows.loc[rows['unknown'] == 1, 'any present'].mean():.0%}",
        f"{rows['unsettled'].mean():.0%}",
        f"{(gaps <= 0.1).mean():.0%} / {(gaps <= 0.02).mean():.0%}",
    ]


def mixtures(seed: int, trials: int, tuning: bool, jobs: int) -> None:
    sinks = pd.DataFrame(
        {"kind": design.kind, "study": design.study, "sources": design.sources} | scores
        for design in designs(np.random.default_rng(seed), tuning)
        for number, trial in enumerate(islice(design.trials, trials))
        for scores in score(trial, number, jobs)
    )
    by_design, by_kind = [], []
    for kind, of_kind in sinks.groupby("kind", sort=False):
        by_kind.append((kind, of_kind))
        by_design += [
            ([kind, *key], rows) for key, rows in of_kind.groupby(["study", "sources"], sort=False)
        ]
        if kind in (kinds.DAY, kinds.SAMPLED):
            by_design.append(([f"**{kind}**", "All", ""], of_kind))

    print("Mean L1 with an Unknown of 0 to 0.8; default / classic at 0 and 1; the intervals\n")
    header = ["Design", "Data", "Sources", "Sinks", *METHODS, "No Unknown", "All Unknown"]
    rows = ([*labels, *_errors(rows)] for labels, rows in by_design)
    print_table([*header, "Coverage", "Width"], rows, digits=2)
    print("Verdicts on sources with a share over 0.2, with none, and in a sink of a stranger\n")
    header = ["Over 0.2: present", "absent", "None: present", "absent", "Stranger: any present"]
    rows = ([kind, *_calls(rows)] for kind, rows in [*by_kind, ("All", sinks)])
    print_table(["Design", *header, "Unsettled", "Seeds agree to 0.1 / 0.02"], rows)


def replicates(seed: int, trials: int, jobs: int) -> None:
    """Explain the same sinks by one sample of each source, and by three."""
    rows = []
    for design in designs(np.random.default_rng(seed)):
        if design.kind != kinds.REPLICATES:
            continue
        errors = []
        for three in islice(design.trials, trials):
            one = replace(three, sources=three.sources[::3], environments=three.environments[::3])
            for trial in (one, three):
                shares = [each.proportion for each in _track(trial, trial.sinks[:-1], jobs=jobs)]
                errors.append(np.abs(shares - trial.truth[:-1]).sum(axis=1).mean())
        rows.append([design.study, np.mean(errors[::2]), np.mean(errors[1::2])])
    print("Mean L1 of the same sinks, by the samples that each source has\n")
    print_table(["Data", "One", "Three"], rows, digits=2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=101, help="tuning used seeds up to 100")
    parser.add_argument("--trials", type=int, default=12, help="sets of six sinks for each design")
    parser.add_argument("--tuning", action="store_true", help="only the mixtures that tuning used")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    mixtures(arguments.seed, arguments.trials, arguments.tuning, arguments.jobs)
    if not arguments.tuning:
        replicates(arguments.seed, arguments.trials, arguments.jobs)
        sources_studies.main()


if __name__ == "__main__":
    main()

"""Source tracking on mixtures of real samples, whose shares are known."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from q2_quikr.defaults.sources import ABSENT, CLASSIC_PRESET, OK, PRESENT
from q2_quikr.sources import Estimate, Settings, track_sources

from ..common import print_table
from ..data import source_designs as kinds
from ..data.source_designs import designs
from ..data.source_studies import Trial
from ..peers.feast import feast

_LARGE_SHARE = 0.2
# FEAST takes about a second for a sink, so it gets the first of each design's trials.
_FEAST_TRIALS = 2


def track(trial: Trial, sinks: np.ndarray, **options: object) -> list[Estimate]:
    groups = (
        {"source_groups": trial.groups, "sink_groups": trial.groups[:1] * len(sinks)}
        if trial.groups
        else {}
    )
    return track_sources(trial.sources, trial.environments, sinks, **groups, **options)


def _feast(trial: Trial) -> list[np.ndarray]:
    own = np.array(trial.groups) == trial.groups[0] if trial.groups else slice(None)
    names = np.array(trial.environments)[own]
    pooled = pd.DataFrame(trial.sources[own]).groupby(names).sum().to_numpy()
    return feast([np.vstack([sink, pooled]) for sink in trial.sinks])


def score(trial: Trial, jobs: int = 1, with_feast: bool = False) -> Iterator[dict[str, float]]:
    """Yield each sink's errors, and sums over its intervals and verdicts."""
    default = track(trial, trial.sinks, jobs=jobs)
    classic = track(trial, trial.sinks, settings=Settings.of(CLASSIC_PRESET), jobs=jobs)
    feasts = _feast(trial) if with_feast else trial.truth * np.nan
    for truth, ours, theirs, feasted in zip(trial.truth, default, classic, feasts, strict=True):
        present, absent = (np.array(ours.verdict[:-1]) == each for each in (PRESENT, ABSENT))
        large, none, contributes = truth[:-1] > _LARGE_SHARE, truth[:-1] == 0, truth > 0
        yield {
            "default": np.abs(ours.proportion - truth).sum(),
            "classic": np.abs(theirs.proportion - truth).sum(),
            "feast": np.abs(feasted - truth).sum(),
            "unknown": truth[-1],
            "contributors": contributes.sum(),
            "held": ((ours.low <= truth) & (truth <= ours.high))[contributes].sum(),
            "width": (ours.high - ours.low)[contributes].sum(),
            "large": large.sum(),
            "large present": present[large].sum(),
            "large absent": absent[large].sum(),
            "none": none.sum(),
            "none present": present[none].sum(),
            OK: not ours.flags,
        }


def _part(rows: pd.DataFrame, part: str, whole: str) -> str:
    return f"{rows[part].sum() / rows[whole].sum():.0%}" if rows[whole].sum() else ""


def _summary(rows: pd.DataFrame) -> list[object]:
    default, classic = rows[["default", "classic"]].mean()
    return [
        len(rows),
        default,
        classic,
        "{:.2f} ({:.2f})".format(*rows.dropna(subset="feast")[["feast", "default"]].mean()),
        _part(rows, "held", "contributors"),
        rows["width"].sum() / max(rows["contributors"].sum(), 1),
        _part(rows, "large present", "large"),
        _part(rows, "large absent", "large"),
        _part(rows, "none present", "none"),
        f"{1 - rows[OK].mean():.0%}",
    ]


def report(seed: int, trials: int, jobs: int) -> None:
    sinks = pd.DataFrame(
        {"kind": design.kind, "study": design.study, "sources": design.sources} | scores
        for design in designs(np.random.default_rng(seed))
        for number, trial in enumerate(islice(design.trials, trials))
        for scores in score(trial, jobs, number < _FEAST_TRIALS)
    )
    unknown = sinks["unknown"]
    mixed, day, grouped = unknown < 1, sinks["kind"] == kinds.DAY, sinks["kind"] == kinds.GROUPS
    chosen = {
        "Another day, no Unknown": day & (unknown == 0),
        "Another day, with a stranger as 0 to all": day,
        "The same, beside other groups": grouped,
        **{
            f"{kind}; stranger up to 0.8": mixed & (sinks["kind"] == kind)
            for kind in sinks["kind"].unique()
        },
        "Any design with no stranger, or with groups": (unknown == 0) | grouped,
        "A lone stranger, beside other groups": ~mixed & grouped,
        "A lone stranger, and one source": ~mixed & ~grouped & (sinks["sources"] == 1),
        "A lone stranger, and 3 to 10 sources": ~mixed & (sinks["sources"] > 1),
    }
    header = ["Sinks", "Default", "Classic", "FEAST (default)", "Intervals hold", "Width"]
    header += ["Over 0.2: present", "absent", "None: present", "Flagged"]
    print("Mixtures: mean L1, then the default's intervals, verdicts and flags\n")
    print_table(
        ["Design", *header], ([name, *_summary(sinks[rows])] for name, rows in chosen.items()), 2
    )
    print("Each design, with a stranger as up to 0.8\n")
    by_design = sinks[mixed].groupby(["kind", "study", "sources"], sort=False)
    table = ([*key, *_summary(rows)] for key, rows in by_design)
    print_table(["Design", "Data", "Sources", *header], table, 2)
